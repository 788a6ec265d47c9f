//! The first half of a pass, which turns its source into IR.

use std::time::SystemTime;

use bstr::BString;

use super::context::{MESSAGE_STYLE, PER_FILE, Pass};
use super::revived_warnings;
use crate::clang::job::{EMBEDDED_OBJECT, Job};
use crate::clang::job_options::Speedup;
use crate::clang::words::Words;
use crate::plan::step::Step;
use crate::run::fallback::Fallback;
use crate::run::jobs::dependencies;
use crate::run::jobs::stop::Stop;
use crate::run::jobs::worker::Ended;

/// Bitcode must keep the order of its use lists to give the same code as a pass in one piece.
const ACTION: &[&str] = &[
    "-emit-llvm-bc",
    "-emit-llvm-uselists",
    "-disable-llvm-passes",
];

const LINK_LIBRARY: &str = "-mlink-builtin-bitcode";
const LINKS_AGAIN: &str = "-mlink-builtin-bitcode-postopt";

/// A front end that has run. Its IR is in the worker's `bc` file.
pub(crate) struct FrontEnd<'a> {
    /// The command of the pass in one piece.
    pub words: Words,
    /// The text of the precompiled header that `words` names, if any.
    pub preamble: &'a [u8],
    pub started: SystemTime,
    pub ended: Ended,
    may_revive_warnings: bool,
}

impl<'a> FrontEnd<'a> {
    pub(super) fn run(pass: &Pass, words: Words, preamble: &'a [u8]) -> Result<Self, Stop> {
        let started = SystemTime::now();
        let own = self::words(words.clone(), pass.worker.word("bc"));
        let ended = pass.worker.run(own.into())?;
        Ok(Self::having_run(pass, words, preamble, started, ended))
    }

    pub(super) fn having_run(
        pass: &Pass,
        words: Words,
        preamble: &'a [u8],
        started: SystemTime,
        ended: Ended,
    ) -> Self {
        Self {
            words,
            preamble,
            started,
            may_revive_warnings: ended.is_success() && revived_warnings::may_be_in(pass),
            ended,
        }
    }

    /// The pass's command, without the file names that differ from run to run.
    pub(super) fn lasting_words(&self) -> Words {
        let mut words = dependencies::without_listing(self.words.clone());
        words.remove_with_value(PER_FILE);
        words.remove_with_value(&["-include-pch"]);
        // The front end has put these into the IR.
        words.remove_starting_with(&["-preamble-bytes=", EMBEDDED_OBJECT]);
        words
    }

    /// The options for the second half, without its input and output.
    pub(super) fn codegen_words(&self, pass: &Pass) -> Words {
        let mut words = self.lasting_words();
        words.remove_starting_with(MESSAGE_STYLE);
        if self.may_revive_warnings {
            words.remove_starting_with(&[revived_warnings::TURNS_OFF]);
        }
        if !pass.job.has(LINKS_AGAIN) {
            words.remove_with_value(&[LINK_LIBRARY]);
        }
        words
    }
}

/// Turns the command of a pass in one piece into the command of its front end.
pub(super) fn words(mut words: Words, ir: BString) -> Words {
    words.set_action(ACTION);
    words.set_value("-o", ir);
    words
}

/// Why a pass cannot run as two halves.
pub(super) fn obstacle(job: &Job) -> Option<Fallback> {
    if !job.writes_code() {
        return Some(Fallback::NoObjectOutput);
    }
    let option = job.obstacle_to(Speedup::Halves)?;
    Some(Fallback::UnsupportedOption(option.clone()))
}

/// The device libraries that the front end reads.
pub(super) fn libraries<'a>(pass: &Pass<'a, '_>) -> impl Iterator<Item = &'a [u8]> {
    pass.job.values(LINK_LIBRARY)
}

/// The code generation step. `words` comes from [`FrontEnd::codegen_words`].
pub(super) fn step(mut words: Words, ir: &BString, output: &BString) -> Step {
    words.set_value("-o", output.clone());
    words.set_input("ir", ir.clone());
    Step::reading(std::slice::from_ref(ir), &Vec::from(words))
}
