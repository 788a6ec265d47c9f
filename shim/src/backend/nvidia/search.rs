//! Chooses the CUDA toolkit. `docs/reference/nvidia.md` states the order.

use super::toolkit::Toolkit;
use crate::base::{Diagnostic, Os, Path, Result};
use crate::hip::candidates::{guesses, program_files};
use crate::hip::rejected::{Part, Reason, RejectedCandidates};
use crate::machine::{Guess, Machine, Sourced, advice, overlay, pattern};

/// A source of candidates. Each is only consulted once the earlier ones have failed.
type Place = fn(&ToolkitSearch) -> Vec<Sourced>;

const PLACES: &[Place] = &[of_overlay, on_search_path, standard, active_conda, others];

/// What the candidates depend on.
pub(super) struct ToolkitSearch<'a> {
    pub machine: &'a dyn Machine,
    /// The directory that holds the system's `opt` and `usr`.
    pub system_root: Path,
    pub own_overlay: Option<Path>,
}

impl ToolkitSearch<'_> {
    /// The named toolkit, else the first candidate that has nvcc.
    pub(super) fn find(
        &self,
        named: Option<&Sourced>,
        rejected: &mut RejectedCandidates,
    ) -> Result<Toolkit> {
        let machine = self.machine;
        if let Some(dir) = named {
            advice::require_dir(machine, "CUDA", dir)?;
            return Toolkit::at(machine, dir).ok_or_else(|| not_a_toolkit(machine, dir));
        }
        for dir in self.candidates() {
            if let Some(toolkit) = Toolkit::at(machine, &dir) {
                return Ok(toolkit);
            }
            let reason = if machine.is_dir(&dir.path) {
                Reason::NoNvcc
            } else {
                Reason::NoDir
            };
            rejected.reject(Part::Cuda, &dir, reason);
        }
        Err(no_toolkit(machine.os(), rejected))
    }

    /// The named toolkits first, then the candidates. One that is reached twice is listed once.
    pub(super) fn inventory(&self, named: impl Iterator<Item = Sourced>) -> Vec<Toolkit> {
        let machine = self.machine;
        let mut toolkits: Vec<Toolkit> = Vec::new();
        let dirs = named.chain(self.candidates());
        for toolkit in dirs.filter_map(|dir| Toolkit::at(machine, &dir)) {
            if !toolkits
                .iter()
                .any(|it| machine.same_file(&it.nvcc, &toolkit.nvcc))
            {
                toolkits.push(toolkit);
            }
        }
        toolkits
    }

    fn candidates(&self) -> impl Iterator<Item = Sourced> {
        PLACES.iter().flat_map(|place| place(self))
    }
}

fn of_overlay(search: &ToolkitSearch) -> Vec<Sourced> {
    let link = search
        .own_overlay
        .iter()
        .map(|it| it.join(overlay::TOOLKIT_ROOT));
    let root = link.filter_map(|link| search.machine.resolve(&link));
    guesses(root, Guess::OverlaySource)
}

fn on_search_path(search: &ToolkitSearch) -> Vec<Sourced> {
    let machine = search.machine;
    let name = machine.os().program("nvcc");
    let root_of = |dir: &Path| {
        let nvcc = Some(dir.join(&name)).filter(|it| machine.is_program(it))?;
        if dir.name() == "bin" {
            return Some(dir.parent());
        }
        let resolved = machine.resolve(&nvcc).filter(|it| it.name() == name)?;
        Some(resolved.parent().parent())
    };
    let roots = machine.settings().search_path.iter().filter_map(root_of);
    guesses(roots, Guess::SearchPath)
}

fn standard(search: &ToolkitSearch) -> Vec<Sourced> {
    let machine = search.machine;
    if !machine.os().is_windows() {
        let dir = search.system_root.join("usr/local/cuda");
        return guesses([dir], Guess::DefaultPlace);
    }
    let place = "NVIDIA GPU Computing Toolkit/CUDA/v*";
    let installed = pattern::expand(machine, &program_files(machine), place);
    guesses(installed, Guess::ProgramFiles)
}

fn active_conda(search: &ToolkitSearch) -> Vec<Sourced> {
    let machine = search.machine;
    let root = |prefix: &Path| match machine.os() {
        Os::Linux => prefix.clone(),
        Os::Windows => prefix.join("Library"),
    };
    let prefix = machine.settings().conda_prefix.iter();
    guesses(prefix.map(root), Guess::ActiveConda)
}

/// NVIDIA's numbered directories, then Arch's and Debian's.
fn others(search: &ToolkitSearch) -> Vec<Sourced> {
    if search.machine.os().is_windows() {
        return Vec::new();
    }
    let places = ["usr/local/cuda-*", "opt/cuda", "usr"];
    let expand = |place: &&str| pattern::expand(search.machine, &search.system_root, place);
    guesses(places.iter().flat_map(expand), Guess::DefaultPlace)
}

fn not_a_toolkit(machine: &dyn Machine, named: &Sourced) -> Diagnostic {
    let error = advice::wrong_path(machine.os(), "CUDA", named, "has no bin/nvcc");
    match Toolkit::at(machine, &named.with_path(named.path.parent())) {
        Some(above) => error.fix(advice::redirect(
            machine.os(),
            &named.origin,
            &above.root.path,
        )),
        None => error,
    }
}

fn no_toolkit(os: Os, rejected: &RejectedCandidates) -> Diagnostic {
    let install = match os {
        Os::Linux => "install it (Debian: apt install nvidia-cuda-toolkit)",
        Os::Windows => "install NVIDIA's CUDA Toolkit",
    };
    Diagnostic::new("cannot find CUDA, which HIP_PLATFORM=nvidia needs")
        .note("tried PATH: no nvcc")
        .notes(rejected.notes(Part::Cuda))
        .fix(format!(
            "{install}, or set CUDA_PATH to the directory above nvcc's"
        ))
}
