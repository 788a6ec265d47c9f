//! Every install for AMD, with its compiler and device libraries.

use serde::Serialize;

use crate::backend::amd::install::{Install, request};
use crate::backend::install::Request;
use crate::backend::invoked_as::InvokedAs;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::path::Path;
use crate::cli::report::json::OriginReport;
use crate::cli::stages;
use crate::hip::inventory::Entry;
use crate::hip::layout;

/// The output of `hipshim list`.
#[derive(Serialize)]
pub struct Report {
    installs: Vec<Row>,
    /// Why none is active.
    pub error: Option<Diagnostic>,
}

#[derive(Serialize)]
struct Row {
    root: Path,
    active: bool,
    layout: &'static str,
    hip_version: Option<String>,
    clang_major: Option<u32>,
    bitcode_llvm_major: Option<u32>,
    origin: OriginReport,
}

impl Report {
    pub fn of(machine: &dyn Machine) -> Result<Self> {
        let call = stages::parse(machine, InvokedAs::Hipcc, &[])?;
        let request = request::read(machine, &call)?;
        let active = stages::default_install(machine);
        let row = |entry: Entry| Row::of(machine, &request, active.as_ref().ok(), entry);
        Ok(Self {
            installs: request::inventory(machine, &request)
                .into_iter()
                .map(row)
                .collect(),
            error: active.and_then(|install| install.hip.clone()).err(),
        })
    }

    pub fn table(&self) -> String {
        if self.installs.is_empty() {
            return "No HIP install was found.\n".to_owned();
        }
        let mut table = line(' ', ["HIP", "clang", "bitcode", "layout", "root"]);
        table.extend(self.installs.iter().map(Row::text));
        table
    }
}

impl Row {
    fn of(
        machine: &dyn Machine,
        request: &Request,
        active: Option<&Install>,
        entry: Entry,
    ) -> Self {
        let identity = entry.hip.identity(machine);
        let is_this = |install: &&Install| {
            install
                .hip()
                .is_ok_and(|hip| hip.identity(machine) == identity)
        };
        let in_use = active.filter(is_this);
        // Another install is shown as it would be if it alone were named.
        let alone = Request {
            rocm: Some(entry.root.clone()),
            sysroot: request.sysroot.clone(),
            own_overlay: request.own_overlay.clone(),
            ..Request::default()
        };
        let other = match in_use {
            Some(_) => None,
            None => Install::detect(machine, alone).ok(),
        };
        let install = in_use.or(other.as_ref());
        Self {
            active: in_use.is_some(),
            layout: layout::name_of(machine, &entry.root.path),
            hip_version: entry.hip.version.as_ref().map(ToString::to_string),
            clang_major: install.and_then(|install| install.clang().ok()?.major),
            bitcode_llvm_major: install.and_then(|install| install.bitcode().ok()?.llvm),
            origin: (&entry.root.origin).into(),
            root: entry.root.path,
        }
    }

    fn text(&self) -> String {
        let major = |major: Option<u32>| major.map_or("?".to_owned(), |major| major.to_string());
        let mark = if self.active { '*' } else { ' ' };
        let cells = [
            self.hip_version.as_deref().unwrap_or("?"),
            &major(self.clang_major),
            &major(self.bitcode_llvm_major),
            self.layout,
            &self.root.to_string(),
        ];
        line(mark, cells)
    }
}

fn line(mark: char, [hip, clang, bitcode, layout, root]: [&str; 5]) -> String {
    format!("{mark} {hip:11} {clang:5} {bitcode:7} {layout:20} {root}\n")
}
