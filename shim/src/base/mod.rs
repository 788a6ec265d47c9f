//! What any program needs: the operating system as a value, paths, text and diagnostics. It knows
//! nothing of HIP.

pub mod atomic;
pub mod demangle;
pub mod diagnostic;
pub mod json;
pub mod links;
pub mod os;
pub mod path;
#[cfg(unix)]
pub mod private;
pub mod quoting;
pub mod stream;
pub mod text;

// What nearly every file of the later layers uses.
pub use diagnostic::{Diagnostic, Result};
pub use os::Os;
pub use path::Path;
