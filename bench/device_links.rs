//! What the fast mode saves on a link of relocatable code.

use std::fs;

use crate::compile_time::{FOUR, report};
use crate::edit_loop::raise_number;
use crate::measure::{Bench, HIPCC, HIPCXX};
use crate::real_code::{NEWER, ONE, THRUST, fast, with_clang};

const MAIN: &str = "#include <hip/hip_runtime.h>
__global__ void fill(float *values) { values[threadIdx.x] = 1/*kernel*/; }
int main() { return 1/*host*/; }
";

pub fn relocatable(bench: &Bench) {
    fs::write(bench.path("thrust.hip"), THRUST).unwrap();
    fs::write(bench.path("main.hip"), MAIN).unwrap();
    let root = format!("{}/rocm7", bench.tools);
    // ROCm 7's runtime needs a newer linker and C library than the system's.
    let linker = format!("COMPILER_PATH={root}/linker LD_LIBRARY_PATH={root}/lib");
    for (major, _) in NEWER {
        println!("\nA link of -fgpu-rdc objects after an edit, against plain clang {major}");
        let install = format!("{} {linker}", with_clang(bench, "rocm7", major));
        for (name, program, targets, mark) in [
            ("Host edit", HIPCC, ONE, "host"),
            ("The same, hipcxx", HIPCXX, ONE, "host"),
            ("Kernel edit", HIPCC, ONE, "kernel"),
            ("4 targets, host edit", HIPCC, FOUR, "host"),
            ("The same, hipcxx", HIPCXX, FOUR, "host"),
            ("4 targets, kernel edit", HIPCC, FOUR, "kernel"),
        ] {
            let flags = format!("{targets} -fgpu-rdc -O3");
            let variables = format!("{install} {}", fast(bench));
            let compile = |file| bench.shell(&format!("{variables} {HIPCC} {flags} -c {file}"));
            compile("thrust.hip main.hip");
            let edit = || {
                raise_number(bench, "main.hip", mark);
                compile("main.hip");
            };
            let arguments = format!("{flags} main.o thrust.o");
            let plain = bench.plain_clang(&install, &arguments);
            let plain = format!("{linker} {plain} -o plain");
            let ours = format!("{variables} {program} {arguments} -o ours");
            bench.medians(1, [&ours], edit);
            let [plain_time, our_time] = bench.medians(3, [&plain, &ours], edit);
            report(name, plain_time, our_time);

            bench.medians(1, [&plain, &ours], || {});
            bench.shell("cmp plain ours");
        }
    }
}
