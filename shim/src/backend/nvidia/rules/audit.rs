//! Has nvcc keep its intermediate files, which show whether it has silently changed GPU code.

use bstr::{BString, ByteSlice};

use super::context::Context;
use super::{arithmetic, inputs};
use crate::backend::nvidia::audit::examine;
use crate::backend::nvidia::invocation::Input;
use crate::backend::nvidia::language_split::SeparateRun;
use crate::backend::nvidia::options::{self, ASK_FOR_RULES, CHOOSE_PRODUCT, SHAPE_RULES, value_of};
use crate::backend::nvidia::source::Language;
use crate::backend::nvidia::toolkit::Release;
use crate::base::{Path, Result};
use crate::clang::opt;
use crate::clang::summary::Phase;
use crate::cmdline::edit::{Change, Edited};
use crate::cmdline::{Arg, Edit, Place, Query};
use crate::plan::{CompileAudit, SCRATCH};

pub(crate) const KEEP: [&str; 3] = ["--keep", "--keep-dir", SCRATCH];

/// nvcc's own options that decide where its intermediate files go.
const PLACE_FILES: &[&str] = &[
    "keep",
    "save-temps",
    "keep-dir",
    "objtemp",
    "objdir-as-tempdir",
];

/// nvcc's own options for what becomes of the output.
const USE_OUTPUT: &[&str] = &["odir", "output-directory", "run"];

const RELOCATABLE: &[&str] = &["dc", "device-c"];

/// The oldest CUDA in which we have seen `-fdevice-syntax-only`.
const CHECKS_SYNTAX: Release = Release::new(12, 9);

pub(super) fn quiet_warnings(context: &Context) -> Result<Vec<Edit>> {
    let why = "a host function's call is an error if a kernel reaches it, and else no fault";
    let edit = || Place::Front.put(["-diag-suppress=20011,20014"], why);
    Ok(Vec::from_iter(is_wanted(context).then(edit)))
}

fn is_wanted(Context { call, .. }: &Context) -> bool {
    let lists_it = |arg: &Arg| value_of(arg).split_str(",").any(|it| it == b"20011");
    let declines = |arg: &Arg| options::is_named(arg, &["diag-warn"]) && lists_it(arg);
    let generates_code = call.phase >= Phase::Compile && !call.is_dry_run();
    call.compiles_cuda() && generates_code && !call.args.iter().any(declines)
}

/// The audit, and the extra runs of nvcc that it needs. `shared` are the changes that every run gets.
pub(super) fn plan(
    context: &Context,
    shared: &[Change],
) -> Option<(CompileAudit, Vec<Vec<BString>>)> {
    if !is_wanted(context) {
        return None;
    }
    let outputs = known_outputs(context).filter(|_| may_keep_files(context));
    let sources = context.call.sources_in(Language::Cuda);
    let own_runs = match outputs {
        Some(_) => Vec::new(),
        None => sources.map(|it| own_run(context, shared, it)).collect(),
    };
    let checks_pragmas = arithmetic::leaves_fusing_to_pragmas(context);
    let audit = CompileAudit {
        keeping: Vec::from_iter(outputs.iter().flat_map(|_| KEEP).map(BString::from)),
        outputs: outputs.unwrap_or_default(),
        examine: Box::new(move |machine, dir| examine(machine, dir, checks_pragmas)),
    };
    Some((audit, own_runs))
}

/// Whether the compile itself can keep the files. It cannot under a launcher, which would cache the faulty
/// object. Two sources with one stem would share file names, and a run that ends at PTX keeps nothing.
fn may_keep_files(context: &Context) -> bool {
    let Context { machine, call, .. } = *context;
    let mut stems = stems(context);
    let count = stems.len();
    stems.sort();
    stems.dedup();
    let ends_early =
        call.args.has(opt::offload_device_only) || call.has_own(&["ptx", "optix-ir", "ltoir"]);
    let has_launcher = machine.settings().launcher.is_some();
    !has_launcher && !ends_early && !call.has_own(PLACE_FILES) && stems.len() == count
}

fn stems(Context { machine, call, .. }: &Context) -> Vec<BString> {
    let sources = call.inputs.iter().filter(|it| it.kind.is_source());
    let stem = |source| {
        let name = machine.path(call.file(source)).name();
        name.rsplit_once_str(".")
            .map_or(&name[..], |it| it.0)
            .into()
    };
    sources.map(stem).collect()
}

/// What has to be removed if the audit comes after the compile.
fn known_outputs(context: &Context) -> Option<Vec<Path>> {
    let Context { machine, call, .. } = *context;
    let object = context.os().object_suffix();
    let program = if context.os().is_windows() {
        "a.exe"
    } else {
        "a.out"
    };
    let makes_objects = !call.args.has(options::stops_early) || call.has_own(RELOCATABLE);
    match call.output() {
        _ if call.has_own(USE_OUTPUT) => None,
        Some(output) if !call.stdout_is_product() => Some(vec![machine.path(output)]),
        None if call.links_host() => Some(vec![machine.path(program)]),
        None if call.phase == Phase::Compile && makes_objects => {
            let named = |stem: BString| machine.path([&stem, object.as_bytes()].concat());
            Some(stems(context).into_iter().map(named).collect())
        }
        _ => None,
    }
}

/// Runs the front end for each GPU, and shows only its errors.
fn own_run(context: &Context, shared: &[Change], source: &Input) -> Vec<BString> {
    let Context { call, cuda, .. } = *context;
    let separate = SeparateRun {
        input: *source,
        language: Some(Language::Cuda),
        object: None,
    };
    let changes = inputs::for_separate_run(context, shared, &separate);

    let mut left_out = [CHOOSE_PRODUCT, ASK_FOR_RULES, SHAPE_RULES].concat();
    left_out.extend([opt::S, opt::v]);
    let own_left_out = [PLACE_FILES, USE_OUTPUT].concat();
    let is_left_out = |arg: &Arg| arg.is_any(&left_out) || options::is_named(arg, &own_left_out);
    let output = format!("{SCRATCH}/audited.fatbin");
    let mut added = [&KEEP[..], &["-w", "-fatbin", "-o", &output]].concat();
    added.extend(call.has_own(RELOCATABLE).then_some("-rdc=true"));
    added.extend((cuda.release >= Some(CHECKS_SYNTAX)).then_some("-fdevice-syntax-only"));
    Edited::variant(&call.args, &changes, is_left_out, &added)
}
