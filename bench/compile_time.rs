//! What parallel jobs save without the fast mode, against plain clang 19.

use crate::measure::{Bench, HIPCC, LLVM, PROJECT};

pub const FOUR: &str = "--offload-arch=gfx900,gfx906,gfx90a,gfx1030";

pub fn small_kernel(bench: &Bench) {
    println!("\nA small kernel, against plain clang 19 with HIP 6.4");
    let install = format!("ROCM_PATH={}/rocm6 HIP_CLANG_PATH={LLVM}", bench.tools);
    let arguments = format!("{FOUR} -cuid=bench -c {PROJECT}/inputs/sources/k.cpp");
    let plain = format!("{} -o plain.o", bench.plain_clang(&install, &arguments));
    let ours = format!("{install} HIPSHIM_JOBS=2 {HIPCC} {arguments} -o ours.o");
    let [plain, ours] = bench.medians(9, [&plain, &ours], || {});
    bench.shell("cmp plain.o ours.o");
    report("4 targets, 2 jobs", plain, ours);
}

pub fn report(name: &str, plain: f64, ours: f64) {
    println!(
        "  {name:26} {plain:6.0} ms -> {ours:6.0} ms: {:.2}x",
        plain / ours
    );
}
