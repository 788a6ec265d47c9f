//! Compares us with real clang: its detection, its choice of device libraries, and its response files.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use libtest_mimic::Trial;
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use crate::sandbox::{self, Sandbox, jobs, values};
use crate::trial;

const SETTINGS: [(&str, &str); 6] = [
    ("--rocm-path", "R"),
    ("ROCM_PATH", "R2"),
    ("--hip-path", "H"),
    ("HIP_PATH", "H3"),
    ("--rocm-device-lib-path", "B"),
    ("HIP_DEVICE_LIB_PATH", "B2"),
];

pub fn trials() -> Vec<Trial> {
    let paths = (0..3).map(|third| {
        trial(
            &format!("oracle/paths {third}"),
            &["clang++-19"],
            move || paths(third),
        )
    });
    let lists = [15, 16, 19, 22].map(|major| {
        trial(
            &format!("oracle/device-libraries {major}"),
            &[&format!("clang++-{major}"), "rocm6"],
            move || libraries(major),
        )
    });
    let files = ["posix", "windows"].map(|dialect| {
        trial(
            &format!("oracle/response-files {dialect}"),
            &["clang++-19"],
            move || response_files(dialect),
        )
    });
    paths.chain(lists).chain(files).collect()
}

fn clang(sandbox: &Sandbox, major: u32) -> Command {
    sandbox.command(format!("/usr/lib/llvm-{major}/bin/clang++"))
}

fn ours(sandbox: &Sandbox, program: &str, major: u32) -> Command {
    let mut command = sandbox.command(program);
    command.env("HIP_CLANG_PATH", format!("/usr/lib/llvm-{major}/bin"));
    command
}

/// A third of the combinations of each setting being absent, empty or set.
fn paths(third: usize) -> Result<(), String> {
    let sandbox = Sandbox::new();
    sandbox.plant("trees/bare-roots");
    let work = sandbox.work().display().to_string();
    let chosen = |mut command: Command, combination: usize, sets_empty: bool| {
        command.args([
            "-###",
            "--offload-arch=gfx1010",
            "-x",
            "hip",
            "/dev/null",
            &format!("--sysroot={work}/sysroot"),
        ]);
        for (place, (name, folder)) in SETTINGS.iter().enumerate() {
            let value = match combination / 3usize.pow(place as u32) % 3 {
                1 if sets_empty => String::new(),
                2 => format!("{work}/{folder}"),
                _ => continue,
            };
            if name.starts_with('-') {
                command.arg(format!("{name}={value}"))
            } else {
                command.env(name, value)
            };
        }
        let all = jobs(&command.output().unwrap()).concat();
        let folders = all
            .iter()
            .filter(|word| {
                word.starts_with("-L") && word.ends_with("/lib") && !word.contains("/sysroot/lib")
            })
            .cloned();
        let parts = [
            values(&all, "-idirafter"),
            values(&all, "-mlink-builtin-bitcode"),
        ]
        .concat();
        parts
            .into_iter()
            .chain(folders)
            .collect::<BTreeSet<String>>()
    };
    for combination in (0..3usize.pow(6)).filter(|combination| combination % 3 == third) {
        // The documented difference: to us, an empty setting is an absent one.
        let expected = chosen(clang(&sandbox, 19), combination, false);
        let actual = chosen(ours(&sandbox, "hipcxx", 19), combination, true);
        if expected != actual || expected.len() < 12 {
            return Err(format!(
                "combination {combination}:\nclang: {expected:?}\nours: {actual:?}"
            ));
        }
    }
    Ok(())
}

fn libraries(major: u32) -> Result<(), String> {
    let sandbox = Sandbox::new();
    // Empty files of the real names, so that every clang may be paired with them.
    let folder = sandbox.work().join("bitcode");
    fs::create_dir(&folder).unwrap();
    let mut processors = Vec::new();
    for entry in fs::read_dir(sandbox::tools().join("rocm6/amdgcn/bitcode")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        fs::write(folder.join(&name), "").unwrap();
        processors.extend(
            name.strip_prefix("oclc_isa_version_")
                .map(|isa| format!("gfx{}", isa.trim_end_matches(".bc"))),
        );
    }
    let common = [
        "-###",
        "-c",
        "-x",
        "hip",
        "/dev/null",
        "-nogpuinc",
        "--rocm-device-lib-path=bitcode",
    ];
    let is_known = |processor: &String| {
        let output = clang(&sandbox, major)
            .args(common)
            .arg(format!("--offload-arch={processor}"))
            .output()
            .unwrap();
        !processor.ends_with("generic")
            && !String::from_utf8_lossy(&output.stderr).contains("error")
    };
    let every: Vec<String> = processors
        .iter()
        .filter(|it| is_known(it))
        .map(|it| format!("--offload-arch={it}"))
        .collect();
    let every = every.join(" ");
    let generic = (major >= 19).then_some(
        "--offload-arch=gfx9-generic --offload-arch=gfx10-3-generic -mcode-object-version=6",
    );
    let target_sets = [
        every.as_str(),
        "--offload-arch=gfx90a:xnack+:sramecc- --offload-arch=gfx1030",
        "--offload-arch=gfx1100 --cuda-device-only",
        "",
    ];
    let flag_sets = [
        "",
        "-ffast-math",
        "-Ofast",
        "-ffp-model=fast",
        "-ffast-math -fno-fast-math",
        "-ffast-math -fno-finite-math-only",
        "-ffinite-math-only",
        "-funsafe-math-optimizations -mcode-object-version=5",
        "-fcuda-flush-denormals-to-zero",
        "-fno-gpu-flush-denormals-to-zero",
        "-fno-hip-fp32-correctly-rounded-divide-sqrt",
        "-mwavefrontsize64",
        "-mwavefrontsize64 -mno-wavefrontsize64",
        "-Xarch_device -ffast-math -Xarch_host -fgpu-flush-denormals-to-zero",
    ];
    for (targets, flags) in target_sets
        .into_iter()
        .chain(generic)
        .flat_map(|targets| flag_sets.map(|flags| (targets, flags)))
    {
        let line = format!("-mcode-object-version=4 {flags} {targets}");
        let lists = |mut command: Command| -> Vec<(Vec<String>, Vec<String>)> {
            let output = command
                .args(common)
                .args(line.split_whitespace())
                .env("HIPSHIM_BITCODE", "explicit")
                .output()
                .unwrap();
            // The documented difference: we keep two libraries that clang 22 dropped and old bitcode needs.
            let is_compared = |file: &String| {
                major < 22 || !(file.ends_with("/hip.bc") || file.contains("daz_opt"))
            };
            let files = |job: &Vec<String>| {
                values(job, "-mlink-builtin-bitcode")
                    .into_iter()
                    .filter(is_compared)
                    .collect()
            };
            jobs(&output)
                .iter()
                .map(|job| (values(job, "-target-cpu"), files(job)))
                .collect()
        };
        let mut explain = ours(&sandbox, "hipshim", major);
        explain
            .args(["explain", "--json", "--hipcxx", "--"])
            .args(common)
            .args(line.split_whitespace());
        let report: Value = serde_json::from_slice(
            &explain
                .env("HIPSHIM_BITCODE", "explicit")
                .output()
                .unwrap()
                .stdout,
        )
        .unwrap();
        let (expected, actual) = (
            lists(clang(&sandbox, major)),
            lists(ours(&sandbox, "hipcxx", major)),
        );
        if expected != actual
            || expected.first().is_none_or(|first| first.1.len() < 7)
            || report["device_libraries"]["mode"] != "explicit"
        {
            return Err(format!(
                "{line}\n{}\nclang: {expected:?}\nours: {actual:?}",
                report["device_libraries"]["why"]
            ));
        }
    }
    Ok(())
}

/// Clang names each word in a "no such file" error, whether it read the file itself or got our reading of it.
fn response_files(dialect: &str) -> Result<(), String> {
    let sandbox = Sandbox::new();
    sandbox.plant("trees/bare-roots");
    let quoting = format!("--rsp-quoting={dialect}");
    let text = prop::collection::vec(
        prop::sample::select("ab  \t\r\n\\\\\"\"'#$é\0".chars().collect::<Vec<_>>()),
        0..60,
    );
    let mut runner = TestRunner::deterministic();
    for case in 0..100 {
        let text: String = "x "
            .chars()
            .chain(text.new_tree(&mut runner).unwrap().current())
            .collect();
        let utf16 = format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        fs::write(
            sandbox.work().join("file"),
            if case % 4 == 0 {
                utf16
            } else {
                text.clone().into_bytes()
            },
        )
        .unwrap();
        let database = json!([{"directory": ".", "arguments": ["hipcxx", "-c", quoting, "@file"]}]);
        fs::write(
            sandbox.work().join("compile_commands.json"),
            database.to_string(),
        )
        .unwrap();
        let rewritten: Value = serde_json::from_slice(
            &ours(&sandbox, "hipshim", 19)
                .arg("compdb")
                .output()
                .unwrap()
                .stdout,
        )
        .unwrap();
        let words = rewritten[0]["arguments"].as_array().unwrap()[1..]
            .iter()
            .map(|word| word.as_str().unwrap());

        let expected = clang(&sandbox, 19)
            .args(["-c", &quoting, "@file"])
            .output()
            .unwrap()
            .stderr;
        let actual = clang(&sandbox, 19).args(words).output().unwrap().stderr;
        if expected != actual || expected.is_empty() {
            return Err(format!(
                "{text:?}\nclang: {}\nours: {}",
                String::from_utf8_lossy(&expected),
                String::from_utf8_lossy(&actual)
            ));
        }
    }
    Ok(())
}
