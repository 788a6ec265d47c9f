//! Notices parts that visibly come from different releases.

use super::detect::Install;
use super::release;
use crate::base::{Diagnostic, Path};
use crate::hip::root::{Hip, MAIN_HEADER};
use crate::hip::version::Version;
use crate::machine::{Machine, Sourced, advice};

/// One warning for all the parts that disagree with the headers. `rival` is an include directory whose
/// HIP clang will find first, whatever we add.
pub fn check(machine: &dyn Machine, install: &Install, rival: Option<&Path>) -> Option<Diagnostic> {
    let hip = install.hip.as_ref().ok()?;
    let mut odd_parts: Vec<String> = Vec::new();
    if let Some(dir) = rival {
        odd_parts.push(format!(
            "clang will take {MAIN_HEADER} from '{dir}' instead"
        ));
    }
    if let Some(version) = &hip.version {
        let comparison = Comparison {
            machine,
            install,
            hip,
            version,
        };
        odd_parts.extend(comparison.odd_runtime());
        odd_parts.extend(comparison.odd_compiler());
        odd_parts.extend(comparison.odd_bitcode());
    }
    if odd_parts.is_empty() {
        return None;
    }

    let headers = match &hip.version {
        Some(version) => format!("HIP {version} is {}", hip.root),
        None => format!("HIP is {}", hip.root),
    };
    let remedy = if hip.root.origin.is_guess() {
        "name one install with ROCM_PATH".to_owned()
    } else {
        let withdrawal = advice::withdraw(machine.os(), &hip.root.origin);
        format!("make the settings name one install (or {withdrawal})")
    };
    let warning = Diagnostic::new("this build mixes parts of different ROCm installs")
        .note(headers)
        .notes(odd_parts)
        .fix(format!("{remedy}; HIPSHIM_MISMATCH=ignore accepts the mix"));
    Some(warning)
}

/// Compares each part with the version of the headers.
struct Comparison<'a> {
    machine: &'a dyn Machine,
    install: &'a Install,
    hip: &'a Hip,
    version: &'a Version,
}

impl Comparison<'_> {
    /// Only the major counts: the library's name holds no more, and minor releases are compatible.
    fn odd_runtime(&self) -> Option<String> {
        let runtime = self.install.runtime(self.machine).ok()?;
        let major = runtime.major(self.machine)?;
        let dir = runtime.dir;
        (major != self.version.major).then(|| format!("the runtime is from HIP {major}: {dir}"))
    }

    fn odd_compiler(&self) -> Option<String> {
        let clang = self.install.clang.as_ref().ok()?;
        if self.is_inside_hip(&clang.program) {
            return None;
        }
        let other = release::of_clang(self.machine, clang)?;
        self.note_if_odd("the compiler is", &other, &clang.program)
    }

    fn odd_bitcode(&self) -> Option<String> {
        let dir = &self.install.bitcode.as_ref().ok()?.dir;
        if self.is_inside_hip(dir) {
            return None;
        }
        let other = match dir.container() {
            Some(root) => release::of_root(self.machine, &root.path)?,
            None => release::around(self.machine, &dir.path)?,
        };
        self.note_if_odd("the device libraries are", &other, dir)
    }

    fn is_inside_hip(&self, part: &Sourced) -> bool {
        part.container()
            .is_some_and(|root| root.path == self.hip.root.path)
    }

    fn note_if_odd(&self, subject: &str, other: &Version, part: &Sourced) -> Option<String> {
        let differs = other.release() != self.version.release();
        differs.then(|| format!("{subject} from HIP {other}: {part}"))
    }
}
