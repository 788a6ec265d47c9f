//! Compares our reading of config files with real clang's, on generated directories.
//!
//! Every word in them names a GPU target, so the targets show which words were read.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use serde_json::Value;

use crate::Outcome;
use crate::jobs;
use crate::needs::{Clang, Need};
use crate::random::sample;
use crate::sandbox::Sandbox;
use crate::suite::Test;

const CASES: usize = 80;

/// Any of these may be in either of two directories.
const NAMES: [&str; 5] = [
    "clang.cfg",
    "clang++.cfg",
    "x86_64-unknown-linux-gnu.cfg",
    "x86_64-unknown-linux-gnu-clang++.cfg",
    "x86_64-unknown-linux-gnu-clang.cfg",
];

/// The pieces of a file. Each leaves the next one at the start of a line.
const LINES: [&str; 12] = [
    "--offload-arch=gfx900\n",
    "  '--offload-arch=gfx902' \"--offload-arch=gfx904\"\r\n",
    "--offload-\\\narch=gfx908\n",
    "--offload-\\\r\narch=gfx909\r\n",
    "# --offload-arch=gfx90a\n",
    "\t# continued \\\n--offload-arch=gfx90c\n",
    "--offload-arch='gfx1010\n",
    "@inner/more.cfg\n",
    "@<CFGDIR>inner/last.cfg\n",
    "--config=named.cfg\n",
    "--no-offload-arch=gfx900\n",
    "\n",
];

const OPTIONS: [&str; 5] = [
    "--no-default-config",
    "--config=named.cfg",
    "--config=./user/inner/more.cfg",
    "--driver-mode=gcc",
    "--offload-arch=gfx900",
];

const OVERRIDES: [&str; 4] = [
    "#^--offload-arch=gfx1031",
    "#+--no-offload-arch=gfx902 x--no-default-config",
    "#+--config=named.cfg",
    "",
];

const COMMAND: &str = "-c -x hip /dev/null -nogpuinc -nogpulib --offload-arch=gfx803 \
                       --target=x86_64-linux-gnu --config-user-dir=user --config-system-dir=system";

pub fn tests() -> Vec<Test> {
    let test = |clang: &'static str| {
        let name = format!("oracle/config-files {clang}");
        let test = Test::new(name, move || compare(&Clang::named(clang)));
        test.needing(Need::all(&[&format!("clang-{clang}")]))
    };
    ["16", "newest"].map(test).into()
}

fn compare(llvm: &Clang) -> Outcome {
    let mut runner = TestRunner::deterministic();
    let mut distinct = BTreeSet::new();
    for _ in 0..CASES {
        let sandbox = Sandbox::new();
        let files = plant_files(&sandbox, &mut runner);
        let options = sample(&mut runner, prop::sample::subsequence(&OPTIONS, 0..3));
        let overrides = sample(&mut runner, prop::sample::select(&OVERRIDES));
        let prepare = |command: &mut Command| {
            command.args(COMMAND.split_whitespace()).args(&options);
            command.env("CCC_OVERRIDE_OPTIONS", overrides);
            command.env("HIP_CLANG_PATH", &llvm.directory);
        };

        let mut clang = sandbox.command(llvm.directory.join("clang++"));
        prepare(clang.arg("-###"));
        let mut explain = sandbox.command("hipshim");
        prepare(explain.args(["explain", "--json", "--hipcxx", "--"]));
        let (expected, actual) = (clangs_targets(clang), our_targets(explain));
        if expected != actual {
            let case = format!("{files:#?}\n{options:?} {overrides}");
            return Err(format!("{case}\nclang: {expected:?}\nours: {actual:?}"));
        }
        distinct.insert(expected);
    }
    if distinct.len() < CASES / 4 {
        return Err(format!("only {} different results", distinct.len()));
    }
    Ok(())
}

/// Returns each file's name and content.
fn plant_files(sandbox: &Sandbox, runner: &mut TestRunner) -> Vec<(String, String)> {
    let mut files = vec![(
        "system/named.cfg".to_owned(),
        "--offload-arch=gfx1012".to_owned(),
    )];
    for (dir, last) in [("user", "gfx1030"), ("system", "gfx1011")] {
        files.push((format!("{dir}/inner/more.cfg"), "@last.cfg".to_owned()));
        files.push((
            format!("{dir}/inner/last.cfg"),
            format!("\u{feff}--offload-arch={last}"),
        ));
        for name in sample(runner, prop::sample::subsequence(&NAMES, 0..3)) {
            let lines = prop::collection::vec(prop::sample::select(&LINES), 0..5);
            files.push((format!("{dir}/{name}"), sample(runner, lines).concat()));
        }
    }
    for (name, content) in &files {
        let path = sandbox.work().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    files
}

fn clangs_targets(mut clang: Command) -> BTreeSet<String> {
    let jobs = jobs::listed_by(&mut clang);
    let processors = jobs.iter().filter_map(jobs::processor);
    processors.filter(|name| name.starts_with("gfx")).collect()
}

fn our_targets(mut explain: Command) -> BTreeSet<String> {
    let report: Value = serde_json::from_slice(&explain.output().unwrap().stdout).unwrap();
    let ids = serde_json::from_value(report["targets"]["ids"].clone());
    ids.unwrap_or_else(|_| BTreeSet::from([report["error"].to_string()]))
}
