//! What every layer needs: the operating system as a value, paths, the machine, settings and
//! diagnostics.

pub mod advice;
pub mod atomic;
pub mod demangle;
pub mod diagnostic;
pub mod environment;
pub mod json;
pub mod links;
pub mod machine;
pub mod origin;
pub mod os;
pub mod overlay;
pub mod path;
pub mod pattern;
pub mod pinned;
#[cfg(unix)]
pub mod private;
pub mod probe;
pub mod quoting;
pub mod rejected;
pub mod settings;
pub mod stream;
pub mod text;
pub mod vars;

// What nearly every file of the later layers uses.
pub use diagnostic::{Diagnostic, Result};
pub use machine::Machine;
pub use origin::{Guess, Origin, Sourced};
pub use os::Os;
pub use path::Path;
pub use probe::Probe;
