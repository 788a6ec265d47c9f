//! Precompiled headers as entries of the store.

use std::io;
use std::path::PathBuf;

use bstr::BString;
use serde::{Deserialize, Serialize};

use super::freshness::Ingredients;
use super::prefix::Prefix;
use crate::base::machine::Machine;
use crate::cache::key::Key;
use crate::cache::store::{Claim, Store};
use crate::execute::fallback::Fallback;

/// A precompiled header that is fit for use.
pub struct Header {
    pub file: PathBuf,
    /// The files that it was made from.
    pub sources: Vec<BString>,
}

pub enum Lookup {
    Hit(Header),
    /// It is ours to make.
    Miss(Claim),
}

#[derive(Serialize, Deserialize)]
struct Details {
    ingredients: Ingredients,
    /// The digest of their state when the header was made.
    state: String,
}

/// `banner` is what clang says about itself.
pub fn look_up(
    machine: &dyn Machine,
    store: &Store,
    banner: &[u8],
    prefix: &Prefix,
) -> Result<Lookup, Fallback> {
    let key = key_of(machine, banner, prefix);
    if let Some(record) = store.record::<Details>(machine, &key) {
        let Details { ingredients, state } = &record.details;
        let is_fresh = ingredients.state(machine, &prefix.search_folders).digest() == *state;
        if is_fresh && !record.has_content() {
            return Err(Fallback::HeaderNotReusable);
        }
        if is_fresh && let Some(file) = store.content(&key, &record) {
            let sources = ingredients.sources();
            return Ok(Lookup::Hit(Header { file, sources }));
        }
    }
    match store.claim(key) {
        Ok(claim) => Ok(Lookup::Miss(claim)),
        Err(error) if error.kind() == io::ErrorKind::WouldBlock => Err(Fallback::EntryBeingMade),
        Err(_) => Err(Fallback::CacheNotUsable),
    }
}

/// Stores what was precompiled from the ingredients. `was_silent`: clang printed nothing.
pub fn store(
    machine: &dyn Machine,
    store: &Store,
    claim: Claim,
    prefix: &Prefix,
    ingredients: Ingredients,
    was_silent: bool,
) -> Result<Header, Fallback> {
    let state = ingredients.state(machine, &prefix.search_folders);
    if !state.predates(claim.started) {
        return Err(Fallback::HeadersChanged);
    }
    let sources = ingredients.sources();
    let state = state.digest();
    let details = Details { ingredients, state };

    // Warnings would not be repeated, and a relative path would come back as an absolute one.
    if !was_silent || sources.iter().any(|file| !file.starts_with(b"/")) {
        store
            .put_unusable(claim, details)
            .map_err(|_| Fallback::CacheNotUsable)?;
        return Err(Fallback::HeaderNotReusable);
    }
    let file = store
        .put(claim, details)
        .map_err(|_| Fallback::CacheNotUsable)?;
    Ok(Header { file, sources })
}

fn key_of(machine: &dyn Machine, banner: &[u8], prefix: &Prefix) -> String {
    let mut key = Key::default();
    key.add(env!("CARGO_PKG_VERSION"));
    key.add(banner);
    key.add(prefix.text);
    key.add_file(&machine.path(&prefix.command[0]));
    for word in &prefix.command {
        key.add(word);
    }
    key.digest()
}
