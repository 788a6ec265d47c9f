//! What a command would do and why. It is a view of the real plan, so the two cannot disagree.

use bstr::{BString, ByteVec};
use serde::Serialize;

use super::json::{OriginReport, Pairs, Words};
use super::libraries::Libraries;
use super::parts::Parts;
use crate::base::diagnostic::Diagnostic;
use crate::base::machine::Machine;
use crate::base::os::Os;
use crate::base::path::Path;
use crate::base::probe::Probe;
use crate::base::trail::{Part, Rejection};
use crate::clang::config::search::ConfigFile;
use crate::clang::summary::Phase;
use crate::cli::stages::{Detected, Planned};
use crate::cmdline::arg::Arg;
use crate::cmdline::edit::{Change, Place};
use crate::execute;

/// The output of `hipshim explain`.
#[derive(Serialize)]
pub struct Explanation {
    program: &'static str,
    phase: Phase,
    parts: Parts,
    rejected: Vec<Rejected>,
    config_files: Vec<ConfigFile>,
    /// The value of `CCC_OVERRIDE_OPTIONS`.
    override_options: Option<String>,
    /// Why there is no plan.
    pub error: Option<Diagnostic>,
    #[serde(flatten)]
    plan: Option<PlanReport>,
}

#[derive(Serialize)]
struct Rejected {
    part: Part,
    path: Path,
    origin: OriginReport,
    reason: String,
}

#[derive(Serialize)]
struct PlanReport {
    targets: Option<Targets>,
    edits: Vec<EditReport>,
    device_libraries: Option<Libraries>,
    speedup: Option<Speedup>,
    warnings: Vec<Diagnostic>,
    environment: Pairs<String>,
    command: Words,
}

#[derive(Serialize)]
struct Targets {
    ids: Vec<String>,
    origin: OriginReport,
}

#[derive(Serialize)]
struct EditReport {
    rule: &'static str,
    added: Words,
    removed: Words,
    why: String,
    repair: bool,
}

#[derive(Serialize)]
struct Speedup {
    fast: bool,
    jobs: usize,
    cache: Option<Path>,
    plain_because: Option<String>,
    uncached_because: Option<String>,
}

impl Explanation {
    pub fn of(machine: &dyn Machine, probe: &dyn Probe, detected: &Detected) -> Self {
        let overrides = machine.settings().clang_overrides.as_ref();
        let rejections = detected.install.trail.rejections();
        let (plan, error) = match detected.plan(machine, probe) {
            Ok(planned) => (
                Some(PlanReport::of(machine, probe, detected, &planned)),
                None,
            ),
            Err(error) => (None, Some(error)),
        };
        Self {
            program: detected.call.persona.name(),
            phase: detected.call.phase(),
            parts: Parts::of(machine, &detected.install),
            rejected: rejections.iter().map(Rejected::of).collect(),
            config_files: detected.call.config.files.clone(),
            override_options: overrides.map(BString::to_string),
            error,
            plan,
        }
    }

    /// Bytes, so that the command on its last line can be pasted whatever it holds.
    pub fn text(&self, os: Os) -> BString {
        let mut sections = vec![format!("Parts\n{}", self.parts)];
        sections.extend(section(
            "Rejected candidates",
            self.rejected.iter().map(Rejected::text),
        ));
        let files = self.config_files.iter().map(config_file_text);
        let overrides = self
            .override_options
            .iter()
            .map(|it| format!("  CCC_OVERRIDE_OPTIONS={it}\n"));
        sections.extend(section("Also read by clang", files.chain(overrides)));
        let Some(plan) = &self.plan else {
            return sections.join("\n").into();
        };

        let indented_program = format!("  {}", self.program);
        let warning_text = |warning: &Diagnostic| warning.render(&indented_program, "warning");
        sections.push(format!("Phase\n  {}\n", self.phase.name()));
        sections.extend(section(
            "GPU targets",
            plan.targets.iter().map(Targets::text),
        ));
        sections.extend(section(
            "Arguments",
            plan.edits.iter().map(|it| it.text(os)),
        ));
        sections.extend(plan.device_libraries.iter().map(Libraries::to_string));
        sections.extend(section("Speed-up", plan.speedup.iter().map(Speedup::text)));
        sections.extend(section("Warnings", plan.warnings.iter().map(warning_text)));

        let mut text = BString::from(sections.join("\n") + "\nCommand\n");
        for (name, value) in &plan.environment.0 {
            text.push_str(format!("  {}\n", os.set_command(name, value.as_bytes())));
        }
        text.push_str("  ");
        text.push_str(os.shell_line(&plan.command.0));
        text.push(b'\n');
        text
    }
}

/// `None` when there is nothing to put under the title.
fn section(title: &str, entries: impl Iterator<Item = String>) -> Option<String> {
    let body: String = entries.collect();
    (!body.is_empty()).then(|| format!("{title}\n{body}"))
}

fn config_file_text(file: &ConfigFile) -> String {
    let caveat = if file.is_certain {
        ""
    } else {
        "  [perhaps: that depends on how clang was built]"
    };
    format!("  {}{caveat}\n", file.path)
}

impl Rejected {
    fn of(rejection: &Rejection) -> Self {
        Self {
            part: rejection.part,
            path: rejection.candidate.path.clone(),
            origin: (&rejection.candidate.origin).into(),
            reason: rejection.reason.to_string(),
        }
    }

    fn text(&self) -> String {
        let origin = &self.origin.description;
        format!(
            "  {:10} '{}' ({origin}): {}\n",
            self.part, self.path, self.reason
        )
    }
}

impl PlanReport {
    fn of(
        machine: &dyn Machine,
        probe: &dyn Probe,
        detected: &Detected,
        planned: &Planned,
    ) -> Self {
        let plan = &planned.plan;
        let targets = planned.decisions.targets.as_ref().map(|selection| Targets {
            ids: selection.names(),
            origin: (&selection.origin).into(),
        });
        let edit = |change: &Change| EditReport::of(change, &detected.call.args);
        let variable = |(name, value): &(&str, BString)| (name.to_string(), value.to_string());
        Self {
            targets,
            edits: plan.arguments.changes.iter().map(edit).collect(),
            device_libraries: Libraries::of(machine, probe, detected, planned),
            speedup: Speedup::of(machine, planned),
            warnings: plan.warnings.clone(),
            environment: Pairs(plan.environment.iter().map(variable).collect()),
            command: Words(plan.command()),
        }
    }
}

impl Targets {
    fn text(&self) -> String {
        format!("  {} ({})\n", self.ids.join(", "), self.origin.description)
    }
}

impl EditReport {
    fn of(Change { rule, edit }: &Change, args: &[Arg]) -> Self {
        let removed = match edit.place {
            Place::Instead(index) => Words(args[index].texts()),
            _ => Words::default(),
        };
        Self {
            rule,
            added: Words(edit.words.clone()),
            removed,
            why: edit.why.clone(),
            repair: edit.is_repair,
        }
    }

    fn text(&self, os: Os) -> String {
        let mut text = String::new();
        for (sign, Words(words)) in [('-', &self.removed), ('+', &self.added)] {
            if !words.is_empty() {
                text += &format!("  {sign} {}\n", os.shell_line(words));
            }
        }
        let mark = if self.repair { "repair, " } else { "" };
        text + &format!("      {mark}{}: {}\n", self.rule, self.why)
    }
}

impl Speedup {
    fn of(machine: &dyn Machine, planned: &Planned) -> Option<Self> {
        let speedups = planned.strategy.speedups()?;
        let preview = execute::preview(machine, &planned.plan, &planned.strategy);
        Some(Self {
            fast: speedups.is_fast,
            jobs: speedups.jobs,
            cache: speedups.cache.as_ref().map(|cache| cache.folder.clone()),
            plain_because: preview.plain_because.map(|why| why.to_string()),
            uncached_because: preview.uncached_because.map(|why| why.to_string()),
        })
    }

    fn text(&self) -> String {
        if let Some(why) = &self.plain_because {
            return format!("  plain path: {why}\n");
        }
        let cache = match &self.cache {
            Some(folder) if self.fast => format!("preambles and back ends cached in {folder}"),
            Some(folder) => format!("headers cached in {folder}"),
            None => "no header cache".to_owned(),
        };
        let mut text = format!("  {} job(s) at a time, {cache}\n", self.jobs);
        if let Some(why) = &self.uncached_because {
            text += &format!("  no precompiled header for a pass with {why}\n");
        }
        text
    }
}
