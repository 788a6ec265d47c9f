//! The start of a HIP pass that is precompiled, and the command that does it.

use bstr::{BString, ByteSlice};

use super::cut::{Cut, Cutter, RELATIVE_MARK};
use super::search::{Search, beside};
use crate::base::machine::Machine;
use crate::clang::directives;
use crate::clang::includes::SourceFile;
use crate::clang::job::{Job, JobKind};
use crate::clang::words::Words;
use crate::execute::fallback::Fallback;
use crate::execute::split::dependencies;
use crate::execute::split::workshop::{MESSAGE_STYLE, PER_FILE};
use crate::hip::root::MAIN_HEADER;

const WRAPPER: &str = "__clang_hip_runtime_wrapper.h";
const RUNTIME_GUARD: &[u8] = b"HIP_INCLUDE_HIP_HIP_RUNTIME_H";

/// Options that differ between files, and that only the generation of code heeds.
const ONLY_FOR_CODE: &[&str] = &[
    "-cuid=",
    "-fdebug-compilation-dir=",
    "-fcoverage-compilation-dir=",
    "-fembed-offload-object=",
];

/// Options that observe the preprocessor, or find headers in ways that we do not track.
const UNSUPPORTED: &[&str] = &[
    "-H",
    "--show-includes",
    "-imacros",
    "-iprefix",
    "-iwith",
    "-iframework",
    "-F",
    "-ivfsoverlay",
    "-vfsoverlay",
    "-remap-file",
    "-load",
    "-fplugin",
    "-fpch-",
    "-fcoverage-mapping",
    "-fprofile-instrument",
    "-fembed-bitcode",
    "-femit-all-decls",
    "-fkeep-",
    "-debug-info-macro",
    "-Wsystem-headers",
    "-Wunused-macros",
    "-Weverything",
];

/// What every pass with the same options and the same first headers starts with.
pub struct Prefix {
    /// The command that precompiles it, less its input, its outputs and its style.
    pub command: Words,
    /// The options that shape its messages.
    pub style: Vec<BString>,
    pub cut: Cut,
    pub search: Search,
}

impl Prefix {
    /// Unless `is_fast`, it is only as much as leaves the output the same to the byte.
    pub fn of(machine: &dyn Machine, job: &Job, is_fast: bool) -> Result<Self, Fallback> {
        let starts_with_wrapper = job.values("-include").next() == Some(WRAPPER.as_bytes());
        let source = match job.source() {
            Some((language, file)) if language == "hip" && starts_with_wrapper => file,
            _ => return Err(Fallback::NoHipHeaders),
        };
        if let Some(why) = obstacle(job, is_fast) {
            return Err(why);
        }
        let search = Search::of(machine, job)?;
        let mut command = precompile_command(job);
        let mut cut = if is_fast {
            Cutter {
                machine,
                search: &search,
            }
            .cut(source)
        } else {
            command.set_value("-include", WRAPPER.into());
            runtime_header(machine, job, source, &search).unwrap_or_default()
        };

        if cut.text.contains_str("#include \"./") {
            let is_relative = |map: &[u8]| !map.starts_with(b"/");
            // Only one map applies to a path, so the user's would lose.
            if job.joined_values("-fmacro-prefix-map=").any(is_relative) {
                cut = Cut::default();
            } else {
                command.add([format!("-fmacro-prefix-map={RELATIVE_MARK}=")]);
            }
        }
        let is_style = |word: &&BString| MESSAGE_STYLE.iter().any(|it| word.starts_with_str(it));
        let style = job.words.iter().filter(is_style).cloned().collect();
        Ok(Self {
            command,
            style,
            cut,
            search,
        })
    }
}

/// Why a HIP pass must go without a precompiled header, judging by its options.
pub fn obstacle(job: &Job, is_fast: bool) -> Option<Fallback> {
    if let Some(why) = would_change_bytes(job).filter(|_| !is_fast) {
        return Some(why);
    }
    if !job.writes_code() {
        return Some(Fallback::NoObjectOutput);
    }
    let option = job.starting_with(UNSUPPORTED)?;
    Some(Fallback::UnsupportedOption(option.clone()))
}

fn would_change_bytes(job: &Job) -> Option<Fallback> {
    // Full debug information lists the prefix's `using` declarations only if they were parsed.
    let mut debug_kinds = job.joined_values("-debug-info-kind=");
    if debug_kinds.any(|kind| !kind.ends_with(b"-only")) {
        return Some(Fallback::FullDebugInformation);
    }
    // Device code must be optimised, so that the prefix's weak functions are dropped when unused.
    let is_optimised = job.joined_values("-O").last().is_some_and(|it| it != b"0");
    let keeps_unused = !is_optimised || job.has("-fgpu-rdc") || job.has("-disable-llvm-passes");
    if job.kind == JobKind::DevicePass && keeps_unused {
        return Some(Fallback::UnoptimisedDeviceCode);
    }
    (job.kind == JobKind::HostPass && !job.has("-emit-obj")).then_some(Fallback::NoObjectOutput)
}

fn precompile_command(job: &Job) -> Words {
    let mut command = dependencies::without_listing(Words::of(&job.words));
    command.remove_with_value(PER_FILE);
    command.remove_with_value(&["-main-file-name"]);
    command.remove_starting_with(ONLY_FOR_CODE);
    command.remove_starting_with(MESSAGE_STYLE);
    command.set_action(&["-emit-pch"]);
    command
}

/// HIP's header, if including it is the source's first act, and doing that twice is harmless.
fn runtime_header(
    machine: &dyn Machine,
    job: &Job,
    source: &BString,
    search: &Search,
) -> Option<Cut> {
    // The user's own forced includes come between the wrapper and the source.
    if job.values("-include").count() > 1 {
        return None;
    }
    let text = SourceFile::read(machine, machine.path(source)).bytes;
    let first = directives::leading(&text).into_iter().next()?;
    let header = first
        .included()
        .filter(|it| it.name == MAIN_HEADER.as_bytes())?;
    let is_beside = || machine.exists(&machine.path(beside(source, header.name)));
    if header.is_quoted && (job.has("-iquote") || is_beside()) {
        return None;
    }

    let copies = search.folders().map(|folder| folder.join(MAIN_HEADER));
    let mut copies = copies.filter(|file| machine.is_file(file));
    let has_guard = |file| {
        let text = SourceFile::read(machine, file).bytes;
        let directives = directives::leading(&text);
        directives
            .first()
            .is_some_and(|it| it.name == b"ifndef" && it.subject() == RUNTIME_GUARD)
    };
    copies.all(has_guard).then(|| Cut {
        text: format!("#include <{MAIN_HEADER}>\n").into(),
        file: source.clone(),
        lines: vec![first.line],
        ..Cut::default()
    })
}
