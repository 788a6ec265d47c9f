//! Compares the fast mode with the plain compile, on generated programs.
//!
//! Each is made of the parts of C++ and HIP that a precompiled header gets wrong, and of parts that it
//! gets right. Its lines are divided at random between a header and the source.

use std::process::Command;
use std::time::Duration;
use std::{env, fs, thread};

use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use crate::Outcome;
use crate::needs::{self, Clang, Need};
use crate::random::sample;
use crate::sandbox::{self, Sandbox};
use crate::suite::Test;

/// Asks for a longer run than the usual few.
const CASES_VARIABLE: &str = "HIPSHIM_TEST_CASES";
const USUAL_CASES: usize = 5;

/// Each is some lines whose order matters. `@` stands for a number of its own.
const AWKWARD: &[&[&str]] = &[
    &[
        "static __constant__ float c@ = 1;",
        "inline void set@(float v) { (void)hipMemcpyToSymbol(c@, &v, sizeof v); }",
        "__global__ void k@(float *p) { *p = c@; } void run@() { set@(2); }",
    ],
    &[
        "static const __device__ int t@[2] = {1, 2};",
        "static inline const void *address@() { return t@; }",
        "__global__ void k@(int *p) { *p = t@[*p]; } const void *run@() { return address@(); }",
    ],
    &[
        "static __device__ int d@; static inline void *address@() { return &d@; }",
        "__global__ void k@(int *p) { *p = d@; } void *run@() { return address@(); }",
    ],
    &[
        "struct S@ {}; inline int pick@(S@, long) { return 1; }",
        "template <class T> int call@(T t) { return pick@(t, 0); }",
        "inline int early@() { return call@(S@{}); }",
        "inline int pick@(S@, int) { return 2; }",
        "int run@() { return early@(); }",
    ],
    &[
        "struct L@ { int v; }; inline bool operator==(L@ a, long b) { return a.v == b; }",
        "inline bool early@(L@ *all) { return std::count(all, all + 1, 0); }",
        "inline bool operator==(L@, int) { return true; }",
        "bool run@(L@ *all) { return early@(all); }",
    ],
    &[
        "template <class T> struct W@ { static constexpr int n = 1; };",
        "template <class T> int width@() { return W@<T *>::n; }",
        "inline int early@() { return width@<int>(); }",
        "template <class T> struct W@<T *> { static constexpr int n = 2; };",
        "int run@() { return early@(); }",
    ],
    &[
        "#define M@ 1\n#pragma push_macro(\"M@\")\n#undef M@\n#define M@ 2",
        "#pragma pop_macro(\"M@\")\nint run@() { return M@; }",
    ],
    &[
        "#pragma clang section data=\"own@\"",
        "int v@ = 1;\n#pragma clang section data=\"\"",
    ],
    &[
        "_Pragma(\"GCC visibility push(hidden)\")",
        "int v@ = 1;\n#pragma GCC visibility pop",
    ],
    &[
        "#pragma redefine_extname f@ renamed@",
        "extern \"C\" int f@() { return 1; }",
    ],
    &[
        "#pragma pack(push, 1)",
        "struct P@ { char c; int i; };\n#pragma pack(pop)\nint size@ = sizeof(P@);",
    ],
    &[
        "static auto first@ = [] __device__(int x) { return x + 1; };",
        "static auto second@ = [] __device__(int x) { return x + 2; };",
        "template <class F> __global__ void k@(F f, int *p) { *p = f(*p); }",
        "void run@(int *p) { k@<<<1, 1>>>(first@, p); k@<<<1, 1>>>(second@, p); }",
    ],
];

const PLAIN: &[&[&str]] = &[
    &[
        "static const __device__ int t@[2] = {3, 4};",
        "__global__ void k@(int *p) { *p = t@[*p]; } const void *run@() { return t@; }",
    ],
    &[
        "static inline int next@() { static int n = 5; return n++; }",
        "static int a@ = next@();",
        "static int b@ = next@(); int run@() { return a@ - b@; }",
    ],
    &[
        "enum { e@ = __COUNTER__ }; typedef struct { int v; } T@;",
        "static __device__ inline int twice@(T@ t) { return 2 * t.v + e@; }",
        "__global__ void k@(T@ t, int *p) { *p = twice@(t) + __COUNTER__; }",
    ],
    &[
        "#ifndef N@\n#define N@ 1\n#else\n#undef N@\n#define N@ 2\n#endif",
        "const char *text@ = \"text @\"; int n@ = N@;",
    ],
];

const OPTIONS: [&str; 3] = ["-O3", "-O0", "-O2 -g"];

pub fn tests() -> Vec<Test> {
    let test = |(toolchain, clang): (&'static str, &'static str)| {
        let pair = format!("{toolchain}+{clang}");
        let name = format!("oracle/fast-mode {pair}");
        let test = Test::new(name, move || compare(toolchain, &Clang::named(clang)));
        test.needing(Need::all(&[&pair, "llvm-22"])).costing(40)
    };
    let pairs = [("rocm6", "19"), ("rocm7", "oldest"), ("rocm7", "middle")];
    pairs.map(test).into()
}

fn compare(toolchain: &str, clang: &Clang) -> Outcome {
    let count = env::var(CASES_VARIABLE).map_or(USUAL_CASES, |it| it.parse().unwrap());
    let mut runner = TestRunner::deterministic();
    let sandbox = Sandbox::new();
    // Each clang gets other programs.
    let programs = std::iter::repeat_with(|| Program::generate(&mut runner));
    for program in programs.skip(clang.major as usize * count).take(count) {
        fs::write(sandbox.work().join("own.h"), &program.header).unwrap();
        fs::write(sandbox.work().join("k.hip"), &program.source).unwrap();
        // The cache takes no file that has only just changed.
        thread::sleep(Duration::from_millis(50));
        let build = |is_fast: bool| {
            let mut hipcc = sandbox.command("hipcc");
            hipcc.env("ROCM_PATH", needs::fact(toolchain, "REAL_ROOT"));
            hipcc.env("HIP_CLANG_PATH", &clang.directory);
            hipcc.env("HIPSHIM_FAST", is_fast.to_string());
            hipcc.env("HIPSHIM_STRICT", "1");
            hipcc.args("--offload-arch=gfx900 -std=c++17 -cuid=x -c k.hip".split(' '));
            output_of(hipcc.args(program.options.split(' ')))?;
            let tool = sandbox::project().join("lit-tests/tools/functions.sh");
            output_of(sandbox.command(tool).arg("k.o"))
        };
        let (plain, fast) = (build(false), build(true));
        if plain != fast || plain.is_err() {
            let Program {
                header,
                source,
                options,
            } = program;
            let difference = first_difference(plain, fast);
            return Err(format!(
                "{options}\nown.h:\n{header}\nk.hip:\n{source}\n{difference}"
            ));
        }
    }
    Ok(())
}

struct Program {
    header: String,
    source: String,
    options: &'static str,
}

impl Program {
    /// The header ends with a heavy one of ROCm's, which makes all of it worth precompiling.
    fn generate(runner: &mut TestRunner) -> Self {
        let mut parts = sample(runner, prop::sample::subsequence(PLAIN, 1..=PLAIN.len()));
        parts.extend(sample(runner, prop::sample::subsequence(AWKWARD, 0..=2)));
        let parts = sample(runner, Just(parts).prop_shuffle());

        let mut header = "#pragma once\n#include <hip/hip_runtime.h>\n".to_owned();
        let mut source = "#include \"own.h\"\n__global__ void always() {}\n".to_owned();
        for (number, lines) in parts.iter().enumerate() {
            let (early, late) = lines.split_at(sample(runner, 1..lines.len()));
            let text = |lines: &[&str]| lines.join("\n").replace('@', &number.to_string()) + "\n";
            header += &text(early);
            source += &text(late);
        }
        header += "#include <hip/hip_complex.h>\n";
        let options = sample(runner, prop::sample::select(&OPTIONS));
        Self {
            header,
            source,
            options,
        }
    }
}

fn output_of(command: &mut Command) -> Outcome<String> {
    let output = command.output().unwrap();
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into_owned());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn first_difference(plain: Outcome<String>, fast: Outcome<String>) -> String {
    let (Ok(plain), Ok(fast)) = (&plain, &fast) else {
        return format!("plain: {:?}\nfast: {:?}", plain.err(), fast.err());
    };
    let only_in = |one: &'_ str, other: &str| {
        let line = one.lines().find(|line| other.lines().all(|it| it != *line));
        line.unwrap_or_default().to_owned()
    };
    format!(
        "plain: {}\nfast: {}",
        only_in(plain, fast),
        only_in(fast, plain)
    )
}
