//! Lists what a compiler cache cannot see of a command.

use bstr::{BString, ByteSlice};

use super::options::{self, value_of};
use super::rules::Context;
use super::targets::gencode_options;
use crate::backend::compiler_cache::{Cache, unseen_words};
use crate::backend::interface::CacheDigest;
use crate::clang::summary::Phase;
use crate::clang::{device_rules, opt};
use crate::cmdline::edit::{Change, Edit, Edited, Place};
use crate::cmdline::query::Query;
use crate::cmdline::table::Name;

/// The caches would not hash a plain `-D`.
const OPTION: &str = "-Xcompiler=-DHIPSHIM_DIGEST=";

const OPTIONS_FILE_LIMIT: usize = 64 << 20;

const CHOOSE_OUTPUT: &[Name] = &[
    opt::c,
    opt::E,
    opt::offload_device_only,
    options::stops_early,
    opt::o,
    opt::MD,
    opt::MMD,
    opt::MF,
    opt::MP,
    opt::MT,
    opt::MQ,
];

pub fn of(context: &Context, cache: Cache, changes: &[Change]) -> CacheDigest {
    let Context { machine, call, .. } = *context;
    let listing = call
        .compiles_cuda()
        .then(|| listing_arguments(context, changes));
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

/// nvcc's `-E` shows only what one GPU's pass reads, but its `-M` names the files of every pass.
fn listing_arguments(Context { call, targets, .. }: &Context, changes: &[Change]) -> Vec<BString> {
    let chooses_output = |index: usize| call.args[index].is_any(CHOOSE_OUTPUT);
    let mut changes = changes.to_vec();
    changes.retain(|it| !matches!(it.edit.place, Place::Instead(index) if chooses_output(index)));
    let removals = (0..call.args.len()).filter(|index| chooses_output(*index));
    changes.extend(removals.map(|index| Edit::remove(index, "").by("")));
    if call.phase == Phase::Preprocess {
        let further_targets = targets.offloaded.get(1..).unwrap_or_default();
        changes.push(Place::Back.put(gencode_options(further_targets), "").by(""));
    }
    changes.push(
        Place::Back
            .put(["-M", "-MT", device_rules::MARK], "")
            .by(""),
    );
    Edited::new(&call.args, changes).expanded()
}
