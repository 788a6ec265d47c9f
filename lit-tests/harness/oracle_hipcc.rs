//! Compares our jobs with those of AMD's C++ hipcc, on the same clang.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use crate::Outcome;
use crate::jobs::{self, Job};
use crate::needs::{self, Clang, Need};
use crate::sandbox::{self, Sandbox};
use crate::suite::Test;

/// Commands, each after the variables that it is run with.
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

pub fn tests() -> Vec<Test> {
    let test = |stack: Stack| {
        let pair = format!("{}+{}", stack.toolchain, stack.clang);
        let test = Test::new(format!("oracle/stock-hipcc {pair}"), move || compare(stack));
        test.needing(Need::all(&[&pair]))
    };
    let stacks = [
        ("rocm6", "19", "debian-testing"),
        ("rocm7", "oldest", "debian-unstable"),
    ];
    let stacks = stacks.map(|(toolchain, clang, suite)| Stack {
        toolchain,
        clang,
        suite,
    });
    stacks.map(test).into()
}

#[derive(Clone, Copy)]
struct Stack {
    toolchain: &'static str,
    clang: &'static str,
    /// The unpacked suite that has this toolchain's hipcc.
    suite: &'static str,
}

fn compare(stack: Stack) -> Outcome {
    let sandbox = Sandbox::new();
    for file in ["k.cpp", "k.cu", "k.hip", "g.c", "a.o"] {
        fs::write(sandbox.work().join(file), "").unwrap();
    }
    let stock = sandbox::tools().join(stack.suite).join("usr/bin/hipcc");
    for line in CORPUS {
        let expected = comparable_jobs(&sandbox, stack, sandbox.command(&stock), line);
        let actual = comparable_jobs(&sandbox, stack, sandbox.command("hipcc"), line);
        if expected != actual || expected.is_empty() {
            return Err(format!("{line}\nstock: {expected:?}\nours: {actual:?}"));
        }
    }
    Ok(())
}

fn comparable_jobs(sandbox: &Sandbox, stack: Stack, mut hipcc: Command, line: &str) -> Vec<Job> {
    let root = needs::fact(stack.toolchain, "REAL_ROOT");
    hipcc.env("ROCM_PATH", &root);
    hipcc.env("HIP_CLANG_PATH", Clang::named(stack.clang).directory);
    for word in line.split(' ') {
        match word.split_once('=') {
            Some((name, value)) if !name.starts_with('-') => hipcc.env(name, value),
            _ => hipcc.arg(word),
        };
    }
    let jobs = jobs::listed_by(hipcc.arg("-###"));
    let scratch = sandbox.beside_work("tmp").display().to_string();
    let comparable = |job: &Job| without_listed_differences(job, &root, &scratch);
    jobs.iter().map(comparable).collect()
}

/// Leaves out what is meant to differ, as `CONTRIBUTING.md` says.
fn without_listed_differences(job: &Job, root: &str, scratch: &str) -> Job {
    let headers = format!("{root}/include");
    let library_dir = format!("-L{root}/lib");
    let is_hip_pass = job
        .iter()
        .any(|word| word == "__clang_hip_runtime_wrapper.h");

    let mut kept = Job::new();
    let mut runtime = BTreeSet::new();
    let mut words = job.iter().peekable();
    while let Some(word) = words.next() {
        let is_search_flag = word == "-idirafter" || word == "-isystem";
        let adds_headers = is_search_flag && words.peek() == Some(&&headers);
        let is_clangs_own = word == "-idirafter" && is_hip_pass && !kept.contains(word);
        if adds_headers && !is_clangs_own {
            words.next();
        } else if word.contains(scratch) || word.starts_with("-cuid=") {
            kept.push("<varies>".to_owned());
        } else if word == "-lamdhip64" || *word == library_dir {
            runtime.insert(word.clone());
        } else {
            kept.push(word.clone());
        }
    }
    kept.extend(runtime);
    kept
}
