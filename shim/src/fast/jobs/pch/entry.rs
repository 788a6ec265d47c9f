//! Finds a pass's precompiled header in the store, or makes it.

use std::io;
use std::path::PathBuf;

use bstr::ByteSlice;

use super::details::PchRecord;
use super::making;
use super::preamble::as_typed;
use super::recipe::PchRecipe;
use super::review::{self, PreambleLimit};
use super::usage::Pch;
use crate::base::Path;
use crate::cache::key::Key;
use crate::cache::store::{EntryKind, Store};
use crate::fast::jobs::context::Pass;
use crate::run::fallback::Fallback;
use crate::run::jobs::stop::Stop;

/// The result of trying to precompile one preamble.
enum Outcome {
    Precompiled {
        file: PathBuf,
        details: Box<PchRecord>,
        is_from_cache: bool,
    },
    TooLong(PreambleLimit),
}

pub(crate) fn obtain(pass: &Pass) -> Result<Pch, Stop> {
    let context = pass.context;
    let mut recipe = PchRecipe::of(context.machine, pass.job, pass.speedups.precompiles_cxx20)?;
    let mut cause = None;
    loop {
        match find_or_make(pass, &recipe)? {
            Outcome::Precompiled {
                file,
                details,
                is_from_cache,
            } => {
                context
                    .journal
                    .precompiled(&recipe.source, || recipe.describe_end(cause));
                return Ok(Pch::new(pass, recipe, file, *details, is_from_cache)?);
            }
            Outcome::TooLong(limit) => {
                recipe.shorten(context.machine, &limit)?;
                cause = Some(limit.cause);
            }
        }
    }
}

fn find_or_make(pass: &Pass, recipe: &PchRecipe) -> Result<Outcome, Stop> {
    let context = pass.context;
    let key = key_of(pass, recipe)?;
    if let Some(store) = context.store
        && let Some(outcome) = look_up(pass, store, &key, recipe)?
    {
        return Ok(outcome);
    }

    // The header is made even if it cannot be cached, so that the output has the same bytes either way.
    let lock = context.store.and_then(|store| store.lock(&key).ok());
    let store = context.store.filter(|_| lock.is_some());
    let (details, is_usable) = making::precompile(pass, recipe)?;
    if !is_usable {
        let _ = store.map(|store| store.put_details(&key, &details));
        return without_content(details);
    }
    let file = pass.worker.path("pch");
    if let Some(store) = store.filter(|store| is_worth_keeping(pass, store, &key))
        && store
            .put(EntryKind::Headers, &key, &file, &details)
            .is_err()
    {
        context
            .journal
            .went_without(pass.job, &Fallback::CacheNotUsable);
    }
    Ok(Outcome::Precompiled {
        file,
        details: details.into(),
        is_from_cache: false,
    })
}

fn without_content(details: PchRecord) -> Result<Outcome, Stop> {
    if let Some(limit) = details.limit {
        return Ok(Outcome::TooLong(limit));
    }
    let place = details
        .inputs
        .culprit
        .map_or("the source or the command".into(), |it| as_typed(&it));
    let what = match details.inputs.is_predictable {
        true => "headers that have errors".to_owned(),
        false => format!("the time, #embed or another macro that we cannot follow, in {place}"),
    };
    Err(Fallback::HeaderNotReusable(what).into())
}

fn key_of(pass: &Pass, recipe: &PchRecipe) -> io::Result<String> {
    let context = pass.context;
    let mut key = context.key("preamble", &pass.job.words[0])?;
    key.add(&recipe.preamble.text);
    key.add(review::input_for(&recipe.preamble));
    for word in recipe.command().options() {
        key.add(word);
    }
    let has_relative_dir = recipe.search.dirs().any(|dir| !dir.is_absolute());
    if has_relative_dir || recipe.preamble.text.contains_str("\"./") {
        key.add(making::current_dir(pass));
    }
    Ok(key.digest())
}

fn look_up(
    pass: &Pass,
    store: &Store,
    key: &str,
    recipe: &PchRecipe,
) -> Result<Option<Outcome>, Stop> {
    let machine = pass.context.machine;
    let Some(record) = store.record::<PchRecord>(machine, key) else {
        return Ok(None);
    };
    let details = &record.details;
    if details.inputs.state(machine, &recipe.search).digest() != details.state {
        return Ok(None);
    }
    if !record.has_content() {
        return without_content(record.details).map(Some);
    }
    let has_right_messages = details.messages.is_empty() || details.style == recipe.style;
    let file = store
        .content(EntryKind::Headers, key, &record)
        .filter(|_| has_right_messages);
    Ok(file.map(|file| Outcome::Precompiled {
        file,
        details: record.details.into(),
        is_from_cache: true,
    }))
}

/// A header that is used only once must not evict those in regular use. So a nearly full cache takes
/// only a header that was wanted before, by another source or by this source before an edit.
fn is_worth_keeping(pass: &Pass, store: &Store, key: &str) -> bool {
    if store.has_room() {
        return true;
    }
    let mut by_this_source = Key::default();
    by_this_source.add(key);
    if let Some((_, source)) = pass.job.source() {
        by_this_source.add_file(&Path::new(pass.context.machine.os(), source));
    }
    let by_this_source = by_this_source.digest();
    let was_wanted_otherwise = store.has_note(key) && !store.has_note(&by_this_source);
    let _ = store
        .put_note(key)
        .and_then(|()| store.put_note(&by_this_source));
    if !was_wanted_otherwise {
        log::info!(
            "{}: the cache is nearly full, so its header is not kept yet",
            pass.job
        );
    }
    was_wanted_otherwise
}
