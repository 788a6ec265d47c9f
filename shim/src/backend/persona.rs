//! Which compiler we stand in for.

/// The program that the user called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Persona {
    Hipcc,
    /// `clang++`, with our detection.
    Hipcxx,
}

impl Persona {
    pub fn name(self) -> &'static str {
        match self {
            Self::Hipcc => "hipcc",
            Self::Hipcxx => "hipcxx",
        }
    }
}
