//! What the fast mode saves on a source with no device code, in CPU time.

use std::fs;

use crate::compile_time::{FOUR, report};
use crate::measure::{Bench, HIPCC, HIPCXX};
use crate::real_code::{NEWER, copy_ggml, fast, with_clang};

/// One of ggml's sources for the host, which hipcc compiles as HIP.
const SOURCE: &str = "ggml/src/ggml-backend-reg.cpp";
const FLAGS: &str = "-x hip -O3 -DNDEBUG -std=gnu++17 -fPIC -Iggml/include -Iggml/src";

pub fn host_source(bench: &Bench) {
    copy_ggml(bench);
    let arguments = format!("{FLAGS} {FOUR} -c {SOURCE}");
    for (major, _) in NEWER {
        println!(
            "\nNo device code, four targets, empty cache: CPU time against plain clang {major}"
        );
        let install = with_clang(bench, "rocm7", major);
        let plain = cpu_time(bench, &bench.plain_clang(&install, &arguments));
        for (name, program, jobs) in [
            ("hipcc, two jobs", HIPCC, 2),
            ("hipcxx, two jobs", HIPCXX, 2),
            ("hipcc, one job", HIPCC, 1),
        ] {
            let variables = format!("{install} {} HIPSHIM_JOBS={jobs}", fast(bench));
            let ours = cpu_time(bench, &format!("env {variables} {program} {arguments}"));
            report(name, plain, ours);
        }
    }
}

/// Milliseconds of one run, with all its children.
fn cpu_time(bench: &Bench, line: &str) -> f64 {
    bench.shell(&format!(
        "rm -rf cache; /usr/bin/time -o times -f '%U %S' {line}"
    ));
    let times = fs::read_to_string(bench.path("times")).unwrap();
    let seconds = times
        .split_whitespace()
        .map(|it| it.parse::<f64>().unwrap());
    seconds.sum::<f64>() * 1e3
}
