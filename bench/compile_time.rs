//! What parallel jobs and the cache save without the fast mode, against plain clang 19.

use crate::measure::{Bench, HIPCC, LLVM, PROJECT};

const ONE: &str = "--offload-arch=gfx900";
pub const FOUR: &str = "--offload-arch=gfx900,gfx906,gfx90a,gfx1030";
const JOBS: &str = "HIPSHIM_JOBS=2";

fn settings(bench: &Bench) -> [String; 3] {
    let cache = format!("HIPSHIM_CACHE={}", bench.path("cache"));
    [
        format!("ROCM_PATH={}/rocm6 HIP_CLANG_PATH={LLVM}", bench.tools),
        format!("{JOBS} {cache}"),
        cache,
    ]
}

pub fn small_kernel(bench: &Bench) {
    let [install, both, cache] = settings(bench);
    println!("\nA small kernel, against plain clang 19 with HIP 6.4");
    for (name, switches, targets) in [
        ("4 targets, 2 jobs", JOBS, FOUR),
        ("1 target, warm cache", &cache, ONE),
        ("4 targets, both", &both, FOUR),
    ] {
        compare(bench, name, [&install, switches, targets, "k.cpp"], 9, ":");
    }
    compare(
        bench,
        "1 target, cold cache",
        [&install, &cache, ONE, "k.cpp"],
        3,
        "rm -rf cache",
    );
    compare(
        bench,
        "4 targets, both, cold",
        [&install, &both, FOUR, "k.cpp"],
        3,
        "rm -rf cache",
    );
}

fn compare(
    bench: &Bench,
    name: &str,
    [install, switches, targets, source]: [&str; 4],
    rounds: usize,
    prepare: &str,
) {
    let arguments = format!("{targets} -cuid=bench -c {PROJECT}/inputs/sources/{source}");
    let plain = format!("{} -o plain.o", bench.plain_clang(install, &arguments));
    let ours = format!("{install} {switches} {HIPCC} {arguments} -o ours.o");
    bench.medians(1, [&ours], || {});
    let [plain, ours] = bench.medians(rounds, [&plain, &ours], || bench.shell(prepare));
    bench.shell("cmp plain.o ours.o");
    report(name, plain, ours);
}

pub fn report(name: &str, plain: f64, ours: f64) {
    println!(
        "  {name:26} {plain:6.0} ms -> {ours:6.0} ms: {:.2}x",
        plain / ours
    );
}
