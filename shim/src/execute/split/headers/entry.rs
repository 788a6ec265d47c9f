//! Finds a pass's precompiled header in the store, or makes it.

use std::path::PathBuf;
use std::time::SystemTime;
use std::{fs, io};

use bstr::{BString, ByteSlice};

use super::details::Details;
use super::freshness::Ingredients;
use super::prefix::Prefix;
use super::usage::Header;
use crate::base::path::Path;
use crate::cache::key::{self, Key};
use crate::cache::store::{Lock, Shelf, Store};
use crate::execute::fallback::Fallback;
use crate::execute::split::dependencies;
use crate::execute::split::task::Ended;
use crate::execute::split::workshop::Pass;

/// Instantiating the headers' templates once saves each pass up to half of its front end.
const INSTANTIATE: &str = "-fpch-instantiate-templates";

pub async fn obtain(pass: &Pass<'_>) -> Result<Header, Fallback> {
    let workshop = pass.workshop;
    let prefix = Prefix::of(workshop.machine, pass.job, workshop.is_fast)?;
    let key = key_of(pass, &prefix);
    if let Some(store) = workshop.store
        && let Some((file, details)) = look_up(pass, store, &key, &prefix)?
    {
        return Header::new(pass, prefix, file, details, true);
    }

    // The fast path makes its header even if it cannot keep it, to give the same bytes.
    let lock = match lock(workshop.store, &key) {
        Ok(lock) => Some(lock),
        Err(why) if !workshop.is_fast => return Err(why),
        Err(_) => None,
    };
    let store = workshop.store.filter(|_| lock.is_some());
    let (details, is_usable) = precompile(pass, &prefix).await?;
    if !is_usable {
        let _ = store.map(|store| store.put_unusable(&key, &details));
        return Err(Fallback::HeaderNotReusable);
    }
    let file = pass.files.path("pch");
    if let Some(store) = store.filter(|store| is_worth_keeping(pass, store, &key))
        && store.put(Shelf::Headers, &key, &file, &details).is_err()
    {
        workshop
            .journal
            .went_without(pass.job, &Fallback::CacheNotUsable);
    }
    Header::new(pass, prefix, file, details, false)
}

fn key_of(pass: &Pass, prefix: &Prefix) -> String {
    let workshop = pass.workshop;
    let kind = if workshop.is_fast {
        "preamble"
    } else {
        "header"
    };
    let mut key = workshop.key(kind, pass.job);
    key.add(&prefix.cut.text);
    for word in prefix.command.options() {
        key.add(word);
    }
    let has_relative_folder = prefix.search.folders().any(|folder| !folder.is_absolute());
    if has_relative_folder || prefix.cut.text.contains_str("\"./") {
        key.add(current_folder(pass));
    }
    key.digest()
}

fn current_folder(pass: &Pass) -> BString {
    // Clang goes by PWD where that is the current folder, even through a link.
    let machine = pass.workshop.machine;
    let here = machine.path(".");
    let named = machine
        .settings()
        .shell_folder
        .clone()
        .filter(|it| machine.same_file(it, &here));
    named.unwrap_or_else(|| machine.absolute(&here)).to_word()
}

fn look_up(
    pass: &Pass,
    store: &Store,
    key: &str,
    prefix: &Prefix,
) -> Result<Option<(PathBuf, Details)>, Fallback> {
    let machine = pass.workshop.machine;
    let Some(record) = store.record::<Details>(machine, key) else {
        return Ok(None);
    };
    let details = &record.details;
    if details.ingredients.state(machine, prefix).digest() != details.state {
        return Ok(None);
    }
    if !record.has_content() {
        return Err(Fallback::HeaderNotReusable);
    }
    let has_right_messages = details.messages.is_empty() || details.style == prefix.style;
    let file = store
        .content(Shelf::Headers, key, &record)
        .filter(|_| has_right_messages);
    Ok(file.map(|file| (file, record.details)))
}

fn lock(store: Option<&Store>, key: &str) -> Result<Lock, Fallback> {
    match store.ok_or(Fallback::CacheNotUsable)?.lock(key) {
        Ok(lock) => Ok(lock),
        Err(error) if error.kind() == io::ErrorKind::WouldBlock => Err(Fallback::EntryBeingMade),
        Err(_) => Err(Fallback::CacheNotUsable),
    }
}

/// Writes the header to the pass's scratch file, and says whether it can be used.
async fn precompile(pass: &Pass<'_>, prefix: &Prefix) -> Result<(Details, bool), Fallback> {
    let Pass {
        workshop, files, ..
    } = pass;
    let machine = workshop.machine;
    let started = SystemTime::now();
    let folders_before = identities(prefix);

    let mut ended = run_clang(pass, prefix, workshop.is_fast).await;
    // Such a message would come later, or not at all, once the source has been read.
    if workshop.is_fast && ended.stderr.contains_str("in instantiation of") {
        ended = run_clang(pass, prefix, false).await;
    }
    let has_faulty_text = ended.is_refusal() && !ended.stderr.contains_str("fatal error");
    if !ended.is_success() && !has_faulty_text {
        return Err(Fallback::PrecompileFailed);
    }

    let listed = dependencies::read(&files.word("rule")).unwrap_or_default();
    let included = fs::read(files.path("included")).unwrap_or_default();
    let included = included.lines().map(BString::from).collect();
    let ingredients =
        Ingredients::gather(machine, prefix, listed, included).ok_or(Fallback::PrecompileFailed)?;
    let state = ingredients.state(machine, prefix);
    // What is on disk now has to be what clang read, under every name that leads to it.
    let paths = ingredients.files.iter().map(|file| machine.path(file));
    let is_settled = state.predates(started) && key::links_predate(paths, started);
    if !is_settled || identities(prefix) != folders_before {
        return Err(Fallback::HeadersChanged);
    }

    // A relative path comes back as an absolute one, which shows in line tables.
    let is_absolute = ingredients.files.iter().all(|file| file.starts_with(b"/"));
    let is_usable =
        ended.is_success() && ingredients.is_predictable && (workshop.is_fast || is_absolute);
    let details = Details {
        ingredients,
        state: state.digest(),
        folder: current_folder(pass),
        messages: ended.stderr.into(),
        style: prefix.style.clone(),
        time: ended.time,
    };
    Ok((details, is_usable))
}

fn identities(prefix: &Prefix) -> Vec<Option<(u64, u64)>> {
    prefix.search.folders().map(key::identity).collect()
}

async fn run_clang(pass: &Pass<'_>, prefix: &Prefix, instantiates: bool) -> Ended {
    let files = &pass.files;
    // Clang appends to this file.
    let _ = fs::remove_file(files.path("included"));
    let mut words = prefix.command.clone();
    words.add(prefix.style.clone());
    words.add(instantiates.then_some(INSTANTIATE));
    words.set_value("-header-include-file", files.word("included"));
    words.set_value("-o", files.word("pch"));
    // As standard input, the text is no file that dependency lists could name.
    words.set_input("hip", "-".into());
    let words = dependencies::listing_in(&Vec::from(words), &files.word("rule"), true);
    pass.channel
        .run_with_input(words, prefix.cut.text.clone())
        .await
}

/// A header that serves one source once must not push out those that are in use. So a cache that is
/// nearly full only takes one that was wanted before, by another source or by this one before an edit.
fn is_worth_keeping(pass: &Pass, store: &Store, key: &str) -> bool {
    if store.has_room() {
        return true;
    }
    let mut by_this_source = Key::default();
    by_this_source.add(key);
    if let Some((_, source)) = pass.job.source() {
        by_this_source.add_file(&Path::new(pass.workshop.machine.os(), source));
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
