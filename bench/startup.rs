//! What the wrapper itself costs.

use crate::measure::{Bench, HIPCC, LLVM, PROJECT};

const COMPILE: &str = "-O2 -std=c++17 -DNDEBUG -Iinclude -MD -MF k.d -o k.o -c k.cpp";
const TARGET: &str = "--offload-arch=gfx900";

/// Lays out installs with real bitcode, in which clang is a program that only exits.
fn prepare(bench: &Bench) {
    let rocm6 = format!("{}/rocm6", bench.tools);
    bench.shell(&format!(
        "echo 'int main(void) {{ return 0; }}' | cc -O2 -x c - -o stub
         STUB=$PWD/stub rustc --edition 2024 -O -C lto -C panic=abort -C strip=symbols {PROJECT}/bench/floor.rs
         llvm() {{ mkdir -p $1/bin $1/lib/clang/$2; cp stub $1/bin/clang; ln -s clang $1/bin/clang++; }}
         mkdir -p amd/opt/rocm; cp -a {rocm6}/* amd/opt/rocm; llvm amd/opt/rocm/lib/llvm 19; llvm newer 22
         mkdir -p debian/usr/lib; llvm debian/usr/lib/llvm-15 15.0.6
         ln -s /usr/include /usr/share debian/usr; ln -s /usr/lib/*-linux-gnu debian/usr/lib
         touch k.cpp"
    ));
}

pub fn startup(bench: &Bench) {
    prepare(bench);
    let floor = format!("{} {TARGET} {COMPILE}", bench.path("floor"));
    let named = format!("ROCM_PATH={}", bench.path("amd/opt/rocm"));
    println!("\nStub compiler (limits: 1.5x the floor, 5 MB)");
    for (name, variables, target) in [
        ("ROCM_PATH set", named.clone(), TARGET),
        ("no target", named.clone(), ""),
        (
            "/opt/rocm, no variable",
            format!("HIPSHIM_SYSROOT={}", bench.path("amd")),
            TARGET,
        ),
        (
            "Debian, no variable",
            format!("HIPSHIM_SYSROOT={}", bench.path("debian")),
            TARGET,
        ),
        (
            "mixed pair, 2 targets",
            format!("{named} HIP_CLANG_PATH={}", bench.path("newer/bin")),
            "--offload-arch=gfx900,gfx1030",
        ),
    ] {
        let line = format!("{HIPCC} {target} {COMPILE}");
        let [floor, ours] = bench.medians(2000, [&floor, &format!("{variables} {line}")], || {});
        let memory = bench.peak_memory(&variables, &line);
        println!(
            "  {name:24} floor {floor:.3} ms, hipshim {ours:.3} ms: {:.2}x, {memory:.1} MB",
            ours / floor
        );
    }

    // The Perl hipcc is bound to clang 15, so it is measured against that.
    println!("\nReal clang, `-###`: time added to plain clang (limit: a 25th of hipcc 7's)");
    let variables = format!("ROCM_PATH={}/rocm6 HIP_CLANG_PATH={LLVM}", bench.tools);
    let arguments = format!("-### {TARGET} {COMPILE}");
    let (clang, old_clang) = (
        bench.plain_clang(&variables, &arguments),
        bench.plain_clang("ROCM_PATH=/usr", &arguments),
    );
    let stock = format!(
        "{variables} {}/debian-testing/usr/bin/hipcc {arguments}",
        bench.tools
    );
    let [_, ours, stock] = bench.added_times(
        900,
        [&clang, &format!("{variables} {HIPCC} {arguments}"), &stock],
    );
    let [_, perl] = bench.added_times(30, [&old_clang, &format!("/usr/bin/hipcc {arguments}")]);
    let [clang] = bench.medians(30, [&clang], || {});
    println!(
        "  plain clang {clang:.1} ms; hipshim {ours:+.2} ms; hipcc 7 {stock:+.1} ms; Perl hipcc {perl:+.1} ms"
    );
    println!("  hipshim adds 1/{:.0} of what hipcc 7 adds", stock / ours);
}

pub fn scale(bench: &Bench) {
    prepare(bench);
    let named = format!("ROCM_PATH={}", bench.path("amd/opt/rocm"));
    println!("\nLong commands, from a response file that has to be rewritten");
    let [small, large] = [10_000, 100_000].map(|count| {
        bench.shell(&format!(
            "seq {} | sed 's/.*/-DSOME_NAME_& object_&.o source_&.cpp -Lfolder_&/' >{count}.rsp",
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
    bench.shell("echo @cycle >cycle; for n in $(seq 40); do echo @f$((n + 1)) @f$((n + 1)) >f$n; done; echo -DX >f41");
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
