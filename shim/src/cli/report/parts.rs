//! The parts of an install, each with its origin and version.

use std::fmt;

use serde::Serialize;

use super::json::OriginReport;
use crate::backend::amd::install::Install;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::origin::Sourced;
use crate::base::path::Path;
use crate::hip::layout;
use crate::hip::root::has_headers;

/// The `parts` of `explain` and `doctor`.
#[derive(Serialize)]
pub struct Parts {
    rocm: Part,
    hip: Part,
    runtime: Part,
    clang: Part,
    bitcode: Part,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Part {
    Found(Found),
    Missing {
        /// Always null.
        path: (),
        error: Diagnostic,
    },
}

#[derive(Serialize)]
struct Found {
    path: Path,
    version: Option<String>,
    origin: OriginReport,
    /// Of the ROCm root alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    layout: Option<&'static str>,
    /// Of HIP alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    has_headers: Option<bool>,
    /// What the text shows after the path.
    #[serde(skip)]
    remark: Option<String>,
}

impl Parts {
    pub fn of(machine: &dyn Machine, install: &Install) -> Self {
        let runtime = install.runtime(machine);
        let clang = install.clang();
        Self {
            rocm: rocm(machine, install).into(),
            hip: hip(machine, install).into(),
            runtime: runtime
                .map(|it| Found::new(&it.folder, it.major(machine)))
                .into(),
            clang: clang.map(|it| Found::new(&it.program, it.major)).into(),
            bitcode: bitcode(install).into(),
        }
    }
}

fn rocm(machine: &dyn Machine, install: &Install) -> Result<Found> {
    let mut found = Found::new(install.root()?, None::<u32>);
    let layout = layout::name_of(machine, &found.path);
    found.layout = Some(layout);
    found.remark = Some(format!("{layout} layout"));
    Ok(found)
}

fn hip(machine: &dyn Machine, install: &Install) -> Result<Found> {
    let mut found = Found::new(&install.hip()?.root, install.version());
    found.has_headers = Some(has_headers(machine, &found.path));
    if let Some(version) = &install.request.declared_version {
        found.remark = Some(format!("{version}, from --hip-version"));
    }
    Ok(found)
}

fn bitcode(install: &Install) -> Result<Found> {
    let bitcode = install.bitcode()?;
    let mut found = Found::new(&bitcode.folder, bitcode.llvm);
    found.remark = bitcode.llvm.map(|major| format!("LLVM {major}"));
    Ok(found)
}

impl Found {
    fn new(part: &Sourced, version: Option<impl ToString>) -> Self {
        let version = version.map(|version| version.to_string());
        Self {
            path: part.path.clone(),
            remark: version.clone(),
            version,
            origin: (&part.origin).into(),
            layout: None,
            has_headers: None,
        }
    }
}

impl From<Result<Found>> for Part {
    fn from(outcome: Result<Found>) -> Self {
        match outcome {
            Ok(found) => Self::Found(found),
            Err(error) => Self::Missing { path: (), error },
        }
    }
}

impl fmt::Display for Parts {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = [
            ("ROCm root", &self.rocm),
            ("HIP", &self.hip),
            ("runtime", &self.runtime),
            ("clang", &self.clang),
            ("bitcode", &self.bitcode),
        ];
        for (label, part) in rows {
            write!(out, "  {label:10} ")?;
            match part {
                Part::Missing { error, .. } => writeln!(out, "none: {}", error.message)?,
                Part::Found(found) => {
                    write!(out, "{}", found.path)?;
                    if let Some(remark) = &found.remark {
                        write!(out, "  [{remark}]")?;
                    }
                    writeln!(out, "\n{:15}{}", "", found.origin.description)?;
                }
            }
        }
        Ok(())
    }
}
