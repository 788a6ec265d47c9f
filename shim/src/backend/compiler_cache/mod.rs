//! Whether a compiler cache may keep a command's result, and what it has to be told.
//!
//! A cache in front of hipshim sees neither our variables nor the real compiler. In front or behind, a
//! cache hashes the output of `-E`, which shows only one pass under nvcc and clang's new driver. So we
//! give the cache a digest of the whole compile.

pub(super) mod caller;
mod ccache;

use bstr::BString;

use crate::base::{Diagnostic, Path, Result};
use crate::clang::opt;
use crate::clang::summary::Phase;
use crate::cmdline::{Arg, Query};
use crate::machine::{Machine, Probe, vars};
use crate::plan::{CacheDigest, DigestRoute, LineMarker};
use caller::Process;
use ccache::Ccache;

/// The compiler cache that has a part in a command.
pub(crate) struct Cache {
    /// Present if the cache is in front, and has started us to preprocess. Absent if we start the cache,
    /// either as `HIP_CLANG_LAUNCHER`, which may be any program, or through a link with the compiler's name.
    marker: Option<LineMarker>,
    ccache: Option<Ccache>,
    /// An option that the compiler ignores, and that takes the digest at its end.
    option: &'static str,
}

impl Cache {
    /// For a command that compiles something. Fails where the digest could not keep the cache right.
    pub(super) fn find(
        machine: &dyn Machine,
        probe: &dyn Probe,
        compiler: &Path,
        phase: Phase,
        args: &[Arg],
        option: &'static str,
    ) -> Result<Option<Self>> {
        let is_kept = matches!(phase, Phase::Preprocess | Phase::Compile);
        if !is_kept || args.has_any(&[opt::dM, opt::_HASH_HASH_HASH]) {
            return Ok(None);
        }
        if phase == Phase::Preprocess {
            refuse_sccache_on_windows(probe)?;
        }
        let caller = Ccache::calling(machine, probe);
        if let Some(ccache) = &caller {
            ccache.check_caller(phase, args)?;
        }
        let (marker, ccache) = match (phase, caller) {
            (Phase::Compile, _) => {
                let ccache = Ccache::behind_us(machine, probe, compiler);
                match &ccache {
                    Some(ccache) => ccache.check_launcher(option)?,
                    None if machine.settings().launcher.is_none() => return Ok(None),
                    None => {}
                }
                (None, ccache)
            }
            // Output without line markers is for some other reader.
            (Phase::Preprocess, Some(ccache)) if !args.has(opt::P) => {
                (Some(ccache.line_marker(machine)), Some(ccache))
            }
            (Phase::Preprocess, None) if Process::calling_sccache(machine).is_some() => {
                (Some(LineMarker::MissingFile), None)
            }
            _ => return Ok(None),
        };
        Ok(Some(Self {
            marker,
            ccache,
            option,
        }))
    }

    pub(super) fn is_launcher(&self) -> bool {
        self.marker.is_none()
    }

    /// Whether `.incbin` could go unnoticed. We see the text for a cache in front, and ccache checks for itself.
    pub(super) fn overlooks_assemblers_files(&self) -> bool {
        self.is_launcher() && self.ccache.is_none()
    }

    /// ccache's direct mode does not notice a new header that `__has_include` asks after.
    pub(super) fn variable(&self) -> Option<(&'static str, BString)> {
        self.is_launcher()
            .then(|| (vars::CCACHE_NODIRECT, "1".into()))
    }

    /// `output` is the value of `-o`. The rest are the fields of the same names.
    pub(super) fn digest(
        &self,
        machine: &dyn Machine,
        output: Option<&[u8]>,
        programs: Vec<Path>,
        list_jobs: Vec<BString>,
        preprocess_unseen: Vec<Vec<BString>>,
    ) -> CacheDigest {
        let route = match self.marker {
            None => DigestRoute::Argument {
                option: self.option,
                is_for_ccache: self.ccache.is_some(),
            },
            Some(marker) => DigestRoute::Output {
                file: output.filter(|it| *it != b"-").map(|it| machine.path(it)),
                marker,
            },
        };
        let mut settings = machine.variables_of_tools();
        let groups = machine.settings().split.clone().ok().flatten();
        settings.extend(groups.map(|it| format!("groups: {it:?}").into()));
        let ccache = self.ccache.as_ref();
        CacheDigest {
            list_jobs,
            preprocess_unseen,
            programs,
            settings,
            base_dirs: ccache.map_or(Vec::new(), |it| it.base_dirs(machine)),
            keeps_debug_dir: ccache.is_some_and(Ccache::hashes_dir),
            blind_spot: None,
            route,
        }
    }
}

/// Windows does not show us sccache's own command, so we cannot tell its `-x c++` from the user's.
fn refuse_sccache_on_windows(probe: &dyn Probe) -> Result<()> {
    let parent = probe.parent_name().unwrap_or_default();
    if !parent.to_lowercase().starts_with("sccache") {
        return Ok(());
    }
    let message = "on Windows, sccache cannot stand in front of hipshim";
    Err(Diagnostic::new(message)
        .note("it would compile HIP sources as plain C++, and could return a stale object")
        .fix("take it out of the command, and set HIP_CLANG_LAUNCHER=sccache"))
}
