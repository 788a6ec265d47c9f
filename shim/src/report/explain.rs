//! What a command would do and why. It is a view of the real plan, so the two cannot disagree.

use std::fmt::Write;

use bstr::{BString, ByteSlice, ByteVec};
use serde_json::{Map, Value, json};

use super::listing::{self, Listing};
use super::{SCHEMA_VERSION, parts, shell_line};
use crate::args::query::Query;
use crate::error::Result;
use crate::host::Host;
use crate::install::Install;
use crate::invocation::Invocation;
use crate::plan::Plan;
use crate::rules::device_code::{CODE_OBJECT_FLAGS, Mode, Picker};
use crate::rules::{Edit, Place};
use crate::{speedup, text};

pub struct Explanation<'a> {
    host: &'a dyn Host,
    call: &'a Invocation,
    install: &'a Install,
    pub plan: Result<Plan>,
    libraries: Option<Libraries>,
    /// Why a requested speed-up is not used.
    why_plain: Option<String>,
}

/// Each target's `-mlink-builtin-bitcode` files.
struct Libraries {
    mode: &'static str,
    why: String,
    /// Who vouches for the lists: "hipshim", "clang", or "predicted" when clang could not be asked.
    source: &'static str,
    files: Vec<(String, Vec<String>)>,
}

impl<'a> Explanation<'a> {
    pub fn new(host: &'a dyn Host, call: &'a Invocation, install: &'a Install) -> Self {
        let plan = Plan::make(host, call, install);
        let libraries = plan.as_ref().ok().and_then(|plan| Libraries::of(host, call, install, plan));
        let why_plain = plan
            .as_ref()
            .ok()
            .filter(|plan| plan.speedup.is_requested())
            .and_then(|plan| speedup::why_plain(host, plan));
        Self { host, call, install, plan, libraries, why_plain }
    }

    fn replaced(&self, edit: &Edit) -> Vec<BString> {
        let Place::Instead(index) = edit.place else { return Vec::new() };
        self.call.args[index].words.iter().map(|word| word.text.clone()).collect()
    }

    pub fn text(&self) -> BString {
        let mut out = format!("Parts\n{}", parts::text(self.host, self.install));
        if !self.install.trail.0.is_empty() {
            out += "\nRejected candidates\n";
        }
        for rejection in &self.install.trail.0 {
            let _ =
                writeln!(out, "  {:10} {}: {}", parts::part_key(rejection.part), rejection.candidate, rejection.reason);
        }
        let Ok(plan) = &self.plan else { return out.into() };
        out += &self.plan_text(plan);

        let platform = self.host.platform();
        let mut out = BString::from(out + "\nCommand\n");
        for (name, value) in &plan.environment {
            out.push_str(format!("  {}\n", platform.set_command(name, value)));
        }
        out.push_str([b"  ", shell_line(platform, &plan.command()).as_slice(), b"\n"].concat());
        out
    }

    fn plan_text(&self, plan: &Plan) -> String {
        let line = |words: &[BString]| shell_line(self.host.platform(), words);
        let mut out = format!("\nPhase\n  {}\n", self.call.phase.name());
        if let Some(selection) = &plan.targets {
            let names: Vec<String> = selection.targets.iter().map(ToString::to_string).collect();
            let _ = writeln!(out, "\nGPU targets\n  {} ({})", names.join(", "), selection.origin);
        }
        out += if plan.edits.is_empty() { "" } else { "\nArguments\n" };
        for (rule, edit) in &plan.edits {
            for (sign, words) in
                [('-', &self.replaced(edit)), ('+', &edit.words)].iter().filter(|(_, words)| !words.is_empty())
            {
                let _ = writeln!(out, "  {sign} {}", line(words));
            }
            let _ = writeln!(out, "      {}{rule}: {}", if edit.is_repair { "repair, " } else { "" }, edit.why);
        }
        if let Some(libraries) = &self.libraries {
            let caveat =
                if libraries.source == "predicted" { "; clang did not answer, so this is a prediction" } else { "" };
            let _ = writeln!(out, "\nDevice libraries (mode {}: {}{caveat})", libraries.mode, libraries.why);
            for (target, files) in &libraries.files {
                let _ = writeln!(out, "  {target}");
                out.extend(files.iter().map(|file| format!("    -mlink-builtin-bitcode {file}\n")));
            }
        }
        if plan.speedup.is_requested() {
            let cache = plan
                .speedup
                .cache
                .as_ref()
                .map_or("no header cache".to_owned(), |folder| format!("headers cached in {folder}"));
            let used = format!("{} job(s) at a time, {cache}", plan.speedup.jobs.unwrap_or(1));
            let _ = writeln!(
                out,
                "\nSpeed-up\n  {}",
                self.why_plain.as_ref().map_or(used, |why| format!("plain path: {why}"))
            );
        }
        out += if plan.warnings.is_empty() { "" } else { "\nWarnings\n" };
        out.extend(
            plan.warnings.iter().map(|warning| warning.render(&format!("  {}", self.call.persona.name()), "warning")),
        );
        out
    }

    pub fn json(&self) -> Value {
        let strings =
            |words: &[BString]| -> Vec<String> { words.iter().map(|word| word.to_str_lossy().into_owned()).collect() };
        let rejected = self.install.trail.0.iter().map(|it| {
            json!({"part": parts::part_key(it.part), "path": it.candidate.path.to_string(), "origin": parts::origin_json(&it.candidate.origin), "reason": it.reason})
        });
        let mut report = json!({
            "schema_version": SCHEMA_VERSION,
            "program": self.call.persona.name(),
            "phase": self.call.phase.name(),
            "parts": parts::json(self.host, self.install),
            "rejected": rejected.collect::<Value>(),
            "error": self.plan.as_ref().err().map(parts::diagnostic_json),
        });
        let Ok(plan) = &self.plan else { return report };
        report["targets"] = plan.targets.as_ref().map(|selection| {
            json!({"ids": selection.targets.iter().map(ToString::to_string).collect::<Value>(), "origin": parts::origin_json(&selection.origin)})
        }).into();
        report["edits"] = plan.edits.iter().map(|(rule, edit)| {
            json!({"rule": rule, "added": strings(&edit.words), "removed": strings(&self.replaced(edit)), "why": edit.why, "repair": edit.is_repair})
        }).collect();
        report["device_libraries"] = self
            .libraries
            .as_ref()
            .map(|it| {
                let files: Map<String, Value> =
                    it.files.iter().map(|(target, files)| (target.clone(), json!(files))).collect();
                json!({"mode": it.mode, "why": it.why, "source": it.source, "files": files})
            })
            .into();
        report["speedup"] = plan.speedup.is_requested().then(|| {
            json!({"jobs": plan.speedup.jobs.unwrap_or(1), "cache": plan.speedup.cache.as_ref().map(ToString::to_string), "plain_because": self.why_plain})
        }).into();
        report["warnings"] = plan.warnings.iter().map(parts::diagnostic_json).collect();
        report["environment"] = plan.environment.iter().map(|(name, value)| (*name, value.to_string())).collect();
        report["command"] = strings(&plan.command()).into();
        report
    }
}

impl Libraries {
    fn of(host: &dyn Host, call: &Invocation, install: &Install, plan: &Plan) -> Option<Self> {
        let (bitcode, targets) = (install.bitcode.as_ref().ok()?, &plan.targets.as_ref()?.targets);
        let paths = |files: &[String]| -> Vec<String> {
            files.iter().map(|file| bitcode.folder.path.join(file).to_string()).collect()
        };
        match &plan.device_code.mode {
            Mode::Unused => None,
            Mode::Explicit { why, lists } => {
                let files = lists.iter().map(|(target, files)| (target.to_string(), paths(files))).collect();
                Some(Self { mode: "explicit", why: why.clone(), source: "hipshim", files })
            }
            Mode::ClangPicks { why } => {
                let (mut source, mut files) = ("clang", ask_clang(host, plan));
                if files.is_empty() {
                    let given = call.args.last_of(&CODE_OBJECT_FLAGS).and_then(|arg| text::parse(arg.value()));
                    let code_object = given.or(plan.device_code.pinned_code_object);
                    let picker =
                        Picker { host, args: &call.args, clang: install.clang.as_ref().ok()?, bitcode, code_object };
                    source = "predicted";
                    files = targets
                        .iter()
                        .map(|it| (it.to_string(), paths(&picker.files(it).unwrap_or_default())))
                        .collect();
                }
                Some(Self { mode: "clang", why: why.clone(), source, files })
            }
        }
    }
}

/// Only clang knows its own defaults, and `-###` compiles nothing.
fn ask_clang(host: &dyn Host, plan: &Plan) -> Vec<(String, Vec<String>)> {
    let answer = host.ask(&plan.compiler, &[vec!["-###".into()], plan.arguments()].concat());
    let mut lists = Vec::new();
    for job in answer.map(|answer| Listing::parse(&answer.stderr).jobs).unwrap_or_default() {
        let Some(processor) = listing::values(&job, "-target-cpu").next() else { continue };
        let is_id_feature = |feature: &&BString| feature.ends_with(b"sramecc") || feature.ends_with(b"xnack");
        let mut features: Vec<String> = listing::values(&job, "-target-feature")
            .filter(is_id_feature)
            .map(|it| format!(":{}{}", it[1..].as_bstr(), it[0] as char))
            .collect();
        features.sort();
        let files: Vec<String> = listing::values(&job, "-mlink-builtin-bitcode").map(ToString::to_string).collect();
        let id = format!("{processor}{}", features.concat());
        if !files.is_empty() && lists.iter().all(|(known, _)| *known != id) {
            lists.push((id, files));
        }
    }
    lists
}
