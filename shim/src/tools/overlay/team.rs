//! What `hipshim setup` adds to an overlay: a file that activates it, with a team's defaults.

use bstr::BString;
use clap::builder::ArgPredicate;
use clap::{ArgGroup, Args, ValueEnum};
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::module_tree::{MODULE_NAME, Module};
use super::tree::{Contents, Placed};
use crate::base::{Diagnostic, Os, Path, Result};
use crate::machine::settings::{JobCount, byte_count, farm_command, on_or_off};
use crate::machine::{Machine, Probe, vars};
use crate::tools::env::{self, Format, Pins};
use crate::tools::toolchain::{PlannedOverlay, Toolchain};

const MODULE_DIR: &str = "modulefiles";

/// The options of `hipshim setup`. The manifest keeps them for a refresh.
#[derive(Clone, Args, Serialize, Deserialize)]
#[command(group(ArgGroup::new("caching").multiple(true)))]
pub(crate) struct Team {
    /// The language of the file that activates the overlay
    #[arg(long, value_enum, default_value = env::DEFAULT_FORMAT)]
    #[arg(default_value_if("module_tree", ArgPredicate::IsPresent, "tcl"))]
    format: Activator,
    /// Also put the module into this tree, as hipshim/RELEASE. The format must be tcl, the default here, or lmod
    #[arg(long, value_name = "DIR")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    module_tree: Option<String>,
    /// The GPUs to build for when a command names none, or native for those of this machine
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    targets: Vec<String>,
    /// Turn on the fast mode, with its parallel jobs
    #[arg(long, group = "caching")]
    #[serde(default)]
    fast: bool,
    /// Turn on the fast mode, and keep clang waiting for the next edit of a source
    #[arg(long, group = "caching")]
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    standby: bool,
    /// Turn on the fast mode without its parallel jobs. Each user's cache is under DIR, or else in their home
    #[arg(long, value_name = "DIR", num_args = 0..=1, require_equals = true, default_missing_value = "1", group = "caching")]
    cache: Option<String>,
    /// The cache's limit for each user, such as 5G
    #[arg(long, value_name = "SIZE", requires = "caching")]
    cache_size: Option<String>,
    /// How many of a compile's jobs run at once: a number, or auto
    #[arg(long, value_name = "N")]
    jobs: Option<String>,
    /// The command that takes compiles to a build farm, such as distcc
    #[arg(long, value_name = "COMMAND")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    farm: Option<String>,
}

#[derive(Clone, Copy, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Activator {
    Sh,
    Fish,
    Powershell,
    /// A Lua module file
    Lmod,
    /// A Tcl module file
    Tcl,
}

impl Team {
    /// Validates the options, and makes their paths absolute.
    pub(crate) fn checked(mut self, machine: &dyn Machine) -> Result<Self> {
        if let Some(size) = &self.cache_size {
            byte_count("--cache-size", size.as_bytes())?;
        }
        if let Some(jobs) = &self.jobs {
            JobCount::parse("--jobs", jobs.as_bytes())?;
        }
        if let Some(command) = &self.farm {
            farm_command(machine.os(), "--farm", command.as_bytes())?;
        }
        if let Some(dir) = &mut self.cache
            && on_or_off(dir.as_bytes()).is_none()
        {
            *dir = machine.absolute(&machine.path(&dir)).to_string();
        }
        if let Some(tree) = &mut self.module_tree {
            if !matches!(self.format, Activator::Lmod | Activator::Tcl) {
                let error = Diagnostic::new("--module-tree needs a module file");
                return Err(error.fix("give --format lmod or --format tcl"));
            }
            *tree = machine.absolute(&machine.path(&tree)).to_string();
        }
        for name in &mut self.targets {
            *name = name.trim().to_lowercase();
        }
        Ok(self)
    }

    /// The options that were given, roughly as they were typed.
    pub(super) fn options(&self) -> Vec<String> {
        let Ok(Value::Object(fields)) = serde_json::to_value(self) else {
            return Vec::new();
        };
        let typed = |(name, value): (String, Value)| {
            let option = format!("--{}", name.replace('_', "-"));
            match value {
                Value::Bool(true) => Some(option),
                Value::String(text) => Some(format!("{option}={text}")),
                Value::Array(_) if !self.targets.is_empty() => {
                    Some(format!("{option}={}", self.targets.join(",")))
                }
                _ => None,
            }
        };
        fields.into_iter().filter_map(typed).collect()
    }

    /// Replaces `native` with this machine's GPUs, so that a refresh on another machine keeps the targets.
    pub(super) fn with_gpus(
        mut self,
        probe: &dyn Probe,
        toolchain: &dyn Toolchain,
    ) -> Result<Self> {
        let mut names = IndexSet::new();
        for name in self.targets {
            match name.as_str() {
                "native" => names.extend(toolchain.native_targets(probe)?),
                _ => names.extend([name]),
            }
        }
        self.targets = names.into_iter().collect();
        Ok(self)
    }

    pub(super) fn files(
        &self,
        machine: &dyn Machine,
        probe: &dyn Probe,
        overlay: &PlannedOverlay,
        toolchain: &dyn Toolchain,
    ) -> Result<Contents> {
        if self.farm.is_some() && (machine.os().is_windows() || toolchain.clang()?.is_none()) {
            let error =
                Diagnostic::new("the farm does not apply to this install: it needs clang on Linux");
            return Err(error.fix("leave --farm out"));
        }
        let mut files = Contents::new();
        let mut pins = Pins::of(machine, toolchain, Some(overlay))?;
        if !self.targets.is_empty() {
            let defaults = toolchain.default_targets(probe, &self.targets, &overlay.dir)?;
            let list = self.targets.join("\n") + "\n";
            files.insert(defaults.list.to_owned(), Placed::Text(list.into()));
            pins.values.extend(defaults.variables);
        }
        pins.values.extend(self.variables());
        pins.help = self.help(toolchain)?;

        let (format, place) = self.format.file();
        files.insert(place.to_owned(), Placed::Text(env::write(&pins, format)?));
        Ok(files)
    }

    pub(super) fn module_tree(&self, machine: &dyn Machine) -> Option<Path> {
        Some(machine.path(self.module_tree.as_ref()?))
    }

    /// `None` unless a tree is named.
    pub(super) fn module(
        &self,
        machine: &dyn Machine,
        dir: &Path,
        release: Option<String>,
    ) -> Result<Option<Module>> {
        let Some(tree) = self.module_tree(machine) else {
            return Ok(None);
        };
        let no_name = || Diagnostic::new("cannot name the module: the install states no version");
        Ok(Some(Module {
            tree,
            release: release.ok_or_else(no_name)?,
            file: dir.join(self.format.file().1),
        }))
    }

    /// Makes the directory of the members' caches. Warns if they cannot write in it.
    #[cfg(unix)]
    pub(super) fn prepare_cache(&self) -> Option<Diagnostic> {
        use crate::base::private;
        use crate::base::quoting::quote_posix;

        let dir = self
            .cache
            .as_ref()
            .filter(|it| on_or_off(it.as_bytes()).is_none())?;
        let fix = format!(
            "give it mode 1777: chmod 1777 {}",
            quote_posix(dir.as_bytes())
        );
        if let Err(error) = private::make_shared(dir.as_ref()) {
            return Some(Diagnostic::cannot("make the cache's directory", dir, error));
        }
        let message = format!("only its owner can keep a cache in '{dir}'");
        (!private::is_shared(dir.as_ref())).then(|| Diagnostic::new(message).fix(fix))
    }

    /// The command that a member of the team types.
    pub(super) fn activation(&self, os: Os, dir: &Path, module: Option<&Module>) -> String {
        if let Some(module) = module {
            let tree = os.shell_line(&[module.tree.to_word()]);
            return format!("module use {tree}; module load {}", module.name());
        }
        let quoted = |place: &str| os.shell_line(&[dir.join(place).to_word()]);
        let (_, file) = self.format.file();
        match self.format {
            Activator::Sh | Activator::Powershell => format!(". {}", quoted(file)),
            Activator::Fish => format!("source {}", quoted(file)),
            Activator::Lmod | Activator::Tcl => format!(
                "module use {}; module load {MODULE_NAME}",
                quoted(MODULE_DIR)
            ),
        }
    }

    fn variables(&self) -> Vec<(&'static str, BString)> {
        let settings = [
            (vars::HIPSHIM_FAST, self.fast.then_some("1")),
            (vars::HIPSHIM_STANDBY, self.standby.then_some("1")),
            (vars::HIPSHIM_CACHE, self.cache.as_deref()),
            (vars::HIPSHIM_CACHE_SIZE, self.cache_size.as_deref()),
            (vars::HIPSHIM_JOBS, self.jobs.as_deref()),
            (vars::HIPSHIM_FARM, self.farm.as_deref()),
        ];
        let if_given = |(name, value): (_, Option<&str>)| Some((name, value?.into()));
        settings.into_iter().filter_map(if_given).collect()
    }

    /// The first line is the summary.
    fn help(&self, toolchain: &dyn Toolchain) -> Result<Vec<String>> {
        let version = toolchain
            .install()
            .version()
            .map(|version| format!(" {version}"));
        let mut lines = vec![format!(
            "HIP{}, with hipshim's hipcc",
            version.unwrap_or_default()
        )];
        let compiler = toolchain.overlay_parts()?.compiler_title;
        lines.extend(compiler.map(|title| format!("The compiler is {title}.")));
        if !self.targets.is_empty() {
            lines.push(format!(
                "Builds are for {} by default.",
                self.targets.join(", ")
            ));
        }
        lines.push("Compile:  hipcc -c kernel.cpp".to_owned());
        lines.push("Check:    hipshim doctor".to_owned());
        lines.push("See why:  hipshim explain -- ARGUMENTS".to_owned());
        Ok(lines)
    }
}

impl Activator {
    /// Its format, and its place in the overlay.
    fn file(self) -> (Format, &'static str) {
        match self {
            Self::Sh => (Format::Sh, "activate.sh"),
            Self::Fish => (Format::Fish, "activate.fish"),
            Self::Powershell => (Format::Powershell, "activate.ps1"),
            Self::Lmod => (Format::Lmod, "modulefiles/hipshim.lua"),
            Self::Tcl => (Format::Tcl, "modulefiles/hipshim"),
        }
    }
}
