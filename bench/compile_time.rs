//! What parallel jobs and the header cache save, against plain clang 19.

use crate::measure::{Bench, HIPCC, LLVM, PROJECT};

const ONE: &str = "--offload-arch=gfx900";
const FOUR: &str = "--offload-arch=gfx900,gfx906,gfx90a,gfx1030";
const JOBS: &str = "HIPSHIM_JOBS=2";

pub fn all(bench: &Bench) {
    let new = format!("ROCM_PATH={}/rocm6 HIP_CLANG_PATH={LLVM}", bench.tools);
    let old = format!("ROCM_PATH=/usr HIP_CLANG_PATH={LLVM}");
    let cache = format!("HIPSHIM_CACHE={}", bench.path("cache"));
    let both = format!("{JOBS} {cache}");
    println!("\nCompile time against plain clang 19 (HIP 6.4; rocPRIM with HIP 5.2)");
    for (name, install, switches, targets, source, is_cold) in [
        ("4 targets, 2 jobs", &new, JOBS, FOUR, "k.cpp", false),
        ("1 target, warm cache", &new, &cache, ONE, "k.cpp", false),
        ("4 targets, both", &new, &both, FOUR, "k.cpp", false),
        ("1 target, cold cache", &new, &cache, ONE, "k.cpp", true),
        ("4 targets, both, cold", &new, &both, FOUR, "k.cpp", true),
        ("rocPRIM, 1 target, warm", &old, &cache, ONE, "rocprim.hip", false),
        ("rocPRIM, 4 targets, both", &old, &both, FOUR, "rocprim.hip", false),
    ] {
        let arguments = format!("{targets} -cuid=bench -c {PROJECT}/inputs/sources/{source}");
        let plain = format!("{} -o plain.o", bench.plain_clang(install, &arguments));
        let ours = format!("{install} {switches} {HIPCC} {arguments} -o ours.o");
        bench.medians(1, [&ours], || {});
        let rounds = if source == "k.cpp" { 5 } else { 3 };
        let [plain, ours] =
            bench.medians(rounds, [&plain, &ours], || bench.shell(if is_cold { "rm -rf cache" } else { ":" }));
        bench.shell("cmp plain.o ours.o");
        println!("  {name:26} {plain:6.0} ms -> {ours:6.0} ms: {:.2}x", plain / ours);
    }
    cmake_build(bench, &new, &cache);
}

fn cmake_build(bench: &Bench, install: &str, cache: &str) {
    bench.shell(&format!(
        "mkdir project; for n in $(seq 20); do sed s/scale/scale$n/ {PROJECT}/inputs/sources/k.cpp >project/k$n.cpp; done
         echo 'cmake_minimum_required(VERSION 3.21)
               project(twenty CXX)
               file(GLOB sources *.cpp)
               add_library(twenty ${{sources}})' >project/CMakeLists.txt
         {install} cmake -S project -B build -G Ninja -DCMAKE_CXX_COMPILER={HIPCC} -DCMAKE_CXX_FLAGS={ONE} >/dev/null"
    ));
    let build = |switches: &str, first: &str| format!("{install} {switches} /bin/sh -c '{first} ninja -C build -j2'");
    let lines = [build("", ""), build(cache, "rm -rf cache;"), build(cache, "")];
    // The cold build comes before the warm one in the first round, and so fills the cache for it.
    let [plain, cold, warm] =
        bench.medians(3, lines.each_ref().map(String::as_str), || bench.shell("ninja -C build -t clean >/dev/null"));
    for (name, ours) in [("20-file CMake build, cold", cold), ("20-file CMake build, warm", warm)] {
        println!("  {name:26} {plain:6.0} ms -> {ours:6.0} ms: {:.2}x", plain / ours);
    }
}
