//! What `hipshim setup` adds to an overlay: a file that activates it, with a team's defaults.

use bstr::BString;
use clap::{ArgGroup, Args, ValueEnum};
use serde::{Deserialize, Serialize};

use super::contents::{Contents, Entry};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::os::Os;
use crate::base::path::Path;
use crate::base::settings::{JobCount, byte_count, on_or_off};
use crate::base::vars;
use crate::cli::hipshim::env::{self, Format, Pins};
use crate::cli::stages::AnyInstall;
use crate::gpu::target::Target;

const MODULE_DIR: &str = "modulefiles";
const MODULE_NAME: &str = "hipshim";

/// Where AMD's `rocm_agent_enumerator` has it, so that it holds with no file activated.
const TARGET_LIST: &str = "bin/target.lst";

/// The options of `hipshim setup`. The manifest keeps them for a refresh.
#[derive(Clone, Args, Serialize, Deserialize)]
#[command(group(ArgGroup::new("caching").multiple(true)))]
pub struct Team {
    /// The language of the file that activates it
    #[arg(long, value_enum, default_value = env::DEFAULT_FORMAT)]
    format: Activator,
    /// The GPUs to build for when a command names none
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    targets: Vec<String>,
    /// Turn on the fast mode, which has every speed-up
    #[arg(long, group = "caching")]
    #[serde(default)]
    fast: bool,
    /// Turn on the fast mode without its parallel jobs, with the cache in each user's own directory or under this one
    #[arg(long, value_name = "DIR", num_args = 0..=1, require_equals = true, default_missing_value = "1", group = "caching")]
    cache: Option<String>,
    /// The cache's limit for each user, such as 5G
    #[arg(long, value_name = "SIZE", requires = "caching")]
    cache_size: Option<String>,
    /// How many of a compile's jobs run at once: a number, or auto
    #[arg(long, value_name = "N")]
    jobs: Option<String>,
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
    /// Checks the options, and makes them hold in any directory.
    pub fn checked(mut self, machine: &dyn Machine) -> Result<Self> {
        if let Some(size) = &self.cache_size {
            byte_count("--cache-size", size.as_bytes())?;
        }
        if let Some(jobs) = &self.jobs {
            JobCount::parse("--jobs", jobs.as_bytes())?;
        }
        if let Some(dir) = &mut self.cache
            && on_or_off(dir.as_bytes()).is_none()
        {
            *dir = machine.absolute(&machine.path(&dir)).to_string();
        }
        for name in &mut self.targets {
            *name = name.trim().to_lowercase();
        }
        Ok(self)
    }

    pub(super) fn files(
        &self,
        machine: &dyn Machine,
        dir: &Path,
        install: &AnyInstall,
    ) -> Result<Contents> {
        self.check_targets(machine, install)?;
        let mut pins = Pins::of_overlay(machine, dir, install)?;
        pins.values.extend(self.variables(dir));
        pins.help = self.help(install)?;

        let (format, place) = self.format.file();
        let mut files = Contents::new();
        files.insert(place.to_owned(), Entry::Text(env::write(&pins, format)?));
        if !self.targets.is_empty() {
            let list = self.targets.join("\n") + "\n";
            files.insert(TARGET_LIST.to_owned(), Entry::Text(list.into()));
        }
        Ok(files)
    }

    /// The command that a member of the team types.
    pub(super) fn activation(&self, os: Os, dir: &Path) -> String {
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

    fn check_targets(&self, machine: &dyn Machine, install: &AnyInstall) -> Result<()> {
        if self.targets.is_empty() {
            return Ok(());
        }
        let AnyInstall::Amd(install) = install else {
            let error = Diagnostic::new("--targets is for AMD's GPUs, and HIP_PLATFORM is nvidia");
            return Err(
                error.fix("leave it out; nvcc takes a default from NVCC_APPEND_FLAGS=-arch=sm_90")
            );
        };
        let bitcode = install.bitcode()?;
        for name in &self.targets {
            let target = Target::new(name);
            if !bitcode.supports(machine, &target) || target.unknown_features().next().is_some() {
                let message =
                    format!("--targets has '{name}', which this install cannot build for");
                return Err(Diagnostic::new(message)
                    .note(format!("the device libraries are {}", bitcode.dir))
                    .fix("give names such as gfx90a or gfx942:xnack-, with commas between"));
            }
        }
        Ok(())
    }

    fn variables(&self, dir: &Path) -> Vec<(&'static str, BString)> {
        let mut variables: Vec<(&str, BString)> = Vec::new();
        if !self.targets.is_empty() {
            variables.push((vars::HCC_AMDGPU_TARGET, self.targets.join(",").into()));
            // CMake asks the enumerator, and PyTorch has a variable of its own.
            variables.push((vars::ROCM_TARGET_LST, dir.join(TARGET_LIST).to_word()));
            variables.push(("PYTORCH_ROCM_ARCH", self.targets.join(";").into()));
        }
        if self.fast {
            variables.push((vars::HIPSHIM_FAST, "1".into()));
        }
        let speed_settings = [
            (vars::HIPSHIM_CACHE, &self.cache),
            (vars::HIPSHIM_CACHE_SIZE, &self.cache_size),
            (vars::HIPSHIM_JOBS, &self.jobs),
        ];
        for (name, value) in speed_settings {
            if let Some(value) = value {
                variables.push((name, value.as_str().into()));
            }
        }
        variables
    }

    /// The first line is the summary.
    fn help(&self, install: &AnyInstall) -> Result<Vec<String>> {
        let version = install.version().map(|version| format!(" {version}"));
        let mut lines = vec![format!(
            "HIP{}, with hipshim's hipcc",
            version.unwrap_or_default()
        )];
        lines.extend(match install {
            AnyInstall::Amd(it) => it
                .clang()?
                .major
                .map(|major| format!("The compiler is clang {major}.")),
            AnyInstall::Nvidia(it) => {
                Some(format!("The compiler is nvcc, of {}.", it.cuda()?.title()))
            }
        });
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
