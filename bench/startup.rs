//! What the wrapper itself costs.

use std::fs;

use crate::measure::{Bench, HIPCC, LLVM, PROJECT};

const COMPILE: &str = "-O2 -std=c++17 -DNDEBUG -Iinclude -o k.o -c k.cpp";
const TARGET: &str = "--offload-arch=gfx900";
const NVIDIA_TARGET: &str = "--offload-arch=sm_90";
const TWO_TARGETS: &str = "--offload-arch=gfx900,gfx1030";

/// Lays out installs with real bitcode, in which the compiler is a program that only exits.
fn prepare(bench: &Bench) {
    let script = format!("{PROJECT}/bench/stub-installs.sh");
    bench.shell(&format!("{script} {}", bench.tools));
    let hipshim = env!("CARGO_BIN_EXE_hipshim");
    bench.shell(&format!(
        "ROCM_PATH=shipped/opt/rocm {hipshim} setup overlay >/dev/null"
    ));
}

pub fn startup(bench: &Bench) {
    against_floor(bench);
    against_other_wrappers(bench);
    dependencies(bench);
}

fn against_floor(bench: &Bench) {
    prepare(bench);
    let named = format!("ROCM_PATH={}", bench.path("amd/opt/rocm"));
    let in_opt = format!("HIPSHIM_SYSROOT={}", bench.path("amd"));
    let debian = format!("HIPSHIM_SYSROOT={}", bench.path("debian"));
    let mixed = format!("{named} HIP_CLANG_PATH={}", bench.path("newer/bin"));
    let shipped = format!("PATH={}:/usr/bin", bench.path("shipped/opt/rocm/bin"));
    let overlay = bench.path("overlay/bin/hipcc");
    let activation = fs::read_to_string(bench.path("overlay/activate.sh")).unwrap();
    let assignments = activation
        .lines()
        .filter_map(|line| line.strip_prefix("export "));
    let plain = assignments
        .filter(|it| !it.contains('$'))
        .map(|it| it.replace('\'', ""));
    let activated = Vec::from_iter(plain).join(" ");
    let nvidia = format!(
        "HIP_PLATFORM=nvidia HIPSHIM_SYSROOT={}",
        bench.path("nvidia")
    );
    let nvidia_named = format!(
        "HIP_PLATFORM=nvidia HIP_PATH={} CUDA_PATH={}",
        bench.path("nvidia/opt/rocm"),
        bench.path("nvidia/usr/local/cuda")
    );
    let cases = [
        ("ROCM_PATH set", HIPCC, named.as_str(), TARGET),
        ("no target", HIPCC, &named, ""),
        ("/opt/rocm, no variable", HIPCC, &in_opt, TARGET),
        ("Debian, no variable", HIPCC, &debian, TARGET),
        ("mixed pair, 2 targets", HIPCC, &mixed, TWO_TARGETS),
        ("as AMD ships it", HIPCC, &shipped, TARGET),
        ("the same, target.lst", HIPCC, &shipped, ""),
        ("an overlay of it", &overlay, "", TARGET),
        ("the same, activated", &overlay, &activated, TARGET),
        ("NVIDIA, paths set", HIPCC, &nvidia_named, NVIDIA_TARGET),
        ("NVIDIA, default places", HIPCC, &nvidia, NVIDIA_TARGET),
    ];

    println!("\nStub compiler (limits: 1.5x the floor, 5 MB)");
    let floor = format!("{} {TARGET} {COMPILE}", bench.path("floor"));
    for (name, hipcc, variables, target) in cases {
        let line = format!("{hipcc} {target} {COMPILE}");
        let [floor, ours] = bench.medians(2000, [&floor, &format!("{variables} {line}")], || {});
        let ratio = ours / floor;
        let memory = bench.peak_memory(variables, &line);
        print!("  {name:24} floor {floor:.3} ms, hipshim {ours:.3} ms: ");
        println!("{ratio:.2}x, {memory:.1} MB");
    }
}

fn against_other_wrappers(bench: &Bench) {
    let tools = &bench.tools;
    let variables = format!("ROCM_PATH={tools}/rocm6 HIP_CLANG_PATH={LLVM}");
    let arguments = format!("-### {TARGET} {COMPILE}");
    let clang = bench.plain_clang(&variables, &arguments);
    let ours = format!("{variables} {HIPCC} {arguments}");
    let stock = format!("{variables} {tools}/debian-testing/usr/bin/hipcc {arguments}");
    let [_, ours, stock] = bench.added_times(900, [&clang, &ours, &stock]);
    let [clang] = bench.medians(30, [&clang], || {});

    // The Perl hipcc is bound to clang 15, so it is measured against that.
    let old_clang = bench.plain_clang("ROCM_PATH=/usr", &arguments);
    let perl = format!("/usr/bin/hipcc {arguments}");
    let [_, perl] = bench.added_times(30, [&old_clang, &perl]);

    println!("\nTime added to real clang's {clang:.1} ms under -### (limit: 4% of hipcc 7's)");
    println!("  hipshim {ours:+.2} ms; hipcc 7 {stock:+.1} ms; Perl hipcc {perl:+.1} ms");
    println!(
        "  hipshim adds {:.1}% of what hipcc 7 adds",
        100.0 * ours / stock
    );
}

/// What it costs to add the device passes' headers to a dependency file. A real compile's time varies by far
/// more than that, so a script stands in for clang and replays the real clang's output.
fn dependencies(bench: &Bench) {
    let tools = &bench.tools;
    let real = format!("ROCM_PATH={tools}/rocm6 HIP_CLANG_PATH={LLVM}");
    let source = format!("{PROJECT}/inputs/sources/hello.hip");
    bench.shell(&format!(
        r"{real} {HIPCC} --cuda-host-only -M -MT k.o {source} >host.d
          {real} {HIPCC} --cuda-device-only -M -MT 'k.o hipshim-device-pass' {TARGET} {source} >device.d
          mkdir replay
          printf '#!/bin/sh\ncp host.d k.d\nexec cat device.d device.d\n' >replay/clang++
          chmod +x replay/clang++"
    ));
    let replay = format!(
        "ROCM_PATH={} HIP_CLANG_PATH={}",
        bench.path("amd/opt/rocm"),
        bench.path("replay")
    );
    let plain = format!("{replay} {HIPCC} {TWO_TARGETS} {COMPILE}");
    let [_, ours] = bench.added_times(900, [&plain, &format!("{plain} -MD -MF k.d")]);

    // From clang 22 on, a device pass lists nothing unless it is asked to.
    let pass = bench.plain_clang(
        &real,
        &format!("--cuda-device-only {TARGET} -M {source} -MF /dev/null"),
    );
    let listing = format!("{pass} -Xarch_device -Wp,-dependency-file,-,-MT,pass,-sys-header-deps");
    let [_, clangs] = bench.added_times(200, [&pass, &listing]);
    println!("\nTime that -MD adds, for two targets and HIP's headers (limit: 2 ms)");
    println!("  hipshim {ours:+.2} ms; one pass of clang {clangs:+.2} ms");
}

pub fn scale(bench: &Bench) {
    prepare(bench);
    let named = format!("ROCM_PATH={}", bench.path("amd/opt/rocm"));
    println!("\nLong commands, from a response file that has to be rewritten");
    let [small, large] = [10_000, 100_000].map(|count| {
        bench.shell(&format!(
            "seq {} | sed 's/.*/-DSOME_NAME_& object_&.o source_&.cpp -Ldir_&/' >{count}.rsp",
            count / 4
        ));
        let line = format!("{HIPCC} {TARGET} @{count}.rsp");
        let ([time], memory) = (
            bench.medians(15, [&format!("{named} {line}")], || {}),
            bench.peak_memory(&named, &line),
        );
        println!("  {count:7} arguments: {time:.1} ms, {memory:.1} MB");
        (time, memory)
    });
    println!(
        "  10x the arguments: {:.1}x the time, {:.1}x the memory",
        large.0 / small.0,
        large.1 / small.1
    );

    println!("\nRefusals (limit: 1 s)");
    bench.shell(
        "echo @cycle >cycle
         for n in $(seq 40); do echo @f$((n + 1)) @f$((n + 1)) >f$n; done
         echo -DX >f41",
    );
    for file in ["/dev/zero", "cycle", "f1"] {
        let [time] = bench.medians(
            5,
            [&format!(
                "{named} /bin/sh -c '{HIPCC} @{file}; test $? -eq 1'"
            )],
            || {},
        );
        println!("  @{file}: {time:.1} ms");
    }
}
