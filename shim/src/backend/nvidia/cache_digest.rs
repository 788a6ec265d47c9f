//! Lists what a compiler cache cannot see of a command.

use super::listing;
use super::options::{self, value_of};
use super::options_files;
use super::rules::Context;
use crate::backend::compiler_cache::{Cache, unseen_words};
use crate::backend::plan::CacheDigest;
use crate::clang::opt;
use crate::cmdline::Query;
use crate::cmdline::edit::Change;

/// The caches would not hash a plain `-D`.
pub const OPTION: &str = "-Xcompiler=-DHIPSHIM_DIGEST=";

pub fn of(context: &Context, cache: Cache, changes: &[Change]) -> CacheDigest {
    let Context { machine, call, .. } = *context;
    let listing = call
        .compiles_cuda()
        .then(|| listing::for_digest(context, changes));
    let args = call
        .prepended
        .iter()
        .chain(&call.args)
        .chain(&call.appended);
    let mut unseen = unseen_words(args, changes.iter(), listing.is_none());
    unseen.extend(
        machine
            .settings()
            .nvcc_ccbin
            .iter()
            .map(|it| it.path.to_word()),
    );
    for arg in call.args.all(options::options_file) {
        unseen.extend(options_files::contents(machine, arg));
    }

    let output = call.args.last_of(&[opt::o]).map(|it| value_of(it).as_ref());
    CacheDigest {
        unseen,
        listing,
        route: cache.route(machine, output, OPTION),
    }
}
