//! The parts of an install, each with its origin and version.

use std::fmt;

use serde::{Serialize, Serializer};

use super::json::OriginReport;
use crate::backend::amd::install::Install;
use crate::backend::nvidia;
use crate::backend::nvidia::host_compiler::HostCompiler;
use crate::backend::nvidia::toolkit::Toolkit;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::origin::Sourced;
use crate::base::path::Path;
use crate::hip::layout;
use crate::hip::root::{Hip, has_headers};
use crate::hip::version::Version;

const HOST_COMPILER: &str = "host_compiler";

/// The `parts` of `explain` and `doctor`.
pub struct Parts(Vec<Row>);

/// A key for JSON, a label for people, and the part.
type Row = (&'static str, &'static str, Part);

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
    /// Of the roots of ROCm and CUDA alone.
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
        let mut hip = hip(machine, install.hip(), install.version());
        if let (Ok(found), Some(version)) = (&mut hip, &install.request.declared_version) {
            found.remark = Some(format!("{version}, from --hip-version"));
        }
        let runtime = install.runtime(machine);
        let runtime = runtime.map(|it| Found::new(&it.dir, it.major(machine)));
        let clang = install.clang().map(|it| Found::new(&it.program, it.major));
        Self(vec![
            ("rocm", "ROCm root", rocm(machine, install.root()).into()),
            ("hip", "HIP", hip.into()),
            ("runtime", "runtime", runtime.into()),
            ("clang", "clang", clang.into()),
            ("bitcode", "bitcode", bitcode(install).into()),
        ])
    }

    pub fn for_nvidia(
        machine: &dyn Machine,
        call: &nvidia::invocation::Invocation,
        install: &nvidia::install::Install,
    ) -> Self {
        let hip = hip(machine, install.hip(), install.version());
        let host = install
            .cuda()
            .and_then(|cuda| HostCompiler::find(machine, call, cuda));
        let host = host.map(|it| Found::new(&it.program, it.version));
        let cuda = install.cuda().map(|toolkit| cuda(machine, toolkit));
        Self(vec![
            ("rocm", "ROCm root", rocm(machine, install.root()).into()),
            ("hip", "HIP", hip.into()),
            ("cuda", "CUDA", cuda.into()),
            (HOST_COMPILER, "host C++", host.into()),
        ])
    }

    pub fn has_host_compiler(&self) -> bool {
        self.0.iter().any(|(key, ..)| *key == HOST_COMPILER)
    }
}

fn rocm(machine: &dyn Machine, root: Result<&Sourced>) -> Result<Found> {
    let mut found = Found::new(root?, None::<u32>);
    let layout = layout::name_of(machine, &found.path);
    found.layout = Some(layout);
    found.remark = Some(format!("{layout} layout"));
    Ok(found)
}

fn hip(machine: &dyn Machine, hip: Result<&Hip>, version: Option<&Version>) -> Result<Found> {
    let mut found = Found::new(&hip?.root, version);
    found.has_headers = Some(has_headers(machine, &found.path));
    Ok(found)
}

fn cuda(machine: &dyn Machine, toolkit: &Toolkit) -> Found {
    let mut found = Found::new(&toolkit.root, toolkit.release);
    let layout = nvidia::layout::name_of(machine, &found.path);
    let version = found.version.as_deref().unwrap_or("no headers");
    found.layout = Some(layout);
    found.remark = Some(format!("{version}, {layout} layout"));
    found
}

fn bitcode(install: &Install) -> Result<Found> {
    let bitcode = install.bitcode()?;
    let mut found = Found::new(&bitcode.dir, bitcode.llvm);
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

impl Serialize for Parts {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, _, part)| (key, part)))
    }
}

impl fmt::Display for Parts {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (_, label, part) in &self.0 {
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
