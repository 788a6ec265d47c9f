//! Lists what a compiler cache cannot see of a command.

use bstr::BString;

use super::rules::{Context, UNIT_ID};
use super::survey::DIGEST_OPTION;
use crate::backend::compiler_cache::unseen_words;
use crate::backend::interface::CacheDigest;
use crate::clang::opt;
use crate::cmdline::edit::Change;
use crate::cmdline::query::Query;

pub fn of(
    context: &Context,
    changes: &[Change],
    variables: &[(&str, BString)],
) -> Option<CacheDigest> {
    let Context {
        machine,
        call,
        survey,
        ..
    } = *context;
    let cache = survey.cache.clone().ok()??;
    let listing = survey.digest_listing.clone();

    let args = call.seen().iter().chain(&call.config.doubtful);
    // The id follows from the typed arguments, among which may be a temporary file's name.
    let changes = changes.iter().filter(|change| change.rule != UNIT_ID);
    let mut unseen = unseen_words(args, changes, listing.is_none());
    unseen.extend(machine.settings().clang_overrides.clone());
    unseen.extend(variables.iter().map(|(_, value)| value.clone()));
    let targets = context.targets.iter().flat_map(|it| it.names());
    unseen.extend(targets.map(BString::from));
    unseen.extend(survey.bitcode_digest.map(|it| it.to_string().into()));

    let output = call.seen().value(opt::o).map(|it| it.as_ref());
    Some(CacheDigest {
        unseen,
        listing,
        route: cache.route(machine, output, DIGEST_OPTION),
    })
}
