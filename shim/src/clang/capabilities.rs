//! What a clang can do. Nothing else compares clang's version with a number.

/// The version assumed for a clang whose version is unknown, as behind a wrapper script. This version has
/// every feature that we use, and needs none of the repairs for the oldest and newest clangs.
const ASSUMED_MAJOR: u32 = 19;

/// Any later clang gets this one's behaviour.
pub(crate) const NEWEST_KNOWN: u32 = 24;

/// The abilities and quirks that change what we tell one clang.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Capabilities {
    pub is_untested: bool,
    /// The processor that it builds for when none is named.
    pub default_target: &'static str,
    /// Whether `--hip-path` may name a root with no `bin/.hipVersion`. `None` for an unknown
    /// version, since either answer can make the build fail.
    pub takes_any_hip_path: Option<bool>,
    pub has_no_hip_rt: bool,
    /// Whether it gives every HIP link an rpath, asked for or not.
    pub always_adds_rpath: bool,
    /// Whether it links `oclc_abi_version_*.bc`, and so knows code object version 5.
    pub links_abi_library: bool,
    pub has_code_object_6: bool,
    pub defaults_to_code_object_6: bool,
    pub has_spirv_target: bool,
    pub may_write_bundle_version_3: bool,
    /// Whether it takes relocatable device code from an archive that is not named with `-l`.
    pub reads_archives_by_path: bool,
    /// Whether it takes relocatable code for `gfx90a` into a link for `gfx90a:xnack+`.
    pub matches_target_features: bool,
    pub defaults_to_new_driver: bool,
    pub has_old_driver: bool,
    pub has_offload_jobs: bool,
    /// Whether the old driver keeps a kernel in an archive that no device code refers to.
    pub links_whole_device_archives: bool,
    /// Whether each relocatable object has a fat binary symbol of its own.
    pub has_fat_binary_symbol_per_object: bool,
    /// Whether the new driver takes device code from archives when no object has any.
    pub links_device_archives_alone: bool,
    /// Whether the new driver's `--emit-static-lib` skips the device link and miscompiles sources.
    pub archives_without_offloading: bool,
    /// Whether some build of it generates a device link's code in several partitions.
    pub may_partition_device_link: bool,
    /// Whether the new driver links bundled bitcode under `--offload-device-only`. It never takes objects.
    pub links_bitcode_for_device_alone: bool,
    pub takes_jobs_from_jobserver: bool,
    /// Whether it can precompile a header in C++20 or later. Older clangs confuse host and device
    /// overloads there.
    pub precompiles_cxx20: bool,
    /// Under `-MP`, it writes a blank line before each empty rule.
    pub spaces_empty_rules: bool,
    /// Whether `half` arguments need no option. Such a clang rejects the option.
    pub allows_half_arguments: bool,
    pub defines_wavefront_size: bool,
    /// Whether its headers declare the device libraries' half-precision functions, which they do not call.
    pub declares_half_precision_functions: bool,
    /// Whether it tries to put a stack protector into kernels, and crashes.
    pub protects_device_stack: bool,
    /// Whether its headers give libstdc++'s assertions a version for the GPU.
    pub has_device_glibcxx_assertions: bool,
    /// Whether it obeys `-fxray-instrument` behind `-Xarch_host`. Older ones only call it unused.
    pub confines_xray: bool,
    pub instruments_device_for_gcov: bool,
    pub instruments_device_for_profiles: bool,
    pub has_device_undefined_sanitizer: bool,
    /// Whether a HIP link with `-fsanitize=undefined` gets a library for the reports of kernels.
    pub links_offload_sanitizer: bool,
    /// Whether `-fno-gpu-sanitize` wrongly removes every other option from the device passes.
    pub misreads_no_gpu_sanitize: bool,
    pub warns_of_own_line_markers: bool,
    pub has_gcc_install_dir: bool,
    /// Whether its resource directory is `lib/clang/19`, not `lib/clang/15.0.6`.
    pub names_resources_by_major: bool,
    /// Whether it reads `clang++.cfg` and its like. Before 16 only AMD's builds do, and a wrapper
    /// script may lead anywhere.
    pub surely_reads_default_config: bool,
    /// Whether `--config name` means `name.cfg`.
    pub appends_config_extension: bool,
    /// Whether a config file can mark an option with `$`, for links alone.
    pub has_link_only_config_options: bool,
    major: Option<u32>,
}

impl Capabilities {
    pub(crate) fn of(known_major: Option<u32>) -> Self {
        let major = known_major.unwrap_or(ASSUMED_MAJOR);
        Self {
            is_untested: major > NEWEST_KNOWN,
            default_target: if major >= 16 { "gfx906" } else { "gfx803" },
            takes_any_hip_path: known_major.map(|major| major >= 17),
            has_no_hip_rt: major >= 15,
            always_adds_rpath: major == 15,
            links_abi_library: major >= 15,
            has_code_object_6: major >= 19,
            defaults_to_code_object_6: major >= 20,
            has_spirv_target: major >= 19,
            may_write_bundle_version_3: major >= 20,
            reads_archives_by_path: major >= 16,
            matches_target_features: major >= 16,
            defaults_to_new_driver: major >= 23,
            has_old_driver: major < 24,
            precompiles_cxx20: major >= 22,
            has_offload_jobs: major >= 21,
            links_whole_device_archives: major >= 17,
            has_fat_binary_symbol_per_object: major >= 19,
            links_device_archives_alone: major >= 21,
            archives_without_offloading: major >= 19,
            may_partition_device_link: major >= 19,
            links_bitcode_for_device_alone: major >= 24,
            takes_jobs_from_jobserver: major >= 22,
            spaces_empty_rules: major < 16,
            allows_half_arguments: major >= 16,
            defines_wavefront_size: major < 22,
            declares_half_precision_functions: major < 23,
            protects_device_stack: major < 18,
            has_device_glibcxx_assertions: major >= 21,
            confines_xray: major >= 22,
            instruments_device_for_gcov: major >= 21,
            instruments_device_for_profiles: major >= 21,
            has_device_undefined_sanitizer: major >= 23,
            links_offload_sanitizer: major >= 24,
            misreads_no_gpu_sanitize: known_major.is_none_or(|it| (20..23).contains(&it)),
            warns_of_own_line_markers: (15..22).contains(&major),
            has_gcc_install_dir: major >= 16,
            names_resources_by_major: major >= 16,
            surely_reads_default_config: known_major >= Some(16),
            appends_config_extension: major < 16,
            has_link_only_config_options: major >= 20,
            major: known_major,
        }
    }

    /// An LLVM reads its own bitcode and older bitcode. Where either version is unknown, clang is
    /// left to try.
    pub(crate) fn reads_bitcode_of(&self, llvm_major: Option<u32>) -> bool {
        match (self.major, llvm_major) {
            (Some(own), Some(writer)) => own >= writer,
            _ => true,
        }
    }
}
