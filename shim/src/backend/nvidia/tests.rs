//! Detection and plans for NVIDIA, on machines in memory.

use insta::assert_snapshot;

use super::Nvidia;
use super::layout::{self, LAYOUTS};
use crate::backend::invoked_as::InvokedAs;
use crate::testing::fake_machine::FakeMachine;
use crate::testing::{outcome, project_file, transcript, with_cuda};
use crate::tools::toolchain::Toolchain;

const BUILD: &str = "hipcc --offload-arch=sm_90 k.cpp f.o";

/// What nearly every command has, which would hide the rest.
const USUAL_WORDS: [&str; 8] = [
    " -diag-suppress=20011,20014",
    " --keep --keep-dir '<scratch>'",
    " --expt-relaxed-constexpr --extended-lambda -device-entity-has-hidden-visibility=false -static-global-template-stub=false",
    " -Xcompiler=-O3",
    "/usr/local/cuda/bin/",
    " -Wno-deprecated-gpu-targets",
    " -isystem /opt/rocm/include -isystem /usr/local/cuda/include",
    " -cudart=shared -Xlinker=--push-state,--as-needed,-lcuda,--pop-state -Xlinker=-rpath,/usr/local/cuda-12.9/targets/host/lib",
];

fn on_linux(lines: &str) -> String {
    let whole = transcript(|| with_cuda("toolkit"), lines);
    USUAL_WORDS
        .iter()
        .fold(whole, |text, words| text.replace(words, ""))
}

fn detect(machine: &FakeMachine) -> Nvidia<'_> {
    Nvidia::detect(
        machine,
        Nvidia::parse(machine, InvokedAs::Hipcc, &[]).unwrap(),
    )
    .unwrap()
}

#[test]
fn every_layout_is_found_whole() {
    let mut names = Vec::new();
    for fixture in ["toolkit", "conda", "debian", "windows"] {
        let machine = &with_cuda(fixture);
        let install = detect(machine).install;
        names.push(layout::name_of(machine, &install.cuda().unwrap().root.path));
        let parts = detect(machine).parts();
        assert_snapshot!(
            format!("layout-{fixture}"),
            format!("{parts}\n{}", outcome(machine, BUILD))
        );
    }
    let page = project_file("docs/reference/nvidia.md");
    for layout in LAYOUTS {
        assert!(names.contains(&layout.name), "{}", layout.name);
        assert!(
            page.contains(&format!("`{}`", layout.name)),
            "{}",
            layout.name
        );
    }
}

#[test]
fn the_first_toolkit_in_the_order_wins() {
    let toolkits = ["a", "b", "c", "d", "usr/local/cuda-13.0"]
        .map(|root| format!("program {root}/bin/nvcc;; file {root}/bin/nvcc.profile"));
    let conda = "env CONDA_PREFIX = /d";
    let on_path = format!("{conda};; env PATH = /c/bin");
    let home = format!("{on_path};; env CUDA_HOME = /b");
    for (fixture, extra, root) in [
        ("toolkit", format!("{home};; env CUDA_PATH = /a"), "/a"),
        ("toolkit", home.clone(), "/b"),
        ("toolkit", on_path.clone(), "/c"),
        ("toolkit", conda.into(), "/usr/local/cuda"),
        ("toolkit", format!("{conda};; file usr/local/cuda"), "/d"),
        (
            "toolkit",
            "file usr/local/cuda".into(),
            "/usr/local/cuda-13.0",
        ),
        ("toolkit", "link usr/bin/nvcc = /b/bin/nvcc".into(), "/b"),
        (
            "toolkit",
            "program usr/bin/ccache;; link cc/nvcc = /usr/bin/ccache;; env PATH = /cc:/c/bin"
                .into(),
            "/c",
        ),
        (
            "conda",
            "env CUDA_HOME = /conda/targets/x86_64-linux".into(),
            "/conda",
        ),
        ("debian", "env CUDA_HOME = /usr/lib/cuda".into(), "/usr"),
    ] {
        let machine = with_cuda(fixture).and(&toolkits.join(";;")).and(&extra);
        let install = detect(&machine).install;
        assert_eq!(
            install.cuda().unwrap().root.path.to_string(),
            root,
            "{extra}"
        );
    }
}

#[test]
fn faults_of_the_install() {
    let cuda_13 =
        "in /c13;; program bin/nvcc;; cuda-headers include = 13000;; env CUDA_PATH = /c13";
    let amd_only =
        "in /h;; headers include;; version share/hip/version = 6.4.1;; env HIP_PATH = /h";
    let gcc_15 = "in /new;; program bin/gcc;; directory lib/gcc/x86_64-linux/15;; program bin/g++-13;; env PATH = /new/bin";
    assert_snapshot!(on_linux(&format!(
        "file usr/local/cuda;; file usr/local/cuda-12.9/bin/nvcc => hipcc -c k.hip
         env CUDA_PATH = /gone => hipcc -c k.hip
         env CUDA_HOME = /usr/local/cuda/bin => hipcc -c k.hip
         {amd_only} => hipcc -c k.hip
         {amd_only} => hipcc k.o
         {cuda_13} => hipcc -c k.hip
         {cuda_13};; env HIPSHIM_MISMATCH = ignore => hipcc -c k.hip
         {cuda_13};; in /opt/rocm;; nvidia-headers include = 13 => hipcc -c k.hip
         {gcc_15};; file bin/gcc.stdout = 15.1.0 => hipcc -c k.hip
         {gcc_15};; file bin/gcc.stdout = 14 => hipcc -c k.hip
         {gcc_15};; file bin/gcc.stdout = 15 => hipcc -c k.hip -allow-unsupported-compiler
         {gcc_15};; file bin/gcc.stdout = 15;; env NVCC_PREPEND_FLAGS =  -ccbin=g++-13 => hipcc -c k.hip
         env HIPSHIM_VERSION = 7 => hipcc -c k.hip
         env HIP_PLATFORM = nvcc => hipcc -c k.hip
         env HIP_PLATFORM = => hipcc -c k.hip"
    )));
}

#[test]
fn languages_and_phases() {
    assert_snapshot!(on_linux(
        "hipcc -c k.hip
         hipcc -c k.cu g.c
         hipcc -c k.cpp g.c a.S
         hipcc k.cpp g.c -o app
         hipcc -c -x hip a.txt -x c++ b.cpp -x none g.c
         hipcc -c k.cpp -x cu
         hipcc -x cu k.cpp f.o
         hipcc -c k.hip f.o
         hipcc -c k.hip l.hipp
         hipcc -lib k.hip f.o -o libk.a
         hipcxx -c k.cpp
         env HIP_COMPILE_CXX_AS_HIP = 0 => hipcc k.cpp f.o
         hipcc -x c++-header h.hpp
         hipcc -MM k.cpp -MQ 'a $.o' -MTb.o
         hipcc --write-dependencies -MFk.d -c k.cpp -ok.o
         hipcc -E k.hip --offload-arch=sm_80,sm_90
         hipcc k.hip --genco -c
         hipcc k.hip --genco --offload-arch=sm_80,sm_90
         hipcc k.hip --cuda-device-only -S
         hipcc k.hip -S
         hipcc --version
         hipcc -v
         file a.rsp = -c 'a b.hip' => hipcc @a.rsp
         env HIPCC_COMPILE_FLAGS_APPEND = -Wall;; env HIPCC_LINK_FLAGS_APPEND = -lm => hipcc -c k.hip
         env HIPCC_COMPILE_FLAGS_APPEND = -Wall;; env HIPCC_LINK_FLAGS_APPEND = -lm => hipcc k.o"
    ));
}

#[test]
fn targets_and_device_code() {
    assert_snapshot!(on_linux(
        "hipcc -c k.cu --offload-arch=sm_100,sm_80 --offload-arch=compute_70
         hipcc -c k.cu --offload-arch=sm_80,sm_90a --no-offload-arch=sm_80
         hipcc -c k.cu --offload-arch=sm_80 -arch=sm_90
         hipcc -c k.cu --offload-arch=native
         file dev/nvidiactl => hipcc -c k.cu --offload-arch=native
         program usr/bin/nvidia-smi;; file usr/bin/nvidia-smi.stdout = 8.6 => hipcc -c k.cu
         hipcc -c k.cu --offload-arch=gfx90a
         hipcc -c k.cu -arch gfx90a
         hipcc -c k.cu --offload-arch=90
         hipcc -fno-gpu-rdc -fgpu-rdc --hip-link a.o
         hipcc -c k.cu -fgpu-flush-denormals-to-zero -fgpu-default-stream=per-thread -use_fast_math
         hipcc -c k.cu -ffp-contract=off -gline-tables-only
         hipcc -c k.cu -ffp-contract=off -ffp-contract=fast
         hipcc -c k.cu -parallel-jobs=4
         env HIPSHIM_FAST = 1 => hipcc -c k.cu
         env HIPSHIM_SPLIT = 4 => hipcc -c k.cu
         env HIPSHIM_SPLIT = auto => hipcc -c k.cu
         env HIPSHIM_SPLIT = 0 => hipcc -c k.cu
         env HIPSHIM_SPLIT = 4 => hipcc -c k.cu -split-compile 2
         env HIPSHIM_SPLIT = 4 => hipcc k.o
         hipcc -c k.cu --split-compile auto
         env HIPSHIM_JOBS = 2 => hipcc -c k.cu -t4"
    ));
}

#[test]
fn host_options() {
    assert_snapshot!(on_linux(
        "hipcc -c k.cu -Wall -pthread -fopenmp -march=native -ffast-math -fPIC -g3 -Xcompiler -fPIC
         hipcc -c k.cu -std=c++14 -std=gnu++1z -O2 -Os
         hipcc -c k.cu -std c++20 -Ofast -O 2
         hipcc -c k.cu -g -g0
         hipcc -c k.cu -g0 -g
         hipcc -c k.cu -std=c++23
         hipcc -c -x c++ k.cpp -std=c++23
         hipcc -c g.c -std=gnu11 -pedantic -flto
         hipcc -c k.cu -Werror -Werror=shadow -Werror all-warnings -Werror=reorder
         hipcc -c k.cu -Werror -Wno-error
         hipcc -c k.cu -DA=1,2 -D 'F(a,b)=a' -DB,C '-DD=1\\,2' -DN -UN -UM -DM
         directory a,b => hipcc -c k.cu -I/a,b -Ic,d -isystem/e -includeh.h -idirafter /f
         hipcc -c k.cu -Xarch_host -mavx2 -Xcuda-ptxas -v --rocm-path=/opt/rocm
         hipcc -c k.cu -Wpedantic
         hipcc -c k.cu -fshort-enums
         hipcc -c k.cu -flto=auto
         hipcc -c k.cu -mwavefrontsize64
         hipcc -c k.cu -nogpulib
         hipcc -c k.cu -Xarch_host -DX
         hipcc -c k.cu -Wp,-MD,k.d
         hipcc -dumpversion
         hipcc -c k.cu -o 'a$b.o'"
    ));
}

#[test]
fn links() {
    assert_snapshot!(on_linux(
        "hipcc a.o libb.a libc.so -Ldir -lm -Wl,-rpath,/x -rdynamic
         hipcc a.o -Wl,--whole-archive libb.a -Wl,--no-whole-archive -lm
         hipcc a.o -lfast libb.a
         hipcc a.o libf.so.1
         hipcc k.hip -lm
         hipcc k.cu -Wl,--start-group -la -Wl,--end-group
         hipcc -Wl,--version
         hipcc a.o '-Wl,-rpath,/a b' '-Wl,-rpath,`x`'
         hipcc -r a.o b.o -o c.o
         hipcc -r -fgpu-rdc a.o b.o -o c.o
         hipcc -dlink a.o b.o -lm"
    ));
}

#[test]
fn plans_for_windows() {
    let newer = r"in C:;; program VS/14.51.1/bin/Hostx64/x64/cl.exe;; env Path = C:\VS\14.51.1\bin\Hostx64\x64";
    assert_snapshot!(transcript(
        || with_cuda("windows"),
        &format!(
            r"hipcc -c k.hip --offload-arch=sm_80,sm_90 -std=gnu++17 -Os -Wall -fPIC -fopenmp -DA=1,2
              hipcc 'src\k.cpp' g.c 'my lib\f.obj' -lfoo -Wl,/DEBUG -o app.exe
              hipcc -shared -fgpu-rdc a.obj b.lib -o k.dll
              hipcc -c g.c -std=gnu11
              hipcc -c k.hip -march=native
              {newer} => hipcc -c k.hip"
        )
    ));
}
