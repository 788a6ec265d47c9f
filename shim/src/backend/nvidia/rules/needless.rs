//! Removes the options of a command for AMD that nvcc lacks and that do not change what the program means.

use bstr::ByteSlice;

use super::context::Context;
use crate::backend::hipcc_options;
use crate::backend::nvidia::invocation::Invocation;
use crate::base::Result;
use crate::clang::opt;
use crate::cmdline::{Arg, Edit, Name};

const TUNE_AMDS_CODE: &[Name] = &[
    opt::fatomic_fine_grained_memory,
    opt::fatomic_ignore_denormal_mode,
    opt::fatomic_remote_memory,
    opt::fno_atomic_fine_grained_memory,
    opt::fno_atomic_ignore_denormal_mode,
    opt::fno_atomic_remote_memory,
    opt::fgpu_approx_transcendentals,
    opt::fno_gpu_approx_transcendentals,
    opt::fgpu_inline_threshold_EQ,
    opt::foffload_lto_EQ,
    opt::fno_offload_lto,
    opt::foffload_uniform_block,
    opt::fno_offload_uniform_block,
    opt::gpu_max_threads_per_block_EQ,
    opt::mcode_object_version_EQ,
    opt::mcumode,
    opt::mno_cumode,
    opt::mno_wavefrontsize64,
    opt::mprintf_kind_EQ,
    opt::msramecc,
    opt::mno_sramecc,
    opt::mtgsplit,
    opt::mno_tgsplit,
    opt::mxnack,
    opt::mno_xnack,
    opt::offload_compression_level_EQ,
    hipcc_options::hipcc_func_supp,
    hipcc_options::hipcc_no_func_supp,
];

const STEER_CLANG: &[Name] = &[
    opt::fgpu_defer_diag,
    opt::fno_gpu_defer_diag,
    opt::fhip_kernel_arg_name,
    opt::fno_hip_kernel_arg_name,
    opt::fhip_new_launch_api,
    opt::gen_reproducer_EQ,
    opt::fno_gpu_sanitize,
    opt::hip_device_lib_EQ,
    opt::hip_version_EQ,
    opt::no_offloadlib,
    opt::offload_new_driver,
    opt::no_offload_new_driver,
    opt::Qunused_arguments,
    opt::rocm_device_lib_path_EQ,
    opt::rtlib_EQ,
    opt::unwindlib_EQ,
];

pub(super) fn edits(Context { call, .. }: &Context) -> Result<Vec<Edit>> {
    let remove = |(index, arg)| Some(Edit::remove(index, reason(call, arg)?));
    Ok(call.indexed().filter_map(remove).collect())
}

/// Why the option is left out, if it is.
pub(super) fn reason(call: &Invocation, arg: &Arg) -> Option<&'static str> {
    let text = arg.text();
    let is_for_amds_back_end = arg.is(opt::mllvm) && arg.value().contains_str("-amdgpu-");
    let is_pedantic = arg.is_any(&[opt::pedantic, opt::pedantic_errors])
        || text == "-Wpedantic"
        || text == "-Werror=pedantic";
    let is_clangs_lto = text == "-flto=thin" || text == "-flto=full";
    if arg.is_input() {
        None
    } else if arg.is_any(TUNE_AMDS_CODE) || is_for_amds_back_end || text.starts_with(b"-Xarch_gfx")
    {
        Some("it only tunes code for AMD's GPUs")
    } else if arg.is_any(STEER_CLANG) || text.starts_with(b"-Rpass") || is_clangs_lto {
        Some("it only steers clang")
    } else if call.compiles_cuda() && is_pedantic {
        Some("the host's compiler would object to every line that nvcc generates")
    } else if call.compiles_cuda() && arg.is(opt::flto_EQ) {
        Some("objects that nvcc compiles with it cannot be linked together")
    } else {
        None
    }
}
