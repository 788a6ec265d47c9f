//! Compares the liberties of the GPU's math library with those that real clang gives the pass
//! itself, for generated sequences of math options.

use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use crate::Outcome;
use crate::jobs::{self, Job};
use crate::needs::{self, Clang, Need};
use crate::random::sample;
use crate::sandbox::Sandbox;
use crate::suite::Test;

const CASES: usize = 40;

const FIRST: [&str; 3] = [
    "-ffast-math",
    "-ffinite-math-only",
    "-funsafe-math-optimizations",
];

/// Each option after which a pass has less than `-ffast-math` gave it, and each that gives it back.
const LATER: &str = "-ffast-math -fno-fast-math -ffinite-math-only -fno-finite-math-only \
    -funsafe-math-optimizations -fno-unsafe-math-optimizations -fhonor-infinities \
    -fno-honor-infinities -fhonor-nans -fno-honor-nans -fapprox-func -fno-approx-func \
    -fassociative-math -fno-associative-math -freciprocal-math -fno-reciprocal-math -fsigned-zeros \
    -fno-signed-zeros -ftrapping-math -fno-trapping-math -ffp-exception-behavior=strict \
    -ffp-model=precise -ffp-model=strict -ffp-model=fast";

/// What takes a liberty, and the options of the pass that allow it.
const LIBERTIES: [(&str, &[&str]); 3] = [
    ("finite_only_on", &["-menable-no-infs", "-menable-no-nans"]),
    ("unsafe_math_on", &["-funsafe-math-optimizations"]),
    ("-fgpu-approx-transcendentals", &["-fapprox-func"]),
];

pub fn tests() -> Vec<Test> {
    let test = |(toolchain, clang): (&'static str, &'static str)| {
        let pair = format!("{toolchain}+{clang}");
        let compare = move || compare(toolchain, &Clang::named(clang));
        Test::new(format!("oracle/math {pair}"), compare).needing(Need::all(&[&pair]))
    };
    let pairs = [("rocm6", "19"), ("rocm7", "newest")];
    pairs.map(test).into()
}

fn compare(toolchain: &str, llvm: &Clang) -> Outcome {
    let sandbox = Sandbox::new();
    let later: Vec<&str> = LATER.split(' ').collect();
    let mut runner = TestRunner::deterministic();
    let mut lines: Vec<Vec<&str>> = later.iter().map(|it| vec![FIRST[0], it]).collect();
    while lines.len() < later.len() + CASES {
        let mut line = vec![sample(&mut runner, prop::sample::select(&FIRST))];
        let options = prop::collection::vec(prop::sample::select(later.clone()), 1..4);
        line.extend(sample(&mut runner, options));
        line.extend(sample(&mut runner, prop::option::of(Just("-fgpu-rdc"))));
        lines.push(line);
    }

    let pass = |program: &std::path::Path, line: &[&str]| {
        let mut command = sandbox.command(program);
        command.env("ROCM_PATH", needs::fact(toolchain, "REAL_ROOT"));
        command.env("HIP_CLANG_PATH", &llvm.directory);
        command.args("-### -c -x hip /dev/null --offload-arch=gfx90a".split(' '));
        jobs::listed_by(command.args(line)).remove(0)
    };
    let mut corrected = 0;
    for line in lines {
        let clangs = pass(&llvm.directory.join("clang++"), &line);
        let ours = pass("hipcxx".as_ref(), &line);
        for (liberty, allowances) in LIBERTIES {
            let is_allowed = allowances.iter().all(|it| clangs.contains(&(*it).into()));
            let is_due = has(&clangs, liberty) && is_allowed;
            // Only speed is lost where a model grants it anew, or relocatable code rules out our list.
            let may_go = |it: &&str| it.starts_with("-ffp-model") || *it == "-fgpu-rdc";
            let is_right = match has(&ours, liberty) {
                true => is_due,
                false => !is_due || line.iter().any(may_go),
            };
            if !is_right {
                return Err(format!("{line:?}: {liberty}\n{}", ours.join(" ")));
            }
            corrected += usize::from(has(&clangs, liberty) && !is_allowed);
        }
    }
    if corrected < CASES / 2 {
        return Err(format!("clang was wrong only {corrected} times"));
    }
    Ok(())
}

fn has(job: &Job, text: &str) -> bool {
    job.iter().any(|word| word.contains(text))
}
