//! Lists what ccache cannot see of a command, for its call of the preprocessor.

use bstr::BString;

use super::options::value_of;
use super::rules::Context;
use super::targets::gencode_options;
use crate::backend::interface::CacheProbe;
use crate::base::origin::Source;
use crate::clang::make_rule::OWN_TARGET;
use crate::clang::opt;
use crate::clang::summary::Phase;
use crate::cmdline::arg::Arg;
use crate::cmdline::edit::{Change, Edit, Edited, Place};
use crate::cmdline::query::Query;
use crate::cmdline::table::Name;

const CHOOSE_OUTPUT: &[Name] = &[
    opt::E,
    opt::o,
    opt::MD,
    opt::MMD,
    opt::MF,
    opt::MP,
    opt::MT,
    opt::MQ,
];

pub fn of(context: &Context, changes: &[Change]) -> Option<CacheProbe> {
    let Context { machine, call, .. } = *context;
    let settings = machine.settings();
    // Output without line markers is for some other reader.
    let is_for_other_reader = call.args.has_any(&[opt::P, opt::dM]);
    if !settings.is_under_ccache || call.phase != Phase::Preprocess || is_for_other_reader {
        return None;
    }
    // ccache hashes the typed arguments itself, in a way that lets two checkouts agree.
    let is_unseen = |arg: &&Arg| matches!(arg.source(), Source::Variable(_));
    let args = call
        .prepended
        .iter()
        .chain(&call.args)
        .chain(&call.appended);
    let mut unseen: Vec<BString> = args.filter(is_unseen).flat_map(Arg::texts).collect();
    unseen.extend(settings.nvcc_ccbin.iter().map(|it| it.path.to_word()));
    let additions = changes.iter().map(|change| &change.edit);
    let additions = additions.filter(|edit| !matches!(edit.place, Place::Instead(_)));
    unseen.extend(additions.flat_map(|edit| edit.words.clone()));

    let output = call.args.last_of(&[opt::o]).map(value_of);
    Some(CacheProbe {
        unseen,
        output: output.filter(|it| *it != "-").map(|it| machine.path(it)),
        list_files: Some(listing_arguments(context, changes)),
    })
}

/// nvcc's `-E` shows only what one GPU's pass reads, but its `-M` names the files of every pass.
fn listing_arguments(Context { call, targets, .. }: &Context, changes: &[Change]) -> Vec<BString> {
    let chooses_output = |index: usize| call.args[index].is_any(CHOOSE_OUTPUT);
    let mut changes = changes.to_vec();
    changes.retain(|it| !matches!(it.edit.place, Place::Instead(index) if chooses_output(index)));
    let removals = (0..call.args.len()).filter(|index| chooses_output(*index));
    changes.extend(removals.map(|index| Edit::remove(index, "").by("")));
    let further_targets = targets.offloaded.get(1..).unwrap_or_default();
    changes.push(Place::Back.put(gencode_options(further_targets), "").by(""));
    changes.push(Place::Back.put(["-M", "-MT", OWN_TARGET], "").by(""));
    Edited::new(&call.args, changes).expanded()
}
