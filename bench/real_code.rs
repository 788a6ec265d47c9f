//! What the fast mode saves on real code, against plain clang. Needs `lit-tests/setup/ggml.sh`.

use std::fs;

use crate::compile_time::{FOUR, report};
use crate::edit_loop::{Loop, Variant};
use crate::measure::{Bench, HIPCC, HIPSHIM, LLVM, PROJECT};

pub const ONE: &str = "--offload-arch=gfx90a";
const GGML_FLAGS: &str = "-x hip -DGGML_USE_HIP -DGGML_HIP_NO_VMM -O3 -DNDEBUG -std=gnu++17 -fPIC";

/// The newer clangs, each with a GPU for which it compiles ggml. Clang 23 rejects `mma.cuh` for most.
pub const NEWER: [(u32, &str); 2] = [(22, "gfx90a"), (23, "gfx1030")];

/// With ROCm 7.2, this source has about 630 kernels.
pub const THRUST: &str = "#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
__global__ void scale(float *values) { values[threadIdx.x] *= 2/*edit*/; }
float run(thrust::device_vector<float> &values) {
    scale<<<1, 64>>>(values.data().get());
    thrust::sort(values.begin(), values.end());
    thrust::inclusive_scan(values.begin(), values.end(), values.begin());
    return thrust::reduce(values.begin(), values.end());
}
";

/// If `HINT` becomes an unroll pragma, the optimiser warns that it cannot unroll the loop.
const SEARCH: &str = r#"__global__ void search(int *p, int n) {
    HINT for (int i = 0; i < n; i++) { if (p[i] == 3) break; p[i] = i; __syncthreads(); if (p[i + 1]) return; }
}
int on_host() { return 1/*edit*/; }
"#;

const NORM: &str = "ggml/src/ggml-cuda/norm.cu";
const MMQ_HEADER: &str = "ggml/src/ggml-cuda/mmq.cuh";
const MMQ_SOURCE: &str = "ggml/src/ggml-cuda/template-instances/mmq-instance-q8_0.cu";
const COMMON_HEADER: &str = "ggml/src/ggml-cuda/common.cuh";

pub fn edits(bench: &Bench) {
    let ggml = copy_ggml(bench);
    // Debian's rocPRIM is made for its HIP.
    let debian = format!("ROCM_PATH=/usr HIP_CLANG_PATH={LLVM}");
    bench.shell(&format!(
        r"sed 's|return 0;|return 1/*edit*/;|' {PROJECT}/inputs/sources/rocprim.hip >rocprim.hip
          sed -i 's|rsqrtf(var + eps)|rsqrtf(var + eps*1/*edit*/)|' {NORM}
          sed -i 's|dst\[ids_dst\[j\]\*stride + i\] = sum|dst[ids_dst[j]*stride + i] = 1/*edit*/*sum|' {MMQ_HEADER}
          echo 'static const int edited = 1/*edit*/;' >>{COMMON_HEADER}"
    ));
    let in_ggml = |name, extra: &str, source: &str, edited, rounds| Loop {
        name,
        install: &ggml,
        arguments: format!("{} {extra} -c {}", ggml_flags(bench), bench.path(source)),
        edited,
        rounds,
        variant: Variant::Fast,
    };
    let in_rocprim = |name, targets: &str| Loop {
        name,
        install: &debian,
        arguments: format!("{targets} -c rocprim.hip"),
        edited: "rocprim.hip",
        rounds: 3,
        variant: Variant::Fast,
    };

    println!("\nAn edit, with HIPSHIM_FAST=1 and a warm cache, against plain clang 19");
    in_ggml("norm.cu, a kernel", "", NORM, NORM, 5).measure(bench, "");
    in_ggml("The same with -g", "-g", NORM, NORM, 5).measure(bench, "");
    in_rocprim("rocPRIM, host code", ONE).measure(bench, "");
    in_rocprim("The same, 4 targets", FOUR).measure(bench, "");
    in_ggml("mmq.cuh, a kernel", "", MMQ_SOURCE, MMQ_HEADER, 3).measure(bench, "");
    in_ggml("common.cuh", "", NORM, COMMON_HEADER, 3).measure(bench, "");

    bench.shell(&format!("echo '#define WARP_SIZE (32)' >>{NORM}"));
    bench.shell(&format!("echo 'void leak() {{ hipFree(0); }}' >>{NORM}"));
    in_ggml("norm.cu with warnings", "-Wall", NORM, NORM, 3).measure(bench, "");
    bench.shell(&format!("echo 'void typo() {{ hipFre(0); }}' >>{NORM}"));
    in_ggml("norm.cu with a typo", "", NORM, NORM, 3).measure(bench, "!");
}

/// Edits of a few kernels among many, and of host code beside a kernel with a warning.
pub fn kernel_edits(bench: &Bench) {
    copy_ggml(bench);
    fs::write(bench.path("thrust.hip"), THRUST).unwrap();
    let beside_kernel = THRUST.replace("/*edit*/", "") + SEARCH;
    for (file, hint) in [("quiet.hip", ""), ("noisy.hip", "_Pragma(\"unroll\")")] {
        fs::write(bench.path(file), beside_kernel.replace("HINT", hint)).unwrap();
    }
    // The edited line is in the 32 short kernels, and not in the 32 long ones.
    bench.shell(&format!(
        r"sed -i 's|dst\[j\*stride_col_dst + i\] += sum|dst[j*stride_col_dst + i] += 2/*edit*/*sum|' {MMQ_HEADER}"
    ));

    for (major, gpu) in NEWER {
        println!("\nAn edit, with HIPSHIM_FAST=1 and a warm cache, against plain clang {major}");
        let rocm7 = with_clang(bench, "rocm7", major);
        let in_thrust = |name, file, variant| Loop {
            name,
            install: &rocm7,
            arguments: format!("{ONE} -O3 -c {file}"),
            edited: file,
            rounds: 3,
            variant,
        };
        in_thrust("rocThrust, groups", "thrust.hip", Variant::Groups).measure(bench, "");
        let flags = ggml_flags(bench).replace("gfx90a", gpu);
        let in_mmq = Loop {
            name: "mmq.cuh, groups",
            install: &with_clang(bench, "rocm6-blas/rocm", major),
            arguments: format!("{flags} -c {}", bench.path(MMQ_SOURCE)),
            edited: MMQ_HEADER,
            rounds: 3,
            variant: Variant::Groups,
        };
        in_mmq.measure(bench, "");
        in_thrust("Host code", "quiet.hip", Variant::Fast).measure(bench, "");
        in_thrust("The same, with a warning", "noisy.hip", Variant::Fast).measure(bench, "");
        bench.shell("grep -q 'loop not unrolled' ours.err");
    }
}

/// Every eighth source of ggml's backend, with both cores busy.
pub fn clean_build(bench: &Bench) {
    copy_ggml(bench);
    for (major, gpu) in NEWER {
        let install = with_clang(bench, "rocm6-blas/rocm", major);
        let build = build_command(bench, 8).replace("gfx90a", gpu);
        let into = |file: &str| format!("/bin/sh -c 'rm -f *.o; {build} 2>{file}'");
        let plain = format!("{install} {}", into("plain.err"));
        let ours = format!("{install} {} {}", fast(bench), into("ours.err"));

        println!("\nA clean build of every eighth of ggml's kernels, against plain clang {major}");
        bench.shell("rm -rf cache");
        let [plain] = bench.medians(1, [&plain], || {});
        for name in ["Empty cache", "Second build"] {
            let [time] = bench.medians(1, [&ours], || {});
            report(name, plain, time);
            // Two compiles write at once, so their lines may come in any order.
            bench.shell("diff <(sort plain.err) <(sort ours.err)");
        }
        bench.shell("grep -c warning: plain.err || true");
        show_cache(bench);
    }
}

/// Shows how much of the default limit a whole project takes.
pub fn whole_project(bench: &Bench) {
    let install = copy_ggml(bench);
    let build = build_command(bench, 1);
    println!("\nThe cache after a clean build of all of ggml's kernels");
    bench.medians(1, [&format!("{install} {} {build}", fast(bench))], || {});
    show_cache(bench);
}

/// Lists every `step`th source of ggml's backend in the file `sources`.
pub fn list_sources(bench: &Bench, step: usize) {
    let dir = bench.path("ggml/src/ggml-cuda");
    // A default build leaves out most instances of fattn-vec, and fattn.cu needs macros that say which.
    bench.shell(&format!(
        "ls {dir}/*.cu {dir}/template-instances/*.cu |
             grep -v -e fattn-vec-instance -e /fattn.cu |
             sed -n '1~{step}p' >sources"
    ));
}

/// A command that compiles every `step`th source, two at a time.
fn build_command(bench: &Bench, step: usize) -> String {
    list_sources(bench, step);
    let flags = ggml_flags(bench);
    format!("xargs -a sources -n 1 -P 2 {HIPCC} {flags} -c")
}

fn show_cache(bench: &Bench) {
    bench.shell(&format!("wc -l sources; {} {HIPSHIM} cache", fast(bench)));
}

/// Copies ggml into the scratch directory, and returns the variables that name an install to build it with.
pub fn copy_ggml(bench: &Bench) -> String {
    let tools = &bench.tools;
    bench.shell(&format!("cp -r {tools}/llama/llama.cpp/ggml ."));
    format!("ROCM_PATH={tools}/rocm6-blas/rocm HIP_CLANG_PATH={LLVM}")
}

/// The variables for a root among the tools, with a clang of Debian's unstable suite.
pub fn with_clang(bench: &Bench, root: &str, major: u32) -> String {
    let tools = &bench.tools;
    format!(
        "ROCM_PATH={tools}/{root} HIP_CLANG_PATH={tools}/debian-unstable/usr/lib/llvm-{major}/bin"
    )
}

pub fn ggml_flags(bench: &Bench) -> String {
    let ggml = bench.path("ggml");
    format!("{GGML_FLAGS} {ONE} -I{ggml}/include -I{ggml}/src")
}

pub fn fast(bench: &Bench) -> String {
    format!("HIPSHIM_FAST=1 HIPSHIM_CACHE={}", bench.path("cache"))
}
