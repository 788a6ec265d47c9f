//! What the fast mode saves on a source with no device code, in CPU time.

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
        let plain = bench.cpu_time(&bench.plain_clang(&install, &arguments));
        for (name, program, jobs) in [
            ("hipcc, two jobs", HIPCC, 2),
            ("hipcxx, two jobs", HIPCXX, 2),
            ("hipcc, one job", HIPCC, 1),
        ] {
            let variables = format!("{install} {} HIPSHIM_JOBS={jobs}", fast(bench));
            bench.shell("rm -rf cache");
            let ours = bench.cpu_time(&format!("{variables} {program} {arguments}"));
            report(name, plain, ours);
        }
    }
}
