//! The directories in which a program is told to look for ROCm's libraries.

use bstr::BString;

use super::context::Context;
use crate::backend::amd::invocation::Invocation;
use crate::base::{Path, Result, text};
use crate::clang::opt;
use crate::clang::summary::wants_rpath;
use crate::cmdline::{Edit, Place, Query};
use crate::hip::own_overlay;
use crate::hip::runtime::Runtime;

/// The entries that a link is to get, and why.
pub(super) struct Rpath {
    pub dirs: Vec<Path>,
    why: &'static str,
}

impl Rpath {
    /// `None` unless one is asked for.
    pub(super) fn of(context: &Context, runtime: &Runtime) -> Result<Option<Self>> {
        let (machine, call) = (context.machine, context.call);
        let why = match asked_by_flags(call) {
            _ if machine.os().is_windows() => return Ok(None),
            Some(true) => "asked for by -frtlib-add-rpath",
            None if machine.settings().adds_rpath.clone()? => "asked for by HIPSHIM_RPATH",
            _ => return Ok(None),
        };
        let mut dirs = vec![runtime.lasting_dir(machine)];
        // An overlay's library directory may gather libraries from several real directories.
        for library in call.seen().all(opt::l).map(|arg| file_name(arg.value())) {
            let dir = own_overlay::real_dir(machine, &runtime.dir.path, &library);
            dirs.extend(dir.filter(|it| !dirs.contains(it)));
        }
        Ok(Some(Self { dirs, why }))
    }

    pub(super) fn edit(&self) -> Edit {
        let option = |dir: &Path| {
            [
                "-Xlinker".into(),
                "-rpath".into(),
                "-Xlinker".into(),
                dir.to_word(),
            ]
        };
        let words: Vec<BString> = self.dirs.iter().flat_map(option).collect();
        Place::Back.put(words, self.why)
    }
}

/// The shared library that `-l` looks for.
fn file_name(name: &[u8]) -> BString {
    match name.strip_prefix(b":") {
        Some(file) => file.into(),
        None => text::joined(text::joined("lib", name), ".so"),
    }
}

fn asked_by_flags(call: &Invocation) -> Option<bool> {
    // Clang adds -frtlib-add-rpath for --hipstdpar.
    if call.summary.offloads_algorithms {
        return Some(true);
    }
    // An extra rpath does no harm, so a config file counts even if clang may not read it.
    wants_rpath(call.seen()).or(wants_rpath(&call.config.doubtful))
}
