//! What every layer needs: the operating system as a value, paths, the machine, settings and
//! diagnostics.

pub mod advice;
pub mod atomic;
pub mod diagnostic;
pub mod json;
pub mod links;
pub mod machine;
pub mod origin;
pub mod os;
pub mod overlay;
pub mod path;
pub mod pattern;
#[cfg(unix)]
pub mod private;
pub mod probe;
pub mod quoting;
pub mod rejected;
pub mod settings;
pub mod stream;
pub mod text;
pub mod vars;
