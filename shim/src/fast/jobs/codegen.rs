//! Runs a pass as a front end and code generation, and keeps the latter's output by the IR between them.
//! An edit that leaves one pass's IR as it was then costs that pass only its front end.

use std::fs;
use std::time::Duration;

use bstr::BString;

use super::context::Pass;
use super::front_end::{self, FrontEnd};
use super::messages::Messages;
use super::results::{self, Details};
use super::worker::Ended;
use super::{groups, inline_assembly, remote};
use crate::clang::words::Words;
use crate::fast::fallback::Fallback;
use crate::fast::jobs::stop::{Stop, unless_refused};

/// The code generation of one whole module.
struct Codegen<'a, 'w> {
    pass: &'a Pass<'a, 'w>,
    words: Words,
    output: &'a BString,
    key: String,
    bitcode: Vec<u8>,
    /// The key of a note that this source's code generation has had messages of late.
    note: String,
}

/// `words` are the pass's, and write to `output`. `preamble` is the text of their precompiled header.
pub fn run(pass: &Pass, words: Words, preamble: &[u8], output: &BString) -> Result<Ended, Stop> {
    let Pass { context, job, .. } = *pass;
    let group_count = groups::count_for(pass);
    let is_cached = context.is_fast && is_cached(pass);
    if !is_cached && group_count.is_none() {
        return in_one_piece(pass, words);
    }
    let front_end = FrontEnd::run(pass, words, preamble)?;
    if !front_end.ended.is_success() {
        return Ok(front_end.ended);
    }
    let split = group_count.map(|count| groups::compile(pass, &front_end, count, output));
    let why_whole = match unless_refused(split.transpose())? {
        Ok(Some(Some(ended))) => return Ok(ended),
        refusal => refusal.err(),
    };
    let ended = Codegen::of(pass, &front_end, output)?.run(front_end)?;
    // An error in the source is no fault of the groups.
    if let Some(why) = why_whole.filter(|_| ended.is_success()) {
        context.journal.went_without(job, &why);
    }
    Ok(ended)
}

/// Counts the reason if it is not.
fn is_cached(pass: &Pass) -> bool {
    let Pass { context, job, .. } = *pass;
    let unusable = || context.store.is_none().then_some(Fallback::CacheNotUsable);
    let obstacle = front_end::obstacle(job).or_else(unusable);
    if let Some(why) = &obstacle {
        context.journal.went_without(job, why);
    }
    obstacle.is_none()
}

fn in_one_piece(pass: &Pass, words: Words) -> Result<Ended, Stop> {
    remote::run(pass, words, |words| pass.worker.run(words))
}

impl<'a, 'w> Codegen<'a, 'w> {
    fn of(pass: &'a Pass<'a, 'w>, front_end: &FrontEnd, output: &'a BString) -> Result<Self, Stop> {
        let mut words = front_end.codegen_words(pass);
        let mut key = front_end::key_of_codegen(pass, &words);
        let note = key.digest();
        let bitcode = fs::read(pass.worker.path("bc"))?;
        key.add(&bitcode);
        words.set_value("-o", output.clone());
        words.set_input("ir", pass.worker.word("bc"));
        Ok(Self {
            pass,
            words,
            output,
            key: key.digest(),
            bitcode,
            note,
        })
    }

    fn run(&self, front_end: FrontEnd) -> Result<Ended, Stop> {
        let Pass {
            context,
            job,
            worker,
        } = *self.pass;
        let messages = Messages::of(self.pass, &front_end, &self.key);
        if let Some(kept) = results::find(context, &self.key) {
            if kept.details.messages.is_empty() {
                kept.deliver(context, job, self.output)?;
                return Ok(front_end.ended);
            }
            let Some(replayed) = messages.replay() else {
                return self.with_source(&front_end, &messages, Duration::ZERO);
            };
            kept.deliver(context, job, self.output)?;
            return Ok(replayed);
        }
        if context.store.is_some_and(|it| it.has_note(&self.note)) {
            return self.with_source(&front_end, &messages, Duration::ZERO);
        }

        let run_here = |words| worker.run_while_silent(words);
        let ended = remote::run(self.pass, self.words.clone(), run_here)?;
        if !ended.is_silent_success() {
            let _ = context.store.map(|it| it.put_note(&self.note));
            return self.with_source(&front_end, &messages, ended.time);
        }
        self.keep(Details::quiet(ended.time));
        Ok(front_end.ended)
    }

    /// Only with the source at hand can clang place its messages, and obey the pragmas for them.
    fn with_source(
        &self,
        front_end: &FrontEnd,
        messages: &Messages,
        wasted: Duration,
    ) -> Result<Ended, Stop> {
        let Pass { context, job, .. } = *self.pass;
        let lost = front_end.ended.time + wasted;
        context.journal.needs_source(job, lost);
        let ended = messages.compile(self.output)?;
        if !ended.is_success() || context.store.is_none() {
            return Ok(ended);
        }
        match messages.keep(&ended) {
            Ok(()) => self.keep(Details {
                time: ended.time.saturating_sub(front_end.ended.time),
                messages: self.key.as_str().into(),
            }),
            Err(why) => context.journal.went_without(job, &why),
        }
        Ok(ended)
    }

    fn keep(&self, details: Details) {
        let Pass { context, job, .. } = *self.pass;
        if context.store.is_some() && inline_assembly::may_read_files(&self.bitcode) {
            let why = Fallback::CodegenReadsFiles;
            return context.journal.went_without(job, &why);
        }
        results::keep(context, job, &self.key, self.output, details);
    }
}
