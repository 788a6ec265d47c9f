//! Runs a pass as a front end and code generation, and keeps the latter's output by the IR between them.
//! An edit that leaves one pass's IR as it was then costs that pass only its front end.

use std::fs;

use bstr::BString;

use super::message_history::MessageHistory;
use super::task::Ended;
use super::workshop::{MESSAGE_STYLE, PER_FILE, Pass};
use super::{dependencies, inline_assembly, results};
use crate::clang::job::Job;
use crate::clang::words::Words;
use crate::execute::fallback::Fallback;

/// With the order of its use lists, bitcode gives the same code as a pass in one piece.
const FRONT_END: &[&str] = &[
    "-emit-llvm-bc",
    "-emit-llvm-uselists",
    "-disable-llvm-passes",
];

const LINK_LIBRARY: &str = "-mlink-builtin-bitcode";
const LINKS_AGAIN: &str = "-mlink-builtin-bitcode-postopt";

/// With these, code generation reports on the source, depends on the module's name, or reads or writes
/// files of its own.
const NEEDS_ONE_PIECE: &[&str] = &[
    "-R",
    "-fsanitize",
    "-fprofile",
    "-fmemory-profile",
    "-fcoverage-mapping",
    "-coverage-data-file",
    "-fembed-bitcode",
    "-ffat-lto-objects",
    "-fthin",
    "-fbasic-block-sections",
    "-ftime-report",
    "-fpass-plugin",
    "-load",
    "-mlink-bitcode-file",
    "-disable-llvm-passes",
];

/// `words` are the pass's, and write to `output`.
pub async fn run(pass: &Pass<'_>, words: Words, output: &BString) -> Ended {
    let Pass {
        workshop,
        job,
        channel,
        ..
    } = *pass;
    if let Some(why) = obstacle(pass) {
        workshop.journal.went_without(job, &why);
        return channel.run(words.into()).await;
    }
    let front_end = channel.run(front_end_words(pass, words.clone())).await;
    if !front_end.is_success() {
        return front_end;
    }

    let mut back_end = back_end_words(job, words.clone());
    let key = key_of(pass, &back_end);
    if key
        .as_ref()
        .is_some_and(|key| results::restore(workshop, job, key, output))
    {
        return front_end;
    }
    back_end.set_value("-o", output.clone());
    back_end.set_input("ir", pass.files.word("bc"));
    let ended = channel.run_while_silent(back_end.into()).await;
    if !ended.is_silent_success() {
        // Only with the source at hand can clang place its messages, and obey the pragmas for them.
        if let Some(store) = workshop.store {
            history(pass).record_message(store);
        }
        workshop
            .journal
            .ran_again(job, &Fallback::BackEndMessages, front_end.time + ended.time);
        return channel.run(words.into()).await;
    }
    match key.filter(|_| !may_embed_files(pass)) {
        Some(key) => results::keep(workshop, job, &key, output, ended.time),
        None => workshop
            .journal
            .went_without(job, &Fallback::BackEndReadsFiles),
    }
    front_end
}

fn obstacle(pass: &Pass) -> Option<Fallback> {
    if let Some(why) = obstacle_in_options(pass.job) {
        return Some(why);
    }
    let Some(store) = pass.workshop.store else {
        return Some(Fallback::CacheNotUsable);
    };
    history(pass).admit(store)
}

fn obstacle_in_options(job: &Job) -> Option<Fallback> {
    if !job.writes_code() {
        return Some(Fallback::NoObjectOutput);
    }
    let option = job
        .starting_with(NEEDS_ONE_PIECE)
        .or(job.profile_option())?;
    Some(Fallback::UnsupportedOption(option.clone()))
}

fn front_end_words(pass: &Pass, mut words: Words) -> Vec<BString> {
    words.set_action(FRONT_END);
    words.set_value("-o", pass.files.word("bc"));
    words.into()
}

/// Without its input and output.
fn back_end_words(job: &Job, words: Words) -> Words {
    let mut words = dependencies::without_listing(words);
    words.remove_with_value(PER_FILE);
    words.remove_with_value(&["-include-pch"]);
    words.remove_starting_with(MESSAGE_STYLE);
    // The front end has put these into the IR.
    words.remove_starting_with(&["-preamble-bytes=", "-fembed-offload-object="]);
    if !job.has(LINKS_AGAIN) {
        words.remove_with_value(&[LINK_LIBRARY]);
    }
    words
}

fn key_of(pass: &Pass, back_end: &Words) -> Option<String> {
    let Pass { workshop, job, .. } = *pass;
    let mut key = workshop.key("code generation", job);
    for word in back_end.options() {
        key.add(word);
    }
    for library in job.values(LINK_LIBRARY).filter(|_| job.has(LINKS_AGAIN)) {
        key.add_file(&workshop.machine.path(library));
    }
    key.add(fs::read(pass.files.path("bc")).ok()?);
    Some(key.digest())
}

fn may_embed_files(pass: &Pass) -> bool {
    fs::read(pass.files.path("bc")).map_or(true, |it| inline_assembly::may_read_files(&it))
}

fn history<'a>(pass: &Pass<'a>) -> MessageHistory<'a> {
    let mut words = back_end_words(pass.job, Words::of(&pass.job.words));
    words.remove_with_value(&["-main-file-name"]);
    words.remove_starting_with(&["-cuid="]);
    MessageHistory {
        workshop: pass.workshop,
        job: pass.job,
        words,
    }
}
