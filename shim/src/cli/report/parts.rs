//! The parts of an install, each with its origin and version.

use serde_json::{Map, Value, json};

use crate::backend::amd::install::Install;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::origin::{Origin, Sourced};
use crate::hip::layout;
use crate::hip::root::MAIN_HEADER;

pub struct Row {
    /// Its key in JSON.
    pub key: &'static str,
    pub label: &'static str,
    /// The part, and a word on its version or layout.
    pub found: Result<(Sourced, Option<String>)>,
}

pub fn rows(machine: &dyn Machine, install: &Install) -> Vec<Row> {
    let root = install.root().map(|root| (root.clone(), None));
    let hip = install
        .hip()
        .map(|hip| (hip.root.clone(), install.version().map(ToString::to_string)));
    let runtime = install.runtime(machine).map(|runtime| {
        (
            runtime.folder.clone(),
            runtime.major(machine).map(|major| major.to_string()),
        )
    });
    let clang = install.clang().map(|clang| {
        (
            clang.program.clone(),
            clang.major.map(|major| major.to_string()),
        )
    });
    let bitcode = install.bitcode().map(|bitcode| {
        (
            bitcode.folder.clone(),
            bitcode.llvm.map(|major| major.to_string()),
        )
    });
    [
        ("rocm", "ROCm root", root),
        ("hip", "HIP", hip),
        ("runtime", "runtime", runtime),
        ("clang", "clang", clang),
        ("bitcode", "bitcode", bitcode),
    ]
    .map(|(key, label, found)| Row { key, label, found })
    .into()
}

pub fn text(machine: &dyn Machine, install: &Install) -> String {
    let line = |row: &Row| match &row.found {
        Ok((part, version)) => {
            let detail = match (row.key, version) {
                ("rocm", _) => format!("  [{} layout]", layout::name_of(machine, &part.path)),
                ("hip", Some(version)) if install.request.declared_version.is_some() => {
                    format!("  [{version}, from --hip-version]")
                }
                ("bitcode", Some(major)) => format!("  [LLVM {major}]"),
                (_, Some(version)) => format!("  [{version}]"),
                (_, None) => String::new(),
            };
            format!(
                "  {:10} {}{detail}\n  {:10}   {}\n",
                row.label, part.path, "", part.origin
            )
        }
        Err(error) => format!("  {:10} none: {}\n", row.label, error.message),
    };
    rows(machine, install).iter().map(line).collect()
}

pub fn json(machine: &dyn Machine, install: &Install) -> Value {
    let entry = |row: Row| {
        let mut value = match &row.found {
            Ok((part, version)) => {
                json!({"path": part.path.to_string(), "version": version, "origin": origin_json(&part.origin)})
            }
            Err(error) => json!({"path": null, "error": diagnostic_json(error)}),
        };
        match (row.key, &row.found) {
            ("rocm", Ok((root, _))) => {
                value["layout"] = layout::name_of(machine, &root.path).into()
            }
            ("hip", Ok((hip, _))) => {
                value["has_headers"] = machine
                    .is_file(&hip.path.join("include").join(MAIN_HEADER))
                    .into()
            }
            _ => {}
        }
        (row.key.to_owned(), value)
    };
    rows(machine, install)
        .into_iter()
        .map(entry)
        .collect::<Map<String, Value>>()
        .into()
}

pub fn origin_json(origin: &Origin) -> Value {
    let (kind, name) = match origin.first_cause() {
        Origin::Flag(name, _) => ("flag", Some(name)),
        Origin::Variable(name) => ("variable", Some(name)),
        _ => ("guess", None),
    };
    json!({"kind": kind, "name": name, "description": origin.to_string()})
}

pub fn diagnostic_json(diagnostic: &Diagnostic) -> Value {
    json!({"message": diagnostic.message, "notes": diagnostic.notes, "fix": diagnostic.fix})
}
