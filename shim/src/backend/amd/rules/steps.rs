//! Gives the reasons for the arguments that the plan's steps add to the main run.

use super::context::Context;
use crate::base::Result;
use crate::cmdline::{Edit, Place};

pub(super) fn dependencies(context: &Context) -> Result<Vec<Edit>> {
    let why = "clang lists only what the host pass reads, so the device passes' headers are added";
    Ok(note_if(context.facts.dependency_listing.is_some(), why))
}

pub(super) fn cache_digest(context: &Context) -> Result<Vec<Edit>> {
    let why = "the launcher may be a cache, so it gets a digest of what it cannot see";
    let is_launcher = context.facts.cache.iter().any(|it| it.is_launcher());
    Ok(note_if(is_launcher, why))
}

fn note_if(applies: bool, why: &str) -> Vec<Edit> {
    Vec::from_iter(applies.then(|| Place::Back.note(why)))
}
