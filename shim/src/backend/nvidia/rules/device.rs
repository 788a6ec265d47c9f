//! Clang's options for device code, in nvcc's words.

use bstr::BString;

use super::context::{Context, no_equivalent};
use crate::backend::hipcc_options;
use crate::backend::nvidia::toolkit::Release;
use crate::backend::nvidia::{options, targets};
use crate::base::{Result, text};
use crate::clang::opt;
use crate::clang::summary::Phase;
use crate::cmdline::{Arg, Edit, Name, Place, Query};
use crate::machine::settings::{GroupCount, JobCount};
use crate::machine::{Guess, Origin};

/// Options that overrule one another, each with nvcc's words for it. nvcc warns of a repeat, so only
/// the last of a group is kept.
const SWITCHES: &[&[(Name, &str)]] = &[
    &[
        (opt::fgpu_rdc, "-rdc=true"),
        (opt::fno_gpu_rdc, "-rdc=false"),
    ],
    &[
        (opt::fgpu_flush_denormals_to_zero, "-ftz=true"),
        (opt::fno_gpu_flush_denormals_to_zero, "-ftz=false"),
    ],
    &[
        (
            opt::fhip_fp32_correctly_rounded_divide_sqrt,
            "-prec-div=true -prec-sqrt=true",
        ),
        (
            opt::fno_hip_fp32_correctly_rounded_divide_sqrt,
            "-prec-div=false -prec-sqrt=false",
        ),
    ],
    &[
        (opt::offload_compress, "-Xfatbin=-compress-all"),
        (opt::no_offload_compress, "-no-compress"),
    ],
    &[(opt::no_hip_rt, "-cudart=none")],
    &[(opt::_HASH_HASH_HASH, "-dryrun")],
    // nvcc always does what these ask for.
    &[(opt::hip_link, ""), (opt::offload_link, "")],
    &[(opt::offload_host_device, "")],
];

const WITH_VALUES: &[Name] = &[opt::fgpu_default_stream_EQ, opt::Xcuda_ptxas];
const JOBS_FLAGS: &[Name] = &[hipcc_options::parallel_jobs_EQ, opt::offload_jobs_EQ];

/// The first CUDA that has `--split-compile`.
const SPLITS_COMPILES: Release = Release::new(12, 1);

/// Whether a rule of this file takes care of the option.
pub(super) fn translates(arg: &Arg) -> bool {
    let mut switches = SWITCHES.iter().copied().flatten();
    switches.any(|(name, _)| arg.is(*name))
        || [targets::FLAGS, WITH_VALUES, JOBS_FLAGS]
            .iter()
            .any(|names| arg.is_any(names))
        || arg.is_any(&[opt::offload_device_only, opt::S])
}

pub(super) fn targets(context: &Context) -> Result<Vec<Edit>> {
    let why = "nvcc's options for these targets; the newest also gets PTX, for later GPUs";
    let indices = context.indices(|arg| arg.is_any(targets::FLAGS));
    let mut edits = context.keep_last(&indices, target_options(context), why);
    if indices.is_empty() && !context.targets.offloaded.is_empty() {
        let edit = |why| Place::Front.put(target_options(context), why);
        edits.push(match context.targets.origin {
            Origin::Guess(Guess::LinkInput) => {
                edit("the targets of the inputs' relocatable device code").repair()
            }
            Origin::Guess(Guess::MachineGpus) => {
                edit("this machine's GPUs, since the command names none")
            }
            _ => edit("the overlay's targets, since the command names none"),
        });
    }
    edits.extend(device_only(context)?);
    Ok(edits)
}

fn target_options(context: &Context) -> Vec<BString> {
    let Context { targets, call, .. } = *context;
    let is_guess = targets.origin.is(Guess::MachineGpus);
    let takes_one = call.phase == Phase::Preprocess || (is_guess && asks_for_one_image(context));
    let names = match targets.offloaded.as_slice() {
        [first, ..] if takes_one => std::slice::from_ref(first),
        all => all,
    };
    match (names, targets.direct.as_slice()) {
        ([only], []) if !targets::is_specific(only) || !embeds_images(context) => {
            vec![format!("-arch={only}").into()]
        }
        _ => targets::gencode_options(names),
    }
}

fn asks_for_one_image(Context { call, .. }: &Context) -> bool {
    call.has_own(&["ptx", "cubin", "optix-ir", "ltoir"])
}

/// Whether the product can hold machine code and PTX side by side, as `-gencode` asks for them.
fn embeds_images(context: &Context) -> bool {
    let Context { call, targets, .. } = *context;
    let is_lone_ptx = call.args.has(opt::offload_device_only)
        && !call.args.has(options::stops_early)
        && targets.offloaded.len() == 1;
    let has_lto = call.has_own(&["dlto", "dlink-time-opt", "lto"]);
    call.phase != Phase::Preprocess && !is_lone_ptx && !has_lto && !asks_for_one_image(context)
}

/// The option that adds PTX for later GPUs. A source that uses its target's specific instructions
/// may fail with this option, and is then compiled again without it.
pub(crate) fn portable_ptx_option(context: &Context) -> Option<BString> {
    let Context { call, targets, .. } = *context;
    let has_use = call.compiles_cuda() && targets.direct.is_empty();
    // A compiler cache learns of the compile's passes from a run with `-E`.
    let has_room = embeds_images(context) || call.phase == Phase::Preprocess;
    targets::portable_ptx_option(&targets.offloaded).filter(|_| has_use && has_room)
}

pub(super) fn portable_ptx(context: &Context) -> Result<Vec<Edit>> {
    let option = portable_ptx_option(context).filter(|_| context.call.phase != Phase::Preprocess);
    let why = "PTX for later GPUs, if the source compiles without its target's own instructions";
    Ok(Vec::from_iter(option.map(|it| Place::Back.put([it], why))))
}

/// `--genco` and `--offload-device-only`, with any `-c` or `-S` beside them.
fn device_only(context: &Context) -> Result<Vec<Edit>> {
    let Context { call, targets, .. } = *context;
    if !call.args.has(opt::offload_device_only) {
        return match call.args.last_of(&[opt::S]) {
            Some(arg) => Err(no_equivalent(arg).fix("for the GPU's assembly, pass --genco")),
            None => Ok(Vec::new()),
        };
    }
    let indices = context.indices(|arg| arg.is_any(&[opt::offload_device_only, opt::S, opt::c]));
    let (words, why): (&[&str], _) = if call.phase != Phase::Compile {
        (&[], "nvcc preprocesses for the GPU anyway")
    } else if call.args.has(options::stops_early) {
        (&[], "nvcc's own option chooses the output")
    } else if targets.offloaded.len() > 1 {
        (
            &["-fatbin"],
            "device code for several targets, which hipModuleLoad takes",
        )
    } else {
        (&["-ptx"], "device code as PTX, which hipModuleLoad takes")
    };
    let words = words.iter().copied().map(BString::from).collect();
    Ok(context.keep_last(&indices, words, why))
}

pub(super) fn switches(context: &Context) -> Result<Vec<Edit>> {
    let call = context.call;
    let mut edits = Vec::new();
    for group in SWITCHES {
        let words_for = |arg: &Arg| Some(group.iter().find(|(name, _)| arg.is(*name))?.1);
        let members = call
            .indexed()
            .filter_map(|(index, arg)| Some((index, words_for(arg)?)));
        let (indices, translations): (Vec<usize>, Vec<&str>) = members.unzip();
        let Some(words) = translations.last() else {
            continue;
        };
        let why = match *words {
            "" => "nvcc does that unasked",
            _ => "nvcc's words for it",
        };
        let words = words.split_whitespace().map(BString::from).collect();
        edits.extend(context.keep_last(&indices, words, why));
    }
    for (index, arg) in call.foreign(WITH_VALUES) {
        let option = if arg.is(opt::Xcuda_ptxas) {
            "-Xptxas="
        } else {
            "-default-stream="
        };
        let word = text::joined(option, arg.value());
        edits.push(Place::Instead(index).put([word], "nvcc's words for it"));
    }
    Ok(edits)
}

pub(super) fn threads(Context { machine, call, .. }: &Context) -> Result<Vec<Edit>> {
    let flags = call.foreign(JOBS_FLAGS);
    let remove = |(index, _)| Edit::remove(index, "nvcc has --threads for it");
    let mut edits: Vec<Edit> = flags.map(remove).collect();

    let flag = hipcc_options::jobs_flag(&call.args);
    let count = match machine.settings().job_count(flag.as_ref())? {
        Some(JobCount::Exactly(count)) => count.get(),
        Some(JobCount::OnePerCore) => 0,
        None => 1,
    };
    let has_use = call.compiles_cuda() && call.phase >= Phase::Compile;
    if count != 1 && has_use && !call.args.has(options::threads) {
        let why = "nvcc compiles the targets at once; 0 is one for each core";
        edits.push(Place::Back.put([format!("--threads={count}")], why));
    }
    Ok(edits)
}

pub(super) fn groups(context: &Context) -> Result<Vec<Edit>> {
    let Context { call, cuda, .. } = *context;
    let is_auto = |arg: &Arg| {
        arg.is(hipcc_options::split_compile) && options::value_of(arg).eq_ignore_ascii_case(b"auto")
    };
    let as_number =
        |index| Place::Instead(index).put(["--split-compile=0"], "nvcc's word for auto");
    let mut edits: Vec<Edit> = context
        .indices(is_auto)
        .into_iter()
        .map(as_number)
        .collect();

    let is_too_old = cuda.release.is_some_and(|it| it < SPLITS_COMPILES);
    let has_use = call.compiles_cuda() && call.phase >= Phase::Compile && !is_too_old;
    if !has_use || call.args.has(hipcc_options::split_compile) {
        return Ok(edits);
    }
    let count = match context.machine.settings().group_count(None)? {
        Some(GroupCount::Exactly(count)) => count,
        Some(GroupCount::Auto) => 0,
        None => return Ok(edits),
    };
    let flag = format!("--split-compile={count}");
    edits.push(Place::Back.put([flag], "nvcc's flag for HIPSHIM_SPLIT"));
    Ok(edits)
}
