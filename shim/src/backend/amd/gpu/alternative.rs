//! Looks on this machine for a clang or an install that has a target which the chosen one lacks.

use crate::backend::amd::install::bitcode::Bitcode;
use crate::backend::amd::install::{Install, request};
use crate::clang::program::Clang;
use crate::gpu::processor::Processor;
use crate::gpu::target::Target;
use crate::machine::{Machine, vars};

/// What to set in order to build for the target. Another clang is the smaller change.
pub fn for_target(machine: &dyn Machine, install: &Install, target: &Target) -> Option<String> {
    let finder = Finder {
        machine,
        target,
        processor: Processor::named(&target.processor)?,
    };
    finder
        .other_clang(install)
        .or_else(|| finder.other_install(install))
}

struct Finder<'a> {
    machine: &'a dyn Machine,
    target: &'a Target,
    processor: &'static Processor,
}

impl Finder<'_> {
    fn other_clang(&self, install: &Install) -> Option<String> {
        let machine = self.machine;
        let bitcode = install.bitcode.as_ref().ok()?;
        let dirs = Clang::search_path(machine);
        let clangs = dirs.iter().flat_map(|it| Clang::all_in(machine, it));
        let fitting = clangs.filter(|clang| self.fits(clang, bitcode));
        let clang = fitting.min_by_key(|clang| clang.major)?;

        let dir = clang.tool_dir(machine);
        let setting = machine.os().set_command(vars::HIP_CLANG_PATH, dir.text());
        Some(format!("use clang {}: {setting}", clang.major?))
    }

    fn other_install(&self, install: &Install) -> Option<String> {
        let machine = self.machine;
        request::inventory(machine, &install.request)
            .iter()
            .find_map(|entry| {
                let other =
                    Install::detect(machine, install.request.for_root_alone(&entry.root)).ok()?;
                let clang = other.clang.as_ref().ok()?;
                if !self.fits(clang, other.bitcode.as_ref().ok()?) {
                    return None;
                }
                let setting = machine
                    .os()
                    .set_command(vars::ROCM_PATH, entry.root.path.text());
                let (version, major) = (other.version()?, clang.major?);
                Some(format!(
                    "use HIP {version} with its clang {major}: {setting}"
                ))
            })
    }

    fn fits(&self, clang: &Clang, bitcode: &Bitcode) -> bool {
        clang.major.is_some_and(|major| self.processor.is_in(major))
            && bitcode.is_readable_by(clang)
            && bitcode.supports(self.machine, self.target)
    }
}
