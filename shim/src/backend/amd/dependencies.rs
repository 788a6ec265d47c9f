//! Which dependency files a command asks for, and how the device passes' headers get into them.

use bstr::{BStr, BString, ByteSlice};

use super::invocation::Invocation;
use crate::base::{Path, text};
use crate::clang::language::Language;
use crate::clang::summary::{Phase, Side};
use crate::clang::{device_rules, opt};
use crate::cmdline::arg::Meaning;
use crate::cmdline::{Arg, Name, Query};
use crate::machine::origin::Source;
use crate::machine::{Machine, NodeKind};
use crate::plan::{Dependencies, Listing};

/// These choose what a command produces, and where.
const CHOOSE_OUTPUT: &[Name] = &[
    opt::c,
    opt::S,
    opt::E,
    opt::fsyntax_only,
    opt::emit_llvm,
    opt::o,
    opt::save_temps_EQ,
    opt::M,
    opt::MM,
    opt::MD,
    opt::MMD,
    opt::MF,
    opt::MJ,
    opt::MP,
    opt::dM,
];

/// Clang refuses these without `-E`.
const SHAPE_PREPROCESSED_TEXT: &[Name] = &[
    opt::C,
    opt::CC,
    opt::fminimize_whitespace,
    opt::fkeep_system_includes,
];

/// What `-M` and its relatives ask for.
pub(super) struct Request<'a> {
    call: &'a Invocation,
    pub lists_system_headers: bool,
    /// `-MF`, or the file in `-Wp,-MD,file`.
    file: Option<&'a BStr>,
}

impl<'a> Request<'a> {
    /// `None` unless the command writes dependencies.
    pub(super) fn of(call: &'a Invocation) -> Option<Self> {
        let args = call.seen();
        if !call.compiles() || args.has_any(&[opt::_HASH_HASH_HASH, opt::fdriver_only]) {
            return None;
        }
        let lists_all = |arg: &Arg| match arg.name()? {
            opt::M | opt::MD => Some(true),
            opt::MM | opt::MMD => Some(false),
            _ => Some(for_preprocessor(arg)?.0),
        };
        let file_of = |arg: &'a Arg| match arg.is(opt::MF) {
            true => Some(arg.value()),
            false => for_preprocessor(arg)?.1,
        };
        // The options that leave system headers out win, wherever they stand.
        let lists_system_headers = args.iter().filter_map(lists_all).min()?;
        Some(Self {
            call,
            lists_system_headers,
            file: args.iter().rev().find_map(file_of),
        })
    }

    pub(super) fn has_device_passes(&self) -> bool {
        self.call.any(|it| it == Language::Hip) && self.call.summary.side != Some(Side::Host)
    }

    /// Whether the passes of the main run can print their rules. A launcher may answer from its
    /// cache, a static library may take several runs, and passes that run at once would mix their output.
    pub(super) fn fits_main_run(&self, machine: &dyn Machine, has_parallel_passes: bool) -> bool {
        self.call.phase() >= Phase::Compile
            && machine.settings().launcher.is_none()
            && !self.call.stdout_is_product()
            && !self.call.args.has(opt::emit_static_lib)
            && !has_parallel_passes
    }

    pub(super) fn with(&self, machine: &dyn Machine, listing: Option<Listing>) -> Dependencies {
        Dependencies {
            listing,
            outputs: self.outputs(machine),
            has_host_pass: self.call.builds_host(),
            has_empty_rules: self.call.seen().has(opt::MP),
        }
    }

    fn outputs(&self, machine: &dyn Machine) -> Vec<Option<Path>> {
        let call = self.call;
        let output = call.seen().value(opt::o);
        let names: Vec<BString> = match (self.file, output) {
            (Some(file), _) => vec![file.into()],
            (None, _) if call.phase() == Phase::Dependencies => {
                vec![output.unwrap_or("-".into()).into()]
            }
            (None, Some(output)) => vec![with_extension(machine, output, ".d")],
            (None, None) => {
                let sources = call.inputs.iter().filter(|it| {
                    it.language == Language::Hip
                        || (call.builds_host() && it.language.reads_headers())
                });
                sources
                    .map(|source| machine.path(call.file(source)).name())
                    .map(|name| with_extension(machine, &name, ".d"))
                    .collect()
            }
        };
        let is_stdout = |name: &BString| name == "-" || name == "/dev/stdout";
        let directory = call
            .seen()
            .value(opt::working_directory)
            .map(|it| machine.path(it));
        let path_of = |name: &BString| match &directory {
            Some(directory) => machine.path(name).within(directory),
            None => machine.path(name),
        };
        names
            .iter()
            .map(|name| (!is_stdout(name)).then(|| path_of(name)))
            .collect()
    }
}

/// The words of a hipcc command that only prints the make rules of `call`'s device passes. `None`
/// if a source is a stream, which can be read only once.
pub(super) fn listing_words(
    machine: &dyn Machine,
    call: &Invocation,
    lists_system_headers: bool,
) -> Option<Vec<BString>> {
    let is_stream = |source: &BStr| {
        source == "-" || machine.kind(&machine.path(source)) == Some(NodeKind::Special)
    };
    if hip_sources(call).any(is_stream) {
        return None;
    }
    let is_hip_source = |index: usize| call.files_in(Language::Hip).any(|(at, _)| at == index);
    // The new command reads hipcc's append variables itself, so their arguments are left out here.
    let is_left_out = |(index, arg): &(usize, &Arg)| {
        matches!(arg.source(), Source::Variable(_))
            || chooses_output(arg)
            || (arg.is_input() && !is_hip_source(*index))
    };
    let kept = call.indexed().filter(|it| !is_left_out(it));
    let kept: Vec<&Arg> = kept.map(|(_, arg)| arg).collect();
    let option_count = kept
        .iter()
        .take_while(|arg| arg.meaning != Meaning::EndOfOptions)
        .count();
    let (options, after_separator) = kept.split_at(option_count);

    let mut words: Vec<BString> = options.iter().flat_map(|arg| arg.texts()).collect();
    let action = if lists_system_headers { "-M" } else { "-MM" };
    words.extend([action, "--offload-device-only", "-nogpulib", "-w"].map(BString::from));
    words.extend(device_rules::options(lists_system_headers));
    let has_default_target =
        call.phase() != Phase::Dependencies && !call.seen().has_any(&[opt::MT, opt::MQ]);
    if let Some(output) = call.seen().value(opt::o).filter(|_| has_default_target) {
        words.extend(["-MQ".into(), output.into()]);
    }
    words.extend(after_separator.iter().flat_map(|arg| arg.texts()));
    Some(words)
}

pub(super) fn chooses_output(arg: &Arg) -> bool {
    arg.is_any(CHOOSE_OUTPUT)
        || arg.is_any(SHAPE_PREPROCESSED_TEXT)
        || for_preprocessor(arg).is_some()
}

pub(super) fn hip_sources(call: &Invocation) -> impl Iterator<Item = &BStr> {
    call.files_in(Language::Hip).map(|(_, file)| file)
}

/// Reads `-Wp,-MD,file`: whether system headers are listed, and the file.
fn for_preprocessor(arg: &Arg) -> Option<(bool, Option<&BStr>)> {
    let mut values = arg.is(opt::Wp_COMMA).then(|| arg.value().split_str(","))?;
    let lists_system_headers = match values.next()? {
        b"-MD" => true,
        b"-MMD" => false,
        _ => return None,
    };
    // With any further value, clang ignores the file.
    let file = values.next().filter(|_| values.next().is_none());
    Some((lists_system_headers, file.map(BStr::new)))
}

pub(super) fn with_extension(machine: &dyn Machine, file: &[u8], extension: &str) -> BString {
    let is_in_name = |dot: &usize| {
        !file[*dot..]
            .iter()
            .any(|&byte| machine.os().is_separator(byte))
    };
    let stem_length = file
        .rfind_byte(b'.')
        .filter(is_in_name)
        .unwrap_or(file.len());
    text::joined(&file[..stem_length], extension)
}
