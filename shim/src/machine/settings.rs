//! What the environment says, read once and given types. `docs/reference/variables.md` explains each.
//!
//! A variable that can be wrong is kept as a `Result`, so that only a command that uses it fails.

use std::cmp::Reverse;
use std::num::{NonZeroU32, NonZeroUsize};
use std::thread;
use std::time::Duration;

use bstr::{BString, ByteSlice};
use bytesize::ByteSize;

use super::environment::Environment;
use super::origin::{Origin, Sourced};
use super::{pinned, vars};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::os::Os;
use crate::base::path::Path;
use crate::base::text;

const DEFAULT_CACHE_SIZE: ByteSize = ByteSize::gib(2);
const DEFAULT_FARM_TIMEOUT: Duration = Duration::from_secs(1800);

/// Every variable that decides something. An empty one counts as unset.
pub(crate) struct Settings {
    // Which install is meant.
    pub rocm_path: Option<Sourced>,
    pub hip_path: Option<Sourced>,
    /// Clang obeys `HIP_PATH` even when it is empty.
    pub defines_hip_path: bool,
    /// Whether the roots were last set by a file from `hipshim env` or `setup`.
    pub is_pinned: bool,
    pub hip_lib_path: Option<Sourced>,
    pub hip_clang_path: Option<Sourced>,
    pub device_lib_path: Option<Sourced>,
    pub cuda_path: Option<Sourced>,
    pub cuda_home: Option<Sourced>,
    pub sysroot: Option<Path>,
    /// The leading numbers of the HIP version that is asked for.
    pub wanted_version: Result<Option<Vec<u64>>>,
    pub warns_of_mismatch: Result<bool>,
    /// The directories that `HIP_PATH_NN` variables name on Windows, the newest release first.
    pub numbered_sdks: Vec<Path>,
    pub hsa_path: Option<Path>,
    /// Where Spack says that HIP's dependencies are.
    pub dependency_prefixes: Vec<Path>,
    pub rocclr_home: Option<BString>,

    // What is built, and how.
    pub hip_platform: Option<BString>,
    pub gpu_targets: Option<BString>,
    pub target_list: Option<Sourced>,
    pub library_picker: Result<Option<LibraryPicker>>,
    pub compiles_cxx_as_hip: bool,
    pub has_hcc_compatibility: bool,
    pub compile_flags_append: Option<BString>,
    pub link_flags_append: Option<BString>,
    /// Whether a link that does not say so itself gets an rpath to the runtime.
    pub adds_rpath: Result<bool>,
    pub verbosity: Result<Verbosity>,
    pub launcher: Option<Sourced>,
    /// ccache turns itself off for the compiler that it runs.
    pub disables_ccache: bool,
    /// The file descriptor on which ccache lets its compiler print messages that are not to be cached.
    #[cfg_attr(windows, allow(dead_code))]
    pub uncached_errors: Option<i32>,
    #[cfg_attr(windows, allow(dead_code))]
    pub tunes_glibc: bool,
    /// The compilers and launchers that hipshim ran on the way to this process.
    pub callers: Vec<BString>,

    // The speed-ups.
    pub is_fast: Result<bool>,
    pub has_standby: Result<bool>,
    pub is_strict: Result<bool>,
    pub jobs: Result<Option<JobCount>>,
    pub split: Result<Option<GroupCount>>,
    /// The cache's directory, if the cache is on.
    pub cache: Option<Path>,
    pub default_cache: Option<Path>,
    pub cache_size: Result<u64>,
    pub farm: Result<Option<Farm>>,
    /// Whether distcc has started this program on the machine that handed it a parcel.
    #[cfg_attr(windows, allow(dead_code))]
    pub is_under_senders_distcc: bool,
    pub log_file: Option<Path>,
    pub timings_file: Result<Option<Path>>,

    // What clang reads for itself.
    pub clang_overrides: Option<BString>,
    pub refuses_default_config: bool,
    pub bundle_format: Option<BString>,
    pub has_jobserver: bool,
    /// `COMPILER_PATH`, unparsed, to pass on. Clang looks there first for its tools.
    #[cfg_attr(windows, allow(dead_code))]
    pub compiler_path_text: Option<BString>,

    // What HIP's runtime reads for itself.
    pub wants_xnack: bool,
    pub kpack_path: Vec<Path>,
    pub kpack_path_prefix: Vec<Path>,

    // What nvcc reads for itself.
    pub nvcc_ccbin: Option<Sourced>,
    pub nvcc_prepend_flags: Option<BString>,
    pub nvcc_append_flags: Option<BString>,
    /// An empty value counts, and hides every GPU.
    pub cuda_visible_devices: Option<BString>,

    // The surroundings.
    pub home: Option<Path>,
    /// The user's cache directory, such as `~/.cache`.
    pub user_caches: Option<Path>,
    /// The current directory, as the shell spells it.
    pub shell_dir: Option<Path>,
    /// `PATH`, unparsed, to pass on.
    pub search_path_text: Option<BString>,
    pub search_path: Vec<Path>,
    pub loader_path: Vec<Path>,
    /// `LD_LIBRARY_PATH`, unparsed. An empty entry in it means the current directory.
    pub loader_path_text: Option<BString>,
    pub library_path: Vec<Path>,
    pub cmake_prefixes: Vec<Path>,
    pub include_path: Vec<Path>,
    /// `CPATH`, unparsed, to pass on.
    pub include_path_text: Option<BString>,
    pub c_include_path: Vec<Path>,
    pub cxx_include_path: Vec<Path>,
    /// `CPLUS_INCLUDE_PATH`, unparsed and with its empty entries, to pass on.
    pub cxx_include_path_text: Option<BString>,
    pub virtual_env: Option<Path>,
    pub conda_prefix: Option<Path>,
    pub program_files: Option<Path>,
    pub local_app_data: Option<Path>,
    pub windows_dir: Option<Path>,
    pub msvc_toolset: Option<BString>,
    #[cfg_attr(windows, expect(dead_code, reason = "only the speed-ups ask"))]
    pub terminal: Option<BString>,
    #[cfg_attr(windows, expect(dead_code, reason = "only the speed-ups ask"))]
    pub refuses_colour: bool,
}

/// The engine that takes jobs to other machines.
#[derive(Clone)]
#[cfg_attr(windows, allow(dead_code))]
pub(crate) struct Farm {
    /// It is never empty.
    pub command: Vec<BString>,
    /// How long one job's answer is waited for.
    pub timeout: Duration,
    /// Whether the user has told distcc how long to wait.
    pub has_io_timeout: bool,
    /// Whether distcc is told to try a dead host for ever.
    pub has_no_backoff: bool,
    /// Where distcc has this user's hosts and locks.
    pub distcc_dir: Option<Path>,
    /// For a trial, the hosts that take the place of the user's.
    pub trial_hosts: Option<BString>,
}

/// Who picks the device libraries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LibraryPicker {
    Clang,
    Hipshim,
}

/// How many jobs may run at once.
#[derive(Clone, Copy, Debug)]
pub(crate) enum JobCount {
    OnePerCore,
    Exactly(NonZeroUsize),
}

/// In how many groups a GPU's kernels are compiled.
#[derive(Clone, Copy, Debug)]
pub(crate) enum GroupCount {
    Auto,
    /// At least two.
    Exactly(usize),
}

/// What hipcc prints about itself.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Verbosity {
    pub command: bool,
    pub paths: bool,
    pub arguments: bool,
}

impl Settings {
    pub(crate) fn read(os: Os, environment: &dyn Environment) -> Self {
        let read = Reader { os, environment };
        let user_caches = read.user_caches();
        let default_cache = user_caches.as_ref().map(|caches| caches.join("hipshim"));
        let has_standby = read.switch(vars::HIPSHIM_STANDBY);
        let is_fast = match read.text(vars::HIPSHIM_FAST) {
            Some(_) => read.switch(vars::HIPSHIM_FAST),
            None => has_standby.clone(),
        };
        let device_lib_path = read.sourced(vars::HIP_DEVICE_LIB_PATH);
        let dependencies = [vars::HSA_PATH, vars::COMGR_PATH, vars::ROCMINFO_PATH];
        let callers = read.text(vars::HIPSHIM_CALLERS).unwrap_or_default();
        Self {
            rocm_path: read.sourced(vars::ROCM_PATH),
            hip_path: read.sourced(vars::HIP_PATH),
            defines_hip_path: environment.get(vars::HIP_PATH).is_some(),
            is_pinned: pinned::is_in_force(environment),
            hip_lib_path: read.sourced(vars::HIP_LIB_PATH),
            hip_clang_path: read.sourced(vars::HIP_CLANG_PATH),
            device_lib_path: device_lib_path.or(read.sourced(vars::DEVICE_LIB_PATH)),
            cuda_path: read.sourced(vars::CUDA_PATH),
            cuda_home: read.sourced(vars::CUDA_HOME),
            sysroot: read.path(vars::HIPSHIM_SYSROOT),
            wanted_version: read.parsed(vars::HIPSHIM_VERSION, version_prefix),
            warns_of_mismatch: read
                .parsed(vars::HIPSHIM_MISMATCH, warn_or_ignore)
                .map(|warns| warns.unwrap_or(true)),
            numbered_sdks: read.numbered_sdks(),
            hsa_path: read.path(vars::HSA_PATH),
            dependency_prefixes: dependencies.iter().filter_map(|it| read.path(it)).collect(),
            rocclr_home: read.text(vars::HIP_ROCCLR_HOME),

            hip_platform: read.text(vars::HIP_PLATFORM),
            gpu_targets: read.text(vars::HCC_AMDGPU_TARGET),
            target_list: read.sourced(vars::ROCM_TARGET_LST),
            library_picker: read.parsed(vars::HIPSHIM_BITCODE, library_picker),
            compiles_cxx_as_hip: !read.is(vars::HIP_COMPILE_CXX_AS_HIP, "0"),
            has_hcc_compatibility: read.is(vars::HIP_CLANG_HCC_COMPAT_MODE, "1"),
            compile_flags_append: read.text(vars::HIPCC_COMPILE_FLAGS_APPEND),
            link_flags_append: read.text(vars::HIPCC_LINK_FLAGS_APPEND),
            adds_rpath: read.switch(vars::HIPSHIM_RPATH),
            verbosity: read
                .parsed(vars::HIPCC_VERBOSE, Verbosity::parse)
                .map(Option::unwrap_or_default),
            launcher: read.sourced(vars::HIP_CLANG_LAUNCHER),
            disables_ccache: read.is(vars::CCACHE_DISABLE, "1"),
            uncached_errors: read
                .text(vars::UNCACHED_ERR_FD)
                .and_then(|it| text::parse(&it)),
            tunes_glibc: read.text(vars::GLIBC_TUNABLES).is_some(),
            callers: callers.lines().map(BString::from).collect(),

            cache: read.cache(default_cache.as_ref(), is_fast == Ok(true)),
            is_fast,
            has_standby,
            is_strict: read.switch(vars::HIPSHIM_STRICT),
            jobs: read.parsed(vars::HIPSHIM_JOBS, JobCount::parse),
            split: read
                .parsed(vars::HIPSHIM_SPLIT, GroupCount::of_variable)
                .map(Option::flatten),
            default_cache,
            cache_size: read
                .parsed(vars::HIPSHIM_CACHE_SIZE, byte_count)
                .map(|size| size.unwrap_or(DEFAULT_CACHE_SIZE.as_u64())),
            farm: read.farm(),
            // A worker's daemon passes on none of the sender's variables.
            is_under_senders_distcc: read.is(vars::HIPSHIM_SENDER, "1")
                && read.text(vars::_DISTCC_SAFEGUARD).is_some(),
            log_file: read.path(vars::HIPSHIM_LOG),
            timings_file: read.timings_file(),

            clang_overrides: read.text(vars::CCC_OVERRIDE_OPTIONS),
            refuses_default_config: read.text(vars::CLANG_NO_DEFAULT_CONFIG).is_some(),
            bundle_format: read.text(vars::COMPRESSED_BUNDLE_FORMAT_VERSION),
            compiler_path_text: read.text(vars::COMPILER_PATH),
            has_jobserver: read
                .text(vars::MAKEFLAGS)
                .is_some_and(|it| it.contains_str("--jobserver-")),

            wants_xnack: read.is(vars::HSA_XNACK, "1"),
            kpack_path: read.list(vars::ROCM_KPACK_PATH),
            kpack_path_prefix: read.list(vars::ROCM_KPACK_PATH_PREFIX),

            nvcc_ccbin: read.sourced(vars::NVCC_CCBIN),
            nvcc_prepend_flags: read.text(vars::NVCC_PREPEND_FLAGS),
            nvcc_append_flags: read.text(vars::NVCC_APPEND_FLAGS),
            cuda_visible_devices: environment.get(vars::CUDA_VISIBLE_DEVICES),

            home: read.path(vars::HOME).filter(Path::is_absolute),
            user_caches,
            shell_dir: read.path(vars::PWD).filter(Path::is_absolute),
            search_path_text: read.text(vars::PATH),
            search_path: read.list(vars::PATH),
            loader_path: read.list(vars::LD_LIBRARY_PATH),
            loader_path_text: read.text(vars::LD_LIBRARY_PATH),
            library_path: read.list(vars::LIBRARY_PATH),
            cmake_prefixes: read.list(vars::CMAKE_PREFIX_PATH),
            include_path: read.list(vars::CPATH),
            include_path_text: read.text(vars::CPATH),
            c_include_path: read.list(vars::C_INCLUDE_PATH),
            cxx_include_path: read.list(vars::CPLUS_INCLUDE_PATH),
            cxx_include_path_text: read.text(vars::CPLUS_INCLUDE_PATH),
            virtual_env: read.path(vars::VIRTUAL_ENV),
            conda_prefix: read.path(vars::CONDA_PREFIX),
            program_files: read.path(vars::PROGRAMFILES),
            local_app_data: read.path(vars::LOCALAPPDATA),
            windows_dir: read.path(vars::SYSTEMROOT),
            msvc_toolset: read.text(vars::VCTOOLSVERSION),
            terminal: read.text(vars::TERM),
            refuses_colour: read.text(vars::NO_COLOR).is_some(),
        }
    }

    /// A wrong value of the variable counts as its default here, and is reported with the warnings.
    pub(crate) fn ignores_mismatch(&self) -> bool {
        self.warns_of_mismatch == Ok(false)
    }

    /// How many jobs are asked for. `flag` is the command's own option for it, with its value.
    pub(crate) fn job_count(&self, flag: Option<&(&str, BString)>) -> Result<Option<JobCount>> {
        let wanted = match flag {
            Some((name, value)) => Some(JobCount::parse(name, value)?),
            None => self.jobs.clone()?,
        };
        Ok(wanted.or(self.is_fast.clone()?.then_some(JobCount::OnePerCore)))
    }

    /// `None` if kernels are not split. `flag` is the value of the command's own option for it.
    pub(crate) fn group_count(&self, flag: Option<&BString>) -> Result<Option<GroupCount>> {
        match flag {
            Some(value) => GroupCount::parse("--split-compile", value),
            None => self.split.clone(),
        }
    }

    /// The directory that holds the system's `opt`, `usr` and `dev`.
    pub(crate) fn system_root(&self, os: Os) -> Path {
        self.sysroot.clone().unwrap_or_else(|| Path::new(os, "/"))
    }
}

/// The major, minor and stepping of the GPU that the runtime is told to report. Each node of the
/// kernel's topology may have a variable of its own, so this is read when the node is known.
pub(super) fn gfx_override(
    os: Os,
    environment: &dyn Environment,
    node: Option<u32>,
) -> Option<[u32; 3]> {
    if os.is_windows() {
        return None;
    }
    let read = Reader { os, environment };
    let plain = vars::HSA_OVERRIDE_GFX_VERSION;
    let own = node.and_then(|node| read.text(&format!("{plain}_{node}")));
    let value = own.or_else(|| read.text(plain))?;
    text::dotted_numbers(&value)?.try_into().ok()
}

/// Name prefixes of the variables that are read by the programs behind a compiler's driver. A variable that
/// the driver (or a script in its place) reads shows in its jobs instead. `lit-tests/caches/variables.test`
/// watches the real programs, and fails when one reads a variable that is in neither class.
const TOOL_PREFIXES: &str = "AMD_ AS_ CCC_ CICC_ CLANG_ COMPILER_PATH COMPRESSED_BUNDLE_ EDG_ \
    ELF_ GCC_ HIPCC_COMPILE_ LIBNVVM_ LLD_ LLVM_ NVCC_ NVVM OFFLOAD_ PTXAS_ SOURCE_DATE_ USR_INCLUDE";

/// Name prefixes of the variables that shells and build tools change from one command to the next. The
/// compiler proper reads none of them.
const PASSING_PREFIXES: &str = "CCACHE_ HIPSHIM_ MAKE MFLAGS OLDPWD SHLVL TMPDIR UNCACHED_ERR_FD";

/// Each variable that matches [`TOOL_PREFIXES`] with its value, sorted. The rest of the environment
/// differs from one shell or CI job to the next, so a cache that hashed it would never hit.
pub(super) fn for_compilers_tools(environment: &dyn Environment) -> Vec<BString> {
    assignments(environment, |name| has_prefix(name, TOOL_PREFIXES))
}

/// Each variable with its value, sorted, except `_` and those that match [`PASSING_PREFIXES`].
pub(super) fn lasting(environment: &dyn Environment) -> Vec<BString> {
    assignments(environment, |name| {
        name != b"_" && !has_prefix(name, PASSING_PREFIXES)
    })
}

fn assignments(environment: &dyn Environment, is_wanted: impl Fn(&[u8]) -> bool) -> Vec<BString> {
    let mut variables = environment.all();
    variables.retain(|(name, _)| is_wanted(name));
    variables.sort();
    let assignment = |(name, value)| bstr::join("=", [name, value]).into();
    variables.into_iter().map(assignment).collect()
}

fn has_prefix(name: &[u8], prefixes: &str) -> bool {
    prefixes.split(' ').any(|it| name.starts_with_str(it))
}

struct Reader<'a> {
    os: Os,
    environment: &'a dyn Environment,
}

impl Reader<'_> {
    fn text(&self, name: &str) -> Option<BString> {
        let value = self
            .environment
            .get(name)
            .filter(|value| !value.is_empty())?;
        (!pinned::is_left_over(self.environment, name)).then_some(value)
    }

    fn is(&self, name: &str, expected: &str) -> bool {
        self.text(name).is_some_and(|value| value == expected)
    }

    fn parsed<T>(&self, name: &str, parse: fn(&str, &[u8]) -> Result<T>) -> Result<Option<T>> {
        self.text(name).map(|value| parse(name, &value)).transpose()
    }

    fn path(&self, name: &str) -> Option<Path> {
        let path = Path::new(self.os, self.text(name)?);
        (!path.text().is_empty()).then_some(path)
    }

    fn sourced(&self, name: &'static str) -> Option<Sourced> {
        let path = self.path(name)?;
        let origin = Origin::Variable(name);
        Some(Sourced { path, origin })
    }

    fn list(&self, name: &str) -> Vec<Path> {
        let list = self.text(name).unwrap_or_default();
        let entries = self.os.split_list(&list);
        entries.map(|entry| Path::new(self.os, entry)).collect()
    }

    fn user_caches(&self) -> Option<Path> {
        let absolute = |name: &str| self.path(name).filter(Path::is_absolute);
        if self.os.is_windows() {
            return absolute(vars::LOCALAPPDATA);
        }
        let in_home = absolute(vars::HOME).map(|home| home.join(".cache"));
        absolute(vars::XDG_CACHE_HOME).or(in_home)
    }

    fn switch(&self, name: &str) -> Result<bool> {
        let Some(value) = self.text(name) else {
            return Ok(false);
        };
        on_or_off(&value).ok_or_else(|| must_be(name, &value, "1 or 0"))
    }

    fn cache(&self, default: Option<&Path>, is_on_by_default: bool) -> Option<Path> {
        let Some(value) = self.text(vars::HIPSHIM_CACHE) else {
            return default.filter(|_| is_on_by_default).cloned();
        };
        match on_or_off(&value) {
            Some(is_on) => default.filter(|_| is_on).cloned(),
            None => Some(Path::new(self.os, value)),
        }
    }

    fn timings_file(&self) -> Result<Option<Path>> {
        let name = vars::HIPSHIM_TIMINGS;
        let value = self.text(name).unwrap_or_default();
        match on_or_off(&value) {
            Some(true) => Err(must_be(name, &value, "the path of a file")),
            Some(false) => Ok(None),
            None => Ok(self.path(name)),
        }
    }

    fn farm(&self) -> Result<Option<Farm>> {
        let value = self.text(vars::HIPSHIM_FARM);
        let timeout = self.parsed(vars::HIPSHIM_FARM_TIMEOUT, seconds);
        let Some(value) = value.filter(|it| on_or_off(it) != Some(false)) else {
            return Ok(None);
        };
        let in_home = self.path(vars::HOME).map(|home| home.join(".distcc"));
        Ok(Some(Farm {
            command: farm_command(self.os, vars::HIPSHIM_FARM, &value)?,
            timeout: timeout?.unwrap_or(DEFAULT_FARM_TIMEOUT),
            has_io_timeout: self.environment.get(vars::DISTCC_IO_TIMEOUT).is_some(),
            has_no_backoff: self.is(vars::DISTCC_BACKOFF_PERIOD, "0"),
            distcc_dir: self.path(vars::DISTCC_DIR).or(in_home),
            trial_hosts: None,
        }))
    }

    fn numbered_sdks(&self) -> Vec<Path> {
        if !self.os.is_windows() {
            return Vec::new();
        }
        // HIP_PATH_57 is release 5.7, and HIP_PATH_710 would be 7.10.
        let release = |name: &BString| -> Option<(u8, u32)> {
            let folded = self.os.fold(name);
            let (major, minor) = folded.strip_prefix(b"hip_path_")?.split_first()?;
            Some((*major, text::parse(minor)?))
        };
        let mut numbered = self.environment.all();
        numbered.retain(|(name, value)| release(name).is_some() && !value.is_empty());
        numbered.sort_by_key(|(name, _)| Reverse(release(name)));
        let dirs = numbered.iter().map(|(_, value)| Path::new(self.os, value));
        dirs.collect()
    }
}

impl JobCount {
    pub(crate) fn get(self) -> usize {
        match self {
            Self::Exactly(count) => count.get(),
            Self::OnePerCore => thread::available_parallelism().map_or(1, NonZeroUsize::get),
        }
    }

    /// `name` is the variable or flag that has the value.
    pub(crate) fn parse(name: &str, value: &[u8]) -> Result<Self> {
        let count = match value.trim_ascii() {
            b"auto" => Some(Self::OnePerCore),
            number => text::parse(number).map(Self::Exactly),
        };
        count.ok_or_else(|| must_be(name, value, "a number from 1, or 'auto'"))
    }
}

impl GroupCount {
    /// As nvcc reads it: 0 leaves the choice to us, and 1 is off.
    fn parse(name: &str, value: &[u8]) -> Result<Option<Self>> {
        let number = value.trim_ascii();
        match text::parse::<usize>(number) {
            Some(0) => Ok(Some(Self::Auto)),
            Some(1) => Ok(None),
            Some(count) => Ok(Some(Self::Exactly(count))),
            None if number.eq_ignore_ascii_case(b"auto") => Ok(Some(Self::Auto)),
            None => Err(must_be(name, value, "a number of groups, or 'auto'")),
        }
    }

    /// Here 0 is off, as for our other variables.
    fn of_variable(name: &str, value: &[u8]) -> Result<Option<Self>> {
        match on_or_off(value) {
            Some(false) => Ok(None),
            _ => Self::parse(name, value),
        }
    }
}

impl Verbosity {
    /// `name` is the variable or flag that has the value.
    pub(crate) fn parse(name: &str, value: &[u8]) -> Result<Self> {
        let Some(bits) = text::parse::<u32>(value.trim_ascii()) else {
            let expected = "a sum of 1 (command), 2 (paths) and 4 (arguments)";
            return Err(must_be(name, value, expected));
        };
        Ok(Self {
            command: bits & 1 != 0,
            paths: bits & 2 != 0,
            arguments: bits & 4 != 0,
        })
    }
}

fn version_prefix(name: &str, value: &[u8]) -> Result<Vec<u64>> {
    text::dotted_numbers(value.trim_ascii()).ok_or_else(|| {
        let value = value.as_bstr();
        Diagnostic::new(format!(
            "{name} is '{value}', which is not a version such as 6 or 6.2"
        ))
    })
}

/// `None` for any other text.
pub(crate) fn on_or_off(value: &[u8]) -> Option<bool> {
    match value.trim_ascii().to_ascii_lowercase().as_slice() {
        b"1" | b"on" | b"yes" | b"true" => Some(true),
        b"0" | b"off" | b"no" | b"false" => Some(false),
        _ => None,
    }
}

/// `name` is the variable or flag that has the value.
pub(crate) fn farm_command(os: Os, name: &str, value: &[u8]) -> Result<Vec<BString>> {
    let words = os
        .split_shell_words(value)
        .filter(|_| on_or_off(value).is_none());
    words
        .filter(|it| !it.is_empty())
        .ok_or_else(|| must_be(name, value, "a command, such as distcc"))
}

fn seconds(name: &str, value: &[u8]) -> Result<Duration> {
    let count = text::parse::<NonZeroU32>(value.trim_ascii());
    let count = count.ok_or_else(|| must_be(name, value, "a number of seconds, from 1"))?;
    Ok(Duration::from_secs(count.get().into()))
}

fn warn_or_ignore(name: &str, value: &[u8]) -> Result<bool> {
    match value {
        b"warn" => Ok(true),
        b"ignore" => Ok(false),
        _ => Err(must_be(name, value, "'warn' or 'ignore'")),
    }
}

fn library_picker(name: &str, value: &[u8]) -> Result<LibraryPicker> {
    match value {
        b"explicit" => Ok(LibraryPicker::Hipshim),
        b"clang" => Ok(LibraryPicker::Clang),
        _ => Err(must_be(name, value, "'explicit' or 'clang'")),
    }
}

/// `name` is the variable or flag that has the value.
pub(crate) fn byte_count(name: &str, value: &[u8]) -> Result<u64> {
    let mut size = value.to_ascii_uppercase();
    // A bare K, M or G is a power of 1024.
    if matches!(size.last(), Some(b'K' | b'M' | b'G')) {
        size.extend(b"iB");
    }
    match text::parse::<ByteSize>(&size) {
        Some(size) => Ok(size.as_u64()),
        None => Err(must_be(name, value, "a size such as 500M or 2G")),
    }
}

fn must_be(name: &str, value: &[u8], expected: &str) -> Diagnostic {
    let value = value.as_bstr();
    Diagnostic::new(format!("{name} is '{value}'; it must be {expected}"))
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;

    struct Recorder(RefCell<Vec<String>>);

    impl Environment for Recorder {
        fn get(&self, name: &str) -> Option<BString> {
            self.0.borrow_mut().push(name.to_owned());
            None
        }

        fn all(&self) -> Vec<(BString, BString)> {
            Vec::new()
        }
    }

    #[test]
    fn every_variable_that_is_read_is_documented() {
        let recorder = Recorder(RefCell::default());
        Settings::read(Os::Linux, &recorder);
        let mut names = recorder.0.into_inner();
        assert!(names.iter().any(|name| name == "ROCM_PATH"));

        let page = crate::testing::project_file("docs/reference/variables.md").to_uppercase();
        names.retain(|name| !page.contains(&format!("`{name}`")));
        assert!(
            names.is_empty(),
            "docs/reference/variables.md lacks {names:?}"
        );
    }

    #[test]
    fn sizes_count_in_powers_of_1024() {
        for (size, bytes) in [
            ("7", 7),
            ("3k", 3 << 10),
            ("500M", 500 << 20),
            ("2G", 2 << 30),
        ] {
            assert_eq!(byte_count("SIZE", size.as_bytes()), Ok(bytes));
        }
        assert!(byte_count("SIZE", b"much").is_err());
    }
}
