//! `hipshim list`: every install, its versions, and which one is active.

use serde_json::{Value, json};

use super::{print, print_json};
use crate::backend::amd::install::Install;
use crate::backend::amd::install::request::Request;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::origin::Sourced;
use crate::cli::print_error;
use crate::cli::report::{SCHEMA_VERSION, parts};
use crate::hip::inventory::Entry;
use crate::hip::layout;

pub struct Row {
    root: Sourced,
    is_active: bool,
    layout: &'static str,
    hip: Option<String>,
    clang: Option<u32>,
    bitcode: Option<u32>,
}

pub fn run(machine: &dyn Machine, as_json: bool) -> Result<()> {
    let (rows, problem) = gather(machine)?;
    if as_json {
        let installs: Value = rows.iter().map(Row::json).collect();
        let error = problem.as_ref().map(parts::diagnostic_json);
        return print_json(
            &json!({"schema_version": SCHEMA_VERSION, "installs": installs, "error": error}),
        );
    }
    print(table(&rows))?;
    // The list is most useful exactly when nothing is active, so that is no failure.
    print_error(
        problem
            .map(|problem| problem.render("hipshim", "warning"))
            .unwrap_or_default(),
    );
    Ok(())
}

/// The installs, and the reason if none is active.
pub fn gather(machine: &dyn Machine) -> Result<(Vec<Row>, Option<Diagnostic>)> {
    let request = Request::read(
        machine,
        &crate::backend::amd::invocation::Invocation::bare(machine)?,
    )?;
    let active = Install::detect(machine, request.clone());
    let describe = |Entry { root, hip }: Entry| {
        let in_use = active.as_ref().ok().filter(|install| {
            install
                .hip
                .as_ref()
                .is_ok_and(|own| own.is_same(machine, &hip))
        });
        let alone = Request {
            rocm: Some(root.clone()),
            sysroot: request.sysroot.clone(),
            ..Request::default()
        };
        let alone = in_use
            .is_none()
            .then(|| Install::detect(machine, alone).ok())
            .flatten();
        let install = in_use.or(alone.as_ref());
        Row {
            is_active: in_use.is_some(),
            layout: layout::name_of(machine, &root.path),
            hip: hip.version.map(|version| version.to_string()),
            clang: install.and_then(|install| install.clang.as_ref().ok()?.major),
            bitcode: install.and_then(|install| install.bitcode.as_ref().ok()?.llvm),
            root,
        }
    };
    let rows = request
        .inventory(machine)
        .into_iter()
        .map(describe)
        .collect();
    Ok((rows, active.and_then(|install| install.hip).err()))
}

pub fn table(rows: &[Row]) -> String {
    if rows.is_empty() {
        return "No HIP install was found.\n".to_owned();
    }
    let major = |major: Option<u32>| major.map_or("?".to_owned(), |major| major.to_string());
    let line = |mark: char, [hip, clang, bitcode, layout, root]: [&str; 5]| {
        format!("{mark} {hip:11} {clang:5} {bitcode:7} {layout:20} {root}\n")
    };
    let lines = rows.iter().map(|row| {
        let cells = [
            row.hip.as_deref().unwrap_or("?"),
            &major(row.clang),
            &major(row.bitcode),
            row.layout,
            &row.root.path.to_string(),
        ];
        line(if row.is_active { '*' } else { ' ' }, cells)
    });
    [line(' ', ["HIP", "clang", "bitcode", "layout", "root"])]
        .into_iter()
        .chain(lines)
        .collect()
}

impl Row {
    fn json(&self) -> Value {
        json!({
            "root": self.root.path.to_string(),
            "active": self.is_active,
            "layout": self.layout,
            "hip_version": self.hip,
            "clang_major": self.clang,
            "bitcode_llvm_major": self.bitcode,
            "origin": parts::origin_json(&self.root.origin),
        })
    }
}
