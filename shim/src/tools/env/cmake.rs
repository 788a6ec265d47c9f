//! A CMake toolchain file.

use bstr::{BString, ByteSlice};

use super::escape;
use super::format::{TITLE, fill};
use super::pins::Pins;
use crate::base::{Os, Path};
use crate::machine::vars;

const LAUNCHED_TOOLS: [&str; 4] = ["CXX_COMPILER", "CXX_LINKER", "HIP_COMPILER", "HIP_LINKER"];

pub(super) fn toolchain_file(pins: &Pins) -> Vec<BString> {
    let mut lines = vec![
        format!("# {TITLE}").into(),
        "include_guard(GLOBAL)".into(),
        set("CMAKE_CXX_COMPILER", &pins.program("hipcc")),
    ];
    lines.extend(hip_language(pins));
    if let Some(script) = pins.platform.cmake_targets {
        lines.push(script.trim_end().into());
        lines.push("add_compile_options(${_hipshim_targets})".into());
    }
    if let Some(program) = &pins.resource_compiler {
        lines.push(set("CMAKE_RC_COMPILER", program));
    }
    for (name, path) in &pins.prepended {
        if *name == vars::CMAKE_PREFIX_PATH {
            lines.push(fill("list(PREPEND NAME VALUE)", name, &quoted(path)));
        }
    }
    lines.push(format!("set(ENV{{HIP_PLATFORM}} {})", pins.platform.name).into());
    for (name, path) in &pins.variables {
        lines.push(set(&format!("ENV{{{name}}}"), path));
    }
    lines.extend(launchers(pins));
    lines
}

/// CMake learns the platform and the root from ROCm's clang. With nvcc it has to be told.
fn hip_language(pins: &Pins) -> Vec<BString> {
    let mut lines = vec![set("CMAKE_HIP_COMPILER", &pins.program("hipcxx"))];
    if !pins.platform.has_rocm_compiler {
        lines.push(format!("set(CMAKE_HIP_PLATFORM {})", pins.platform.name).into());
        lines.push(set("CMAKE_HIP_COMPILER_ROCM_ROOT", &pins.hip));
    }
    lines
}

/// Why CMake would misread a path. Paths end up in CMake lists, where an unclosed `[` hides every later `;`.
pub(super) fn obstacle(os: Os, path: &[u8]) -> Option<&'static str> {
    let count = |bracket: &str| path.find_iter(bracket).count();
    if path.contains(&b';') || path.contains_str("$<") {
        Some("it has ';' or '$<', which CMake interprets")
    } else if count("[") != count("]") {
        Some("it has a square bracket with no partner, which breaks CMake's lists")
    } else if !os.is_windows() && path.contains(&b'\\') {
        Some("it has a backslash, which CMake takes for a separator or an escape")
    } else {
        None
    }
}

fn launchers(pins: &Pins) -> Vec<BString> {
    let comment = "\n# Those variables last only while CMake configures. \
                   A launcher carries them into the build.";
    let mut lines: Vec<BString> = vec![comment.into()];
    lines.push(r#"set(_hipshim_launcher "${CMAKE_COMMAND}" -E env"#.into());
    for name in pins.variable_names() {
        lines.push(fill(r#"  "NAME=$ENV{NAME}""#, name, b""));
    }
    if pins
        .values
        .iter()
        .any(|(name, _)| *name == vars::HIPSHIM_RPATH)
    {
        lines.push(format!("  {}=1", vars::HIPSHIM_RPATH).into());
    }
    lines.push(")".into());
    for tool in LAUNCHED_TOOLS {
        let name = format!("CMAKE_{tool}_LAUNCHER");
        lines.push(fill("set(NAME ${_hipshim_launcher} ${NAME})", &name, b""));
    }
    lines
}

fn set(name: &str, path: &Path) -> BString {
    fill("set(NAME VALUE)", name, &quoted(path))
}

fn quoted(path: &Path) -> Vec<u8> {
    escape::cmake(&path.with_slashes())
}
