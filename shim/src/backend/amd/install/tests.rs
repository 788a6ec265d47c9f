//! Detection and its messages, on machines in memory.
#![allow(clippy::disallowed_methods)]

use insta::assert_snapshot;

use crate::backend::amd::Amd;
use crate::backend::invoked_as::InvokedAs;
use crate::hip::layout::{self, LAYOUTS};
use crate::testing::fake_machine::FakeMachine;
use crate::testing::{outcome, project_file, project_path};
use crate::tools::toolchain::Toolchain;

const COMPILE: &str = "hipcc --offload-arch=gfx900 -c k.cpp";
const BUILD: &str = "hipcc --offload-arch=gfx900 k.cpp";

fn fixtures() -> Vec<String> {
    let files = std::fs::read_dir(project_path("inputs/installs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    files
        .map(|file| file.file_stem().unwrap().to_str().unwrap().to_owned())
        .collect()
}

fn detect(machine: &FakeMachine) -> Amd<'_> {
    Amd::detect(machine, Amd::parse(machine, InvokedAs::Hipcc, &[]).unwrap()).unwrap()
}

#[test]
fn every_layout_is_found_whole() {
    let mut names = Vec::new();
    for fixture in fixtures() {
        let machine = &FakeMachine::with(&fixture);
        let install = detect(machine).install;
        assert!(
            install.clang.is_ok()
                && install.bitcode.is_ok()
                && install.runtime(machine).unwrap().file.is_some(),
            "{fixture}"
        );
        names.push(layout::name_of(machine, &install.root().unwrap().path));
        assert_snapshot!(
            format!("layout-{fixture}"),
            format!("{}\n{}", detect(machine).parts(), outcome(machine, BUILD))
        );
    }
    let page = project_file("docs/reference/installs.md");
    for layout in LAYOUTS {
        assert!(
            names.contains(&layout.name),
            "{} has no fixture",
            layout.name
        );
        assert!(
            page.contains(&format!("| {} |", layout.name)),
            "docs/reference/installs.md lacks {}",
            layout.name
        );
    }
}

/// HIP's root, clang and the bitcode.
fn chosen(fixtures: &str, extra: &str) -> [String; 3] {
    let install = detect(&FakeMachine::with(fixtures).and(extra)).install;
    [
        &install.hip().unwrap().root,
        &install.clang().unwrap().program,
        &install.bitcode().unwrap().dir,
    ]
    .map(|it| it.path.to_string())
}

#[test]
fn the_hip_root_follows_the_precedence() {
    const WHEEL: &str = "/home/me/venv/lib/python3.12/site-packages/_rocm_sdk_core";
    let old_hipcc = "program opt/rocm-5.7.1/bin/hipcc";
    let old = "version opt/rocm-3.9.0-1234/bin/.hipVersion = 3.9.1;; version opt/rocm-3.10.0/bin/.hipVersion = 3.10.1";
    let package = |root: &str, hip: &str| {
        format!(
            "in {root};; version share/hip/version = {hip};; headers include;; llvm lib/llvm = 23;; \
             bitcode lib/llvm/amdgcn/bitcode = 23"
        )
    };
    let linked = format!(
        "{};; {};; in /opt/rocm;; link include = core-10.2/include;; link share = core-10.2/share;; \
         link lib = core-10.2/lib;; env HIPSHIM_VERSION =",
        package("/opt/rocm/core-10.0", "7.15.1"),
        package("/opt/rocm/core-10.2", "7.17.1"),
    );
    let for_all_users = package("C:/Program Files/AMD/ROCm/Core-10.2", "7.17.1");
    let per_user = package("C:/me/AMD/ROCm/core-10.2", "7.17.1") + r";; env LOCALAPPDATA = C:\me";
    for (fixtures, extra, root) in [
        ("debian-12", &format!("{linked} 10")[..], "/opt/rocm"),
        ("debian-12", &format!("{linked} 10.2"), "/opt/rocm"),
        (
            "debian-12",
            &format!("{linked} 10.0"),
            "/opt/rocm/core-10.0",
        ),
        (
            "windows-therock",
            &for_all_users,
            r"C:\Program Files\AMD\ROCm\Core-10.2",
        ),
        ("windows-therock", &per_user, r"C:\me\AMD\ROCm\core-10.2"),
        ("debian-12", old, "/opt/rocm-3.10.0"),
        (
            "debian-12 amd-6",
            "env ROCM_PATH =;; env HIP_PATH =",
            "/opt/rocm",
        ),
        ("debian-12 amd-6", "env ROCM_PATH = /usr//", "/usr"),
        (
            "debian-12 amd-6",
            "env ROCM_PATH = /usr;; env HIP_PATH = /opt/rocm",
            "/opt/rocm",
        ),
        ("debian-12 amd-6", "env OWN = /usr/bin/hipcc", "/usr"),
        (
            "debian-12 amd-6 amd-5.7",
            "env PATH = /opt/rocm-6.2.0/llvm/bin",
            "/opt/rocm-6.2.0",
        ),
        (
            "debian-12 amd-6 amd-7",
            "env HIPSHIM_VERSION = 6",
            "/opt/rocm",
        ),
        (
            "debian-12 amd-5.7 amd-7",
            "env HIPSHIM_VERSION = 5",
            "/opt/rocm-5.7.1",
        ),
        (
            "debian-12 amd-5.7 amd-7",
            "env HIPSHIM_VERSION = 5.2",
            "/usr",
        ),
        (
            "wheel-core wheel-devel",
            "",
            "/home/me/venv/lib/python3.12/site-packages/_rocm_sdk_devel",
        ),
        ("debian-12 wheel-core", "", WHEEL),
        ("debian-12 wheel-core", "env HIP_PATH = /usr", "/usr"),
        // The hipcc that the user ran before us, by its directory, through a link, or as a wheel's launcher.
        (
            "amd-6 amd-5.7",
            &format!("{old_hipcc};; env PATH = /tools/bin:/opt/rocm-5.7.1/bin"),
            "/opt/rocm-5.7.1",
        ),
        (
            "amd-6 amd-5.7",
            &format!("{old_hipcc};; env PATH = /opt/rocm/llvm/bin:/opt/rocm-5.7.1/bin"),
            "/opt/rocm-5.7.1",
        ),
        (
            "amd-6 amd-5.7",
            &format!(
                "{old_hipcc};; link usr/bin/hipcc = /opt/rocm-5.7.1/bin/hipcc;; env PATH = /usr/bin"
            ),
            "/opt/rocm-5.7.1",
        ),
        (
            "amd-6 amd-5.7",
            &format!(
                "{old_hipcc};; program usr/bin/hipcc;; program usr/bin/hipshim;; env PATH = /usr/bin:/opt/rocm-5.7.1/bin"
            ),
            "/opt/rocm-5.7.1",
        ),
        (
            "amd-6",
            "program opt/rocm-6.2.0/bin/hipcc;; env PATH = /opt/rocm/bin",
            "/opt/rocm",
        ),
        (
            "amd-6 wheel-core",
            "program home/me/venv/bin/hipcc;; env VIRTUAL_ENV =;; env PATH = /home/me/venv/bin",
            WHEEL,
        ),
        // The system's hipcc does not move its prefix up the search order, and named roots still win.
        (
            "debian-12 amd-6 amd-5.7",
            &format!(
                "{old_hipcc};; program usr/bin/hipcc;; env PATH = /usr/bin:/opt/rocm-5.7.1/bin"
            ),
            "/opt/rocm",
        ),
        (
            "amd-6 amd-5.7",
            &format!("{old_hipcc};; env PATH = /opt/rocm-5.7.1/bin;; env HIP_PATH = /opt/rocm"),
            "/opt/rocm",
        ),
        (
            "amd-6 amd-5.7",
            &format!(
                "{old_hipcc};; env PATH = /opt/rocm-5.7.1/bin;; env HIP_CLANG_PATH = /opt/rocm/llvm/bin"
            ),
            "/opt/rocm",
        ),
        // A ROCm release, by its directory or its file, where HIP's version is another.
        (
            "debian-12 amd-6",
            "env HIPSHIM_VERSION = 6.2.0",
            "/opt/rocm",
        ),
        (
            "debian-12 therock-packages",
            "file opt/rocm/core-7.10/.info/version = 7.11.0-1234;; env HIPSHIM_VERSION = 7.11",
            "/opt/rocm/core-7.10",
        ),
        (
            "therock",
            "file home/me/the rock/.info/version = 7.11.0;; env HIPSHIM_VERSION = 7.11;; env HIP_CLANG_PATH = /home/me/the rock/llvm/bin",
            "/home/me/the rock",
        ),
        (
            "debian-12 wheel-core",
            "directory home/me/venv/lib/python3.12/site-packages/rocm_sdk_core-7.11.0.dist-info;; env HIPSHIM_VERSION = 7.11",
            WHEEL,
        ),
        (
            "debian-12 wheel-core",
            "env OWN = /home/me/venv/bin/hipcc",
            "/home/me/venv/lib/python3.12/site-packages/_rocm_sdk_core",
        ),
        (
            "debian-12",
            "version r/share/hip/version = 5.2.1;; headers r/hip/include;; env HIP_PATH = /r/hip",
            "/r/hip",
        ),
        (
            "spack",
            "env PATH = /spack/llvm-amdgpu-6.2.0-k3x/bin;; env ROCM_PATH =;; env HIP_CLANG_PATH =;; env HIPCC_COMPILE_FLAGS_APPEND =;; env HIPCC_LINK_FLAGS_APPEND =",
            "/spack/hip-6.2.0-a7q",
        ),
        (
            "windows-sdk windows-therock",
            "",
            r"C:\Program Files\AMD\ROCm\6.2",
        ),
        (
            "windows-sdk windows-therock",
            "env hip_path =",
            r"C:\Program Files\AMD\ROCm\6.2",
        ),
        (
            "windows-sdk windows-therock",
            "env HIP_PATH =;; env HIP_PATH_62 =",
            r"C:\Program Files\AMD\ROCm\5.7",
        ),
        (
            "windows-sdk windows-therock",
            "env HIP_PATH =;; env HIP_PATH_62 =;; env HIP_PATH_57 =",
            r"C:\Program Files\AMD\ROCm\6.2",
        ),
        (
            "windows-sdk windows-therock",
            r#"env HIP_PATH =;; env Path = ;"c:\therock\BUILD\Bin""#,
            r"c:\therock\BUILD",
        ),
        (
            "windows-sdk windows-therock",
            r"env HIP_PATH =;; env OWN = C:\TheRock\build\bin\hipcc.exe",
            r"C:\TheRock\build",
        ),
        (
            "windows-sdk",
            "env HIP_PATH =;; env HIPSHIM_VERSION = 5.7",
            r"C:\Program Files\AMD\ROCm\5.7",
        ),
    ] {
        assert_eq!(chosen(fixtures, extra)[0], root, "{fixtures}: {extra}");
    }
}

#[test]
fn wheels_are_found_outside_virtual_environments() {
    for (packages, settings) in [
        ("usr/local/lib/python3.12/dist-packages", ""),
        ("usr/lib/python3/dist-packages", ""),
        ("usr/local/lib64/python3.12/site-packages", ""),
        (
            "home/me/.local/lib/python3.12/site-packages",
            "env HOME = /home/me",
        ),
        (
            "opt/python/lib/python3.12/site-packages",
            "env PATH = /opt/python/bin",
        ),
        (
            "opt/python/lib/python3.12/site-packages",
            "env OWN = /opt/python/bin/hipcc",
        ),
    ] {
        let root = format!("/{packages}/_rocm_sdk_core");
        let wheel = "version share/hip/version = 7.10.1;; llvm lib/llvm = 22;; bitcode lib/llvm/amdgcn/bitcode = 22";
        assert_eq!(
            chosen("", &format!("{settings};; in {root};; {wheel}"))[0],
            root
        );
    }
}

#[test]
fn choosing_by_version_takes_steps_in_proportion_to_the_installs() {
    let steps_for = |count: usize| {
        let install = |n: usize| format!("version opt/rocm-6.{n}.0/share/hip/version = 6.{n}.1;;");
        let installs: String = (0..count).map(install).collect();
        let machine = FakeMachine::with("")
            .and(&installs)
            .and("env HIPSHIM_VERSION = 6.3");
        let install = detect(&machine).install;
        assert_eq!(install.hip().unwrap().root.path.text(), "/opt/rocm-6.3.0");
        machine.lookups()
    };
    assert!(steps_for(100) < 10 * steps_for(10));
}

#[test]
fn clang_and_bitcode_are_paired() {
    let multiarch = format!(
        "/usr/lib/{}/amdgcn/bitcode",
        crate::machine::pattern::triplet()
    );
    let bare = |llvm: &str| format!("bitcode r/amdgcn/bitcode = {llvm};; env ROCM_PATH = /r");
    for (fixtures, extra, clang, bitcode) in [
        ("debian-12", bare("19"), "/usr/bin/clang++-19", "/r/amdgcn/bitcode"),
        ("debian-12", bare("17"), "/usr/bin/clang++-19", "/r/amdgcn/bitcode"),
        ("debian-12", bare(""), "/usr/bin/clang++", "/r/amdgcn/bitcode"),
        ("debian-12", bare("19") + ";; llvm r/llvm = 16", "/usr/bin/clang++-19", "/r/amdgcn/bitcode"),
        ("debian-12 amd-6", "env HIP_PATH = /usr".into(), "/usr/lib/llvm-15/bin/clang++", &multiarch),
        (
            "debian-12 amd-6",
            "env HIP_PATH = /opt/rocm;; env ROCM_PATH = /usr".into(),
            "/usr/lib/llvm-15/bin/clang++",
            &multiarch,
        ),
        (
            "debian-12 amd-6",
            "directory h;; env HIP_PATH = /h;; env PATH =".into(),
            "/opt/rocm/lib/llvm/bin/clang++",
            "/opt/rocm-6.2.0/lib/llvm/lib/clang/18/lib/amdgcn/bitcode",
        ),
        (
            "debian-12",
            "bitcode a = 16;; bitcode b = 22;; env HIP_DEVICE_LIB_PATH = /a;; env DEVICE_LIB_PATH = /b".into(),
            "/usr/lib/llvm-16/bin/clang++",
            "/a",
        ),
        (
            "debian-13",
            bare("17") + ";; env HIP_CLANG_PATH = /usr/lib/llvm-21/bin",
            "/usr/lib/llvm-21/bin/clang++",
            "/r/amdgcn/bitcode",
        ),
        (
            "debian-13",
            bare("22") + ";; env HIP_CLANG_PATH = /usr/lib/llvm-21/bin",
            "/usr/lib/llvm-21/bin/clang++",
            "/usr/lib/llvm-21/lib/clang/21/amdgcn/bitcode",
        ),
        (
            "windows-therock",
            "in C:/TheRock/build;; program bin/clang.exe".into(),
            r"C:\TheRock\build\bin\clang.exe",
            r"C:\TheRock\build\lib\llvm\amdgcn\bitcode",
        ),
    ] {
        assert_eq!(chosen(fixtures, &extra)[1..], [clang, bitcode], "{fixtures}: {extra}");
    }
}

#[test]
fn faults() {
    let second_spack = "version spack/hip-6.2.0-z9z/share/hip/version = 6.2.41134;; env PATH = /spack/llvm-amdgpu-6.2.0-k3x/bin;; \
                        env ROCM_PATH =;; env HIP_CLANG_PATH =;; env HIPCC_COMPILE_FLAGS_APPEND =;; env HIPCC_LINK_FLAGS_APPEND =";
    let headers_only =
        "in /usr;; headers include;; version share/hip/version = 6.2.1;; env PATH = /usr/bin";
    for (name, fixtures, extra, line) in [
        ("nothing-installed", "", "", BUILD),
        (
            "no-clang-but-nvcc",
            "",
            &format!("{headers_only};; bitcode amdgcn/bitcode = 18;; program bin/nvcc"),
            BUILD,
        ),
        (
            "no-bitcode",
            "",
            &format!("{headers_only};; llvm lib/llvm = 18"),
            BUILD,
        ),
        (
            "only-older-clangs",
            "debian-12",
            "bitcode b = 23;; env HIP_DEVICE_LIB_PATH = /b",
            BUILD,
        ),
        (
            "pinned-clang-too-old",
            "debian-12 amd-6",
            "env ROCM_PATH = /opt/rocm;; env HIP_CLANG_PATH = /usr/lib/llvm-16/bin",
            BUILD,
        ),
        (
            "pinned-clang-too-old-for-a-guess",
            "debian-12 amd-6",
            "env HIP_CLANG_PATH = /usr/lib/llvm-16/bin",
            BUILD,
        ),
        (
            "clang-path-names-a-file",
            "debian-12",
            "env HIP_CLANG_PATH = /usr/bin/clang++-19",
            BUILD,
        ),
        (
            "leftover-hip-path",
            "amd-6",
            "env HIP_PATH = /opt/rocm/hip",
            BUILD,
        ),
        (
            "missing-flag-path",
            "amd-6",
            "env HIPCC_COMPILE_FLAGS_APPEND = --rocm-path=/gone",
            BUILD,
        ),
        (
            "named-root-without-bitcode",
            "debian-12",
            "headers r/include;; env ROCM_PATH = /r",
            BUILD,
        ),
        (
            "missing-library-dir",
            "amd-6",
            "env HIP_LIB_PATH = /gone",
            BUILD,
        ),
        (
            "named-root-shadows-distribution",
            "debian-12 amd-6",
            "env ROCM_PATH = /opt/rocm",
            COMPILE,
        ),
        (
            "named-root-without-headers",
            "debian-12",
            "version h/bin/.hipVersion = 5.2.1;; env HIP_PATH = /h",
            COMPILE,
        ),
        (
            "named-root-without-library",
            "debian-12",
            "headers h/include;; env HIP_PATH = /h",
            "hipcc a.o",
        ),
        (
            "shadowed-by-usr-local",
            "debian-12",
            "headers usr/local/include",
            COMPILE,
        ),
        (
            "shadowed-by-cpath",
            "amd-5.7 amd-6",
            "env CPATH = /opt/rocm-5.7.1/include",
            COMPILE,
        ),
        (
            "mixed-releases",
            "amd-5.7 amd-6",
            "env HIP_PATH = /opt/rocm-5.7.1;; env ROCM_PATH = /opt/rocm;; env HIP_LIB_PATH = /opt/rocm/lib",
            COMPILE,
        ),
        (
            "newer-clang-on-old-rocm",
            "debian-12",
            "env HIP_CLANG_PATH = /usr/lib/llvm-22/bin",
            "hipcc --offload-arch=gfx900,gfx1030 -c k.cpp",
        ),
        ("two-spack-siblings", "spack", second_spack, BUILD),
        (
            "version-not-installed",
            "debian-12 amd-6",
            "env HIPSHIM_VERSION = 6.20",
            BUILD,
        ),
        (
            "version-against-variable",
            "debian-12 amd-6",
            "env HIPSHIM_VERSION = 6.2;; env HIP_PATH = /usr",
            BUILD,
        ),
        (
            "version-against-clang",
            "amd-5.7 amd-6",
            "env HIPSHIM_VERSION = 5.7;; env HIP_CLANG_PATH = /opt/rocm/llvm/bin",
            BUILD,
        ),
        (
            "other-release-in-isystem",
            "amd-5.7 amd-6",
            "",
            "hipcc -c k.cpp -I/x -isystem /opt/rocm-5.7.1/include",
        ),
        (
            "other-release-in-library-dir",
            "amd-5.7 amd-6",
            "",
            "hipcc a.o -L/opt/rocm-5.7.1/lib",
        ),
        (
            "other-release-by-path",
            "amd-5.7 amd-6",
            "",
            "hipcc a.o /opt/rocm-5.7.1/lib/libamdhip64.so",
        ),
        ("other-platform", "amd-6", "env HIP_PLATFORM = spirv", BUILD),
        (
            "open-quote",
            "amd-6",
            "env HIPCC_LINK_FLAGS_APPEND = -L'/a b",
            BUILD,
        ),
        (
            "windows-nothing-installed",
            "windows-therock",
            "in C:/TheRock/build;; file share/hip/version;; file bin/.hipVersion",
            BUILD,
        ),
        (
            "windows-sdk-beside-therock",
            "windows-sdk windows-therock",
            r"env HIP_CLANG_PATH = C:\TheRock\build\lib\llvm\bin",
            COMPILE,
        ),
    ] {
        let shown = outcome(&FakeMachine::with(fixtures).and(extra), line);
        assert_snapshot!(format!("fault-{name}"), shown);
    }
}

#[test]
fn a_mix_is_only_reported_when_hip_is_compiled() {
    let mixed = "env HIP_PATH = /opt/rocm-5.7.1;; env ROCM_PATH = /opt/rocm";
    for (extra, line, warnings) in [
        ("", COMPILE, 1),
        ("env HIPSHIM_MISMATCH = ignore", COMPILE, 0),
        ("", "hipcc -w -c k.cpp", 0),
        ("", "hipcc -c g.c", 0),
        ("", "hipcc a.o", 0),
        ("", "hipcc k.cpp -print-resource-dir", 0),
    ] {
        let shown = outcome(
            &FakeMachine::with("amd-5.7 amd-6").and(mixed).and(extra),
            line,
        );
        assert_eq!(
            (shown.matches("warning:").count(), shown.contains("error:")),
            (warnings, false),
            "{shown}"
        );
    }
}

#[test]
fn naming_the_chosen_install_again_is_no_mix() {
    let line = "hipcc k.cpp -I/usr/include -isystem /opt/rocm-6.2.0/include -L/opt/rocm/lib /opt/rocm/lib/libamdhip64.so";
    let shown = outcome(&FakeMachine::with("debian-12 amd-6"), line);
    assert!(!shown.contains("hipcc:"), "{shown}");
}
