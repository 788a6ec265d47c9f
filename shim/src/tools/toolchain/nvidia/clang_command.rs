//! Translates a command for nvcc into one that clang's tools can parse. Those tools parse the host side, so
//! only options that affect the host side's meaning are kept. The result is not for building.

use bstr::{BStr, BString, ByteSlice};

use crate::backend::nvidia::Nvidia;
use crate::backend::nvidia::options::{self, is_nvccs, value_of};
use crate::backend::nvidia::options_files::is_written_for_nvcc;
use crate::backend::nvidia::source::{InputKind, Language};
use crate::base::{Path, Result, text};
use crate::clang::opt;
use crate::clang::table::ClangTable;
use crate::cmdline::arg::Word;
use crate::cmdline::parse::parse;
use crate::cmdline::{Arg, Name};
use crate::machine::origin::Source;
use crate::machine::probe::SupportFile;
use crate::machine::{Machine, Probe};
use crate::tools::toolchain::ClangCommand;

const CUDA: &str = "cuda";

/// The toolkit may be newer than the clang that reads this, and only its headers are needed.
const FOR_CUDA: [&str; 4] = [
    "--cuda-host-only",
    "-nocudalib",
    "--no-cuda-version-check",
    "-Wno-unknown-cuda-version",
];

/// Clang's CUDA wrapper includes this header, but it is part of cuRAND, which many toolkits lack.
const CURAND_HEADER: SupportFile = SupportFile {
    purpose: "curand",
    name: "curand_mtgp32_kernel.h",
    text: "// From hipshim. It stands in for cuRAND's, which clang includes in every CUDA source.\n",
};

/// Options with one value, each with nvcc's long spelling, which takes a list.
const VALUED: [(Name, &str); 5] = [
    (opt::D, "--define-macro"),
    (opt::U, "--undefine-macro"),
    (opt::I, "--include-path"),
    (opt::isystem, "--system-include"),
    (opt::include, "--pre-include"),
];
const KEPT: &[Name] = &[
    opt::c,
    opt::w,
    opt::iquote,
    opt::idirafter,
    opt::imacros,
    opt::pthread,
    opt::sysroot_EQ,
    opt::stdlib_EQ,
];
/// The prefixes of dialect, processor, optimisation and warning options, then the exceptions to
/// those prefixes.
const KEPT_FAMILIES: [&str; 4] = ["-f", "-m", "-O", "-W"];
const NOT_FOR_PARSING: [&str; 4] = ["-Wl,", "-Wa,", "-fhip-", "-fgpu-default-stream"];

pub(super) fn of(nvidia: &Nvidia, probe: &dyn Probe) -> Result<ClangCommand> {
    let (machine, call, _) = nvidia.unpack();
    // gcc has warnings that clang lacks.
    let mut arguments: Vec<BString> = vec!["-Wno-unknown-warning-option".into()];
    arguments.extend(macros(nvidia)?);
    arguments.extend(call.args.iter().flat_map(|it| translate(machine, it)));
    arguments.extend(headers(nvidia, probe)?);

    let mut gpu_sources = Vec::new();
    for input in &call.inputs {
        let language = match input.kind {
            InputKind::Source(Language::Cuda) => CUDA,
            InputKind::Source(other) => other.name(),
            _ => "none",
        };
        arguments.extend(["-x".into(), language.into(), call.file(input).into()]);
        gpu_sources.extend((language == CUDA).then(|| machine.path(call.file(input))));
    }
    Ok(ClangCommand {
        program: machine
            .find_program(b"clang++")
            .unwrap_or(machine.path("clang++")),
        arguments,
        environment: Vec::new(),
        gpu_sources,
        gpu_language: CUDA,
    })
}

/// The macros that nvcc defines, except `__NVCC__`, which makes headers use code that clang cannot parse.
fn macros(nvidia: &Nvidia) -> Result<Vec<BString>> {
    let mut macros: Vec<BString> = vec!["-D__HIP_PLATFORM_NVIDIA__=".into()];
    if let Some(release) = nvidia.install.cuda()?.release {
        macros.push(format!("-D__CUDACC_VER_MAJOR__={}", release.major).into());
        macros.push(format!("-D__CUDACC_VER_MINOR__={}", release.minor).into());
    }
    Ok(macros)
}

fn headers(nvidia: &Nvidia, probe: &dyn Probe) -> Result<Vec<BString>> {
    let (machine, call, install) = nvidia.unpack();
    let cuda = install.cuda()?.include_dir.as_ref();
    let mut dirs: Vec<Path> = Vec::new();
    if call.compiles_cuda() || install.hip.is_ok() {
        dirs.push(install.hip()?.include_dir());
    }
    // CUDA 13 keeps Thrust and CUB in `cccl`.
    dirs.extend(
        cuda.into_iter()
            .flat_map(|dir| [dir.clone(), dir.join("cccl")]),
    );
    dirs.retain(|dir| {
        machine.is_dir(dir) && !machine.same_file(dir, &machine.path("/usr/include"))
    });

    let mut words: Vec<BString> = dirs.iter().map(|dir| dir.after("-isystem")).collect();
    if let Some(dir) = cuda.filter(|_| call.compiles_cuda()) {
        words.push(dir.parent().after("--cuda-path="));
        words.extend(FOR_CUDA.map(BString::from));
        if !machine.is_file(&dir.join(CURAND_HEADER.name)) {
            words.push(probe.provide(&CURAND_HEADER)?.after("-idirafter"));
        }
    }
    Ok(words)
}

fn translate(machine: &dyn Machine, arg: &Arg) -> Vec<BString> {
    let value = value_of(arg);
    let spelling = arg.text().split_str("=").next().unwrap_or_default();
    let valued = VALUED
        .iter()
        .find(|(name, long)| arg.is(*name) || long.as_bytes() == spelling);
    if let Some((name, _)) = valued {
        let is_list =
            is_nvccs(arg) || is_written_for_nvcc(arg) || is_list_for_nvcc(machine, *name, value);
        let items = value.splitn_str(if is_list { usize::MAX } else { 1 }, ",");
        return items
            .flat_map(|item| [name.spelling().into(), item.into()])
            .collect();
    }
    if arg.is_any(&[options::for_host, opt::Xarch_host]) {
        let words = value.fields_with(|it| it == ',' || it == ' ');
        let words = words.map(|it| Word::new(it.into(), Source::CommandLine));
        let args = parse(&ClangTable, words.collect()).unwrap_or_default();
        return args.iter().flat_map(|it| translate(machine, it)).collect();
    }
    if arg.is(opt::std_EQ) {
        return vec![text::joined("-std=", value)];
    }
    if (arg.is(options::rdc) && value == "true") || matches!(spelling, b"-dc" | b"--device-c") {
        return vec!["-fgpu-rdc".into()];
    }
    let starts_with = |starts: &[&str]| starts.iter().any(|it| arg.text().starts_with_str(it));
    let is_in_family =
        arg.name().is_some() && starts_with(&KEPT_FAMILIES) && !starts_with(&NOT_FOR_PARSING);
    match arg.name() {
        Some(name) if arg.is_any(KEPT) && is_nvccs(arg) => vec![name.spelling().into()],
        _ if arg.is_any(KEPT) || (is_in_family && !is_nvccs(arg)) => arg.texts(),
        _ => Vec::new(),
    }
}

/// Whether `-DA,B` or `-Ia,b` is a list, decided as the NVIDIA backend's rules decide it.
fn is_list_for_nvcc(machine: &dyn Machine, name: Name, value: &BStr) -> bool {
    if name == opt::D {
        return value
            .split(|it| b"=(".contains(it))
            .next()
            .is_some_and(|it| it.contains(&b','));
    }
    !machine.exists(&machine.path(value))
}
