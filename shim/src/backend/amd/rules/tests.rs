//! Plans for many commands, as snapshots.

use bstr::ByteSlice;
use insta::assert_snapshot;

use super::RULES;
use crate::backend::invoked_as::InvokedAs;
use crate::cmdline::edit::Change;
use crate::machine::Guess;
use crate::testing::fake_machine::FakeMachine;
use crate::testing::{plan, transcript, words};

const SHORT: &str = "in /r;; version share/hip/version = 6.2.1;; headers include;; runtime lib = 6;; llvm llvm = 18;; \
                     bitcode amdgcn/bitcode = 18;; env ROCM_PATH = /r;; in /";

fn short() -> FakeMachine {
    FakeMachine::with("").and(SHORT)
}

/// A rule, further lines for the machine, and the arguments of a command that the rule edits.
#[rustfmt::skip]
const EXAMPLES: &[(&str, &str, &str)] = &[
    ("defaults", "", "-c k.hip"),
    ("language", "", "k.cpp g.c f.o"),
    ("hipcc options", "", "--genco k.hip --amdgpu-target=gfx90a -use-staticlib"),
    ("nvcc options", "", "-c k.hip -Xcompiler -fPIC --expt-relaxed-constexpr"),
    ("targets", "env HCC_AMDGPU_TARGET = gfx908:xnack-,gfx900", "-c k.hip"),
    ("host-only flags", "", "-c k.hip -fcf-protection -fxray-instrument"),
    ("sanitizers", "", "-c k.hip --offload-arch=gfx90a -fsanitize=address,thread"),
    ("profiles", CLANG_24, "-c k.hip -fprofile-instr-generate -fcoverage-mapping"),
    ("LTO", CLANG_19, "-c k.hip -fgpu-rdc -flto -fwhole-program-vtables"),
    ("compression", CLANG_19, "-E k.hip --offload-compress"),
    ("saved files", "", "-c k.hip -save-temps -pedantic"),
    ("precompiled header", "", "-c k.hip -Xclang -include-pch -Xclang h.pch -Xclang -include -Xclang h.h"),
    ("streams", "", "-c -x hip -"),
    ("dependencies", "", "-c k.hip -MD --offload-arch=gfx90a"),
    ("CUID", "file k.hip", "-c /k.hip -ffile-prefix-map=/=."),
    ("wavefront size", CLANG_24, "-c k.hip --offload-arch=gfx90a,gfx1100"),
    ("math", "", "-c k.hip --offload-arch=gfx90a -ffast-math -fno-approx-func"),
    ("device libraries", "env HIPSHIM_BITCODE = explicit", "-c k.hip --offload-arch=gfx90a"),
    ("install", "", "-c k.hip"),
    ("wrapper headers", CLANG_24, "-c k.hip"),
    ("C library", "file usr/include/math.h", "-c k.hip -isystem /usr/include"),
    ("headers", "", "-c g.c"),
    ("link", "", "a.o -frtlib-add-rpath"),
    ("parallel jobs", "", "-c k.hip -parallel-jobs=4 --split-compile=2"),
];

const CLANG_19: &str = "llvm new = 19;; env HIP_CLANG_PATH = /new/bin";
const CLANG_24: &str = "llvm new = 24;; env HIP_CLANG_PATH = /new/bin";

/// These rules read real files or need a real cache, so only lit tests cover them.
const NEED_MORE: [&str; 4] = ["compiler cache", "device link", "archives", "huge link"];

#[test]
fn each_rule_alone() {
    for (rule, extra, line) in EXAMPLES {
        let machine = if extra.is_empty() {
            short()
        } else {
            short().and(extra)
        };
        let plan = plan(&machine, InvokedAs::Hipcc, &words(line)).unwrap();
        let mut shown = format!("$ hipcc {line}\n");
        for Change { edit, .. } in plan.arguments.changes.iter().filter(|it| it.rule == *rule) {
            let words = bstr::join(" ", &edit.words).replace(".bc ", ".bc\n    ");
            shown += &format!("{:?}: {}\n    {}\n", edit.place, edit.why, words.as_bstr());
        }
        assert!(shown.lines().count() > 1, "'{rule}' has no edit");
        assert_snapshot!(rule.replace(' ', "-"), shown);
    }
    let is_covered = |rule| EXAMPLES.iter().any(|it| it.0 == rule) || NEED_MORE.contains(&rule);
    assert_eq!(
        RULES.iter().map(|it| it.0).find(|it| !is_covered(*it)),
        None
    );
}

#[test]
fn languages_and_phases() {
    assert_snapshot!(transcript(
        short,
        "hipcc m.cpp 'l ib/libf.a' g.c k.cu f.o
         hipcc -c -x c++ a.cpp -x none b.cpp -O1
         hipcc -c g.c -MD -MT m.cpp -MF g.d --offload-arch=gfx900 --rocm-path=/r
         hipcc -MM m.cpp
         hipcc -S g.c -nostdinc
         hipcc -c a.s
         hipcc -r f.o -o r.o
         hipcc -c -- -k.cpp
         hipcc k.cpp -o
         hipcc -v -print-targets
         hipcc -fopenmp --offload-arch=gfx90a -c g.c
         hipcc -fopenmp -fopenmp-targets=amdgcn-amd-amdhsa --offload-arch=gfx90a -c g.c
         hipcxx -fopenmp --offload-arch=sm_90 -c a.cpp
         hipcc -E - a.S
         hipcc -c a.ll a.ii
         hipcc -c a.cpp -fopenmp-targets=amdgcn b.cpp
         env HIP_COMPILE_CXX_AS_HIP = 0 => hipcc -c a.cpp b.hip
         file r.rsp = -c k.cpp;; file flags.rsp = -DA -DB => hipcc @r.rsp @flags.rsp
         hipcxx a.cpp g.c
         hipcxx -x hip k.cpp
         hipcxx a.o --hip-link"
    ));
}

#[test]
fn switches_that_turn_parts_off() {
    assert_snapshot!(transcript(
        short,
        "hipcc -c k.hip -nogpuinc
         hipcc -c k.hip -nocudainc -nocudalib
         hipcc -c k.hip --no-offload-inc --offload-inc --no-offloadlib
         hipcc -c k.hip --cuda-host-only
         hipcc a.o -no-hip-rt
         hipcc a.o --no-standard-libraries
         env HIP_PATH = /gone => hipcc -c g.c
         env HIP_PATH = /gone => hipcc -c k.hip -nogpuinc
         env HIP_DEVICE_LIB_PATH = /gone => hipcc a.o"
    ));
}

#[test]
fn hipcc_options_and_variables() {
    assert_snapshot!(transcript(
        short,
        "hipcc --genco k.cpp --amdgpu-target=gfx000,gfx900:foo+ -fcf-protection
         hipcc -c k.cpp --amdhsa-code-object-version=4 -use-staticlib --hipcc-other --hipcc-no-func-supp
         hipcc -c k.cpp --hipcc-no-func-supp -O0 -w -fcf-protection=full
         hipcc a.o --offload-arch=gfx900 -frtlib-add-rpath
         hipcc a.o --offload-arch=gfx900 -fgpu-rdc
         file lib64/libamdhip64.so.7;; env HIP_LIB_PATH = /lib64 => hipcc a.o -frtlib-add-rpath
         env HIP_CLANG_HCC_COMPAT_MODE = 1;; env HIP_PLATFORM = hcc => hipcc -c k.cpp
         env HIPCC_COMPILE_FLAGS_APPEND =  -DA='$x y'  -O1;; env HIPCC_LINK_FLAGS_APPEND = /l/libx.a => hipcc -x hip k.cpp
         env HIPCC_COMPILE_FLAGS_APPEND = -DA --hip-path=/h;; directory h => hipcc a.o
         env HIPCC_COMPILE_FLAGS_APPEND = -DA => hipcxx -c a.cpp
         env HIP_CLANG_LAUNCHER = ccache;; env PATH = /b;; program b/ccache => hipcc -c g.c
         env HIP_CLANG_LAUNCHER = ccache;; env PATH = :;; program ccache => hipcc -c g.c
         hipcc -c k.cpp -parallel-jobs=4
         file r/llvm/bin/clang++.stdout => hipcc -c k.cpp -parallel-jobs=4
         hipcc -c k.cpp --split-compile=4 -split-compile 2
         hipcxx -c k.hip --split-compile=some
         env HIPSHIM_SPLIT = -1 => hipcc -c k.cpp
         env HIPSHIM_JOBS = many => hipcc -c k.cpp
         env HIPSHIM_BITCODE = both => hipcc -c k.cpp"
    ));
}

#[test]
fn explicit_mode() {
    assert_snapshot!(transcript(
        || short().and("bitcode r/amdgcn/bitcode = 17"),
        "hipcc -c k.hip
         hipcc --genco k.hip --offload-arch=gfx1030 -ffast-math
         hipcc -c k.hip --offload-arch=gfx90a:xnack+:sramecc- --offload-arch=gfx803 -mcode-object-version=4
         hipcc -c k.hip --offload-arch=gfx900:xnack+ -fsanitize=address
         hipcc -c k.hip --offload-arch=gfx900 -Xarch_gfx900 -ffast-math
         hipcc -c k.hip --offload-arch=gfx900 --hip-device-lib=mine.bc
         hipcc -c k.hip --offload-arch=amdgcnspirv
         hipcc -c k.hip --offload-arch=gfx9999
         hipcc a.o -fgpu-rdc --offload-arch=gfx900
         env HIPSHIM_BITCODE = clang => hipcc -c k.hip"
    ));
}

#[test]
fn windows() {
    assert_snapshot!(transcript(
        || FakeMachine::with("windows-sdk"),
        r#"hipcc 'a b.obj' -fuse-ld=link
           env hipcc_compile_flags_append = -IC:\a\b "-IC:\c d\\" => hipcc -c g.c
           in C:/Program Files/AMD/ROCm/6.2/bin;; program amdgpu-arch.exe;; file amdgpu-arch.exe.stdout = gfx1100\n => hipcc -c k.cpp"#
    ));
}

#[test]
fn targets_follow_the_precedence() {
    let nodes = r"in /sys/class/kfd/kfd/topology/nodes;; file 0/properties = simd_count 0\ngfx_target_version 0;; \
                  file 1/properties = simd_count 9\ngfx_target_version 90010;; file 2/properties = gfx_target_version 110000;; \
                  file 3/properties = gfx_target_version 90010;; in /"
        .replace("\\\n", "");
    let tool =
        r"program r/llvm/bin/offload-arch;; file r/llvm/bin/offload-arch.stdout = gfx1030\nsm_80\n";
    for (extra, flags, expected) in [
        (nodes.clone(), "", "gfx1100 gfx90a"),
        (
            nodes.clone(),
            "--offload-arch=native --no-offload-arch=gfx90a",
            "gfx1100",
        ),
        (
            format!("{nodes};; env HSA_OVERRIDE_GFX_VERSION = 10.3.0"),
            "",
            "gfx1030",
        ),
        (
            format!("{nodes};; env HCC_AMDGPU_TARGET = gfx908:xnack-,gfx000,gfx900"),
            "",
            "gfx900 gfx908:xnack-",
        ),
        (
            format!("{nodes};; env HCC_AMDGPU_TARGET = gfx908"),
            "--offload-arch=gfx900",
            "gfx900",
        ),
        (format!("{nodes};; {tool}"), "", "gfx1100 gfx90a"),
        (format!("file dev/dxg;; {tool}"), "", "gfx1030"),
        (
            format!("file sys/class/kfd/kfd/topology/nodes/1/properties = simd_count 9;; {tool}"),
            "",
            "gfx1030",
        ),
        (tool.to_owned(), "", ""),
    ] {
        let command = plan(
            &short().and(&extra),
            InvokedAs::Hipcc,
            &words(&format!("-c k.hip {flags}")),
        )
        .unwrap();
        let mut targets = command.targets.clone().unwrap();
        targets
            .ids
            .retain(|_| !targets.origin.is(Guess::ClangDefault));
        let chosen = targets.ids;
        assert_eq!(chosen.join(" "), expected, "{extra} {flags}");
        assert!(chosen.iter().all(|id| {
            command
                .arguments
                .compact()
                .contains(&format!("--offload-arch={id}").into())
        }));
    }
}
