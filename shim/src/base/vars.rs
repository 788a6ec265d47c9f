//! Every environment variable that hipshim reads. An empty one counts as unset.

macro_rules! variables {
    ($($name:ident,)*) => {
        $(#[cfg_attr(windows, allow(dead_code))] pub const $name: &str = stringify!($name);)*
        #[cfg(test)]
        pub const ALL: &[&str] = &[$($name),*];
    };
}

variables! {
    ROCM_PATH,
    HIP_PATH,
    HIP_LIB_PATH,
    HIP_CLANG_PATH,
    HIP_DEVICE_LIB_PATH,
    DEVICE_LIB_PATH,
    HCC_AMDGPU_TARGET,
    HSA_OVERRIDE_GFX_VERSION,
    HIP_PLATFORM,
    HIP_CLANG_LAUNCHER,
    HIP_COMPILE_CXX_AS_HIP,
    HIP_CLANG_HCC_COMPAT_MODE,
    HIPCC_COMPILE_FLAGS_APPEND,
    HIPCC_LINK_FLAGS_APPEND,
    HIPCC_VERBOSE,
    HIP_ROCCLR_HOME,
    HSA_PATH,
    COMGR_PATH,
    ROCMINFO_PATH,
    HIPSHIM_VERSION,
    HIPSHIM_BITCODE,
    HIPSHIM_MISMATCH,
    HIPSHIM_SYSROOT,
    HIPSHIM_JOBS,
    HIPSHIM_CACHE,
    HIPSHIM_CACHE_SIZE,
    HIPSHIM_CALLERS,
    PATH,
    LD_LIBRARY_PATH,
    LIBRARY_PATH,
    CPATH,
    CPLUS_INCLUDE_PATH,
    C_INCLUDE_PATH,
    VIRTUAL_ENV,
    CONDA_PREFIX,
    XDG_CACHE_HOME,
    HOME,
    PROGRAMFILES,
    VCTOOLSVERSION,
    TERM,
    NO_COLOR,
    WT_SESSION,
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_variable_is_documented() {
        let page = crate::testing::project_file("docs/variables.md").to_uppercase();
        let missing: Vec<_> = super::ALL
            .iter()
            .filter(|name| !page.contains(&format!("`{name}`")))
            .collect();
        assert!(missing.is_empty(), "docs/variables.md lacks {missing:?}");
    }
}
