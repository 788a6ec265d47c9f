//! The result, as JSON and as text.

use serde::Serialize;

use super::compiler::{Compiler, Identity};
use super::packages::Package;
use crate::base::diagnostic::Diagnostic;
use crate::base::path::Path;
use crate::cli::hipshim::doctor::screen::{BAD, GOOD, NOTABLE, paragraph};

/// All that was seen, as far as the directory could be read.
#[derive(Serialize)]
pub struct Report {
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
pub struct CompilerRow {
    variable: &'static str,
    path: Path,
    identity: Identity,
    used: bool,
}

/// A finding, with a kind that scripts can test.
#[derive(Serialize)]
pub struct Problem {
    kind: Kind,
    #[serde(flatten)]
    diagnostic: Diagnostic,
}

/// The check that found a problem.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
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
    pub fn new(dir: Path) -> Self {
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
    pub fn add(&mut self, kind: Kind, found: impl IntoIterator<Item = Diagnostic>) {
        for diagnostic in found {
            self.ok = false;
            if !self.problems.iter().any(|it| it.diagnostic == diagnostic) {
                self.problems.push(Problem { kind, diagnostic });
            }
        }
    }

    pub fn text(&self) -> String {
        let mut text = format!("  {:21} {}", "build directory", self.dir);
        if let Some(version) = &self.cmake_version {
            text += &format!("  [CMake {version}]");
        }
        text += "\n";
        for compiler in &self.compilers {
            text += &compiler.line();
        }
        for Package { variable, path } in &self.packages {
            text += &format!("  {variable:21} {path}\n");
        }
        for remark in &self.remarks {
            text += &paragraph(NOTABLE, "note:", remark);
        }
        for problem in &self.problems {
            text += &paragraph(BAD, "problem:", &problem.diagnostic);
        }
        text += &match self.problems.len() {
            0 => format!("\n{GOOD}OK:{GOOD:#} this build goes through hipshim\n"),
            1 => format!("\n{BAD}FAILED:{BAD:#} 1 problem\n"),
            count => format!("\n{BAD}FAILED:{BAD:#} {count} problems\n"),
        };
        text
    }
}

impl CompilerRow {
    fn line(&self) -> String {
        let identity = match self.identity {
            Identity::Hipshim => "hipshim",
            Identity::Wrapper => "runs hipshim",
            Identity::Other => "not hipshim",
            Identity::Missing => "missing",
        };
        let usage = if self.used { "" } else { ", compiles nothing" };
        format!(
            "  {:21} {}  [{identity}{usage}]\n",
            self.variable, self.path
        )
    }
}
