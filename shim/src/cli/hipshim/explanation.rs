//! What a command would do and why. It is a view of the real plan, so the two cannot disagree.

use bstr::{BString, ByteVec};
use indexmap::IndexMap;
use serde::Serialize;

use crate::backend::invoked_as::InvokedAs;
use crate::backend::vendor;
use crate::base::{Diagnostic, Os, Path, Result};
use crate::clang::config::search::ConfigFile;
use crate::clang::summary::Phase;
use crate::cli::json::Words;
use crate::cmdline::edit::Change;
use crate::cmdline::{Arg, Place};
use crate::fast;
use crate::fast::preview::Placement;
use crate::fast::speedups::Speedups;
use crate::hip::rejected::Rejection;
use crate::machine::{Machine, Probe, vars};
use crate::plan::{Plan, Targets};
use crate::tools::toolchain::libraries::DeviceLibraries;
use crate::tools::toolchain::parts::Parts;
use crate::tools::toolchain::{CompilerSettings, Toolchain};

/// The output of `hipshim explain`.
#[derive(Serialize)]
pub(super) struct Explanation {
    program: &'static str,
    platform: &'static str,
    phase: Phase,
    parts: Parts,
    rejected: Vec<Rejection>,
    #[serde(flatten)]
    settings: CompilerSettings,
    #[serde(skip)]
    compiler: &'static str,
    /// Why there is no plan.
    pub error: Option<Diagnostic>,
    #[serde(flatten)]
    plan: Option<PlanReport>,
}

#[derive(Serialize)]
struct PlanReport {
    targets: Option<Targets>,
    edits: Vec<EditReport>,
    device_libraries: Option<DeviceLibraries>,
    speedup: Option<Speedup>,
    warnings: Vec<Diagnostic>,
    environment: IndexMap<String, String>,
    /// These run before `command`.
    earlier_commands: Vec<Words>,
    command: Words,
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
    standby: bool,
    no_standby_because: Option<String>,
    groups: Option<usize>,
    unsplit_because: Option<String>,
    farm: Vec<Placement>,
}

impl Explanation {
    pub(super) fn of(
        machine: &dyn Machine,
        probe: &dyn Probe,
        invoked_as: InvokedAs,
        toolchain: &dyn Toolchain,
    ) -> Self {
        let plan = PlanReport::of(machine, probe, toolchain);
        let rejections = toolchain.install().rejected.rejections();
        Self {
            program: invoked_as.name(),
            platform: toolchain.platform().name,
            phase: toolchain.phase(),
            parts: toolchain.parts(),
            rejected: rejections.to_vec(),
            settings: toolchain.compiler_settings(),
            compiler: toolchain.platform().compiler,
            error: plan.as_ref().err().cloned(),
            plan: plan.ok(),
        }
    }

    /// Returns bytes, so that the command on the last line can be pasted even if it is not UTF-8.
    pub(super) fn text(&self, os: Os) -> BString {
        let mut sections = vec![format!("Parts\n{}", self.parts)];
        sections.extend(section(
            "Rejected candidates",
            self.rejected.iter().map(rejection_text),
        ));
        let settings = &self.settings;
        let files = settings.config_files.iter().map(config_file_text);
        let overrides = settings
            .override_options
            .iter()
            .map(|it| (&vars::CCC_OVERRIDE_OPTIONS, it));
        let variables = overrides.chain(&settings.variables);
        let variables = variables.map(|(name, value)| format!("  {name}={value}\n"));
        let title = format!("Also read by {}", self.compiler);
        sections.extend(section(&title, files.chain(variables)));
        let Some(plan) = &self.plan else {
            return sections.join("\n").into();
        };

        let indented_program = format!("  {}", self.program);
        let warning_text = |warning: &Diagnostic| warning.render(&indented_program, "warning");
        sections.push(format!("Phase\n  {}\n", self.phase.name()));
        sections.extend(section(
            "GPU targets",
            plan.targets.iter().map(targets_text),
        ));
        sections.extend(section(
            "Arguments",
            plan.edits.iter().map(|it| it.text(os)),
        ));
        sections.extend(plan.device_libraries.iter().map(DeviceLibraries::to_string));
        sections.extend(section("Speed-up", plan.speedup.iter().map(Speedup::text)));
        sections.extend(section("Warnings", plan.warnings.iter().map(warning_text)));

        let mut text = BString::from(sections.join("\n") + "\nCommand\n");
        for (name, value) in &plan.environment {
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

fn rejection_text(it: &Rejection) -> String {
    format!("  {:10} {}: {}\n", it.part, it.candidate, it.reason)
}

impl PlanReport {
    fn of(machine: &dyn Machine, probe: &dyn Probe, toolchain: &dyn Toolchain) -> Result<Self> {
        let plan = &vendor::plan(machine, probe, toolchain)?;
        let speedups = Speedups::for_plan(machine, plan)?;
        let edit = |change: &Change| EditReport::of(change, toolchain.args());
        let variable = |(name, value): &(&str, BString)| (name.to_string(), value.to_string());
        Ok(Self {
            targets: plan.targets.clone(),
            edits: plan.arguments.changes.iter().map(edit).collect(),
            device_libraries: toolchain.device_libraries(probe, plan),
            speedup: speedups.map(|it| Speedup::of(machine, plan, it)),
            warnings: plan.warnings.clone(),
            environment: plan.environment.iter().map(variable).collect(),
            earlier_commands: plan.earlier_commands().into_iter().map(Words).collect(),
            command: Words(plan.command()),
        })
    }
}

fn targets_text(targets: &Targets) -> String {
    format!("  {} ({})\n", targets.ids.join(", "), targets.origin)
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
    fn of(machine: &dyn Machine, plan: &Plan, speedups: Speedups) -> Self {
        let preview = fast::preview(machine, plan, &speedups);
        let plain_because = preview.as_ref().err().map(ToString::to_string);
        let preview = preview.unwrap_or_default();
        Self {
            fast: speedups.is_fast,
            jobs: speedups.jobs,
            cache: speedups.cache.map(|(dir, _)| dir),
            plain_because,
            uncached_because: preview.uncached_because.map(|why| why.to_string()),
            standby: speedups.has_standby,
            no_standby_because: preview.no_standby_because.map(|why| why.to_string()),
            groups: speedups.groups,
            unsplit_because: preview.unsplit_because.map(|why| why.to_string()),
            farm: preview.farm,
        }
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
        if let Some(why) = &self.no_standby_because {
            text += &format!("  no standby for a pass with {why}\n");
        } else if self.standby {
            text += "  after an edit, a clang waits for each pass of the next compile\n";
        }
        if let Some(why) = &self.unsplit_because {
            text += &format!("  no groups for a pass with {why}\n");
        } else if let Some(count) = self.groups {
            text += &format!(
                "  each GPU's kernels in up to {count} groups, as far as they share no state\n"
            );
        }
        for Placement {
            job,
            sent,
            kept_because,
        } in &self.farm
        {
            text += &match (sent, kept_because) {
                (Some(part), _) => format!("  {job}: the farm gets {part}\n"),
                (None, Some(why)) => format!("  {job}: runs here, since {why}\n"),
                (None, None) => format!("  {job}: runs here\n"),
            };
        }
        text
    }
}
