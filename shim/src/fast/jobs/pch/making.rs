//! Has clang preprocess a preamble for `review`, and then precompile it.
//!
//! Each pass instantiates the preamble's templates itself, since later code may change the result.

use std::collections::HashSet;
use std::fs;
use std::time::SystemTime;

use bstr::{BString, ByteSlice};

use super::details::PchRecord;
use super::recipe::PchRecipe;
use super::review::{self, PreambleLimit};
use super::trust::Trust;
use crate::cache::key;
use crate::fast::jobs::context::Pass;
use crate::fast::jobs::freshness::Reading;
use crate::run::fallback::Fallback;
use crate::run::jobs::dependencies;
use crate::run::jobs::stop::Stop;
use crate::run::jobs::worker::Ended;

/// Writes the header to the pass's scratch file, and says whether it can be used.
pub(super) fn precompile(pass: &Pass, recipe: &PchRecipe) -> Result<(PchRecord, bool), Stop> {
    let Pass {
        context, worker, ..
    } = pass;
    let machine = context.machine;
    let started = SystemTime::now();
    let dirs_before = identities(recipe);

    let mut ended = run_clang(
        pass,
        recipe,
        &["-E", "-dD"],
        review::input_for(&recipe.preamble),
    )?;
    let limit = limit_after(pass, recipe, &ended)?;
    if limit.is_none() && ended.is_success() {
        ended = run_clang(pass, recipe, &["-emit-pch"], recipe.preamble.text.clone())?;
    }
    if !ended.is_success() && !ended.has_faulty_text() {
        return Err(Fallback::PrecompileFailed.into());
    }

    let listed = dependencies::read(&worker.word("rule")).unwrap_or_default();
    let included = fs::read(worker.path("included")).unwrap_or_default();
    let included = included.lines().map(BString::from).collect();
    let command = recipe.command();
    let texts = command.options().iter().chain([&recipe.preamble.text]);
    let inputs = Reading::gather(machine, &recipe.search, texts, listed);
    let inputs = inputs.ok_or(Fallback::PrecompileFailed)?;
    let state = inputs.state(machine, &recipe.search);
    // What is on disk now has to be what clang read, under every name that leads to it.
    let paths = inputs.files.iter().map(|file| machine.path(file));
    let is_settled = state.predates(started) && key::links_predate(paths, started);
    // A limit needs no such check, since a shorter preamble is always correct.
    if limit.is_none() && (!is_settled || identities(recipe) != dirs_before) {
        return Err(Fallback::HeadersChanged.into());
    }

    let is_sound = ended.is_success() && limit.is_none() && inputs.is_predictable;
    let details = PchRecord {
        inputs,
        included,
        state: state.digest(),
        dir: current_dir(pass),
        messages: ended.stderr.into(),
        style: recipe.style.clone(),
        time: ended.time,
        limit,
    };
    Ok((details, is_sound))
}

fn limit_after(
    pass: &Pass,
    recipe: &PchRecipe,
    ended: &Ended,
) -> Result<Option<PreambleLimit>, Stop> {
    let first_read_again = recipe
        .preamble
        .steps
        .iter()
        .position(|step| step.is_read_again);
    if first_read_again.is_some() && (ended.is_refusal() || repeats_warning(&ended.stderr)) {
        return Ok(Some(PreambleLimit {
            step: first_read_again,
            cause: "a directive that may have a message when it is read twice".to_owned(),
        }));
    }
    if !ended.is_success() {
        return Ok(None);
    }
    let preprocessed = fs::read(pass.worker.path("pch"))?;
    let trust = Trust::of(pass.job, &recipe.search);
    Ok(review::first_limit(
        pass.context.machine,
        &trust,
        &preprocessed,
    ))
}

fn repeats_warning(messages: &[u8]) -> bool {
    let mut seen = HashSet::new();
    let mut warnings = messages
        .lines()
        .filter_map(|it| it.split_once_str("warning: "));
    warnings.any(|(_, text)| text.contains_str("redefined") || !seen.insert(text))
}

fn identities(recipe: &PchRecipe) -> Vec<Option<(u64, u64)>> {
    recipe.search.dirs().map(key::identity).collect()
}

fn run_clang(
    pass: &Pass,
    recipe: &PchRecipe,
    action: &[&str],
    text: BString,
) -> Result<Ended, Stop> {
    let worker = pass.worker;
    // Clang appends to this file.
    let _ = fs::remove_file(worker.path("included"));
    let mut words = recipe.command();
    words.set_action(action);
    words.add(recipe.style.clone());
    words.set_value("-header-include-file", worker.word("included"));
    words.set_value("-o", worker.word("pch"));
    // The text comes from standard input, so that it appears in no dependency list.
    words.set_input("hip", "-".into());
    let words = dependencies::listing_in(&Vec::from(words), &worker.word("rule"), true);
    worker.run_with_input(words, &text)
}

pub(super) fn current_dir(pass: &Pass) -> BString {
    // Clang uses `PWD` if it names the current directory, even through a symbolic link.
    let machine = pass.context.machine;
    let here = machine.path(".");
    let named = machine
        .settings()
        .shell_dir
        .clone()
        .filter(|it| machine.same_file(it, &here));
    named.unwrap_or_else(|| machine.absolute(&here)).to_word()
}
