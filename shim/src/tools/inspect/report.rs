//! What is said of each file, and of all of them.

use serde::Serialize;

use super::formats::scan::scan;
use super::inventory::TargetTotals;
use super::kpack::Kpack;
use super::loader::Need;
use super::verdict::Verdict;
use crate::base::{Diagnostic, Path, Result};
use crate::fatbin::code::{Code, Depth};
use crate::fatbin::contents::Bundle;
use crate::fatbin::file::Input;

/// A later variant outranks an earlier one in the status of the whole run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Status {
    /// There is no GPU, or no kernel, to judge.
    Unjudged,
    Runs,
    Unreadable,
    Fails,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum SubjectKind {
    Program,
    SharedLibrary,
    Object,
    Archive,
    Bundle,
    CodeObject,
    KpackArchive,
    /// The code objects and bundles of a directory, judged together.
    Collection,
    /// A symlink to a directory that was not searched.
    Link,
    Other,
}

#[derive(Serialize)]
pub(crate) struct FileReport {
    pub path: Path,
    pub kind: SubjectKind,
    pub size: u64,
    pub status: Status,
    pub bundle_count: u64,
    /// CUDA code is only looked for in a file with no code for AMD.
    pub has_cuda_code: bool,
    /// The archives that were found, if kpack has moved the file's device code out.
    pub kpack_archives: Vec<Path>,
    pub targets: Vec<TargetRow>,
    pub runtimes: Vec<Need>,
    pub libraries: Vec<Library>,
    pub verdicts: Vec<Verdict>,
    /// What keeps it from being read, or from running on any GPU.
    pub problems: Vec<Diagnostic>,
    pub remarks: Vec<Diagnostic>,
    /// The files that hold its bundles: itself, or those of a collection.
    #[serde(skip)]
    pub sources: Vec<Path>,
    #[serde(skip)]
    pub kpack: Option<Kpack>,
}

/// A needed library that has device code, or cannot be read.
#[derive(Clone, Serialize)]
pub(crate) struct Library {
    pub path: Path,
    pub status: Status,
    #[serde(skip)]
    pub problems: Vec<Diagnostic>,
}

#[derive(Serialize)]
pub(crate) struct TargetRow {
    pub target: String,
    #[serde(flatten)]
    pub totals: TargetTotals,
}

/// How many reports had each status.
#[derive(Clone, Copy, Default, Serialize)]
pub(crate) struct Totals {
    pub runs: u64,
    pub fails: u64,
    pub unreadable: u64,
    pub unjudged: u64,
}

impl Status {
    pub(crate) fn exit_code(self) -> i32 {
        match self {
            Self::Runs => 0,
            Self::Fails => 1,
            Self::Unreadable => 2,
            Self::Unjudged => 3,
        }
    }
}

impl FileReport {
    pub(super) fn new(path: Path, kind: SubjectKind, size: u64) -> Self {
        Self {
            path,
            kind,
            size,
            status: Status::Unjudged,
            bundle_count: 0,
            has_cuda_code: false,
            kpack_archives: Vec::new(),
            targets: Vec::new(),
            runtimes: Vec::new(),
            libraries: Vec::new(),
            verdicts: Vec::new(),
            problems: Vec::new(),
            remarks: Vec::new(),
            sources: Vec::new(),
            kpack: None,
        }
    }

    pub(super) fn unreadable(path: Path, cause: impl std::fmt::Display) -> Self {
        let mut report = Self::new(path, SubjectKind::Other, 0);
        report.fail_to_read(Diagnostic::new(format!("cannot read it: {cause}")));
        report
    }

    pub(super) fn link_to_outside(path: Path) -> Self {
        let remark = Diagnostic::new("it leads to a directory elsewhere, which was not searched");
        let mut report = Self::new(path, SubjectKind::Link, 0);
        report.remarks.push(remark.fix("name it as an argument"));
        report
    }

    pub(crate) fn fail_to_read(&mut self, problem: Diagnostic) {
        self.status = self.status.max(Status::Unreadable);
        self.problems.push(problem);
    }

    /// Reads the bundles again. They are too many to keep from the first time.
    pub(crate) fn for_each_bundle(
        &self,
        depth: Depth,
        take: &mut dyn FnMut(Bundle<Code>),
    ) -> Result<()> {
        for path in &self.sources {
            let cannot_read = |error| Diagnostic::cannot("list the kernels of", path, error);
            if let Some(kpack) = &self.kpack {
                return kpack.scan(depth, take).map_err(cannot_read);
            }
            let Some(input) = Input::open(path).map_err(cannot_read)? else {
                continue;
            };
            let mut name_and_take = |mut bundle: Bundle<Code>| {
                if self.kind == SubjectKind::Collection {
                    bundle.member = Some(path.to_word());
                }
                take(bundle);
            };
            scan(input.region(), Some(path), depth, &mut name_and_take).map_err(cannot_read)?;
        }
        Ok(())
    }
}

impl Totals {
    pub(crate) fn count(&mut self, status: Status) {
        match status {
            Status::Runs => self.runs += 1,
            Status::Fails => self.fails += 1,
            Status::Unreadable => self.unreadable += 1,
            Status::Unjudged => self.unjudged += 1,
        }
    }

    pub(crate) fn status(self) -> Status {
        match self {
            Self { fails: 1.., .. } => Status::Fails,
            Self {
                unreadable: 1.., ..
            } => Status::Unreadable,
            Self { runs: 1.., .. } => Status::Runs,
            _ => Status::Unjudged,
        }
    }
}
