//! Each target's device libraries, as clang would pick them.

use bstr::ByteSlice;

use super::code_object::{self, abi_library};
use super::switches::{Switches, is_switch};
use crate::backend::amd::install::bitcode::Bitcode;
use crate::clang::opt;
use crate::clang::program::Clang;
use crate::clang::table::forwarded;
use crate::cmdline::Arg;
use crate::gpu::target::Target;
use crate::machine::Machine;
use crate::machine::origin::Source;

/// One target's library files, in link order.
pub(crate) struct List {
    pub target: Target,
    pub files: Vec<String>,
}

/// What the lists depend on.
pub(crate) struct Picker<'a> {
    pub machine: &'a dyn Machine,
    pub args: &'a [Arg],
    pub clang: &'a Clang,
    pub bitcode: &'a Bitcode,
    pub code_object: Option<u32>,
    /// Whether `-fsanitize=address` would reach a device pass.
    pub may_sanitize: bool,
}

impl Picker<'_> {
    /// On failure, names the option, version or target that an explicit list of libraries cannot express.
    pub(super) fn lists(&self, targets: &[Target]) -> Result<Vec<List>, String> {
        if let Some(arg) = self.args.iter().find(|arg| self.is_beyond_lists(arg)) {
            return Err(arg.to_string());
        }
        let is_supported = |version: u32| {
            version <= code_object::WITHOUT_ABI_LIBRARY || self.has(&abi_library(version))
        };
        if !self.code_object.is_some_and(is_supported) {
            return Err("a code object version that this bitcode lacks".to_owned());
        }

        let mut lists = Vec::new();
        for target in targets.iter().cloned() {
            match self.files(&target) {
                Some(files) => lists.push(List { target, files }),
                None => return Err(format!("the target {target}")),
            }
        }
        Ok(lists)
    }

    /// `None` for a target that the directory has no library for.
    pub(crate) fn files(&self, target: &Target) -> Option<Vec<String>> {
        target.generation()?;
        let isa = target.isa_library().filter(|file| self.has(file))?;

        let mut files = Vec::new();
        if self.has("hip.bc") {
            files.push("hip.bc".to_owned());
        }
        files.extend(["ocml.bc".to_owned(), "ockl.bc".to_owned()]);
        for (stem, is_on) in Switches::read(self.args, target).control_libraries() {
            let [on, off] = ["on", "off"].map(|state| format!("oclc_{stem}_{state}.bc"));
            let (taken, other) = if is_on { (on, off) } else { (off, on) };
            // A release drops both variants of a library once clang has taken over its work.
            if self.has(&taken) || self.has(&other) {
                files.push(taken);
            }
        }
        files.push(isa);
        if self.clang.capabilities.links_abi_library {
            let abi = self.code_object.map(abi_library);
            files.extend(abi.filter(|file| self.has(file)));
        }
        Some(files)
    }

    fn has(&self, file: &str) -> bool {
        self.bitcode.has(self.machine, file)
    }

    fn is_beyond_lists(&self, arg: &Arg) -> bool {
        let Some(inner) = forwarded(arg).filter(|_| !arg.is(opt::Xarch_host)) else {
            return self.changes_libraries(arg);
        };
        let is_per_target_switch = arg.is(opt::Xarch_) && is_switch(&inner);
        is_per_target_switch
            || self.changes_libraries(&inner)
            || inner.is_any(&[opt::no_offloadlib, opt::mcode_object_version_EQ])
    }

    /// Whether an option changes clang's choice in a way that we do not mirror.
    fn changes_libraries(&self, arg: &Arg) -> bool {
        match arg.name() {
            Some(opt::hip_device_lib_EQ | opt::gpu_instrument_lib_EQ | opt::offload_targets_EQ) => {
                true
            }
            // A config file's directory precedes any that we add, and clang takes a library from
            // the first directory that has it.
            Some(opt::rocm_device_lib_path_EQ) => {
                let is_configured = matches!(arg.source(), Source::ConfigFile { .. });
                let dir = self.machine.path(arg.value());
                is_configured && !self.machine.same_file(&dir, &self.bitcode.dir.path)
            }
            Some(opt::fsanitize_EQ) => self.may_sanitize && arg.value().contains_str("address"),
            Some(name) => name.spelling().starts_with("-cl-"),
            None => false,
        }
    }
}
