//! What any program needs: the operating system as a value, paths, text and diagnostics. It knows
//! nothing of HIP.

pub(crate) mod atomic;
pub(crate) mod demangle;
pub(crate) mod diagnostic;
pub(crate) mod json;
pub(crate) mod links;
pub(crate) mod os;
pub(crate) mod path;
#[cfg(unix)]
pub(crate) mod private;
pub(crate) mod quoting;
pub(crate) mod stream;
pub(crate) mod text;

// What nearly every file of the later layers uses.
pub(crate) use diagnostic::{Diagnostic, Result};
pub(crate) use os::Os;
pub(crate) use path::Path;
