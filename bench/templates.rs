//! Sources that start with a template library, of which little can be precompiled. Needs
//! `lit-tests/setup/templates.sh`.

use std::fs;

use crate::compile_time::report;
use crate::edit_loop::{Loop, Variant};
use crate::measure::{Bench, HIPCC, HIPCXX};
use crate::real_code::{NEWER, ONE, fast, with_clang};

const EXTENSION: &str = r#"#include <hip/hip_runtime.h>
#include <torch/extension.h>
template <class T> __global__ void scale(T *values, int64_t count) {
    int64_t index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < count) values[index] *= 2/*edit*/;
}
void scale_all(torch::Tensor values) {
    TORCH_CHECK(values.is_contiguous(), "the tensor has gaps");
    AT_DISPATCH_FLOATING_TYPES(values.scalar_type(), "scale_all", [&] {
        scale<<<(values.numel() + 255) / 256, 256>>>(values.data_ptr<scalar_t>(), values.numel());
    });
}
"#;

/// Many extensions keep this binding in a separate source, for the host compiler.
const BINDING: &str = r#"PYBIND11_MODULE(scale, module) { module.def("scale_all", scale_all); }
"#;

const EIGEN: &str = "#include <hip/hip_runtime.h>
#include <Eigen/Dense>
using Vector = Eigen::Matrix<float, SIZE, 1>;
__global__ void turn(Eigen::Matrix<float, SIZE, SIZE> by, Vector *points) {
    points[threadIdx.x] = (by * points[threadIdx.x]).normalized() * 2/*edit*/;
}
void turn_all(Vector *points) { turn<<<1, 64>>>(Eigen::Matrix<float, SIZE, SIZE>::Identity(), points); }
";
const EIGEN_FLAGS: &str = "-std=c++17 -isystem /usr/include/eigen3";

pub fn standby(bench: &Bench) {
    let torch = torch_flags(bench);
    let bound = EXTENSION.to_owned() + BINDING;
    let eigen = EIGEN.replace("SIZE", "3");
    // Each case has its source text, flags and number of rounds.
    let extension = (EXTENSION, torch.as_str(), 1);
    let bound = (bound.as_str(), torch.as_str(), 1);
    let eigen = (eigen.as_str(), EIGEN_FLAGS, 7);
    for (major, _) in NEWER {
        println!("\nA kernel edit on standby, against plain clang {major}");
        let install = with_clang(bench, "rocm7", major);
        for (name, (text, flags, rounds), variant) in [
            ("Eigen, hipcc", eigen, Variant::Standby),
            ("Eigen, hipcxx", eigen, Variant::StandbyAsHipcxx),
            ("PyTorch, hipcc", extension, Variant::Standby),
            ("PyTorch, hipcxx", extension, Variant::StandbyAsHipcxx),
            ("The same with its binding", bound, Variant::Standby),
        ] {
            fs::write(bench.path("edited.hip"), text).unwrap();
            let edits = Loop {
                name,
                install: &install,
                arguments: format!("{ONE} -O3 -fPIC {flags} -c edited.hip"),
                edited: "edited.hip",
                rounds,
                variant,
            };
            edits.measure(bench, "");
        }
    }
}

/// Six sources that use Eigen, one after the other.
pub fn first_build(bench: &Bench) {
    let sources = [2, 3, 4, 5, 6, 7].map(|size| {
        let file = format!("turn{size}.hip");
        fs::write(bench.path(&file), EIGEN.replace("SIZE", &size.to_string())).unwrap();
        file
    });
    for (major, _) in NEWER {
        println!("\nA first build with Eigen: CPU time against plain clang {major}");
        let install = with_clang(bench, "rocm7", major);
        for (name, program) in [("hipcc", HIPCC), ("hipcxx", HIPCXX)] {
            bench.shell("rm -rf cache");
            let (mut plain, mut ours) = (0.0, 0.0);
            for source in &sources {
                let arguments = format!("{ONE} -O3 {EIGEN_FLAGS} -c {source}");
                plain += bench.cpu_time(&bench.plain_clang(&install, &arguments));
                ours += bench.cpu_time(&format!("{install} {} {program} {arguments}", fast(bench)));
            }
            report(name, plain, ours);
        }
    }
}

/// As PyTorch's own builder passes them.
fn torch_flags(bench: &Bench) -> String {
    let include = format!("{}/pytorch/include", bench.tools);
    format!(
        "-std=c++20 -DUSE_ROCM=1 -isystem {include} -isystem {include}/torch/csrc/api/include \
         -isystem {include}/python3.12"
    )
}
