//! Which compiler we stand in for.

use crate::base::Path;

/// The program that the user called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum InvokedAs {
    Hipcc,
    /// `clang++`, with our detection.
    Hipcxx,
    /// `clang`, with our detection. It leaves C as C, and links no C++ library.
    Clang,
}

impl InvokedAs {
    /// Which compiler `hipcxx` stands in for, by the name it is called by. An overlay links clang's
    /// names to it.
    pub(crate) fn of_hipcxx(called_as: &Path) -> Self {
        let name = called_as.name();
        match name.strip_suffix(b".exe").unwrap_or(&name) {
            b"clang" | b"amdclang" => Self::Clang,
            _ => Self::Hipcxx,
        }
    }

    /// The program of ours that is running.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Hipcc => "hipcc",
            Self::Hipcxx | Self::Clang => "hipcxx",
        }
    }
}
