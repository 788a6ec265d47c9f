//! Turns one group's IR into an object, or takes that from the cache.

use std::fs;

use bstr::{BString, ByteSlice};

use super::super::context::Pass;
use super::super::front_end::{self, FrontEnd};
use super::linker::Linker;
use crate::base::text;
use crate::cache::key::Key;
use crate::clang::words::Words;
use crate::plan::step::Step;
use crate::run::fallback::Fallback;
use crate::run::jobs::chain::Chain;
use crate::run::jobs::stop::Stop;
use crate::run::jobs::worker::Ended;

/// A loop warning does not name its function, so these options also print an optimisation record for it.
const RECORD_LOOPS: [&str; 4] = [
    "-opt-record-file",
    "-",
    "-opt-record-passes",
    "transform-warning",
];
const ABOUT_LOOP: &str = "unable to perform the requested transformation";

/// LLVM drops invalid debug information, and this message is the only sign.
const LOST_DEBUG_INFO: &str = "invalid debug info";

/// How the groups of one pass are compiled.
pub(super) struct Recipe<'a> {
    words: Words,
    linker: &'a Linker,
}

pub(super) struct Compiled {
    pub object: BString,
    /// A digest of the group's messages and the functions that they concern. Empty if there are none.
    pub said: BString,
}

impl<'a> Recipe<'a> {
    pub(super) fn of(pass: &Pass, front_end: &FrontEnd, linker: &'a Linker) -> Self {
        let mut words = front_end.codegen_words(pass);
        // A pragma may hide a warning, so only a compile of the source can tell whether it is an error.
        let errors = pass.job.joined_values("-Werror=");
        words.add(errors.map(|group| text::joined("-Wno-error=", group)));
        words.add(["-Wno-error"]);
        words.remove_starting_with(&["-pedantic-errors", "-cuid="]);
        words.add(RECORD_LOOPS);
        Self { words, linker }
    }

    /// `pass` has the group's own worker.
    pub(super) fn compile(
        &self,
        pass: &Pass,
        ir: &[u8],
        may_miss_messages: bool,
    ) -> Result<Compiled, Stop> {
        let worker = pass.worker;
        fs::write(worker.path("ll"), ir)?;
        let (bitcode, object) = (worker.word("bc"), worker.word("o"));
        let link = self.linker.for_group(&bitcode, &object);
        let output = if link.is_some() { &bitcode } else { &object };
        let mut steps = vec![front_end::step(
            self.words.clone(),
            &worker.word("ll"),
            output,
        )];
        steps.extend(link.map(|words| Step::reading(std::slice::from_ref(&bitcode), &words)));

        let chain = Chain::of(pass.context, worker, steps)?;
        let ended = chain.run()?;
        if !ended.is_success() || ended.stderr.contains_str(LOST_DEBUG_INFO) {
            return Err(failure(&ended));
        }
        let said = match may_miss_messages {
            true => chain.key.into(),
            false => digest_of_messages(&ended, &chain.key),
        };
        Ok(Compiled { object, said })
    }
}

pub(super) fn failure(ended: &Ended) -> Stop {
    let mut lines = ended.stderr.lines();
    let cause = lines
        .clone()
        .find(|it| it.contains_str("error"))
        .or(lines.next());
    let cause = cause.map_or(ended.status.to_string(), |it| it.as_bstr().to_string());
    Fallback::GroupFailed(cause).into()
}

/// A digest of the loop warnings and their records. Any other message cannot be traced to a function,
/// so the group's `key` is returned instead.
fn digest_of_messages(ended: &Ended, key: &str) -> BString {
    if ended.stderr.is_empty() {
        return BString::default();
    }
    let is_understood =
        |line: &[u8]| line.contains_str(ABOUT_LOOP) || line.ends_with(b" generated.");
    if !ended.stderr.lines().all(is_understood) {
        return key.into();
    }
    let mut digest = Key::default();
    digest.add(&ended.stdout);
    digest.add(&ended.stderr);
    digest.digest().into()
}
