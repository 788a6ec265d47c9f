//! Turns each `.test` file into a bash script. `lit-tests/README.md` describes the directives.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::needs::Need;
use crate::sandbox::{self, Sandbox};
use crate::suite::Test;

/// The folders that are still written for this runner.
pub const FOLDERS: &[&str] = &["windows"];

pub fn runs(folder: &Path) -> bool {
    FOLDERS.iter().any(|name| folder.ends_with(name))
}

pub fn tests() -> Vec<Test> {
    let root = sandbox::project().join("lit-tests");
    let entries = |folder: &Path| {
        fs::read_dir(folder)
            .into_iter()
            .flatten()
            .map(|entry| entry.unwrap().path())
    };
    let mut files: Vec<PathBuf> = entries(&root).flat_map(|folder| entries(&folder)).collect();
    files.retain(|file| {
        file.extension()
            .is_some_and(|extension| extension == "test")
    });
    files.retain(|file| runs(file.parent().unwrap()));
    files.sort();
    files
        .iter()
        .flat_map(|file| trials_of(file, file.strip_prefix(&root).unwrap().with_extension("")))
        .collect()
}

fn directives<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = &'a str> {
    text.lines()
        .filter_map(move |line| Some(line.strip_prefix(name)?.strip_prefix(':')?.trim()))
}

fn trials_of(file: &Path, name: PathBuf) -> Vec<Test> {
    let text = fs::read_to_string(file).unwrap();
    let rows: Vec<&str> = directives(&text, "EACH")
        .flat_map(|rows| rows.split(','))
        .map(str::trim)
        .collect();
    let trial = |row: &str| {
        let fill = |text: String, (index, word)| text.replace(&format!("%{}", index + 1), word);
        let text = row.split_whitespace().enumerate().fold(text.clone(), fill);
        let name = format!("{} {row}", name.display());
        let copy = text.clone();
        // These files need FileCheck, which only the full setup installs.
        Test::new(name.trim(), move || run(&copy)).needing(Need::all(&["rocm6", "wine"]))
    };
    if rows.is_empty() {
        vec![trial("")]
    } else {
        rows.into_iter().map(trial).collect()
    }
}

fn run(text: &str) -> Result<(), String> {
    let sandbox = Sandbox::new();
    directives(text, "TREE").for_each(|manifest| sandbox.plant(manifest));
    let mut script = format!(
        ". '{}/lit-tests/tools/prelude.sh'\n",
        sandbox::project().display()
    );
    for line in directives(text, "RUN") {
        // `set -e` alone would overlook a failure on the left of `&&`.
        script += &if line.ends_with('\\') {
            format!("{line}\n")
        } else {
            format!("{line}\nrequire $?\n")
        };
    }
    assert!(
        directives(text, "RUN").next().is_some(),
        "the test has no RUN line"
    );
    let [script_file, check_file, log_file] =
        ["script", "checks", "log"].map(|name| sandbox.work().with_file_name(name));
    fs::write(&script_file, script).unwrap();
    fs::write(&check_file, text).unwrap();

    let mut command = sandbox.command("timeout");
    command
        .args(["600", "bash"])
        .arg(script_file)
        .env("CHECKS", check_file)
        .env("PROJECT", sandbox::project());
    command
        .env("TOOLS", sandbox::tools())
        .env("BIN", sandbox::programs())
        .env("SCRATCH_TARGET", env!("CARGO_TARGET_TMPDIR"));
    // For the tests that build with cargo.
    command.envs(env::vars_os().map(|(name, value)| (format!("OUTER_{}", name.display()), value)));
    let log = fs::File::create(&log_file).unwrap();
    if command
        .stdout(log.try_clone().unwrap())
        .stderr(log)
        .status()
        .unwrap()
        .success()
    {
        return Ok(());
    }
    let log = String::from_utf8_lossy(&fs::read(log_file).unwrap()).into_owned();
    let lines: Vec<String> = log
        .lines()
        .map(|line| line.chars().take(600).collect())
        .collect();
    Err(lines[lines.len().saturating_sub(50)..].join("\n"))
}
