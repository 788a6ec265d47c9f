//! Runs commands in turn, so that drift in the machine's speed touches them all alike.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Instant;

use tempfile::TempDir;

pub const HIPCC: &str = env!("CARGO_BIN_EXE_hipcc");
pub const HIPCXX: &str = env!("CARGO_BIN_EXE_hipcxx");
pub const HIPSHIM: &str = env!("CARGO_BIN_EXE_hipshim");
pub const PROJECT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
pub const LLVM: &str = "/usr/lib/llvm-19/bin";

/// A scratch directory to run commands in.
pub struct Bench {
    dir: TempDir,
    pub tools: String,
}

impl Bench {
    pub fn new() -> Self {
        let variable = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
        let cache =
            variable("XDG_CACHE_HOME").unwrap_or_else(|| variable("HOME").unwrap() + "/.cache");
        Self {
            dir: tempfile::tempdir().unwrap(),
            tools: variable("HIPSHIM_TEST_TOOLS").unwrap_or(cache + "/hipshim-test-tools"),
        }
    }

    pub fn path(&self, name: &str) -> String {
        self.dir.path().join(name).display().to_string()
    }

    /// A command from a shell-like line: variables, then the program and its arguments.
    pub fn command(&self, line: &str) -> Command {
        let words = shlex::split(line).unwrap();
        let program = words.iter().position(|word| !word.contains('=')).unwrap();
        let variables = words[..program].iter().filter_map(|it| it.split_once('='));

        let mut command = Command::new(&words[program]);
        command.args(&words[program + 1..]);
        command.current_dir(&self.dir);
        command.env_clear();
        command.env("PATH", "/usr/local/bin:/usr/bin:/bin");
        command.envs(variables);
        command
    }

    pub fn shell(&self, script: &str) {
        let mut bash = Command::new("bash");
        bash.args(["-ec", script]).current_dir(&self.dir);
        assert!(bash.status().unwrap().success(), "{script}");
    }

    /// The clang command that `variables hipcc arguments` runs.
    pub fn plain_clang(&self, variables: &str, arguments: &str) -> String {
        let line = format!("{variables} {HIPSHIM} explain -- {arguments}");
        last_line(self.command(&line).output().unwrap().stdout)
    }

    /// Median milliseconds of each line. `prepare` runs, untimed, before every run.
    pub fn medians<const N: usize>(
        &self,
        rounds: usize,
        lines: [&str; N],
        prepare: impl Fn(),
    ) -> [f64; N] {
        self.samples(rounds, lines, prepare).map(median)
    }

    /// The milliseconds that each line takes beyond the first: the median over the rounds.
    pub fn added_times<const N: usize>(&self, rounds: usize, lines: [&str; N]) -> [f64; N] {
        let samples = self.samples(rounds, lines, || {});
        samples.each_ref().map(|own| {
            let pairs = own.iter().zip(&samples[0]);
            median(pairs.map(|(own, first)| own - first).collect())
        })
    }

    fn samples<const N: usize>(
        &self,
        rounds: usize,
        lines: [&str; N],
        prepare: impl Fn(),
    ) -> [Vec<f64>; N] {
        let mut commands = lines.map(|line| self.command(line));
        let mut samples = lines.map(|_| Vec::new());
        for round in 0..rounds {
            // Each command takes its turn at going first, and every other round runs backwards.
            let position = |index: usize| if round % 2 == 0 { index } else { N - 1 - index };
            for index in (0..N).map(|index| (position(index) + round / 2) % N) {
                prepare();
                let started = Instant::now();
                let status = commands[index]
                    .stdout(Stdio::null())
                    .stderr(Stdio::null())
                    .status()
                    .unwrap();
                samples[index].push(started.elapsed().as_secs_f64() * 1e3);
                assert!(status.success(), "{}", lines[index]);
            }
        }
        samples
    }

    /// The CPU milliseconds of one run, including its child processes.
    pub fn cpu_time(&self, line: &str) -> f64 {
        self.shell(&format!("/usr/bin/time -o times -f '%U %S' env {line}"));
        let times = fs::read_to_string(self.path("times")).unwrap();
        let seconds = times.split_whitespace().map(str::parse::<f64>);
        seconds.map(Result::unwrap).sum::<f64>() * 1e3
    }

    /// Peak resident megabytes. GNU time starts the command, since a direct child would inherit our own peak.
    pub fn peak_memory(&self, variables: &str, line: &str) -> f64 {
        let timed = format!("{variables} /usr/bin/time -f %M {line}");
        let report = last_line(self.command(&timed).output().unwrap().stderr);
        let kibibytes: f64 = report.parse().unwrap();
        kibibytes * 1024.0 / 1e6
    }
}

fn last_line(output: Vec<u8>) -> String {
    let text = String::from_utf8(output).unwrap();
    text.lines().last().unwrap().to_owned()
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}
