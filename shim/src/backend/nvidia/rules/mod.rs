//! The rules that turn the user's command into nvcc's. Each returns edits; none changes anything.

mod arithmetic;
pub(super) mod audit;
mod context;
mod defaults;
pub(super) mod device;
pub(super) mod device_link;
mod dialect;
mod files;
mod host;
mod inputs;
mod language;
mod link;
mod macros;
mod needless;
mod refusals;
mod runtime;
mod sccache;
pub(super) mod static_library;
mod warnings;

use bstr::BString;

use crate::base::Result;
use crate::cmdline::Edit;
use crate::cmdline::edit::{Change, Edited};
use crate::plan::CompileAudit;
pub(crate) use context::Context;

type Rule = fn(&Context) -> Result<Vec<Edit>>;

/// The rules for options, which every run of one command shares. Additions to one place appear in
/// this order.
const SHARED: &[(&str, Rule)] = &[
    ("refusals", refusals::check),
    ("defaults", defaults::quiet_default_target),
    ("hipcc options", defaults::remove_own_options),
    ("needless options", needless::edits),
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
    ("host calls", audit::quiet_warnings),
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
    (static_library::RULE, static_library::edits),
    ("runtime", runtime::edits),
];

/// What the rules make of a command.
pub(super) struct Runs {
    /// For the main run.
    pub changes: Vec<Change>,
    pub earlier: Vec<Vec<BString>>,
    pub audit: Option<CompileAudit>,
}

pub(super) fn apply(context: &Context) -> Result<Runs> {
    let shared = changes_of(SHARED, context)?;
    let (audit, own_runs) = audit::plan(context, &shared).unzip();
    let mut earlier = own_runs.unwrap_or_default();
    for separate in &context.language_split.separate {
        let changes = inputs::for_separate_run(context, &shared, separate);
        let mut run = Edited::new(&context.call.args, changes).expanded();
        run.extend(audit.iter().flat_map(|it| it.keeping.clone()));
        earlier.push(run);
    }
    let changes = [shared, changes_of(MAIN, context)?].concat();
    earlier.extend(static_library::device_link(context, &changes));
    Ok(Runs {
        changes,
        earlier,
        audit,
    })
}

fn changes_of(rules: &[(&'static str, Rule)], context: &Context) -> Result<Vec<Change>> {
    let mut changes = Vec::new();
    for (name, rule) in rules {
        changes.extend(rule(context)?.into_iter().map(|edit| edit.by(name)));
    }
    Ok(changes)
}
