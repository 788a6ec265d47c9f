//! What a command would do and why. It is a view of the real plan, so the two cannot disagree.

use std::fmt::Write;

use bstr::{BString, ByteSlice, ByteVec};
use serde_json::{Value, json};

use super::libraries::Libraries;
use super::{SCHEMA_VERSION, parts};
use crate::backend::amd::gpu::selection::Selection;
use crate::backend::amd::install::Install;
use crate::backend::amd::invocation::Invocation;
use crate::base::diagnostic::Result;
use crate::base::machine::Machine;
use crate::base::trail::Rejection;
use crate::cmdline::edit::{Change, Edit, Place};
use crate::execute as speedup;
use crate::plan::Plan;

pub struct Explanation<'a> {
    machine: &'a dyn Machine,
    call: &'a Invocation,
    install: &'a Install,
    pub plan: Result<Plan>,
    libraries: Option<Libraries>,
    speedup: speedup::Preview,
}

impl<'a> Explanation<'a> {
    pub fn new(machine: &'a dyn Machine, call: &'a Invocation, install: &'a Install) -> Self {
        let plan = Plan::make(machine, call, install);
        let libraries = plan
            .as_ref()
            .ok()
            .and_then(|plan| Libraries::of(machine, call, install, plan));
        let with_speedup = plan
            .as_ref()
            .ok()
            .filter(|plan| plan.speedup.is_requested());
        let speedup = with_speedup
            .map(|plan| speedup::preview(machine, plan))
            .unwrap_or_default();
        Self {
            machine,
            call,
            install,
            plan,
            libraries,
            speedup,
        }
    }

    fn replaced(&self, edit: &Edit) -> Vec<BString> {
        let Place::Instead(index) = edit.place else {
            return Vec::new();
        };
        self.call.args[index]
            .words
            .iter()
            .map(|word| word.text.clone())
            .collect()
    }

    pub fn text(&self) -> BString {
        let mut out = format!("Parts\n{}", parts::text(self.machine, self.install));
        if !self.install.trail.rejections().is_empty() {
            out += "\nRejected candidates\n";
        }
        for rejection in self.install.trail.rejections() {
            let _ = writeln!(
                out,
                "  {:10} {}: {}",
                rejection.part, rejection.candidate, rejection.reason
            );
        }
        let Ok(plan) = &self.plan else {
            return out.into();
        };
        out += &self.plan_text(plan);

        let os = self.machine.os();
        let mut out = BString::from(out + "\nCommand\n");
        for (name, value) in &plan.environment {
            out.push_str(format!("  {}\n", os.set_command(name, value)));
        }
        out.push_str([b"  ", os.shell_line(&plan.command()).as_slice(), b"\n"].concat());
        out
    }

    fn plan_text(&self, plan: &Plan) -> String {
        let line = |words: &[BString]| self.machine.os().shell_line(words);
        let mut out = format!("\nPhase\n  {}\n", self.call.phase().name());
        if let Some(selection) = &plan.targets {
            let names: Vec<String> = selection.targets.iter().map(ToString::to_string).collect();
            let _ = writeln!(
                out,
                "\nGPU targets\n  {} ({})",
                names.join(", "),
                selection.origin
            );
        }
        out += if plan.arguments.changes.is_empty() {
            ""
        } else {
            "\nArguments\n"
        };
        for Change { rule, edit } in &plan.arguments.changes {
            for (sign, words) in [('-', &self.replaced(edit)), ('+', &edit.words)]
                .iter()
                .filter(|(_, words)| !words.is_empty())
            {
                let _ = writeln!(out, "  {sign} {}", line(words));
            }
            let _ = writeln!(
                out,
                "      {}{rule}: {}",
                if edit.is_repair { "repair, " } else { "" },
                edit.why
            );
        }
        if let Some(libraries) = &self.libraries {
            let caveat = if libraries.source == "predicted" {
                "; clang did not answer, so this is a prediction"
            } else {
                ""
            };
            let _ = writeln!(
                out,
                "\nDevice libraries (mode {}: {}{caveat})",
                libraries.mode, libraries.why
            );
            for (target, files) in &libraries.files {
                let _ = writeln!(out, "  {target}");
                out.extend(
                    files
                        .iter()
                        .map(|file| format!("    -mlink-builtin-bitcode {file}\n")),
                );
            }
        }
        if plan.speedup.is_requested() {
            let cache = plan
                .speedup
                .cache
                .as_ref()
                .map_or("no header cache".to_owned(), |folder| {
                    format!("headers cached in {folder}")
                });
            let used = format!(
                "{} job(s) at a time, {cache}",
                plan.speedup.jobs.unwrap_or(1)
            );
            let _ = writeln!(
                out,
                "\nSpeed-up\n  {}",
                self.speedup
                    .why_plain
                    .as_ref()
                    .map_or(used, |why| format!("plain path: {why}"))
            );
            out.extend(
                self.speedup
                    .why_uncached
                    .iter()
                    .map(|why| format!("  no precompiled header for a pass with {why}\n")),
            );
        }
        out += if plan.warnings.is_empty() {
            ""
        } else {
            "\nWarnings\n"
        };
        out.extend(
            plan.warnings.iter().map(|warning| {
                warning.render(&format!("  {}", self.call.persona.name()), "warning")
            }),
        );
        out
    }

    pub fn json(&self) -> Value {
        let rejection = |it: &Rejection| {
            json!({
                "part": it.part,
                "path": it.candidate.path.to_string(),
                "origin": parts::origin_json(&it.candidate.origin),
                "reason": it.reason.to_string(),
            })
        };
        let mut report = json!({
            "schema_version": SCHEMA_VERSION,
            "program": self.call.persona.name(),
            "phase": self.call.phase().name(),
            "parts": parts::json(self.machine, self.install),
            "rejected": self.install.trail.rejections().iter().map(rejection).collect::<Value>(),
            "error": self.plan.as_ref().err().map(parts::diagnostic_json),
        });
        let Ok(plan) = &self.plan else { return report };

        let strings =
            |words: &[BString]| -> Value { words.iter().map(|word| word.to_str_lossy()).collect() };
        let targets = |selection: &Selection| {
            let ids: Value = selection.targets.iter().map(ToString::to_string).collect();
            json!({"ids": ids, "origin": parts::origin_json(&selection.origin)})
        };
        let edit = |Change { rule, edit }: &Change| {
            json!({
                "rule": rule,
                "added": strings(&edit.words),
                "removed": strings(&self.replaced(edit)),
                "why": edit.why,
                "repair": edit.is_repair,
            })
        };
        let speedup = json!({
            "jobs": plan.speedup.jobs.unwrap_or(1),
            "cache": plan.speedup.cache.as_ref().map(ToString::to_string),
            "plain_because": self.speedup.why_plain,
            "uncached_because": self.speedup.why_uncached,
        });
        report["targets"] = plan.targets.as_ref().map(targets).into();
        report["edits"] = plan.arguments.changes.iter().map(edit).collect();
        report["device_libraries"] = self.libraries.as_ref().map(Libraries::json).into();
        report["speedup"] = plan.speedup.is_requested().then_some(speedup).into();
        report["warnings"] = plan.warnings.iter().map(parts::diagnostic_json).collect();
        report["environment"] = plan
            .environment
            .iter()
            .map(|(name, value)| (*name, value.to_string()))
            .collect();
        report["command"] = strings(&plan.command());
        report
    }
}
