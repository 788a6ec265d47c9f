//! What was found in a build directory.

use serde::Serialize;

use super::compiler::{Compiler, Identity};
use super::packages::Package;
use crate::base::{Diagnostic, Path};

/// All that was seen, as far as the directory could be read.
#[derive(Serialize)]
pub(crate) struct Report {
    pub ok: bool,
    #[serde(rename = "folder")]
    pub dir: Path,
    pub cmake_version: Option<String>,
    pub compilers: Vec<CompilerRow>,
    pub packages: Vec<Package>,
    pub problems: Vec<Problem>,
    /// What could not be checked.
    pub remarks: Vec<Diagnostic>,
}

/// A compiler, by the variable that names it.
#[derive(Serialize)]
pub(crate) struct CompilerRow {
    pub variable: &'static str,
    pub path: Path,
    pub identity: Identity,
    pub used: bool,
}

/// A finding, with a kind that scripts can test.
#[derive(Serialize)]
pub(crate) struct Problem {
    kind: CheckKind,
    #[serde(flatten)]
    pub diagnostic: Diagnostic,
}

/// The check that found a problem.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum CheckKind {
    Unreadable,
    Bypass,
    Package,
    Environment,
}

impl From<&Compiler> for CompilerRow {
    fn from(compiler: &Compiler) -> Self {
        Self {
            variable: compiler.role.variable(),
            path: compiler.path.clone(),
            identity: compiler.identity,
            used: compiler.is_used,
        }
    }
}

impl Report {
    pub(super) fn new(dir: Path) -> Self {
        Self {
            ok: true,
            dir,
            cmake_version: None,
            compilers: Vec::new(),
            packages: Vec::new(),
            problems: Vec::new(),
            remarks: Vec::new(),
        }
    }

    /// Two compilers may come upon the same fault.
    pub(super) fn add(&mut self, kind: CheckKind, found: impl IntoIterator<Item = Diagnostic>) {
        for diagnostic in found {
            self.ok = false;
            if !self.problems.iter().any(|it| it.diagnostic == diagnostic) {
                self.problems.push(Problem { kind, diagnostic });
            }
        }
    }
}
