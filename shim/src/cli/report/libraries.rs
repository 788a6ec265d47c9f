//! Each target's `-mlink-builtin-bitcode` files, for `explain`.

use std::fmt;

use bstr::ByteSlice;
use serde::Serialize;

use super::json::Pairs;
use crate::backend::amd::device_code::lists::{List, Picker};
use crate::backend::amd::device_code::{Mode, may_sanitize};
use crate::backend::amd::install::bitcode::Bitcode;
use crate::base::machine::Machine;
use crate::base::probe::Probe;
use crate::clang::listing::{self, Listing};
use crate::cli::stages::{Detected, Planned};
use crate::plan::Plan;

/// The `device_libraries` of `explain`.
#[derive(Serialize)]
pub struct Libraries {
    mode: PickedBy,
    why: String,
    source: ListSource,
    /// By target.
    files: Pairs<Vec<String>>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum PickedBy {
    Explicit,
    Clang,
}

/// Who vouches for the lists.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum ListSource {
    Hipshim,
    Clang,
    /// Clang picks, but could not be asked.
    Predicted,
}

impl Libraries {
    /// `None` for a command that links none.
    pub fn of(
        machine: &dyn Machine,
        probe: &dyn Probe,
        detected: &Detected,
        planned: &Planned,
    ) -> Option<Self> {
        let bitcode = detected.install.bitcode.as_ref().ok()?;
        let (mode, why, source, files) = match &planned.decisions.device_code.mode {
            Mode::Unused => return None,
            Mode::Explicit { why, lists } => (
                PickedBy::Explicit,
                why,
                ListSource::Hipshim,
                paths(bitcode, lists),
            ),
            Mode::ClangPicks { why } => match ask_clang(probe, &planned.plan) {
                Some(files) => (PickedBy::Clang, why, ListSource::Clang, files),
                None => {
                    let files = paths(bitcode, &predict(machine, detected, planned)?);
                    (PickedBy::Clang, why, ListSource::Predicted, files)
                }
            },
        };
        Some(Self {
            mode,
            why: why.clone(),
            source,
            files,
        })
    }
}

fn paths(bitcode: &Bitcode, lists: &[List]) -> Pairs<Vec<String>> {
    let path = |file: &String| bitcode.dir.path.join(file).to_string();
    let entry = |list: &List| {
        (
            list.target.to_string(),
            list.files.iter().map(path).collect(),
        )
    };
    Pairs(lists.iter().map(entry).collect())
}

/// Only clang knows its own defaults, and `-###` compiles nothing.
fn ask_clang(probe: &dyn Probe, plan: &Plan) -> Option<Pairs<Vec<String>>> {
    let arguments = listing::arguments_for(plan.arguments.compact());
    let answer = probe.ask(&plan.compiler, &arguments)?;
    let mut lists: Vec<(String, Vec<String>)> = Vec::new();
    for job in Listing::parse(&answer.stderr).jobs {
        let files = job.values("-mlink-builtin-bitcode");
        let files: Vec<String> = files.map(|file| file.as_bstr().to_string()).collect();
        if let Some(target) = job.target
            && !files.is_empty()
            && lists.iter().all(|(known, _)| *known != target)
        {
            lists.push((target, files));
        }
    }
    (!lists.is_empty()).then_some(Pairs(lists))
}

fn predict(machine: &dyn Machine, detected: &Detected, planned: &Planned) -> Option<Vec<List>> {
    let targets = &planned.decisions.targets.as_ref()?.targets;
    let picker = Picker {
        machine,
        args: detected.call.seen(),
        clang: detected.install.clang.as_ref().ok()?,
        bitcode: detected.install.bitcode.as_ref().ok()?,
        code_object: planned.decisions.device_code.code_object,
        may_sanitize: may_sanitize(&detected.call, targets),
    };
    let lists = targets.iter().map(|target| List {
        target: target.clone(),
        files: picker.files(target).unwrap_or_default(),
    });
    Some(lists.collect())
}

impl fmt::Display for Libraries {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mode = match self.mode {
            PickedBy::Explicit => "explicit",
            PickedBy::Clang => "clang",
        };
        let caveat = match self.source {
            ListSource::Predicted => "; clang did not answer, so this is a prediction",
            ListSource::Hipshim | ListSource::Clang => "",
        };
        writeln!(out, "Device libraries (mode {mode}: {}{caveat})", self.why)?;
        for (target, files) in &self.files.0 {
            writeln!(out, "  {target}")?;
            for file in files {
                writeln!(out, "    -mlink-builtin-bitcode {file}")?;
            }
        }
        Ok(())
    }
}
