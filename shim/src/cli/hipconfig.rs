//! `hipconfig`: AMD's flags and formats, answered from our detection.

use std::env::consts;

use bstr::{BString, ByteSlice, ByteVec};

use crate::base::{Diagnostic, Result};
use crate::machine::{Machine, Probe, advice, vars};
use crate::process::capture::RealProbe;
use crate::process::streams::{print, print_error};
use crate::tools::toolchain::Toolchain;
use crate::tools::toolchain::vendor::default_toolchain;

#[derive(Clone, Copy)]
enum Question {
    HipRoot,
    RocmRoot,
    CompilerDir,
    Platform,
    Compiler,
    Runtime,
    Version,
    HostFlags,
    Newline,
    Report,
    Check,
    Help,
}

/// Short name, long name, question and help. Either name may have one dash or two.
#[rustfmt::skip]
const OPTIONS: &[(&str, &str, Question, &str)] = &[
    ("p", "path",         Question::HipRoot,     "HIP's root"),
    ("R", "rocmpath",     Question::RocmRoot,    "ROCm's root"),
    ("l", "hipclangpath", Question::CompilerDir,
        "the directory of clang, or CUDA's root"),
    ("P", "platform",     Question::Platform,    "the platform: amd or nvidia"),
    ("c", "compiler",     Question::Compiler,    "the compiler: clang or nvcc"),
    ("r", "runtime",      Question::Runtime,     "the runtime: rocclr or cuda"),
    ("v", "version",      Question::Version,     "HIP's version"),
    ("C", "cpp_config",   Question::HostFlags,
        "the flags that a host compiler needs for HIP's headers"),
    ("n", "newline",      Question::Newline,     "a newline"),
    ("f", "full",         Question::Report,      "a full report (the default)"),
    ("",  "check",        Question::Check,
        "the report, then checks of PATH and LD_LIBRARY_PATH"),
    ("h", "help",         Question::Help,        "this text"),
];

const REPORTED: [(&str, Question); 6] = [
    ("HIP_PATH", Question::HipRoot),
    ("ROCM_PATH", Question::RocmRoot),
    ("HIP_COMPILER", Question::Compiler),
    ("HIP_PLATFORM", Question::Platform),
    ("HIP_RUNTIME", Question::Runtime),
    ("CPP_CONFIG", Question::HostFlags),
];

/// The report lists the environment variables whose names have these prefixes.
const REPORTED_VARIABLES: [&str; 8] = [
    "HIP",
    "HSA",
    "HCC",
    "ROCM",
    "CUDA",
    "NVCC",
    "DEVICE_LIB_PATH",
    "LD_LIBRARY_PATH",
];

pub(crate) fn run(machine: &dyn Machine, arguments: &[BString]) -> Result<i32> {
    let config = Config {
        machine,
        probe: &RealProbe(machine.settings()),
        toolchain: default_toolchain(machine)?,
    };
    if arguments.is_empty() {
        print(config.report())?;
    }
    for argument in arguments {
        print(config.answer(question_of(argument))?)?;
    }
    Ok(0)
}

pub(super) fn usage() -> String {
    let mut text = "usage: hipconfig [OPTIONS]\n".to_owned();
    for (short, long, _, help) in OPTIONS {
        let short = match *short {
            "" => String::new(),
            letter => format!("-{letter},"),
        };
        text += &format!("  {short:3} --{long:13} print {help}\n");
    }
    text
}

/// As in AMD's hipconfig, an unknown argument prints the full report.
fn question_of(argument: &[u8]) -> Question {
    let name = argument.strip_prefix(b"--").or(argument.strip_prefix(b"-"));
    let Some(name) = name.filter(|name| !name.is_empty()) else {
        return Question::Report;
    };
    for (short, long, question, _) in OPTIONS {
        if name == short.as_bytes() || name == long.as_bytes() {
            return *question;
        }
    }
    Question::Report
}

struct Config<'a> {
    machine: &'a dyn Machine,
    probe: &'a dyn Probe,
    toolchain: Box<dyn Toolchain + 'a>,
}

impl Config<'_> {
    /// Values have no trailing newline.
    fn answer(&self, question: Question) -> Result<BString> {
        let platform = self.toolchain.platform();
        Ok(match question {
            Question::HipRoot => self.toolchain.install().hip()?.root.path.to_word(),
            Question::RocmRoot => self.rocm_root()?,
            Question::CompilerDir => self.toolchain.compiler_dir()?.to_word(),
            Question::Platform => platform.name.into(),
            Question::Compiler => platform.compiler.into(),
            Question::Runtime => platform.runtime.into(),
            Question::Version => self.version()?,
            Question::HostFlags => self.host_flags()?,
            Question::Newline => "\n".into(),
            Question::Report => self.report().into(),
            Question::Check => {
                self.print_check()?;
                BString::default()
            }
            Question::Help => usage().into(),
        })
    }

    fn rocm_root(&self) -> Result<BString> {
        let root = self.toolchain.install().root()?;
        advice::require_dir(self.machine, "ROCm", root)?;
        Ok(root.path.to_word())
    }

    fn version(&self) -> Result<BString> {
        let hip = self.toolchain.install().hip()?;
        let Some(version) = self.toolchain.install().version() else {
            let warning = Diagnostic::new(format!("{} has no HIP version file", hip.root));
            print_error(warning.render("hipconfig", "warning"));
            return Ok(BString::default());
        };
        Ok(version.long().into())
    }

    fn host_flags(&self) -> Result<BString> {
        let hip = self.toolchain.install().hip()?.include_dir();
        let mut flags = BString::from(self.toolchain.conventions().host_macros);
        for dir in [hip].iter().chain(&self.toolchain.further_headers()?) {
            flags.push_str(dir.after(" -I"));
        }
        Ok(flags)
    }

    fn report(&self) -> String {
        // A part that is missing shows as its error, since people paste this into bug reports.
        let value = |question: Question| match self.answer(question) {
            Ok(answer) => answer.to_string(),
            Err(error) => format!("({})", error.message),
        };
        let row = |(name, question): (&str, Question)| format!("{name:19}:{}\n", value(question));

        let mut text = format!("HIP version: {}\n", value(Question::Version));
        text += "\n==hipconfig\n";
        text.extend(REPORTED.map(row));
        let (toolchain, conventions) = (&self.toolchain, self.toolchain.conventions());
        let section = conventions.config_section;
        text += &format!("\n=={section}\n");
        text += &row((conventions.compiler_variable, Question::CompilerDir));
        text.extend(self.compiler_banner());
        for (label, flags) in [
            ("cxxflags", toolchain.compile_flags(self.probe)),
            ("ldflags", toolchain.link_flags(self.probe)),
        ] {
            text += &format!("{section}-{label} :\n{}\n", flags.unwrap_or_default());
        }
        text += "\n== Environment Variables\n";
        text += &self.variables();
        text += &format!("\n== Host\n{} {}\n", consts::OS, consts::ARCH);
        text
    }

    fn compiler_banner(&self) -> Option<String> {
        let compiler = self.toolchain.compiler().ok()?;
        let answer = self.probe.ask(compiler, &["--version".into()])?;
        Some(answer.stdout.to_string())
    }

    fn variables(&self) -> String {
        let is_reported = |name: &BString| {
            let is_ours = REPORTED_VARIABLES.iter().any(|it| name.starts_with_str(it));
            is_ours || name.eq_ignore_ascii_case(b"PATH")
        };
        let mut variables = self.machine.environment().all();
        variables.retain(|(name, _)| is_reported(name));
        variables.sort();
        let line = |(name, value): &(BString, BString)| format!("{name}={value}\n");
        variables.iter().map(line).collect()
    }

    fn print_check(&self) -> Result<()> {
        let (machine, settings) = (self.machine, self.machine.settings());
        print(format!("{}\nCheck system installation:\n", self.report()))?;
        let is_on_path = machine.find_program(b"hipconfig").is_some();
        print_verdict("check hipconfig in PATH", is_on_path)?;

        // AMD's hipconfig checks `HSA_PATH` here, but no current install has that directory.
        let Some(runtime) = self.toolchain.runtime()? else {
            return Ok(());
        };
        let libraries = runtime.dir;
        let (variable, entries, dir) = if machine.os().is_windows() {
            (
                vars::PATH,
                &settings.search_path,
                libraries.parent().join("bin"),
            )
        } else {
            (vars::LD_LIBRARY_PATH, &settings.loader_path, libraries)
        };
        let is_listed = entries.iter().any(|it| machine.same_file(it, &dir));
        let question = format!("check {variable} contains the runtime's directory ({dir})");
        print_verdict(&question, is_listed || runtime.is_system_wide)
    }
}

fn print_verdict(question: &str, is_good: bool) -> Result<()> {
    print(format!("{question}...\n"))?;
    if is_good {
        return print("good\n");
    }
    print_error("FAIL\n");
    Ok(())
}
