//! Finds the `.test` files, and runs each as one bash script in a sandbox.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::Outcome;
use crate::sandbox::{self, Sandbox};
use crate::suite::Test;
use crate::test_file::{self, TestFile};

const TIME_LIMIT_SECONDS: &str = "600";
/// How much of its log a failed test shows.
const SHOWN_LINES: usize = 60;
const SHOWN_COLUMNS: usize = 600;

pub fn tests() -> Vec<Test> {
    let root = sandbox::project().join("lit-tests");
    let mut tests = Vec::new();
    for dir in entries(&root).into_iter().filter(|path| path.is_dir()) {
        for path in files_ending_in("test", &dir) {
            let stem = path.strip_prefix(&root).unwrap().with_extension("");
            let text = fs::read_to_string(&path).unwrap();
            for variant in test_file::variants(&text) {
                let name = format!("{} {}", stem.display(), variant.row);
                tests.push(test(name.trim(), dir.clone(), variant.text));
            }
        }
    }
    tests
}

fn entries(dir: &Path) -> Vec<PathBuf> {
    let listing = fs::read_dir(dir).unwrap();
    let mut paths: Vec<PathBuf> = listing.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn files_ending_in(extension: &str, dir: &Path) -> Vec<PathBuf> {
    let mut paths = entries(dir);
    paths.retain(|path| path.extension().is_some_and(|own| own == extension));
    paths
}

/// An invalid file becomes a failing test with no requirements, so that even plain `cargo test` reports it.
fn test(name: &str, dir: PathBuf, text: String) -> Test {
    let mut file = match TestFile::parse(&text) {
        Ok(file) => file,
        Err(objection) => return Test::new(name, move || Err(objection)),
    };
    let needs = std::mem::take(&mut file.needs);
    let cost = file.cost;
    let test = Test::new(name, move || run(&file, &dir, &text));
    test.needing(needs).costing(cost)
}

/// Runs a test in `dir`, which may have helpers of its own. On failure, returns the tail of the log.
pub fn run(file: &TestFile, dir: &Path, text: &str) -> Outcome {
    let sandbox = Sandbox::new();
    for manifest in &file.trees {
        sandbox.plant(manifest);
    }
    fs::write(sandbox.beside_work("script"), script(file, dir)).unwrap();
    fs::write(sandbox.beside_work("checks"), text).unwrap();
    for tool in ["check", "json"] {
        let link = sandbox.beside_work("tools").join(tool);
        symlink(env::current_exe().unwrap(), link).unwrap();
    }

    let log_path = sandbox.beside_work("log");
    let log = fs::File::create(&log_path).unwrap();
    let mut bash = bash(&sandbox);
    bash.stdout(log.try_clone().unwrap()).stderr(log);
    let status = bash.status().unwrap();
    if status.success() {
        return Ok(());
    }
    let log = fs::read(log_path).unwrap();
    Err(format!(
        "{}\n{status}",
        tail(&String::from_utf8_lossy(&log))
    ))
}

fn script(file: &TestFile, dir: &Path) -> String {
    let quote = |text: &str| shlex::try_quote(text).unwrap().into_owned();
    let mut helpers = files_ending_in("sh", &sandbox::project().join("lit-tests/helpers"));
    helpers.extend(files_ending_in("sh", dir));

    let mut script = String::new();
    for helper in helpers {
        script += &format!(". {}\n", quote(&helper.to_string_lossy()));
    }
    for run in &file.commands {
        let heading = format!("--- line {}: {}", run.line, run.command);
        script += &format!("echo {}\n{}\n", quote(&heading), run.command);
    }
    script
}

fn bash(sandbox: &Sandbox) -> Command {
    let mut command = sandbox.command("timeout");
    command.args([TIME_LIMIT_SECONDS, "bash"]);
    command.arg(sandbox.beside_work("script"));
    command.env("CHECKS", sandbox.beside_work("checks"));
    command.env("PROJECT", sandbox::project());
    command.env("TOOLS", sandbox::tools());
    command.env("BIN", sandbox::programs());
    command.env("SCRATCH_TARGET", env!("CARGO_TARGET_TMPDIR"));
    // For the helper `outer`, through which tests run cargo.
    for (name, value) in env::vars_os() {
        command.env(format!("OUTER_{}", name.display()), value);
    }
    command
}

fn tail(log: &str) -> String {
    let shorten = |line: &str| line.chars().take(SHOWN_COLUMNS).collect();
    let lines: Vec<String> = log.lines().map(shorten).collect();
    let first = lines.len().saturating_sub(SHOWN_LINES);
    lines[first..].join("\n")
}
