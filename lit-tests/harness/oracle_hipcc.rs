//! Compares our jobs with those of AMD's C++ hipcc, on the same clang.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use libtest_mimic::Trial;

use crate::sandbox::{self, Sandbox, jobs};

const CORPUS: &[&str] = &[
    "--offload-arch=gfx900 -c k.cpp",
    "--offload-arch=gfx900,gfx1030 -c k.cu -o k.o -O2 -g -std=c++17 -DA=1 -I. -fPIC",
    "--offload-arch=gfx90a:xnack+ k.hip -o k -ffast-math",
    "--amdgpu-target=gfx906 --genco k.cpp -o k.hsaco",
    "--offload-arch=gfx900 -E k.cpp",
    "--offload-arch=gfx900 -M k.cpp",
    "--offload-arch=gfx900 -MD -MF k.d -x hip -c g.c",
    "--offload-arch=gfx900 -x c++ -c k.cpp",
    "--offload-arch=gfx900 -c g.c -Os",
    "--offload-arch=gfx900 -fgpu-rdc -c k.cpp --amdhsa-code-object-version=5",
    "--offload-arch=gfx900 -fgpu-rdc a.o -o k",
    "--offload-arch=gfx900 --hipcc-no-func-supp -use-sharedlib -c k.cpp",
    "--offload-arch=gfx900 -shared a.o -o libk.so -L. -lm -Wl,-z,defs",
    "--offload-arch=gfx900 a.o k.cpp -o k",
    "HCC_AMDGPU_TARGET=gfx908,gfx1100 -c k.cpp",
    "HIP_COMPILE_CXX_AS_HIP=0 --offload-arch=gfx900 -c k.cpp",
    "HIPCC_COMPILE_FLAGS_APPEND=-DB HIPCC_LINK_FLAGS_APPEND=-lm --offload-arch=gfx900 k.cpp",
];

pub fn trials() -> Vec<Trial> {
    vec![crate::trial(
        "oracle/stock-hipcc",
        &["clang++-19", "rocm6", "debian-testing"],
        compare,
    )]
}

fn compare() -> Result<(), String> {
    let sandbox = Sandbox::new();
    for file in ["k.cpp", "k.cu", "k.hip", "g.c", "a.o"] {
        fs::write(sandbox.work().join(file), "").unwrap();
    }
    let root = sandbox::tools().join("rocm6").display().to_string();
    let scratch = sandbox.work().with_file_name("tmp").display().to_string();
    let run = |mut command: Command, line: &str| -> Vec<Vec<String>> {
        for word in line.split(' ') {
            match word.split_once('=').filter(|_| word.starts_with('H')) {
                Some((name, value)) => command.env(name, value),
                None => command.arg(word),
            };
        }
        command
            .arg("-###")
            .env("ROCM_PATH", &root)
            .env("HIP_CLANG_PATH", "/usr/lib/llvm-19/bin");
        jobs(&command.output().unwrap())
            .iter()
            .map(|job| without_listed_differences(job, &root, &scratch))
            .collect()
    };
    for line in CORPUS {
        let expected = run(
            sandbox.command(sandbox::tools().join("debian-testing/usr/bin/hipcc")),
            line,
        );
        let actual = run(sandbox.command("hipcc"), line);
        if expected != actual || expected.is_empty() {
            return Err(format!("{line}\nstock: {expected:?}\nours: {actual:?}"));
        }
    }
    Ok(())
}

/// Leaves out what `docs/switching.md` lists under "Differences in clang's jobs".
fn without_listed_differences(job: &[String], root: &str, scratch: &str) -> Vec<String> {
    let mut kept: Vec<String> = Vec::new();
    let mut runtime = BTreeSet::new();
    let mut words = job.iter().peekable();
    let has_wrapper = job
        .iter()
        .any(|word| word == "__clang_hip_runtime_wrapper.h");
    while let Some(word) = words.next() {
        let names_headers = words
            .peek()
            .is_some_and(|next| **next == format!("{root}/include"));
        let is_first_for_hip = word == "-idirafter" && has_wrapper && !kept.contains(word);
        if names_headers && ["-idirafter", "-isystem"].contains(&word.as_str()) && !is_first_for_hip
        {
            words.next();
        } else if word.contains(scratch) || word.starts_with("-cuid=") {
            kept.push("<varies>".to_owned());
        } else if word == "-lamdhip64" || *word == format!("-L{root}/lib") {
            runtime.insert(word.clone());
        } else {
            kept.push(word.clone());
        }
    }
    kept.into_iter().chain(runtime).collect()
}
