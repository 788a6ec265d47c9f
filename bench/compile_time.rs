//! What parallel jobs and the header cache save, against plain clang 19.

use crate::measure::{Bench, HIPCC, LLVM, PROJECT};

const ONE: &str = "--offload-arch=gfx900";
const FOUR: &str = "--offload-arch=gfx900,gfx906,gfx90a,gfx1030";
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

pub fn heavy(bench: &Bench) {
    let [install, both, cache] = settings(bench);
    // Debian's rocPRIM is made for its HIP.
    let debian = format!("ROCM_PATH=/usr HIP_CLANG_PATH={LLVM}");
    println!("\nrocPRIM with HIP 5.2, and a CMake build with HIP 6.4, against plain clang 19");
    compare(
        bench,
        "rocPRIM, 1 target, warm",
        [&debian, &cache, ONE, "rocprim.hip"],
        3,
        ":",
    );
    compare(
        bench,
        "rocPRIM, 4 targets, both",
        [&debian, &both, FOUR, "rocprim.hip"],
        3,
        ":",
    );
    cmake_build(bench, &install, &cache);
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

fn report(name: &str, plain: f64, ours: f64) {
    println!(
        "  {name:26} {plain:6.0} ms -> {ours:6.0} ms: {:.2}x",
        plain / ours
    );
}

fn cmake_build(bench: &Bench, install: &str, cache: &str) {
    bench.shell(&format!(
        "mkdir project
         for n in $(seq 20); do
             sed s/scale/scale$n/ {PROJECT}/inputs/sources/k.cpp >project/k$n.cpp
         done
         echo 'cmake_minimum_required(VERSION 3.21)
               project(twenty CXX)
               file(GLOB sources *.cpp)
               add_library(twenty ${{sources}})' >project/CMakeLists.txt
         {install} cmake -S project -B build -G Ninja \
             -DCMAKE_CXX_COMPILER={HIPCC} -DCMAKE_CXX_FLAGS={ONE} >/dev/null"
    ));
    let build = |switches: &str, first: &str| {
        format!("{install} {switches} /bin/sh -c '{first} ninja -C build -j2'")
    };
    let lines = [
        build("", ""),
        build(cache, "rm -rf cache;"),
        build(cache, ""),
    ];
    // The cold build comes before the warm one in the first round, and so fills the cache for it.
    let [plain, cold, warm] = bench.medians(3, lines.each_ref().map(String::as_str), || {
        bench.shell("ninja -C build -t clean >/dev/null")
    });
    report("20-file CMake build, cold", plain, cold);
    report("20-file CMake build, warm", plain, warm);
}
