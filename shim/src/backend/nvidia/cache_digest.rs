//! Lists what a compiler cache cannot see of a command.

use bstr::{BString, ByteSlice};

use super::listing;
use super::options::{self, value_of};
use super::rules::Context;
use crate::backend::compiler_cache::{Cache, unseen_words};
use crate::backend::plan::CacheDigest;
use crate::clang::opt;
use crate::cmdline::Query;
use crate::cmdline::edit::Change;

/// The caches would not hash a plain `-D`.
pub const OPTION: &str = "-Xcompiler=-DHIPSHIM_DIGEST=";

const OPTIONS_FILE_LIMIT: usize = 64 << 20;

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
    let files = call
        .args
        .all(options::options_file)
        .flat_map(|it| value_of(it).split_str(","));
    let contents =
        files.filter_map(|file| machine.read_start(&machine.path(file), OPTIONS_FILE_LIMIT));
    unseen.extend(contents.map(BString::from));

    let output = call.args.last_of(&[opt::o]).map(|it| value_of(it).as_ref());
    CacheDigest {
        unseen,
        listing,
        route: cache.route(machine, output, OPTION),
    }
}
