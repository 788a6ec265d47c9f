//! The triples of AMD's GPUs: `amdgcn-amd-amdhsa`, and from clang 24 `amdgpu9.0a-amd-amdhsa`.

use bstr::ByteSlice;

pub fn is_amd_gpu(triple: &[u8]) -> bool {
    triple.starts_with(b"amdgcn") || triple.starts_with(b"amdgpu")
}

/// The processor, for a triple that names one.
pub fn processor_of(triple: &[u8]) -> Option<String> {
    let (architecture, _) = triple.to_str().ok()?.split_once('-')?;
    let version = architecture
        .strip_prefix("amdgpu")
        .filter(|it| !it.is_empty())?;
    let Some((major, rest)) = version.split_once('.') else {
        return Some(format!("gfx{version}-generic"));
    };
    Some(match rest.strip_suffix('s') {
        Some(model) => format!("gfx{major}{model}-strict"),
        None if rest.len() == 1 => format!("gfx{major}-{rest}-generic"),
        None => format!("gfx{major}{rest}"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_of_triple_gives_its_processor() {
        for (architecture, processor) in [
            ("amdgpu9.0a", Some("gfx90a")),
            ("amdgpu10.30", Some("gfx1030")),
            ("amdgpu11", Some("gfx11-generic")),
            ("amdgpu10.3", Some("gfx10-3-generic")),
            ("amdgpu12.50s", Some("gfx1250-strict")),
            ("amdgpu", None),
            ("amdgcn", None),
        ] {
            let triple = format!("{architecture}-amd-amdhsa");
            assert_eq!(processor_of(triple.as_bytes()).as_deref(), processor);
        }
    }
}
