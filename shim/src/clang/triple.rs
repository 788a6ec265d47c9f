//! The triples of AMD's GPUs: `amdgcn-amd-amdhsa`, and from clang 24 `amdgpu9.0a-amd-amdhsa`.

use bstr::ByteSlice;

use crate::gpu::spelling;

pub(crate) fn is_amdgpu(triple: &[u8]) -> bool {
    triple.starts_with(b"amdgcn") || triple.starts_with(b"amdgpu")
}

/// The processor, for a triple that names one.
pub(super) fn processor_of(triple: &[u8]) -> Option<String> {
    let (architecture, _) = triple.to_str().ok()?.split_once('-')?;
    spelling::usual_name(architecture)
}
