//! Lists what ccache cannot see of a command, for its call of the preprocessor.

use bstr::BString;

use super::rules::{Context, UNIT_ID};
use crate::backend::interface::CacheProbe;
use crate::base::origin::Source;
use crate::clang::opt;
use crate::cmdline::arg::Arg;
use crate::cmdline::edit::{Change, Place};
use crate::cmdline::query::Query;

pub fn of(
    context: &Context,
    changes: &[Change],
    variables: &[(&str, BString)],
) -> Option<CacheProbe> {
    let Context {
        machine,
        call,
        survey,
        ..
    } = *context;
    if !call.is_from_ccache(machine) {
        return None;
    }
    // ccache hashes the typed arguments itself, in a way that lets two checkouts agree.
    let is_unseen =
        |arg: &&Arg| !matches!(arg.source(), Source::CommandLine | Source::ResponseFile(_));
    let args = call
        .seen()
        .iter()
        .chain(&call.config.doubtful)
        .filter(is_unseen);
    let mut unseen: Vec<BString> = args.flat_map(Arg::texts).collect();
    unseen.extend(machine.settings().clang_overrides.clone());
    unseen.extend(variables.iter().map(|(_, value)| value.clone()));

    // The id follows from the typed arguments, among which is now a temporary file's name.
    let is_addition = |change: &&Change| {
        change.rule != UNIT_ID && !matches!(change.edit.place, Place::Instead(_))
    };
    unseen.extend(
        changes
            .iter()
            .filter(is_addition)
            .flat_map(|it| it.edit.words.clone()),
    );
    unseen.extend(
        context
            .targets
            .iter()
            .flat_map(|it| it.names())
            .map(BString::from),
    );
    unseen.extend(
        survey
            .bitcode_digest
            .map(|digest| digest.to_string().into()),
    );

    let output = call.seen().value(opt::o).filter(|file| *file != "-");
    Some(CacheProbe {
        unseen,
        output: output.map(|file| machine.path(file)),
        list_files: None,
    })
}
