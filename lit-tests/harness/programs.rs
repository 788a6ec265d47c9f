//! Generated HIP programs, with edits, for `oracle_fast.rs`.
//!
//! Each program mixes C++ and HIP constructs that a precompiled header gets wrong with constructs
//! that it gets right. Their lines are divided at random between a header and the source. To test
//! groups, the constructs are kernels that share something. To test dead passes, an edit adds
//! device code to a program that has none.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::TestRunner;

use crate::random::sample;

/// Constructs that a precompiled header gets wrong. The order of each entry's lines matters, and
/// `@` becomes a number unique to the entry.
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

/// Kernels that share something. Their names sort far apart, so only the sharing keeps them in one group.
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

/// Declarations that may or may not give a source a fat binary. Only clang can tell.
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
const DRIVERS: [&str; 2] = ["--no-offload-new-driver", "--offload-new-driver"];

/// The feature that a program tests.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Fast,
    Groups,
    DeadPasses,
    Standby,
    Links,
}

#[derive(Clone)]
pub struct Program {
    pub header: String,
    pub source: String,
    pub options: String,
    pub groups: usize,
}

impl Program {
    /// A new program, and then what each edit makes of it.
    pub fn versions(mode: Mode, runner: &mut TestRunner) -> Vec<Self> {
        let (source_edits, header_edits) = match mode {
            Mode::Fast | Mode::Groups => (0, 0),
            Mode::DeadPasses | Mode::Links => (2, 0),
            Mode::Standby => (2, 2),
        };
        let edits = sample(runner, subsequence(BORDERLINE, source_edits));
        let first = Self::generate(mode, runner);
        let mut versions = vec![first.clone()];
        let mut edited = first.clone();
        for added in edits {
            edited.source = format!("{}{added}\n", first.source);
            versions.push(edited.clone());
        }
        for number in 0..header_edits {
            edited.header += &format!("__device__ int late{number} = __LINE__ + __COUNTER__;\n");
            versions.push(edited.clone());
        }
        versions
    }

    /// The header ends by including a large ROCm header, which makes all of it worth precompiling.
    fn generate(mode: Mode, runner: &mut TestRunner) -> Self {
        let mut parts = sample(runner, subsequence(PLAIN, 1..=PLAIN.len()));
        let more = match mode {
            Mode::Fast | Mode::DeadPasses => subsequence(AWKWARD, 0..=2),
            Mode::Standby => subsequence(AWKWARD, 3..=6),
            Mode::Groups | Mode::Links => subsequence(SHARING, 3..=6),
        };
        let groups = match mode {
            Mode::Groups => sample(runner, 3..12_usize),
            _ => 1,
        };
        parts.extend(sample(runner, more));
        if mode == Mode::Standby {
            // Clang would warn about `#pragma pack` where standby cuts the file, so standby would
            // never serve a pass.
            parts.retain(|lines| !lines.concat().contains("#pragma pack"));
        }
        let mut source = "#include \"own.h\"\n".to_owned();
        if mode == Mode::DeadPasses {
            parts.retain(|lines| !lines.concat().contains("__global__"));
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
        let mut options = sample(runner, select(&OPTIONS)).to_owned();
        if mode == Mode::Links {
            source += "__device__ int far(); __global__ void near(int *p) { *p = far(); }\n";
            options += " -fgpu-rdc -fPIC ";
            options += sample(runner, select(&DRIVERS));
        }
        Self {
            header,
            source,
            options,
            groups,
        }
    }
}
