//! Reads one file, and turns what it holds into a report.

use std::cell::RefCell;
use std::collections::HashMap;

use bstr::BString;

use super::formats::imports::{self, Imports};
use super::formats::kpack::reference::Reference;
use super::formats::registration;
use super::formats::scan::scan;
use super::gpu::{self, Gpu};
use super::inventory::Inventory;
use super::kpack::Kpack;
use super::libraries;
use super::loader::{self, Need};
use super::matching::Release;
use super::missing_kernels;
use super::report::{FileReport, Library, Status, SubjectKind, TargetRow};
use super::verdict::{Case, Outcome};
use crate::base::{Diagnostic, Path};
use crate::fatbin::code::Depth;
use crate::fatbin::contents::FileKind;
use crate::fatbin::cuda;
use crate::fatbin::error::Result;
use crate::fatbin::file::Input;
use crate::gpu::target::Target;
use crate::machine::{Machine, Probe};

/// What one file holds, or the files of a collection.
pub(super) struct Contents {
    /// The facts read from the file, with no verdicts yet.
    pub report: FileReport,
    pub inventory: Inventory,
    imports: Option<Imports>,
    /// The host's code launches kernels, and the device code has none.
    lost_its_kernels: bool,
}

impl Contents {
    /// `None` unless it is a regular file.
    pub(super) fn read(machine: &dyn Machine, path: &Path) -> Result<Option<Self>> {
        let Some(input) = Input::open(path)? else {
            return Ok(None);
        };
        let file = input.region();
        let mut inventory = Inventory::default();
        let mut add = |bundle| inventory.add(bundle);
        let kpack = Reference::read(file)?.map(|it| Kpack::find(machine, path, it));
        let file_kind = match &kpack {
            Some(kpack) => kpack
                .scan(Depth::CountKernels, &mut add)
                .map(|()| FileKind::Linked)?,
            None => scan(file, Some(path), Depth::CountKernels, &mut add)?,
        };
        let imports = match file_kind {
            // Damage to a file without device code is not our concern.
            FileKind::Linked if inventory.is_empty() => Imports::read(file).unwrap_or(None),
            FileKind::Linked => Imports::read(file)?,
            _ => None,
        };
        let is_hollow = !inventory.targets.is_empty() && !inventory.may_have_kernels();
        // Damage to a file without device code is not our concern.
        let has_unused_table = inventory.is_empty()
            && kpack.is_none()
            && matches!(registration::in_table(file), Ok(Some(1..)));
        let kind = kind_of(file_kind, imports.as_ref());
        let report = FileReport {
            sources: vec![path.clone()],
            has_cuda_code: inventory.is_empty() && cuda::is_in(file, path)?,
            kpack_archives: kpack.iter().flat_map(Kpack::archives).collect(),
            kpack,
            ..FileReport::new(path.clone(), kind, file.size())
        };
        Ok(Some(Self {
            report,
            inventory,
            imports,
            lost_its_kernels: has_unused_table || (is_hollow && imports::registers_kernels(file)?),
        }))
    }

    /// Whether it is a file that some library loads while it runs.
    pub(super) fn is_loose_code(&self) -> bool {
        let is_bare = matches!(
            self.report.kind,
            SubjectKind::Bundle | SubjectKind::CodeObject
        );
        is_bare && !self.inventory.has_relocatable_code()
    }

    /// Makes this a collection that has the other file too.
    pub(super) fn absorb(&mut self, other: Self, dir: &Path) {
        self.report.path = dir.clone();
        self.report.kind = SubjectKind::Collection;
        self.report.sources.extend(other.report.sources);
        self.report.size += other.report.size;
        self.inventory.merge(other.inventory);
    }
}

/// A library's targets and dependencies.
#[derive(Clone)]
pub(crate) struct Outline {
    /// The targets for which the library has kernels.
    pub targets: Vec<Target>,
    /// The names of the libraries that it needs.
    pub needed: Vec<BString>,
}

pub(crate) fn outline(
    machine: &dyn Machine,
    path: &Path,
) -> std::result::Result<Outline, Diagnostic> {
    let cannot_read = |cause: String| Diagnostic::cannot("read", path, cause);
    let contents = Contents::read(machine, path).map_err(|it| cannot_read(it.to_string()))?;
    let contents = contents.filter(|it| it.report.kind != SubjectKind::Other);
    let contents = contents.ok_or_else(|| cannot_read("it is no library".to_owned()))?;
    if let Some(problem) = contents.report.kpack.as_ref().and_then(Kpack::all_missing) {
        return Err(problem);
    }
    let mut targets = contents.inventory.targets;
    targets.retain(|_, totals| totals.kernels != Some(0));
    Ok(Outline {
        targets: targets.into_keys().collect(),
        needed: contents.imports.map(|it| it.libraries).unwrap_or_default(),
    })
}

fn kind_of(kind: FileKind, imports: Option<&Imports>) -> SubjectKind {
    match kind {
        FileKind::Linked if imports.is_some_and(|it| it.is_program) => SubjectKind::Program,
        FileKind::Linked => SubjectKind::SharedLibrary,
        FileKind::Object => SubjectKind::Object,
        FileKind::Archive => SubjectKind::Archive,
        FileKind::Bundle => SubjectKind::Bundle,
        FileKind::CodeObject => SubjectKind::CodeObject,
        FileKind::KpackArchive => SubjectKind::KpackArchive,
        FileKind::Other => SubjectKind::Other,
    }
}

type LibraryKey = (BString, Option<String>);

pub(crate) struct Examiner<'a> {
    pub machine: &'a dyn Machine,
    pub gpus: Vec<Gpu>,
    /// False with `--gpu`: the files may then be meant for another machine, which has its own libraries.
    pub is_for_this_machine: bool,
    /// The libraries judged so far, by path and runtime release. Many files need the same libraries.
    libraries: RefCell<HashMap<LibraryKey, Option<Library>>>,
}

impl<'a> Examiner<'a> {
    /// For the GPUs that are named, or else for this machine's.
    pub(crate) fn new(
        machine: &'a dyn Machine,
        probe: &dyn Probe,
        named: &[String],
    ) -> std::result::Result<Self, Diagnostic> {
        Ok(Self {
            machine,
            gpus: gpu::choose(machine, probe, named)?,
            is_for_this_machine: named.is_empty(),
            libraries: RefCell::default(),
        })
    }

    /// Judges the file's own device code for these GPUs, whatever this machine has.
    pub(super) fn judge_alone(
        machine: &'a dyn Machine,
        gpus: Vec<Gpu>,
        contents: Contents,
    ) -> FileReport {
        let examiner = Self {
            machine,
            gpus,
            is_for_this_machine: false,
            libraries: RefCell::default(),
        };
        examiner.report_own_code(contents, None)
    }

    pub(super) fn report(&self, mut contents: Contents) -> FileReport {
        let path = &contents.report.path;
        let search = |imports: &Imports| loader::search(self.machine, path, imports);
        let needed = contents.imports.as_ref().map(search).unwrap_or_default();
        contents.report.runtimes = needed.runtimes;
        self.check_runtimes(&mut contents.report);
        let runtime = self.runtime_release(&contents.report);
        let mut report = self.report_own_code(contents, runtime);
        if !self.gpus.is_empty() {
            report.libraries = needed
                .libraries
                .iter()
                .filter_map(|it| self.library(it, runtime))
                .collect();
            report.remarks.extend(libraries::not_found(&needed.missing));
        }
        for library in &report.libraries {
            report.status = report.status.max(library.status);
            report.problems.extend(library.problems.clone());
        }
        report
    }

    fn library(&self, path: &Path, runtime: Option<Release>) -> Option<Library> {
        let judge = || match Contents::read(self.machine, path) {
            Ok(contents) => Library::of(self.report_own_code(contents?, runtime)),
            Err(error) => Library::of(FileReport::unreadable(path.clone(), error)),
        };
        let key = (path.to_word(), runtime.map(|it| it.to_string()));
        self.libraries
            .borrow_mut()
            .entry(key)
            .or_insert_with(judge)
            .clone()
    }

    fn report_own_code(&self, contents: Contents, runtime: Option<Release>) -> FileReport {
        let has_host_code =
            !contents.is_loose_code() && contents.report.kind != SubjectKind::Collection;
        let (mut report, inventory) = (contents.report, contents.inventory);
        let no_archive = report.kpack.as_ref().and_then(Kpack::all_missing);
        let awaits_archives = report.kpack.is_some() && inventory.targets.is_empty();
        if let Some(problem) = no_archive.filter(|_| self.gpus.is_empty()) {
            report.problems.push(problem);
        } else if inventory.may_have_kernels() || awaits_archives {
            self.judge(&inventory, &mut report, runtime);
            let missing = missing_kernels::find(&report, &inventory, has_host_code);
            report.problems.extend(missing);
        } else if contents.lost_its_kernels {
            report.problems.push(lost_kernels());
        } else if !inventory.is_empty() {
            report
                .remarks
                .push(Diagnostic::new("its device code has no kernels"));
        }
        if report.has_cuda_code {
            report.remarks.push(cuda_code(self.machine, &report.path));
        }
        report.status = status_of(&report);
        report.bundle_count = inventory.bundle_count();
        report.targets = rows(inventory);
        report
    }

    fn check_runtimes(&self, report: &mut FileReport) {
        for need in report.runtimes.iter().filter(|need| need.is_missing()) {
            let missing = need.advice(self.machine);
            if report.kind != SubjectKind::Program {
                let note = "the program that loads this library may still provide it";
                report.remarks.push(missing.note(note));
            } else if self.is_for_this_machine {
                report.problems.push(missing);
            } else {
                let note = "with --gpu this is no failure, since it may run on another machine";
                report.remarks.push(missing.note(note));
            }
        }
    }

    fn runtime_release(&self, report: &FileReport) -> Option<Release> {
        let mut runtime = report.runtimes.first().and_then(Need::release);
        if let Some(release) = &mut runtime
            && !self.is_for_this_machine
        {
            release.minor = None;
        }
        runtime
    }

    fn judge(&self, inventory: &Inventory, report: &mut FileReport, runtime: Option<Release>) {
        let case = Case {
            inventory,
            kpack: report.kpack.as_ref(),
            runtime,
            needs_only_one: report.kind == SubjectKind::Collection,
            os: self.machine.os(),
        };
        report.verdicts = self.gpus.iter().map(|gpu| case.judge(gpu)).collect();
    }
}

fn cuda_code(machine: &dyn Machine, file: &Path) -> Diagnostic {
    let command = [
        "cuobjdump".into(),
        "--list-elf".into(),
        "--list-ptx".into(),
        file.to_word(),
    ];
    let command = machine.os().shell_line(&command);
    Diagnostic::new("it holds CUDA code, for NVIDIA's GPUs, which is not judged here")
        .fix(format!("see its targets with: {command}"))
}

fn lost_kernels() -> Diagnostic {
    Diagnostic::new("it launches kernels, but its device code has none")
        .note("a link of -fgpu-rdc objects without -fgpu-rdc, or for other targets, leaves it so")
        .fix("link it again with hipcc, for the targets that its objects were compiled for")
}

fn status_of(report: &FileReport) -> Status {
    let all_run = report.verdicts.iter().all(|it| it.outcome == Outcome::Runs);
    if !all_run || !report.problems.is_empty() {
        Status::Fails
    } else if report.verdicts.is_empty() {
        Status::Unjudged
    } else {
        Status::Runs
    }
}

/// The oldest GPU first, and SPIR-V last.
fn rows(inventory: Inventory) -> Vec<TargetRow> {
    let mut targets: Vec<_> = inventory.targets.into_iter().collect();
    targets.sort_by_key(|(target, _)| target.generation().unwrap_or(u32::MAX));
    let rows = targets.into_iter().map(|(target, totals)| TargetRow {
        target: target.to_string(),
        totals,
    });
    rows.collect()
}
