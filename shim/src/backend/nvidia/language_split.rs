//! Divides a command's sources among runs of nvcc, whose one `-x` holds for all of its inputs.

use bstr::BString;

use super::invocation::{Input, Invocation};
use super::source::{InputKind, Language};
use crate::base::Os;
use crate::clang::summary::Phase;
use crate::plan::SCRATCH;

/// Which sources the main command compiles, and as what.
pub(super) struct LanguageSplit {
    /// The main command's `-x`, if it needs one.
    pub language: Option<Language>,
    /// In the order of the command.
    pub separate: Vec<SeparateRun>,
}

/// A source that gets a run of its own, before the main one.
pub(super) struct SeparateRun {
    pub input: Input,
    pub language: Option<Language>,
    /// The object that takes its place in a link.
    pub object: Option<BString>,
}

impl LanguageSplit {
    pub(super) fn of(os: Os, call: &Invocation) -> Self {
        let needed_by = |input: &Input| match input.kind {
            InputKind::Source(language) if input.kind != InputKind::to_nvcc(call.file(input)) => {
                Some(language)
            }
            _ => None,
        };
        let has_one_kind = call.inputs.iter().all(|it| it.kind == call.inputs[0].kind);
        // nvcc applies `-x` to objects too, unless they are passed straight to the host's linker.
        let may_have_language = call.phase != Phase::Link || call.links_host() || has_one_kind;
        let language = call.inputs.iter().find_map(needed_by);
        let language = language.filter(|_| may_have_language && !call.makes_archive());

        let fits = |input: &Input| match language {
            Some(language) => input.kind == InputKind::Source(language),
            // An archive may need its objects twice: for a device link, and as members.
            None => needed_by(input).is_none() && !call.makes_archive(),
        };
        let suffix = os.object_suffix();
        let set_aside = |input: &Input| SeparateRun {
            input: *input,
            language: needed_by(input),
            object: (call.phase == Phase::Link)
                .then(|| format!("{SCRATCH}/{}{suffix}", input.index).into()),
        };
        let sources = call.inputs.iter().filter(|input| input.kind.is_source());
        Self {
            language,
            separate: sources.filter(|it| !fits(it)).map(set_aside).collect(),
        }
    }

    pub(super) fn separate_at(&self, index: usize) -> Option<&SeparateRun> {
        let position = self
            .separate
            .binary_search_by_key(&index, |it| it.input.index);
        Some(&self.separate[position.ok()?])
    }
}
