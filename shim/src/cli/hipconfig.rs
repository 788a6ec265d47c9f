//! `hipconfig`: AMD's flags and formats, answered from our detection.

use std::env::consts;

use bstr::{BString, ByteSlice, ByteVec};

use super::compiler::amd::answer_without_clang;
use super::stages;
use crate::backend::amd::install::Install;
use crate::backend::persona::Persona;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::probe::Probe;
use crate::base::{advice, vars};
use crate::process::capture::RealProbe;
use crate::process::streams::{print, print_error};

#[derive(Clone, Copy)]
enum Question {
    HipRoot,
    RocmRoot,
    ClangFolder,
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
    ("l", "hipclangpath", Question::ClangFolder, "the folder of clang"),
    ("P", "platform",     Question::Platform,    "the platform: amd"),
    ("c", "compiler",     Question::Compiler,    "the compiler: clang"),
    ("r", "runtime",      Question::Runtime,     "the runtime: rocclr"),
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

/// How the names of the variables in the report start.
const REPORTED_VARIABLES: [&str; 7] = [
    "HIP",
    "HSA",
    "HCC",
    "ROCM",
    "CUDA",
    "DEVICE_LIB_PATH",
    "LD_LIBRARY_PATH",
];

pub fn run(machine: &dyn Machine, arguments: &[BString]) -> Result<i32> {
    let config = Config {
        machine,
        probe: &RealProbe(machine.settings()),
        install: stages::default_install(machine)?,
    };
    if arguments.is_empty() {
        print(config.report())?;
    }
    for argument in arguments {
        print(config.answer(question_of(argument))?)?;
    }
    Ok(0)
}

pub fn usage() -> String {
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

/// As with AMD's, anything unknown asks for the report.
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
    install: Install,
}

impl Config<'_> {
    /// Values have no trailing newline.
    fn answer(&self, question: Question) -> Result<BString> {
        Ok(match question {
            Question::HipRoot => self.install.hip()?.root.path.to_word(),
            Question::RocmRoot => self.rocm_root()?,
            Question::ClangFolder => self.install.clang()?.public_folder(self.machine).to_word(),
            Question::Platform => "amd".into(),
            Question::Compiler => "clang".into(),
            Question::Runtime => "rocclr".into(),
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
        let root = self.install.root()?;
        advice::require_folder(self.machine, "ROCm", root)?;
        Ok(root.path.to_word())
    }

    fn version(&self) -> Result<BString> {
        let hip = self.install.hip()?;
        let Some(version) = self.install.version() else {
            let warning = Diagnostic::new(format!("{} has no HIP version file", hip.root));
            print_error(warning.render("hipconfig", "warning"));
            return Ok(BString::default());
        };
        Ok(version.long().into())
    }

    fn host_flags(&self) -> Result<BString> {
        let mut flags = BString::from(" -D__HIP_PLATFORM_HCC__= -D__HIP_PLATFORM_AMD__=");
        flags.push_str(self.install.hip()?.include_folder().after(" -I"));
        if !self.machine.os().is_windows() {
            let hsa = match &self.machine.settings().hsa_path {
                Some(named) => named.clone(),
                None => self.install.root()?.path.join("hsa"),
            };
            flags.push_str(hsa.join("include").after(" -I"));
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
        text += "\n==hip-clang\n";
        text += &row(("HIP_CLANG_PATH", Question::ClangFolder));
        text.extend(self.clang_banner());
        for label in ["cxxflags", "ldflags"] {
            let flags = self.hipcc_flags(label).unwrap_or_default();
            text += &format!("hip-clang-{label} :\n{flags}\n");
        }
        text += "\n== Environment Variables\n";
        text += &self.variables();
        text += &format!("\n== Host\n{} {}\n", consts::OS, consts::ARCH);
        text
    }

    fn clang_banner(&self) -> Option<String> {
        let clang = self.install.clang.as_ref().ok()?;
        let answer = self.probe.ask(&clang.program.path, &["--version".into()])?;
        Some(answer.stdout.to_string())
    }

    fn hipcc_flags(&self, option: &str) -> Result<BString> {
        let call = stages::parse(
            self.machine,
            Persona::Hipcc,
            &[format!("--{option}").into()],
        )?;
        answer_without_clang(self.machine, self.probe, &call, &self.install)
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

        // AMD's asks after HSA_PATH, a folder that no current install has.
        let libraries = self.install.runtime(machine)?.folder.path;
        let (variable, entries, folder) = if machine.os().is_windows() {
            (
                vars::PATH,
                &settings.search_path,
                libraries.parent().join("bin"),
            )
        } else {
            (vars::LD_LIBRARY_PATH, &settings.loader_path, libraries)
        };
        let is_listed = entries.iter().any(|it| machine.same_file(it, &folder));
        let question = format!("check {variable} contains the runtime's folder ({folder})");
        print_verdict(&question, is_listed || self.install.is_system_wide())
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
