//! The kernels that `--match` and `--gpu` choose.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use super::names::{Name, Names};
use crate::base::{Diagnostic, Result};
use crate::gpu::target::Target;
use crate::tools::inspect::gpu;

pub(crate) struct Choice {
    text: Option<String>,
    gpus: Vec<Target>,
    names: Names,
    /// The targets that `--gpu` excluded, for the error message if nothing matches.
    unwanted: Mutex<BTreeSet<String>>,
}

impl Choice {
    pub(crate) fn new(text: Option<String>, gpus: &[String]) -> Result<Self> {
        let parse = |id: &String| match Target::new(id) {
            // No GPU is generic, but a file's code may be.
            target if target.is_generic() && target.known().is_some() => Ok(target),
            _ => gpu::parse(id),
        };
        Ok(Self {
            text,
            gpus: gpus.iter().map(parse).collect::<Result<_>>()?,
            names: Names::default(),
            unwanted: Mutex::default(),
        })
    }

    pub(super) fn wants(&self, target: &str) -> bool {
        let built = Target::new(target);
        let is_wanted = self.gpus.is_empty() || self.gpus.iter().any(|it| built.overlaps(it));
        if !is_wanted {
            let mut unwanted = self.unwanted.lock().unwrap_or_else(PoisonError::into_inner);
            unwanted.insert(target.to_owned());
        }
        is_wanted
    }

    pub(super) fn has_text(&self) -> bool {
        self.text.is_some()
    }

    /// `None` unless the kernel is chosen.
    pub(super) fn name_of(&self, symbol: &str) -> Option<Arc<Name>> {
        let name = self.names.of(symbol);
        // Demangle even without `--match`, so that the reader threads do this work in parallel.
        let demangled = name.text();
        let is_in = |text: &String| demangled.contains(text) || symbol.contains(text);
        self.text.as_ref().is_none_or(is_in).then_some(name)
    }

    /// Explains an empty result, from the counts of code objects that `--gpu` chose and of the
    /// kernels in them.
    pub(super) fn why_nothing(&self, code_objects: usize, kernels: usize) -> Option<Diagnostic> {
        let unwanted = self.unwanted.lock().unwrap_or_else(PoisonError::into_inner);
        if code_objects == 0 && !unwanted.is_empty() {
            let wanted = Vec::from_iter(self.gpus.iter().map(Target::to_string)).join(" or ");
            let error = Diagnostic::new(format!("there is no code object for {wanted}"));
            let others = Vec::from_iter(unwanted.iter().cloned()).join(", ");
            return Some(error.note(format!("there is code for {others}")));
        }
        let text = self.text.as_ref().filter(|_| kernels > 0)?;
        let error = Diagnostic::new(format!("no kernel's name has '{text}' in it"));
        Some(
            error.fix("give a plain part of a name, in the same letter case, or leave --match out"),
        )
    }
}
