//! Every HIP and every CUDA toolkit. For NVIDIA, the two are chosen apart.

use serde::Serialize;

use crate::backend::interface::Backend;
use crate::backend::invoked_as::InvokedAs;
use crate::backend::nvidia::headers::has_nvidia_part;
use crate::backend::nvidia::install::{self, Install};
use crate::backend::nvidia::toolkit::Toolkit;
use crate::backend::nvidia::{self, Nvidia};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::path::Path;
use crate::cli::report::json::OriginReport;
use crate::hip::inventory::Entry;
use crate::hip::layout;
use crate::hip::root::Hip;

/// The output of `hipshim list`.
#[derive(Serialize)]
pub struct Report {
    installs: Vec<HipRow>,
    toolkits: Vec<ToolkitRow>,
    /// Why no HIP, or no toolkit, is active.
    pub error: Option<Diagnostic>,
}

#[derive(Serialize)]
struct HipRow {
    root: Path,
    active: bool,
    layout: &'static str,
    hip_version: Option<String>,
    has_nvidia_headers: bool,
    origin: OriginReport,
}

#[derive(Serialize)]
struct ToolkitRow {
    root: Path,
    active: bool,
    layout: &'static str,
    cuda_version: Option<String>,
    origin: OriginReport,
}

impl Report {
    pub fn of(machine: &dyn Machine) -> Result<Self> {
        let request = install::request(machine, &Nvidia::parse(machine, InvokedAs::Hipcc, &[])?)?;
        let (hip, cuda) = match Install::detect(machine, request.clone()) {
            Ok(install) => (install.hip.clone(), install.cuda),
            Err(error) => (Err(error.clone()), Err(error)),
        };
        let hip_row = |entry| HipRow::of(machine, entry, hip.as_ref().ok());
        let toolkit_row = |toolkit| ToolkitRow::of(machine, toolkit, cuda.as_ref().ok());
        Ok(Self {
            installs: install::hips(machine, &request)
                .into_iter()
                .map(hip_row)
                .collect(),
            toolkits: install::toolkits(machine, &request)
                .into_iter()
                .map(toolkit_row)
                .collect(),
            error: hip.err().or(cuda.err()),
        })
    }

    pub fn table(&self) -> String {
        let mut table = line(false, ["HIP", "NVIDIA", "layout", "root"]);
        for row in &self.installs {
            let version = row.hip_version.as_deref().unwrap_or("?");
            let headers = if row.has_nvidia_headers { "yes" } else { "no" };
            table += &line(
                row.active,
                [version, headers, row.layout, &row.root.to_string()],
            );
        }
        table += "\n";
        table += &line(false, ["CUDA", "", "layout", "root"]);
        for row in &self.toolkits {
            let version = row.cuda_version.as_deref().unwrap_or("?");
            table += &line(row.active, [version, "", row.layout, &row.root.to_string()]);
        }
        table
    }
}

impl HipRow {
    fn of(machine: &dyn Machine, Entry { root, hip }: Entry, active: Option<&Hip>) -> Self {
        Self {
            active: active.is_some_and(|it| it.identity(machine) == hip.identity(machine)),
            layout: layout::name_of(machine, &root.path),
            hip_version: hip.version.as_ref().map(ToString::to_string),
            has_nvidia_headers: has_nvidia_part(machine, &hip),
            origin: (&root.origin).into(),
            root: root.path,
        }
    }
}

impl ToolkitRow {
    fn of(machine: &dyn Machine, toolkit: Toolkit, active: Option<&Toolkit>) -> Self {
        Self {
            active: active.is_some_and(|it| machine.same_file(&it.nvcc, &toolkit.nvcc)),
            layout: nvidia::layout::name_of(machine, &toolkit.root.path),
            cuda_version: toolkit.release.map(|it| it.to_string()),
            origin: (&toolkit.root.origin).into(),
            root: toolkit.root.path,
        }
    }
}

fn line(is_active: bool, [version, headers, layout, root]: [&str; 4]) -> String {
    let mark = if is_active { '*' } else { ' ' };
    format!("{mark} {version:11} {headers:6} {layout:22} {root}\n")
}
