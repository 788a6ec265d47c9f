//! The tools and the faults that only Windows has.

use bstr::{BString, ByteSlice};

use crate::base::{Diagnostic, Path, text};
use crate::clang::program::Clang;
use crate::machine::{Machine, pattern};

/// From this MSVC on, some of `<cmath>` is constexpr.
const CONSTEXPR_CMATH: [u64; 2] = [14, 40];
const DECLARATIONS: &str = "__clang_cuda_math_forward_declares.h";
const HEADER_READ_LIMIT: usize = 1 << 20;

/// The program that CMake needs as `CMAKE_RC_COMPILER`.
pub(super) fn resource_compiler(machine: &dyn Machine, clang: &Clang) -> Option<Path> {
    clang
        .tool(machine, "llvm-rc")
        .or_else(|| machine.find_program(b"llvm-rc"))
        .or_else(|| machine.find_program(b"rc"))
}

pub(super) fn missing_resource_compiler(
    machine: &dyn Machine,
    clang: &Clang,
) -> Option<Diagnostic> {
    if resource_compiler(machine, clang).is_some() {
        return None;
    }
    let message = "no resource compiler was found, \
                   so CMake 4 will stop with \"No CMAKE_RC_COMPILER could be found\"";
    let note = "there is no llvm-rc.exe beside clang, and no llvm-rc.exe or rc.exe on PATH";
    let fix = "work in a Developer Command Prompt, \
               or pass -DCMAKE_RC_COMPILER=<the Windows SDK's rc.exe>";
    Some(Diagnostic::new(message).note(note).fix(fix))
}

/// Clang copes with a constexpr `<cmath>` only if its own declarations come first.
pub(super) fn cmath_clash(machine: &dyn Machine, clang: &Clang) -> Option<Diagnostic> {
    let toolset = msvc_toolset(machine)?;
    if text::numbers(&toolset).as_slice() < CONSTEXPR_CMATH.as_slice() {
        return None;
    }
    let headers = clang.resource_dir(machine)?.join("include");
    let wrapper = headers.join("__clang_hip_runtime_wrapper.h");
    let content = machine.read_start(&wrapper, HEADER_READ_LIMIT)?;
    if line_including(&content, "<cmath>")? >= line_including(&content, DECLARATIONS)? {
        return None;
    }

    let symptom = "__device__ function 'isgreater' cannot overload";
    let message = format!("MSVC {toolset} can clash with this clang: \"{symptom}\"");
    let fix = "if builds fail that way, move that include above <cmath>, update the SDK, \
               or run: vcvarsall x64 -vcvars_ver=14.39";
    let problem = Diagnostic::new(message)
        .note(format!(
            "'{wrapper}' includes <cmath> before {DECLARATIONS}"
        ))
        .note("llvm-project PR 201563 reverses that order");
    Some(problem.fix(fix))
}

fn line_including(source: &[u8], header: &str) -> Option<usize> {
    let mut lines = source.lines().map(<[u8]>::trim_ascii_start);
    lines.position(|line| line.starts_with(b"#") && line.contains_str(header))
}

/// The toolset that clang would use: the developer prompt's, else the newest that is installed.
pub(super) fn msvc_toolset(machine: &dyn Machine) -> Option<BString> {
    let settings = machine.settings();
    if let Some(chosen) = &settings.msvc_toolset {
        return Some(chosen.clone());
    }
    let programs = settings.program_files.as_ref()?;
    let mut toolsets = Vec::new();
    for studio in pattern::expand(machine, programs, "Microsoft Visual Studio/*") {
        for edition in machine.list(&studio) {
            toolsets.extend(pattern::expand(
                machine,
                &studio.join(edition),
                "VC/Tools/MSVC/*",
            ));
        }
    }
    let names = toolsets.iter().map(Path::name);
    names.max_by_key(|name| text::numbers(name))
}
