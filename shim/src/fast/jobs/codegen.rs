//! Runs a pass as a front end and code generation, and keeps the latter's output by the IR between them.
//! An edit that leaves one pass's IR as it was then costs that pass only its front end.

use std::fs;

use bstr::BString;

use super::context::{MESSAGE_STYLE, PER_FILE, Pass};
use super::message_history::MessageHistory;
use super::worker::Ended;
use super::{dependencies, inline_assembly, remote, results};
use crate::clang::job::Job;
use crate::clang::words::Words;
use crate::fast::fallback::Fallback;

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
pub fn run(pass: &Pass, words: Words, output: &BString) -> Result<Ended, Fallback> {
    let Pass {
        context,
        job,
        worker,
    } = *pass;
    if !context.is_fast {
        return in_one_piece(pass, words);
    }
    if let Some(why) = obstacle(pass) {
        context.journal.went_without(job, &why);
        return in_one_piece(pass, words);
    }
    let front_end = worker.run(front_end_words(pass, words.clone()))?;
    if !front_end.is_success() {
        return Ok(front_end);
    }

    let mut codegen = codegen_words(job, words.clone());
    let key = key_of(pass, &codegen);
    if key
        .as_ref()
        .is_some_and(|key| results::restore(context, job, key, output))
    {
        return Ok(front_end);
    }
    codegen.set_value("-o", output.clone());
    codegen.set_input("ir", pass.worker.word("bc"));
    let ended = remote::run(pass, codegen, |words| worker.run_while_silent(words))?;
    if !ended.is_silent_success() {
        // Only with the source at hand can clang place its messages, and obey the pragmas for them.
        if let Some(store) = context.store {
            history(pass).record_message(store);
        }
        context
            .journal
            .ran_again(job, &Fallback::CodegenMessages, front_end.time + ended.time);
        return in_one_piece(pass, words);
    }
    match key.filter(|_| !may_embed_files(pass)) {
        Some(key) => results::keep(context, job, &key, output, ended.time),
        None => context
            .journal
            .went_without(job, &Fallback::CodegenReadsFiles),
    }
    Ok(front_end)
}

fn in_one_piece(pass: &Pass, words: Words) -> Result<Ended, Fallback> {
    remote::run(pass, words, |words| pass.worker.run(words))
}

fn obstacle(pass: &Pass) -> Option<Fallback> {
    if let Some(why) = obstacle_in_options(pass.job) {
        return Some(why);
    }
    let Some(store) = pass.context.store else {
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
    words.set_value("-o", pass.worker.word("bc"));
    words.into()
}

/// Without its input and output.
fn codegen_words(job: &Job, words: Words) -> Words {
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

fn key_of(pass: &Pass, codegen: &Words) -> Option<String> {
    let Pass { context, job, .. } = *pass;
    let mut key = context.key("code generation", job);
    for word in codegen.options() {
        key.add(word);
    }
    for library in job.values(LINK_LIBRARY).filter(|_| job.has(LINKS_AGAIN)) {
        key.add_file(&context.machine.path(library));
    }
    key.add(fs::read(pass.worker.path("bc")).ok()?);
    Some(key.digest())
}

fn may_embed_files(pass: &Pass) -> bool {
    fs::read(pass.worker.path("bc")).map_or(true, |it| inline_assembly::may_read_files(&it))
}

fn history<'a>(pass: &Pass<'a, '_>) -> MessageHistory<'a> {
    let mut words = codegen_words(pass.job, Words::of(&pass.job.words));
    words.remove_with_value(&["-main-file-name"]);
    words.remove_starting_with(&["-cuid="]);
    MessageHistory {
        context: pass.context,
        job: pass.job,
        words,
    }
}
