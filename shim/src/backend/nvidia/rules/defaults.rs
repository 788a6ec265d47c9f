//! What hipcc adds to every compile, and the options that are meant for hipcc alone.

use super::context::Context;
use crate::backend::hipcc_options;
use crate::backend::nvidia::escape;
use crate::backend::nvidia::options;
use crate::base::{Path, Result};
use crate::clang::opt;
use crate::clang::summary::Phase;
use crate::cmdline::{Edit, Name, Place, Query};

/// Options for hipcc itself, which has acted on them before nvcc runs.
pub(super) const OWN_OPTIONS: &[Name] = &[
    opt::rocm_path_EQ,
    opt::hip_path_EQ,
    opt::cuda_path_EQ,
    opt::no_offload_inc,
    opt::print_rocm_search_dirs,
    opt::rsp_quoting_EQ,
    opt::frtlib_add_rpath,
    opt::fno_rtlib_add_rpath,
    hipcc_options::hipcc_verbose_EQ,
];

pub(super) fn quiet_default_target(Context { call, .. }: &Context) -> Result<Vec<Edit>> {
    if call.phase == Phase::Query {
        return Ok(Vec::new());
    }
    let why = "as AMD's hipcc does; nvcc warns of its own default target";
    Ok(vec![Place::Front.put(["-Wno-deprecated-gpu-targets"], why)])
}

pub(super) fn remove_own_options(Context { call, .. }: &Context) -> Result<Vec<Edit>> {
    let own = call.foreign(OWN_OPTIONS);
    let remove = |(index, _)| Edit::remove(index, "it is for hipcc, which has obeyed it");
    Ok(own.map(remove).collect())
}

pub(super) fn headers(context: &Context) -> Result<Vec<Edit>> {
    let Context { call, install, .. } = *context;
    if !call.compiles() {
        return Ok(Vec::new());
    }
    let mut edits = Vec::new();
    if let Ok(hip) = &install.hip
        && !call.args.has(opt::no_offload_inc)
    {
        let why = "HIP's headers, after your own directories";
        edits.extend(system_dir(context, &hip.include_dir(), why)?);
    }
    if let Some(dir) = &context.cuda.include_dir {
        let why = "CUDA's headers, without their warnings";
        edits.extend(system_dir(context, dir, why)?);
    }
    if call.args.has(options::use_fast_math) {
        let why = "tells HIP's headers of -use_fast_math, as AMD's hipcc does";
        edits.push(Place::Back.put(["-DHIP_FAST_MATH"], why));
    }
    Ok(edits)
}

/// `/usr/include` is searched anyway, and naming it would break the C++ library's `#include_next`.
fn system_dir(context: &Context, dir: &Path, why: &str) -> Result<Option<Edit>> {
    let machine = context.machine;
    if machine.same_file(dir, &machine.path("/usr/include")) {
        return Ok(None);
    }
    let value = escape::listed_path(context.os(), dir.text())?;
    Ok(Some(Place::Back.put(["-isystem".into(), value], why)))
}
