//! Compares us with real clang: its detection, its device libraries, and its response files.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::process::Command;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use crate::Outcome;
use crate::jobs::{self, Job};
use crate::needs::{self, Clang, Need};
use crate::sandbox::Sandbox;
use crate::suite::Test;

/// The clang that we are compared with, where one is enough.
const REFERENCE: &str = "19";

pub fn tests() -> Vec<Test> {
    let reference = || Need::all(&[&format!("clang-{REFERENCE}")]);
    let paths = Test::new("oracle/paths", compare_paths);
    let mut tests = vec![paths.needing(reference()).costing(25)];
    for (toolchain, clang) in [("rocm6", "15"), ("rocm7", "oldest"), ("rocm7", "newest")] {
        let pair = format!("{toolchain}+{clang}");
        let needs = Need::all(&[&pair]);
        let compare = move || compare_libraries(toolchain, &Clang::named(clang));
        let test = Test::new(format!("oracle/device-libraries {pair}"), compare);
        tests.push(test.needing(needs).costing(8));
    }
    for dialect in ["posix", "windows"] {
        let name = format!("oracle/response-files {dialect}");
        let test = Test::new(name, move || compare_response_files(dialect));
        tests.push(test.needing(reference()).costing(5));
    }
    tests
}

fn clang(sandbox: &Sandbox, llvm: &Clang) -> Command {
    sandbox.command(llvm.directory.join("clang++"))
}

fn ours(sandbox: &Sandbox, program: &str, llvm: &Clang) -> Command {
    let mut command = sandbox.command(program);
    command.env("HIP_CLANG_PATH", &llvm.directory);
    command
}

fn json_from(command: &mut Command) -> Value {
    let output = command.output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap()
}

/// Each flag or variable that names a path, and its directory in the tree `bare-roots`.
const PATH_SETTINGS: [(&str, &str); 6] = [
    ("--rocm-path", "R"),
    ("ROCM_PATH", "R2"),
    ("--hip-path", "H"),
    ("HIP_PATH", "H3"),
    ("--rocm-device-lib-path", "B"),
    ("HIP_DEVICE_LIB_PATH", "B2"),
];

/// Flags and variables, with their values.
type Settings = Vec<(&'static str, String)>;

fn compare_paths() -> Outcome {
    let sandbox = Sandbox::new();
    sandbox.plant("trees/bare-roots");
    let mut clangs_answers = HashMap::new();
    for settings in all_path_settings(&sandbox) {
        // The documented difference: to us, an empty setting is an absent one.
        let mut non_empty = settings.clone();
        non_empty.retain(|(_, value)| !value.is_empty());
        let ask_clang =
            |it: &Settings| chosen_paths(&sandbox, clang(&sandbox, &Clang::named(REFERENCE)), it);
        let expected = clangs_answers
            .entry(non_empty)
            .or_insert_with_key(ask_clang);
        let actual = chosen_paths(
            &sandbox,
            ours(&sandbox, "hipcxx", &Clang::named(REFERENCE)),
            &settings,
        );
        if *expected != actual || expected.len() < 12 {
            return Err(format!(
                "{settings:?}\nclang: {expected:?}\nours: {actual:?}"
            ));
        }
    }
    Ok(())
}

/// Every combination of each setting being absent, empty or set.
fn all_path_settings(sandbox: &Sandbox) -> Vec<Settings> {
    let mut combinations = vec![Settings::new()];
    for (name, dir) in PATH_SETTINGS {
        let path = sandbox.work().join(dir).display().to_string();
        for absent in combinations.clone() {
            for value in [String::new(), path.clone()] {
                let mut settings = absent.clone();
                settings.push((name, value));
                combinations.push(settings);
            }
        }
    }
    assert_eq!(combinations.len(), 729);
    combinations
}

/// The header directories, device libraries and library directories in the jobs of a build.
fn chosen_paths(sandbox: &Sandbox, mut command: Command, settings: &Settings) -> BTreeSet<String> {
    command.args(["-###", "--offload-arch=gfx1010", "-x", "hip", "/dev/null"]);
    command.arg(format!("--sysroot={}/sysroot", sandbox.work().display()));
    for (name, value) in settings {
        if name.starts_with('-') {
            command.arg(format!("{name}={value}"));
        } else {
            command.env(name, value);
        }
    }
    let words = jobs::listed_by(&mut command).concat();
    let is_library_dir = |word: &String| {
        word.starts_with("-L") && word.ends_with("/lib") && !word.contains("/sysroot/lib")
    };
    let mut paths = BTreeSet::new();
    paths.extend(jobs::values(&words, "-idirafter"));
    paths.extend(jobs::values(&words, "-mlink-builtin-bitcode"));
    paths.extend(words.into_iter().filter(is_library_dir));
    paths
}

const LIST_JOBS: &str = "-### -c -x hip /dev/null -nogpuinc --rocm-device-lib-path=bitcode";

/// Flags that bear on which control libraries are linked.
const FLAG_SETS: &[&str] = &[
    "",
    "-ffast-math",
    "-Ofast",
    "-ffp-model=fast",
    "-ffast-math -fno-fast-math",
    "-ffinite-math-only",
    "-funsafe-math-optimizations -mcode-object-version=5",
    "-fcuda-flush-denormals-to-zero",
    "-fno-gpu-flush-denormals-to-zero",
    "-fno-hip-fp32-correctly-rounded-divide-sqrt",
    "-mwavefrontsize64",
    "-mwavefrontsize64 -mno-wavefrontsize64",
    "-Xarch_device -ffast-math -Xarch_host -fgpu-flush-denormals-to-zero",
];

fn compare_libraries(toolchain: &str, llvm: &Clang) -> Outcome {
    let sandbox = Sandbox::new();
    let mut processors = plant_empty_bitcode(&sandbox, toolchain);
    processors.retain(|it| !it.ends_with("generic") && clang_knows(&sandbox, llvm, it));
    assert!(processors.len() >= 20, "clang knows only {processors:?}");
    let every_target = format!("--offload-arch={}", processors.join(" --offload-arch="));

    let mut target_sets = vec![
        every_target.as_str(),
        "--offload-arch=gfx90a:xnack+:sramecc- --offload-arch=gfx1030",
        "--offload-arch=gfx1100 --cuda-device-only",
        "",
    ];
    if llvm.major >= 19 {
        target_sets.push(
            "--offload-arch=gfx9-generic --offload-arch=gfx10-3-generic -mcode-object-version=6",
        );
    }
    for targets in target_sets {
        for flags in FLAG_SETS {
            let line = format!("{LIST_JOBS} -mcode-object-version=4 {flags} {targets}");
            compare_libraries_for(&sandbox, llvm, &line)?;
        }
    }
    Ok(())
}

/// Makes empty files of the real names, which every clang accepts. Returns their processors.
fn plant_empty_bitcode(sandbox: &Sandbox, toolchain: &str) -> Vec<String> {
    let dir = sandbox.work().join("bitcode");
    fs::create_dir(&dir).unwrap();
    let mut processors = Vec::new();
    for entry in fs::read_dir(needs::fact(toolchain, "BITCODE")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        fs::write(dir.join(&name), "").unwrap();
        if let Some(isa) = name.strip_prefix("oclc_isa_version_") {
            processors.push(format!("gfx{}", isa.trim_end_matches(".bc")));
        }
    }
    processors
}

fn clang_knows(sandbox: &Sandbox, llvm: &Clang, processor: &str) -> bool {
    let mut command = clang(sandbox, llvm);
    command.args(LIST_JOBS.split(' '));
    command.arg(format!("--offload-arch={processor}"));
    let output = command.output().unwrap();
    !String::from_utf8_lossy(&output.stderr).contains("error: ")
}

fn compare_libraries_for(sandbox: &Sandbox, llvm: &Clang, line: &str) -> Outcome {
    let with_line = |mut command: Command| {
        command.args(line.split_whitespace());
        command.env("HIPSHIM_BITCODE", "explicit");
        command
    };
    let passes = |command: Command| -> Vec<Pass> {
        let jobs = jobs::listed_by(&mut with_line(command));
        jobs.iter().map(|job| Pass::of(job, llvm.major)).collect()
    };

    // If we left the choice to clang, it would only be compared with itself.
    let mut explain = ours(sandbox, "hipshim", llvm);
    explain.args(["explain", "--json", "--hipcxx", "--"]);
    let report = json_from(&mut with_line(explain));
    let choice = &report["device_libraries"];
    if choice["mode"] != "explicit" {
        return Err(format!("{line}\nwas left to clang: {}", choice["why"]));
    }

    let expected = passes(clang(sandbox, llvm));
    let actual = passes(ours(sandbox, "hipcxx", llvm));
    let is_whole = expected.first().is_some_and(|it| it.libraries.len() >= 7);
    if expected != actual || !is_whole {
        return Err(format!("{line}\nclang: {expected:?}\nours: {actual:?}"));
    }
    Ok(())
}

/// What a job compiles for, and the device libraries that it links.
#[derive(Debug, PartialEq)]
struct Pass {
    processor: Option<String>,
    libraries: Vec<String>,
}

impl Pass {
    fn of(job: &Job, major: u32) -> Self {
        let mut libraries = jobs::values(job, "-mlink-builtin-bitcode");
        // The documented difference: we keep those that new clangs dropped and old bitcode needs.
        if major >= 22 {
            libraries.retain(|file| !file.ends_with("/hip.bc") && !file.contains("daz_opt"));
        }
        if major >= 23 {
            libraries.retain(|file| !file.contains("correctly_rounded_sqrt"));
        }
        let processor = jobs::processor(job);
        Self {
            processor,
            libraries,
        }
    }
}

/// Clang names each word in a "no such file" error, whether it read the response file itself or
/// got our reading of it.
fn compare_response_files(dialect: &str) -> Outcome {
    let sandbox = Sandbox::new();
    sandbox.plant("trees/bare-roots");
    let quoting = format!("--rsp-quoting={dialect}");
    let alphabet: Vec<char> = "ab  \t\r\n\\\\\"\"'#$é\0".chars().collect();
    let texts = prop::collection::vec(prop::sample::select(alphabet), 0..60);
    let mut runner = TestRunner::deterministic();
    for case in 0..100 {
        let mut text = "x ".to_owned();
        text.extend(texts.new_tree(&mut runner).unwrap().current());
        let bytes = if case % 4 == 0 {
            utf16(&text)
        } else {
            text.clone().into_bytes()
        };
        fs::write(sandbox.work().join("file"), bytes).unwrap();

        let arguments = ["-c", &quoting, "@file"].map(String::from);
        let expected = clangs_errors(&sandbox, &arguments);
        let actual = clangs_errors(&sandbox, &expanded_by_us(&sandbox, &arguments));
        if expected != actual || !expected.contains("no such file") {
            return Err(format!("{text:?}\nclang: {expected}\nours: {actual}"));
        }
    }
    Ok(())
}

fn utf16(text: &str) -> Vec<u8> {
    let marked = format!("\u{feff}{text}");
    marked.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn clangs_errors(sandbox: &Sandbox, arguments: &[String]) -> String {
    let output = clang(sandbox, &Clang::named(REFERENCE))
        .args(arguments)
        .output()
        .unwrap();
    output.stderr.escape_ascii().to_string()
}

/// `hipshim compdb` shows the words that we would give to clang.
fn expanded_by_us(sandbox: &Sandbox, arguments: &[String]) -> Vec<String> {
    let command = [&["hipcxx".to_owned()], arguments].concat();
    let database = json!([{"directory": ".", "arguments": command}]);
    let file = sandbox.work().join("compile_commands.json");
    fs::write(file, database.to_string()).unwrap();

    let mut rewritten = json_from(ours(sandbox, "hipshim", &Clang::named(REFERENCE)).arg("compdb"));
    let mut words: Vec<String> = serde_json::from_value(rewritten[0]["arguments"].take()).unwrap();
    words.remove(0);
    assert!(!words.iter().any(|word| word == "@file"), "not expanded");
    words
}
