//! Compares the fast mode with the plain compile, on generated programs.
//!
//! Each is made of the parts of C++ and HIP that a precompiled header gets wrong, and of parts that it
//! gets right. Its lines are divided at random between a header and the source. For groups, the parts
//! are kernels that share something. For dead passes, an edit adds device code to a program that has none.

use std::process::Command;
use std::time::Duration;
use std::{fs, thread};

use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use crate::Outcome;
use crate::needs::{self, Clang, Need};
use crate::random::{case_count, sample};
use crate::sandbox::{self, Sandbox};
use crate::suite::Test;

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

/// Each has kernels whose names lie far apart, so that nothing but what they share keeps them together.
const SHARING: &[&[&str]] = &[
    &[
        "static __device__ int one@; __global__ void a@(int *p) { one@ += *p; }",
        "__global__ void z@(int *p) { *p = one@; }",
    ],
    &[
        "__device__ inline int &count@() { static int one@; return one@; }",
        "__global__ void a@() { count@()++; } __global__ void z@(int *p) { *p = count@(); }",
    ],
    &[
        "template <class T> __device__ T one@; template <int N> __global__ void a@(int *p) { one@<int> += N * *p; }",
        "__global__ void z@(int *p) { *p = one@<int>; } void run@() { a@<1><<<1, 1>>>(0); a@<2><<<1, 1>>>(0); }",
    ],
    &[
        "static __device__ int one@; static __device__ int *const at@[] = {&one@, 0};",
        "__global__ void a@(int i) { ++*at@[i]; } __global__ void z@(int *p) { *p = one@; }",
    ],
    &[
        "__managed__ int managed@; __constant__ int one@[2];",
        "__global__ void a@() { managed@ = one@[0]; } __global__ void z@(int *p) { *p = managed@ + one@[1]; }",
    ],
    &[
        "static const __device__ int one@[3] = {1, 2, @};",
        "__global__ void a@(const int **p) { *p = one@; } __global__ void z@(const int **p) { p[1] = one@; }",
    ],
    &[
        "static __device__ __noinline__ int one@(int x) { return x + @; }",
        "__global__ void a@(int (**f)(int)) { *f = one@; } __global__ void z@(int (**f)(int), int *p) { *p = *f == one@; }",
    ],
    &[
        "struct B@ { __device__ virtual int one@() { return @; } };",
        "__global__ void a@(B@ *b) { new (b) B@; } __global__ void z@(B@ *b, int *p) { *p = b->one@(); }",
    ],
    &[
        "__device__ __noinline__ int swap@(int x) { __shared__ int s[64]; s[threadIdx.x] = x; __syncthreads(); return s[0]; }",
        "__global__ void a@(int *p) { *p = swap@(*p); } __global__ void z@(int *p) { p[1] = swap@(2); }",
    ],
    &[
        "__global__ void a@(double *p) { printf(\"%f\", sin(*p)); }",
        "__global__ void z@(double *p) { printf(\"%f!\", cos(*p)); }",
    ],
];

/// Whether these give a source a fat binary is for clang to say.
const BORDERLINE: &[&str] = &[
    "__global__ void added() {}",
    "static __global__ void unused() {}",
    "template <class T> __global__ void never(T) {}",
    "template <class T> __global__ void used(T) {} void launch() { used<<<1, 1>>>(1); }",
    "__global__ void elsewhere(); void launch() { elsewhere<<<1, 1>>>(); }",
    "__device__ int function() { return 1; }",
    "__device__ int variable;",
    "static __constant__ int hidden = 1;",
    "inline __device__ int merged = 1; int *address() { return &merged; }",
    "__managed__ int managed;",
    "#ifdef __HIP_DEVICE_COMPILE__\n__global__ void unseen() {}\n#endif",
];

const OPTIONS: [&str; 3] = ["-O3", "-O0", "-O2 -g"];

/// What is compared with the plain compile.
#[derive(Clone, Copy)]
enum Mode {
    Fast,
    Groups,
    DeadPasses,
}

pub fn tests() -> Vec<Test> {
    let test = |name: &str, mode: Mode, (toolchain, clang): (&'static str, &'static str)| {
        let pair = format!("{toolchain}+{clang}");
        let name = format!("oracle/{name} {pair}");
        let test = Test::new(name, move || compare(mode, toolchain, &Clang::named(clang)));
        let needs = Need::all(&[&pair, "rocm6", "rocm7", "llvm-22"]);
        test.needing(needs).costing(40)
    };
    let pairs = [("rocm6", "19"), ("rocm7", "oldest"), ("rocm7", "middle")];
    let fast = pairs.map(|pair| test("fast-mode", Mode::Fast, pair));
    let groups = pairs.map(|pair| test("groups", Mode::Groups, pair));
    let dead = pairs.map(|pair| test("dead-passes", Mode::DeadPasses, pair));
    fast.into_iter().chain(groups).chain(dead).collect()
}

fn compare(mode: Mode, toolchain: &str, clang: &Clang) -> Outcome {
    let usual = match mode {
        Mode::Fast => 5,
        Mode::Groups => 3,
        Mode::DeadPasses => 2,
    };
    let count = case_count(usual);
    let mut runner = TestRunner::deterministic();
    let sandbox = Sandbox::new();
    // Each clang gets other programs.
    let programs = std::iter::repeat_with(|| Program::generate(mode, &mut runner));
    let programs = programs.skip(clang.major as usize * count).take(count);
    for program in programs.flat_map(Program::versions) {
        fs::write(sandbox.work().join("own.h"), &program.header).unwrap();
        fs::write(sandbox.work().join("k.hip"), &program.source).unwrap();
        // The cache takes no file that has only just changed.
        thread::sleep(Duration::from_millis(50));
        let build = |is_fast: bool| {
            let groups = if is_fast { program.groups } else { 1 };
            let mut hipcc = sandbox.command("hipcc");
            hipcc.env("ROCM_PATH", needs::fact(toolchain, "REAL_ROOT"));
            hipcc.env("HIP_CLANG_PATH", &clang.directory);
            hipcc.env("HIPSHIM_FAST", is_fast.to_string());
            hipcc.env("HIPSHIM_SPLIT", groups.to_string());
            hipcc.env("HIPSHIM_STRICT", "1");
            hipcc.args("--offload-arch=gfx900 -std=c++17 -cuid=x -c k.hip".split(' '));
            output_of(hipcc.args(program.options.split(' ')))?;
            contents(mode, &sandbox)
        };
        let (plain, fast) = (build(false), build(true));
        if plain != fast || plain.is_err() {
            let Program {
                header,
                source,
                options,
                groups,
                ..
            } = program;
            let difference = first_difference(plain, fast);
            return Err(format!(
                "{options}, {groups} group(s)\nown.h:\n{header}\nk.hip:\n{source}\n{difference}"
            ));
        }
    }
    Ok(())
}

/// What the mode promises to leave as it is in `k.o`.
fn contents(mode: Mode, sandbox: &Sandbox) -> Outcome<String> {
    let run = |tool: &str| {
        let tool = sandbox::project().join("lit-tests/tools").join(tool);
        let mut command = sandbox.command(tool);
        output_of(
            command
                .env("HIPSHIM_TEST_TOOLS", sandbox::tools())
                .arg("k.o"),
        )
    };
    let functions = run("functions.sh")?;
    if let Mode::Fast | Mode::DeadPasses = mode {
        return Ok(functions);
    }
    // A second copy of anything that is named `one` would be a second symbol.
    let (_, of_device) = functions.split_once("\ngfx900\n").ok_or("no code object")?;
    let symbols = of_device.lines().filter(|it| it.starts_with("symbol "));
    let names = symbols.filter_map(|line| line.split(' ').find(|it| it.contains("one")));
    let mut names = Vec::from_iter(names.filter(|it| !it.starts_with('.')));
    names.sort();
    Ok(run("kernels.sh")? + &names.join("\n"))
}

#[derive(Clone)]
struct Program {
    header: String,
    source: String,
    options: &'static str,
    groups: usize,
    /// Each is added to the source in turn, in the place of the one before.
    edits: Vec<&'static str>,
}

impl Program {
    /// The header ends with a heavy one of ROCm's, which makes all of it worth precompiling.
    fn generate(mode: Mode, runner: &mut TestRunner) -> Self {
        let mut parts = sample(runner, prop::sample::subsequence(PLAIN, 1..=PLAIN.len()));
        let (more, groups) = match mode {
            Mode::Fast | Mode::DeadPasses => (prop::sample::subsequence(AWKWARD, 0..=2), 1),
            Mode::Groups => (
                prop::sample::subsequence(SHARING, 3..=6),
                sample(runner, 3..12_usize),
            ),
        };
        parts.extend(sample(runner, more));
        let mut source = "#include \"own.h\"\n".to_owned();
        let mut edits = Vec::new();
        if let Mode::DeadPasses = mode {
            parts.retain(|lines| !lines.concat().contains("__global__"));
            edits = sample(runner, prop::sample::subsequence(BORDERLINE, 2));
        } else {
            source += "__global__ void always() {}\n";
        }
        let parts = sample(runner, Just(parts).prop_shuffle());

        let mut header = "#pragma once\n#include <hip/hip_runtime.h>\n".to_owned();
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
            groups,
            edits,
        }
    }

    /// As it is, and then after each edit.
    fn versions(self) -> Vec<Self> {
        let edited = |added: &&str| Self {
            source: format!("{}{added}\n", self.source),
            ..self.clone()
        };
        [""].iter().chain(&self.edits).map(edited).collect()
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
        let count = |text: &str, line: &str| text.lines().filter(|it| *it == line).count();
        let line = one.lines().find(|it| count(one, it) > count(other, it));
        line.unwrap_or_default().to_owned()
    };
    format!(
        "plain: {}\nfast: {}",
        only_in(plain, fast),
        only_in(fast, plain)
    )
}
