//! What `doctor`, `list` and `env` print, on machines in memory.

use clap::ValueEnum;
use insta::assert_snapshot;

use super::doctor::install_text;
use super::list;
use crate::tools::doctor::Report;
use crate::tools::env::{Format, pin};
use crate::tools::toolchain::findings::Findings;

use crate::backend::invoked_as::InvokedAs;
use crate::backend::vendor::Command;
use crate::base::Os;
use crate::cli::hipshim::explanation::Explanation;
use crate::cli::json::render_report;
use crate::testing::fake_machine::FakeMachine;
use crate::testing::words;

const WRAPPER: &str = "in C:/TheRock/build/lib/llvm;; program bin/llvm-rc.exe;; file lib/clang/22/include/__clang_hip_runtime_wrapper.h";

fn findings(fixtures: &str, extra: &str) -> Findings {
    let machine = FakeMachine::with(fixtures).and(extra);
    let command = Command::parse(&machine, InvokedAs::Hipcc, &words("k.hip")).unwrap();
    command.toolchain(&machine).unwrap().check(&machine)
}

#[test]
fn doctor_looks_for_gcc_where_clang_does() {
    let gcc = |prefix: &str, release: u32| {
        let triple = format!("{}-linux-gnu", std::env::consts::ARCH);
        format!("file {prefix}/lib/gcc/{triple}/{release}/crtbegin.o")
    };
    let toolset = gcc("opt/rh/gcc-toolset-13/root/usr", 13);
    let found = findings("amd-6", &format!("{};; {toolset}", gcc("usr", 14)));
    assert!(found.host_library.unwrap().contains("GCC 13 (/opt/rh/"));
}

#[test]
fn doctor_names_each_fault() {
    let gcc = format!(
        "in /usr/lib/gcc/{}-linux-gnu;; file 12/crtbegin.o;; file 14/crtbegin.o;; in /usr;; file include/c++/12/cmath",
        std::env::consts::ARCH
    );
    let clash = format!(
        r"{WRAPPER} = #include <cmath>\n#include <__clang_cuda_math_forward_declares.h>;; env VCToolsVersion = 14.51.36231"
    );
    for (name, fixtures, extra) in [
        ("gcc-without-headers", "amd-6", gcc.as_str()),
        (
            "gpu-too-new",
            "amd-6",
            "file sys/class/kfd/kfd/topology/nodes/1/properties = gfx_target_version 120001",
        ),
        ("no-lld", "amd-6", "file opt/rocm-6.2.0/lib/llvm/bin/lld"),
        (
            "hipcc-outside-a-root",
            "amd-6",
            "in /home/me/.cargo/bin;; program hipcc;; program hipshim;; env PATH = /home/me/.cargo/bin",
        ),
        (
            "devel-not-expanded",
            "wheel-core",
            "directory home/me/venv/lib/python3.12/site-packages/rocm_sdk_devel",
        ),
        (
            "wrong-target-list",
            "amd-6",
            r"file opt/rocm-6.2.0/bin/target.lst = gfx90a\nmi300",
        ),
        ("no-resource-compiler", "windows-therock", ""),
        ("cmath-clash", "windows-therock", &clash),
    ] {
        assert_snapshot!(
            format!("doctor-{name}"),
            anstream::adapter::strip_str(&install_text(&Report {
                findings: findings(fixtures, extra),
                ..Report::default()
            }))
        );
    }
}

#[test]
fn the_cmath_clash_needs_both_the_order_and_a_new_msvc() {
    let (old, fixed) = (
        r"#include <cmath>\n#include <__clang_cuda_math_forward_declares.h>",
        r"#include <__clang_cuda_math_forward_declares.h>\n#include <cmath>",
    );
    let installed = "in C:/PF;; directory Microsoft Visual Studio/2022/Community/VC/Tools/MSVC/14.44.1;; env ProgramFiles = C:\\PF";
    for (order, msvc, problems) in [
        (old, installed, 1),
        (fixed, installed, 0),
        (old, "env VCToolsVersion = 14.39.1", 0),
    ] {
        assert_eq!(
            findings("windows-therock", &format!("{WRAPPER} = {order};; {msvc}"))
                .problems
                .len(),
            problems,
            "{order} {msvc}"
        );
    }
}

#[test]
fn list_shows_each_install_once() {
    for (name, fixtures) in [
        ("linux", "debian-12 amd-5.7 amd-7 amd-6 conda"),
        ("windows", "windows-sdk windows-therock"),
    ] {
        let machine = &FakeMachine::with(fixtures);
        let inventory = Command::bare(machine).unwrap().inventory(machine).unwrap();
        assert_snapshot!(format!("list-{name}"), list::text(&inventory));
    }
}

#[test]
fn env_writes_every_format() {
    let linux = FakeMachine::with("amd-6")
        .and(r#"link a 'b' "$c" [é] = opt/rocm;; env ROCM_PATH = /a 'b' "$c" [é]"#);
    let windows = FakeMachine::with("windows-sdk").and(r"env OWN = C:\R&D $é%\bin\hipshim.exe");
    for format in Format::value_variants() {
        let name = format.to_possible_value().unwrap().get_name().to_owned();
        // Spack's format needs an overlay on disk, so the lit tests cover it.
        if ![Format::Msbuild, Format::Spack].contains(format) {
            assert_snapshot!(
                format!("env-{name}"),
                pin(&linux, &linux, *format).unwrap().text
            );
        }
        if [Format::Powershell, Format::Cmake, Format::Msbuild].contains(format) {
            assert_snapshot!(
                format!("env-{name}-windows"),
                pin(&windows, &windows, *format).unwrap().text
            );
        }
    }
}

#[test]
fn explain_shows_the_plan() {
    let machine = FakeMachine::with("amd-6").and("llvm new = 22;; env HIP_CLANG_PATH = /new/bin");
    let typed = words("--amdgpu-target=gfx1030 'a b.cpp'");
    let command = Command::parse(&machine, InvokedAs::Hipcc, &typed).unwrap();
    let toolchain = command.toolchain(&machine).unwrap();
    let explanation = Explanation::of(&machine, &machine, InvokedAs::Hipcc, &*toolchain);
    assert_snapshot!("explain-text", explanation.text(Os::Linux));
    assert_snapshot!("explain-json", render_report(&explanation).unwrap());
}
