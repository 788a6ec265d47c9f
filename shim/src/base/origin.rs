//! Where a value came from.

use std::fmt;
use std::rc::Rc;

use super::path::Path;
use crate::cmdline::arg::Source;

#[derive(Clone, Debug)]
pub enum Origin {
    Flag(&'static str, Source),
    Variable(&'static str),
    /// Found by looking; the text says where.
    Guess(&'static str),
    /// Found inside a folder that has an origin of its own.
    Inside(Rc<Sourced>),
}

/// A path and its origin.
#[derive(Clone, Debug)]
pub struct Sourced {
    pub path: Path,
    pub origin: Origin,
}

impl Sourced {
    pub fn guess(path: Path, place: &'static str) -> Self {
        Self {
            path,
            origin: Origin::Guess(place),
        }
    }

    /// A path that was found inside this one.
    pub fn holding(&self, path: Path) -> Self {
        Self {
            path,
            origin: Origin::Inside(Rc::new(self.clone())),
        }
    }

    /// The root that this path was found in.
    pub fn container(&self) -> Option<&Self> {
        match &self.origin {
            Origin::Inside(outer) => Some(outer),
            _ => None,
        }
    }
}

impl Origin {
    /// The flag, variable or guess at the start of the chain.
    pub fn first_cause(&self) -> &Self {
        match self {
            Self::Inside(outer) => outer.origin.first_cause(),
            _ => self,
        }
    }

    pub fn is_guess(&self) -> bool {
        matches!(self.first_cause(), Self::Guess(_))
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flag(name, Source::CommandLine) => write!(formatter, "from {name}"),
            Self::Flag(name, source) => write!(formatter, "from {name} in {source}"),
            Self::Variable(name) => write!(formatter, "from {name}"),
            Self::Guess(place) => formatter.write_str(place),
            Self::Inside(outer) => write!(formatter, "inside {}, {}", outer.path, outer.origin),
        }
    }
}

impl fmt::Display for Sourced {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "'{}' ({})", self.path, self.origin)
    }
}
