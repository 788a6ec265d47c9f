//! Settings with which a compiler cache in front of hipcc returns stale objects.

use bstr::ByteSlice;

use crate::base::diagnostic::Diagnostic;
use crate::base::machine::Machine;
use crate::base::probe::Probe;

/// A setting, the word in its value that does the harm, and what to set in its place.
const HARMFUL: &[(&str, &str, &str)] = &[
    ("depend_mode", "true", "set depend_mode to false"),
    (
        "sloppiness",
        "time_macros",
        "take time_macros out of sloppiness",
    ),
];

pub const SCCACHE_FIX: &str =
    "run hipcc itself, with HIP_CLANG_LAUNCHER=sccache; for llama.cpp, also pass -DGGML_CCACHE=OFF";

/// Each of these lets ccache answer without the preprocessor's call, in which it learns our plan.
pub fn ccache_problems(machine: &dyn Machine, probe: &dyn Probe) -> Vec<Diagnostic> {
    let ccache = machine.find_program(b"ccache");
    let Some(answer) = ccache.and_then(|it| probe.ask(&it, &["--show-config".into()])) else {
        return Vec::new();
    };
    let settings: Vec<Setting> = answer.stdout.lines().filter_map(Setting::read).collect();
    let find = |name: &str, word: &str| settings.iter().find(|it| it.has(name, word));

    let mut problems = Vec::new();
    // Both only matter in the direct mode.
    for (name, word, fix) in HARMFUL
        .iter()
        .filter(|_| find("direct_mode", "false").is_none())
    {
        let Some(setting) = find(name, word) else {
            continue;
        };
        let message = format!("with {name} = {word}, ccache hipcc returns stale objects");
        problems.push(setting.problem(message, fix));
    }
    if let Some(setting) = find("run_second_cpp", "false") {
        let message = "with run_second_cpp = false, ccache cannot compile HIP".to_owned();
        problems.push(setting.problem(message, "set run_second_cpp to true"));
    }
    problems
}

/// Some projects put any cache that they find in front of the compiler.
pub fn sccache_remark(machine: &dyn Machine) -> Option<Diagnostic> {
    let sccache = machine.find_program(b"sccache")?;
    if machine.settings().launcher.is_some() {
        return None;
    }
    let message = format!("'{sccache}' in front of hipcc would return stale objects");
    let note = "it sees neither the variables nor the clang behind hipcc";
    Some(Diagnostic::new(message).note(note).fix(SCCACHE_FIX))
}

/// A line such as `(environment) depend_mode = true`.
struct Setting<'a> {
    origin: &'a [u8],
    name: &'a [u8],
    value: &'a [u8],
}

impl<'a> Setting<'a> {
    fn read(line: &'a [u8]) -> Option<Self> {
        let (start, value) = line.split_once_str(" = ")?;
        let (origin, name) = start.strip_prefix(b"(")?.rsplit_once_str(") ")?;
        Some(Self {
            origin,
            name,
            value,
        })
    }

    fn has(&self, name: &str, word: &str) -> bool {
        self.name == name.as_bytes() && self.value.contains_str(word)
    }

    fn problem(&self, message: String, fix: &str) -> Diagnostic {
        Diagnostic::new(message)
            .note(format!("the setting is from: {}", self.origin.as_bstr()))
            .fix(format!(
                "{fix}, or run hipcc itself with HIP_CLANG_LAUNCHER=ccache"
            ))
    }
}
