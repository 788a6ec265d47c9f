//! The rules that turn the user's command into nvcc's. Each returns edits; none changes anything.

mod arithmetic;
mod context;
mod defaults;
pub mod device;
pub mod device_link;
mod dialect;
mod files;
mod host;
mod inputs;
mod language;
mod link;
mod macros;
mod refusals;
mod sccache;
mod warnings;

use bstr::BString;

use crate::base::Result;
use crate::cmdline::Edit;
use crate::cmdline::edit::{Change, Edited};
pub use context::Context;

type Rule = fn(&Context) -> Result<Vec<Edit>>;

/// The rules for options, which every run of one command shares. Additions to one place appear in
/// this order.
const SHARED: &[(&str, Rule)] = &[
    ("refusals", refusals::check),
    ("defaults", defaults::quiet_default_target),
    ("hipcc options", defaults::remove_own_options),
    ("targets", device::targets),
    ("device code", device::switches),
    ("parallel jobs", device::threads),
    ("groups", device::groups),
    ("language", language::defaults),
    ("standard", language::standard),
    ("standard", dialect::standard),
    ("optimisation", language::level),
    ("optimisation", dialect::optimisation),
    ("debug level", dialect::debug_level),
    ("warnings", warnings::edits),
    ("macros", macros::edits),
    ("paths", files::search_paths),
    ("dependencies", files::dependency_targets),
    ("spellings", files::spellings),
    ("host flags", host::edits),
    ("arithmetic", arithmetic::edits),
    ("sccache", sccache::edits),
    ("headers", defaults::headers),
];

/// The rules for the main run's inputs and output.
const MAIN: &[(&str, Rule)] = &[
    ("targets", device::portable_ptx),
    ("output", files::output),
    ("language", inputs::edits),
    ("link", link::edits),
    ("device link", device_link::edits),
    ("runtime", link::runtime),
];

/// The changes for the main run, and the arguments of each run before it.
pub fn apply(context: &Context) -> Result<(Vec<Change>, Vec<Vec<BString>>)> {
    let shared = changes_of(SHARED, context)?;
    let mut earlier_runs = Vec::new();
    for separate in &context.language_split.separate {
        let edits = inputs::for_separate_run(context, separate);
        let own = edits.into_iter().map(|edit| edit.by("language"));
        let changes = shared.iter().cloned().chain(own).collect();
        earlier_runs.push(Edited::new(&context.call.args, changes).expanded());
    }
    Ok(([shared, changes_of(MAIN, context)?].concat(), earlier_runs))
}

fn changes_of(rules: &[(&'static str, Rule)], context: &Context) -> Result<Vec<Change>> {
    let mut changes = Vec::new();
    for (name, rule) in rules {
        changes.extend(rule(context)?.into_iter().map(|edit| edit.by(name)));
    }
    Ok(changes)
}
