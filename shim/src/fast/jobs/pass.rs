//! Runs one pass, with the cache, standby and the farm where they apply.

use std::fs;

use bstr::{BString, ByteSlice};

use super::context::Pass;
use super::pch::{self, Pch};
use super::standby::{Claim, Standby};
use super::{codegen, late_fat_binary};
use crate::base::path::to_os_string;
use crate::clang::words::Words;
use crate::run::fallback::Fallback;
use crate::run::jobs::context::deliver;
use crate::run::jobs::stop::{Stop, unless_refused};
use crate::run::jobs::worker::Ended;

/// What spares a pass the reading of its headers.
enum HeadStart {
    None,
    Header(Box<Pch>),
    Standby(Box<Claim>),
}

pub(super) fn run(pass: Pass, standby: Option<&Standby>) -> Result<Ended, Stop> {
    let [output] = pass.job.outputs.as_slice() else {
        return pass.worker.run_plainly();
    };
    let start = match standby.and_then(|it| it.claim(&pass)) {
        Some(claim) => HeadStart::Standby(claim.into()),
        None => precompiled(&pass)?,
    };
    let words = Words::of(&pass.job.words);
    if let Some(fat_binary) = or_without(&pass, late_fat_binary::awaited_by(pass.job)) {
        return run_early(&pass, start, words, fat_binary, output);
    }
    pass.worker.await_prerequisites()?;
    compile(&pass, start, words, output)
}

fn precompiled(pass: &Pass) -> Result<HeadStart, Stop> {
    let header = pass.speedups.is_fast.then(|| pch::obtain(pass));
    let header = or_without(pass, unless_refused(header.transpose())?);
    Ok(header.map_or(HeadStart::None, |it| HeadStart::Header(it.into())))
}

/// Compiles for the host while the fat binary is still being made.
fn run_early(
    pass: &Pass,
    start: HeadStart,
    mut words: Words,
    fat_binary: late_fat_binary::Awaited<'_>,
    output: &BString,
) -> Result<Ended, Stop> {
    let worker = pass.worker;
    fs::write(worker.path("stand-in"), late_fat_binary::STAND_IN)?;
    fat_binary.replace_in(&mut words, worker.word("stand-in"));
    words.set_value("-o", worker.word("o"));
    let ended = compile(pass, start, words, &worker.word("o"))?;

    if !ended.is_success() {
        worker.await_prerequisites()?;
        return Ok(ended);
    }

    let mut object = fs::read(worker.path("o"))?;
    let has_stand_in = object.contains_str(late_fat_binary::STAND_IN);
    let has_fat_binary = worker.needs_inputs(has_stand_in);
    worker.await_prerequisites()?;
    if has_stand_in {
        let fat_binary = has_fat_binary.then(|| fs::read(to_os_string(fat_binary.file)));
        let filled = fat_binary
            .transpose()?
            .and_then(|it| late_fat_binary::insert(&object, &it));
        object = filled.ok_or(Fallback::UnexpectedObject)?;
    }
    deliver(to_os_string(output).as_ref(), &object)?;
    Ok(ended)
}

/// Compiles with the head start, and again without it if the result would differ from a plain compile's.
fn compile(pass: &Pass, start: HeadStart, words: Words, output: &BString) -> Result<Ended, Stop> {
    match start {
        HeadStart::None => {}
        HeadStart::Header(header) => {
            let words = header.added_to(words.clone());
            let mut ended = codegen::run(pass, words, header.text(), output)?;
            match header.hide(pass, output, &mut ended) {
                Ok(()) => return Ok(ended),
                Err(why) => pass.context.journal.ran_again(pass.job, &why, ended.time),
            }
        }
        HeadStart::Standby(claim) => {
            if let Some(front_end) = claim.wake(pass, &words)? {
                return codegen::finish(pass, front_end, output);
            }
        }
    }
    codegen::run(pass, words, b"", output)
}

fn or_without<T>(pass: &Pass, speedup: Result<Option<T>, Fallback>) -> Option<T> {
    // Outside the fast mode the user did not ask for this speed-up, so its loss is not a fallback.
    if let (Err(why), true) = (&speedup, pass.speedups.is_fast) {
        pass.context.journal.went_without(pass.job, why);
    }
    speedup.ok()?
}
