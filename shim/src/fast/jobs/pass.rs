//! One pass on its way through the cache.

use std::fs;

use bstr::BString;

use super::context::{Pass, deliver};
use super::pch::{self, Pch};
use super::task::{self, Ended};
use super::{codegen, late_fat_binary};
use crate::base::path::to_os_string;
use crate::clang::words::Words;
use crate::fast::fallback::Fallback;

pub async fn run(pass: Pass<'_>) -> Result<Ended, Fallback> {
    let [output] = pass.job.outputs.as_slice() else {
        return task::plain(pass.channel, pass.job).await;
    };
    let header = or_without(&pass, pch::obtain(&pass).await.map(Some));
    let words = Words::of(&pass.job.words);
    if let Some(fat_binary) = or_without(&pass, late_fat_binary::awaited_by(pass.job)) {
        return run_early(&pass, header, words, fat_binary, output).await;
    }
    pass.channel.prerequisites().await;
    Ok(compile(&pass, header, words, output).await)
}

/// Compiles for the host while the fat binary is still being made.
async fn run_early(
    pass: &Pass<'_>,
    header: Option<Pch>,
    mut words: Words,
    fat_binary: late_fat_binary::Awaited<'_>,
    output: &BString,
) -> Result<Ended, Fallback> {
    let files = &pass.files;
    fs::write(files.path("stand-in"), late_fat_binary::STAND_IN)?;
    words.set_value(fat_binary.option, files.word("stand-in"));
    words.set_value("-o", files.word("o"));
    let ended = compile(pass, header, words, &files.word("o")).await;

    pass.channel.prerequisites().await;
    if ended.is_success() {
        let object = fs::read(files.path("o"))?;
        let fat_binary = fs::read(to_os_string(fat_binary.file))?;
        let object =
            late_fat_binary::insert(object, &fat_binary).ok_or(Fallback::UnexpectedObject)?;
        deliver(to_os_string(output).as_ref(), &object)?;
    }
    Ok(ended)
}

/// With the header, and again without it if the result would show that it was used.
async fn compile(pass: &Pass<'_>, header: Option<Pch>, words: Words, output: &BString) -> Ended {
    if let Some(header) = header {
        let mut ended = codegen::run(pass, header.added_to(words.clone()), output).await;
        match header.hide(pass, output, &mut ended) {
            Ok(()) => return ended,
            Err(why) => pass.context.journal.ran_again(pass.job, &why, ended.time),
        }
    }
    codegen::run(pass, words, output).await
}

fn or_without<T>(pass: &Pass, speedup: Result<Option<T>, Fallback>) -> Option<T> {
    speedup.unwrap_or_else(|why| {
        pass.context.journal.went_without(pass.job, &why);
        None
    })
}
