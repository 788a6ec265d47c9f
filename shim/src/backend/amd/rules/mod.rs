//! The rules that turn the user's command into clang's. Each returns edits; none changes anything.

mod archives;
mod bitcode;
pub mod device_code;
mod headers;
mod host_only;
mod install_flags;
mod language;
mod legacy;
mod link;
mod targets;
#[cfg(test)]
mod tests;
mod wavefront;

use bstr::BString;

use super::gpu::selection::Selection;
use super::install::Install;
use super::invocation::Invocation;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::clang::program::Clang;
use crate::cmdline::arg::Arg;
use device_code::DeviceCode;

pub use headers::unbeatable_rival;
pub use legacy::hcc_compatibility_flags;
pub use link::rival_runtime;

/// Everything that a rule may look at.
pub struct Context<'a> {
    pub machine: &'a dyn Machine,
    pub call: &'a Invocation,
    pub install: &'a Install,
    pub clang: &'a Clang,
    /// Present when the command generates device code.
    pub targets: Option<&'a Selection>,
    pub device_code: &'a DeviceCode,
}

type Rule = fn(&Context) -> Result<Vec<Edit>>;

/// Additions to one place appear in this order.
pub const RULES: &[(&str, Rule)] = &[
    ("defaults", language::defaults),
    ("language", language::select),
    ("hipcc options", legacy::translate),
    ("targets", targets::edits),
    ("host-only flags", host_only::edits),
    ("wavefront size", wavefront::edits),
    ("device libraries", bitcode::edits),
    ("install", install_flags::edits),
    ("headers", headers::edits),
    ("archives", archives::edits),
    ("link", link::edits),
];

pub fn warnings(context: &Context) -> Vec<Diagnostic> {
    [legacy::warnings(context), targets::warnings(context)].concat()
}

/// Where an edit goes. An index is into [`Invocation::args`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// Before all of the user's arguments, so that theirs override it.
    Front,
    Before(usize),
    Instead(usize),
    Back,
}

#[derive(Clone, Debug)]
pub struct Edit {
    pub place: Place,
    pub words: Vec<BString>,
    pub why: String,
    /// Whether it makes up for parts that were not made for each other.
    pub is_repair: bool,
}

impl Place {
    pub fn put<W: Into<BString>>(
        self,
        words: impl IntoIterator<Item = W>,
        why: impl Into<String>,
    ) -> Edit {
        Edit {
            place: self,
            words: words.into_iter().map(Into::into).collect(),
            why: why.into(),
            is_repair: false,
        }
    }
}

impl Edit {
    pub fn remove(index: usize, why: &str) -> Self {
        Place::Instead(index).put::<BString>([], why)
    }

    pub fn repair(self) -> Self {
        Self {
            is_repair: true,
            ..self
        }
    }
}

impl Context<'_> {
    /// The user's arguments with their indices.
    fn args(&self) -> impl Iterator<Item = (usize, &Arg)> {
        self.call.args.iter().enumerate()
    }
}
