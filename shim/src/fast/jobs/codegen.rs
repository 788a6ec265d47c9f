//! Runs a pass in two halves, a front end and code generation, and caches the second by its input IR.
//! An edit that leaves a pass's IR unchanged then costs that pass only its front end.

use std::time::Duration;

use bstr::BString;

use super::context::Pass;
use super::front_end::{self, FrontEnd};
use super::messages::Messages;
use super::{dead_passes, groups};
use crate::clang::words::Words;
use crate::plan::step::Step;
use crate::run::fallback::Fallback;
use crate::run::jobs::chain::{self, Chain, Record};
use crate::run::jobs::stop::{Stop, unless_refused};
use crate::run::jobs::worker::{Ended, Worker};

/// `words` is the pass's command, which writes `output`. `preamble` is the text of its precompiled header.
pub(super) fn run(
    pass: &Pass,
    words: Words,
    preamble: &[u8],
    output: &BString,
) -> Result<Ended, Stop> {
    let group_count = groups::count_for(pass);
    let is_cached = pass.speedups.is_fast && is_cached(pass);
    if !is_cached && group_count.is_none() {
        return chain::run(
            pass.context,
            pass.worker,
            Step::compiling(&Vec::from(words)),
        );
    }
    finish(pass, FrontEnd::run(pass, words, preamble)?, output)
}

/// Generates code from the front end's IR: in groups if that is asked for and possible, else in one piece.
pub(super) fn finish(pass: &Pass, front_end: FrontEnd, output: &BString) -> Result<Ended, Stop> {
    let Pass { context, job, .. } = *pass;
    if !front_end.ended.is_success() {
        return Ok(front_end.ended);
    }
    dead_passes::judge_by_ir(pass);
    let split =
        groups::count_for(pass).map(|count| groups::compile(pass, &front_end, count, output));
    let why_whole = match unless_refused(split.transpose())? {
        Ok(Some(Some(ended))) => return Ok(ended),
        refusal => refusal.err(),
    };
    let ended = generate(pass, front_end, output)?;
    // An error in the source is no fault of the groups.
    if let Some(why) = why_whole.filter(|_| ended.is_success()) {
        context.journal.went_without(job, &why);
    }
    Ok(ended)
}

/// Whether the pass's code generation can be cached. If not, the journal gets the reason.
fn is_cached(pass: &Pass) -> bool {
    let Pass { context, job, .. } = *pass;
    let unusable = || context.store.is_none().then_some(Fallback::CacheNotUsable);
    let obstacle = front_end::obstacle(job).or_else(unusable);
    if let Some(why) = &obstacle {
        context.journal.went_without(job, why);
    }
    obstacle.is_none()
}

/// Generates the code of the whole module, or takes it from the cache.
fn generate(pass: &Pass, front_end: FrontEnd, output: &BString) -> Result<Ended, Stop> {
    let Pass {
        context, worker, ..
    } = *pass;
    let step = front_end::step(front_end.codegen_words(pass), &worker.word("bc"), output);
    let chain = Chain::of(context, worker, vec![step])?;
    let messages = Messages::of(pass, &front_end, &chain.key)?;
    // The note says that this source's code generation recently printed messages.
    let has_note = || {
        context
            .store
            .is_some_and(|it| it.has_note(&chain.key_of_commands))
    };

    let mut wasted = Duration::ZERO;
    if let Some(kept) = chain.find() {
        let is_silent = kept.record.stderr.is_empty();
        if let Some(ended) = is_silent
            .then(|| front_end.ended.clone())
            .or_else(|| messages.replay())
        {
            chain.deliver(kept)?;
            return Ok(ended);
        }
    } else if !has_note() {
        let ended = chain.make(Worker::run_while_silent)?;
        if ended.is_silent_success() {
            chain.keep(Record::of(&ended));
            return Ok(front_end.ended);
        }
        let _ = context.store.map(|it| it.put_note(&chain.key_of_commands));
        wasted = ended.time;
    }

    // Clang needs the source to give its messages a location, and to obey diagnostic pragmas.
    context
        .journal
        .needs_source(pass.job, front_end.ended.time + wasted);
    let ended = messages.compile(output)?;
    if ended.is_success() && context.store.is_some() {
        match messages.keep(&ended) {
            Ok(()) => chain.keep(Record {
                time: ended.time.saturating_sub(front_end.ended.time),
                stdout: BString::default(),
                stderr: "its messages are in a transcript".into(),
            }),
            Err(why) => context.journal.went_without(pass.job, &why),
        }
    }
    Ok(ended)
}
