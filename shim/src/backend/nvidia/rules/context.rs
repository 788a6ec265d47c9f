//! Everything that a rule may look at.

use bstr::BString;

use crate::backend::compiler_cache::Cache;
use crate::backend::nvidia::host_compiler::HostCompiler;
use crate::backend::nvidia::install::Install;
use crate::backend::nvidia::invocation::Invocation;
use crate::backend::nvidia::language_split::LanguageSplit;
use crate::backend::nvidia::link_inputs::RdcObject;
use crate::backend::nvidia::targets::Targets;
use crate::backend::nvidia::toolkit::Toolkit;
use crate::base::{Diagnostic, Os};
use crate::cmdline::{Arg, Edit, Place, Query};
use crate::machine::Machine;

/// One command, and what was found for it.
pub(crate) struct Context<'a> {
    pub machine: &'a dyn Machine,
    pub call: &'a Invocation,
    pub install: &'a Install,
    pub cuda: &'a Toolkit,
    /// Only where a HIP source is compiled.
    pub host: Option<&'a HostCompiler>,
    pub targets: &'a Targets,
    pub cache: Option<&'a Cache>,
    pub rdc_objects: &'a [RdcObject],
    pub language_split: &'a LanguageSplit,
}

impl Context<'_> {
    pub(super) fn os(&self) -> Os {
        self.machine.os()
    }

    /// Replaces an argument with `words`. `None` if it has those words already.
    pub(super) fn replace(&self, index: usize, words: Vec<BString>, why: &str) -> Option<Edit> {
        let is_same = self.call.args[index].texts() == words;
        (!is_same).then(|| Place::Instead(index).put(words, why))
    }

    /// Puts words in the place of the last of some arguments, and removes the others.
    pub(super) fn keep_last(&self, indices: &[usize], words: Vec<BString>, why: &str) -> Vec<Edit> {
        let Some((last, earlier)) = indices.split_last() else {
            return Vec::new();
        };
        let remove = |index: &usize| Edit::remove(*index, "a later option stands for it");
        let mut edits: Vec<Edit> = earlier.iter().map(remove).collect();
        edits.extend(self.replace(*last, words, why));
        edits
    }

    /// The places of the arguments that pass a test.
    pub(super) fn indices(&self, test: impl Fn(&Arg) -> bool) -> Vec<usize> {
        self.call.args.indices(test)
    }
}

/// The error for an option that cannot be translated.
pub(super) fn no_equivalent(arg: &Arg) -> Diagnostic {
    let note = format!("it is in {}, and HIP_PLATFORM is nvidia", arg.source());
    Diagnostic::new(format!("nvcc has no equivalent of '{arg}'")).note(note)
}
