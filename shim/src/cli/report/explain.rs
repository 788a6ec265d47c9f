//! What a command would do and why. It is a view of the real plan, so the two cannot disagree.

use bstr::{BString, ByteVec};
use serde::Serialize;

use super::described::Described;
use super::json::{OriginReport, Pairs, Words};
use super::libraries::Libraries;
use super::parts::Parts;
use crate::base::diagnostic::Diagnostic;
use crate::base::machine::Machine;
use crate::base::os::Os;
use crate::base::path::Path;
use crate::base::probe::Probe;
use crate::base::rejected::{Part, Rejection};
use crate::base::settings::Settings;
use crate::base::vars;
use crate::clang::config::search::ConfigFile;
use crate::clang::summary::Phase;
use crate::cli::stages::{Detected, Planned};
use crate::cmdline::arg::Arg;
use crate::cmdline::edit::{Change, Place};
use crate::fast;
use crate::plan::vendor::Vendor;

/// The output of `hipshim explain`.
#[derive(Serialize)]
pub struct Explanation {
    program: &'static str,
    platform: &'static str,
    phase: Phase,
    parts: Parts,
    rejected: Vec<Rejected>,
    config_files: Vec<ConfigFile>,
    /// The value of `CCC_OVERRIDE_OPTIONS`.
    override_options: Option<String>,
    /// Those of its own that nvcc will read.
    nvcc_variables: Pairs<String>,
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
    /// These run before `command`.
    earlier_commands: Vec<Words>,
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
    pub fn of<B: Described>(
        machine: &dyn Machine,
        probe: &dyn Probe,
        detected: &Detected<B>,
    ) -> Self {
        let outline = B::outline(machine, detected);
        let report = |planned| PlanReport::of(machine, probe, outline.args, detected, &planned);
        let (plan, error) = match detected.plan(machine, probe) {
            Ok(planned) => (Some(report(planned)), None),
            Err(error) => (None, Some(error)),
        };
        let settings = machine.settings();
        let (overrides, nvcc_variables) = match B::VENDOR {
            Vendor::Amd => (settings.clang_overrides.as_ref(), Vec::new()),
            Vendor::Nvidia => (None, nvcc_variables(settings)),
        };
        Self {
            program: outline.invoked_as.name(),
            platform: B::VENDOR.name(),
            phase: outline.phase,
            parts: outline.parts,
            rejected: outline
                .rejected
                .rejections()
                .iter()
                .map(Rejected::of)
                .collect(),
            config_files: outline.config_files.to_vec(),
            override_options: overrides.map(BString::to_string),
            nvcc_variables: Pairs(nvcc_variables),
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
        let variables = self.nvcc_variables.0.iter();
        let variables = variables.map(|(name, value)| format!("  {name}={value}\n"));
        sections.extend(section("Also read by nvcc", variables));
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
        for Words(command) in plan.earlier_commands.iter().chain([&plan.command]) {
            text.push_str("  ");
            text.push_str(os.shell_line(command));
            text.push(b'\n');
        }
        text
    }
}

fn nvcc_variables(settings: &Settings) -> Vec<(String, String)> {
    let variables = [
        (vars::NVCC_PREPEND_FLAGS, &settings.nvcc_prepend_flags),
        (vars::NVCC_APPEND_FLAGS, &settings.nvcc_append_flags),
    ];
    let if_set = |(name, value): (&str, &Option<BString>)| {
        Some((name.to_owned(), value.as_ref()?.to_string()))
    };
    variables.into_iter().filter_map(if_set).collect()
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
    fn of<B: Described>(
        machine: &dyn Machine,
        probe: &dyn Probe,
        args: &[Arg],
        detected: &Detected<B>,
        planned: &Planned<B>,
    ) -> Self {
        let plan = &planned.plan;
        let targets = B::targets(&planned.decisions).map(|(ids, origin)| Targets {
            ids,
            origin: origin.into(),
        });
        let edit = |change: &Change| EditReport::of(change, args);
        let variable = |(name, value): &(&str, BString)| (name.to_string(), value.to_string());
        Self {
            targets,
            edits: plan.arguments.changes.iter().map(edit).collect(),
            device_libraries: B::libraries(machine, probe, detected, planned),
            speedup: Speedup::of(machine, planned),
            warnings: plan.warnings.clone(),
            environment: Pairs(plan.environment.iter().map(variable).collect()),
            earlier_commands: plan.earlier_commands().into_iter().map(Words).collect(),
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
    fn of<B: Described>(machine: &dyn Machine, planned: &Planned<B>) -> Option<Self> {
        let speedups = planned.strategy.speedups()?;
        let preview = fast::preview(machine, &planned.plan, &planned.strategy);
        Some(Self {
            fast: speedups.is_fast,
            jobs: speedups.jobs,
            cache: speedups.cache.as_ref().map(|cache| cache.dir.clone()),
            plain_because: preview.plain_because.map(|why| why.to_string()),
            uncached_because: preview.uncached_because.map(|why| why.to_string()),
        })
    }

    fn text(&self) -> String {
        if let Some(why) = &self.plain_because {
            return format!("  plain path: {why}\n");
        }
        let cache = match &self.cache {
            Some(dir) => format!("preambles and generated code cached in {dir}"),
            None => "no cache".to_owned(),
        };
        let mut text = format!("  {} job(s) at a time, {cache}\n", self.jobs);
        if let Some(why) = &self.uncached_because {
            text += &format!("  no precompiled header for a pass with {why}\n");
        }
        text
    }
}
