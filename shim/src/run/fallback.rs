//! Every reason for going without a speed-up that was asked for.

use std::{fmt, io};

use bstr::BString;

use crate::clang::graph::Unrecognised;

/// Why a command took the plain path, or a pass went without one of the techniques.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(windows, allow(dead_code))]
pub(crate) enum Fallback {
    // The command, by its arguments.
    LeftToClang,
    /// It has the name of a driver that lists no jobs.
    OtherDriver(&'static str),
    Windows,
    Launcher,
    NoHipSource,
    ReadsStream,
    WritesToStdout,
    NeedsDriver(BString),

    // The command, by its jobs.
    NoScratchDir(String),
    NoListing,
    ListingDidMore,
    Unrecognised(Unrecognised),
    JobFailed(String),
    UnexpectedObject,
    System(String),

    // One pass, by its options.
    NoObjectOutput,
    UnsupportedOption(BString),
    UnsupportedLink(String),
    NoHipHeaders,
    UntrackedSearchDir,
    HostMustWait,

    // One pass, by the state of the cache.
    CacheNotUsable,
    PrecompileFailed,
    HeadersChanged,
    HeaderNotReusable(String),
    CircularHeaders,
    CodegenReadsFiles,
    NoStandby(String),

    // One pass whose kernels are not split into groups.
    SplitUnsupported(String),
    SplitUnsafe(String),
    KernelsShare(String),
    GroupFailed(String),

    // One pass that had to run again.
    FailedWithHeader,
    UnnamedTypes,
    DependencyFile,
}

impl Fallback {
    /// The name under which it is counted. `docs/reference/speed-ups.md` lists them.
    #[cfg_attr(windows, allow(dead_code))]
    pub(super) fn key(&self) -> &'static str {
        match self {
            Self::LeftToClang => "left-to-clang",
            Self::OtherDriver(name) => name,
            Self::Windows => "windows",
            Self::Launcher => "launcher",
            Self::NoHipSource => "no-hip-source",
            Self::ReadsStream => "reads-stream",
            Self::WritesToStdout => "writes-to-stdout",
            Self::NeedsDriver(_) => "needs-driver",
            Self::NoScratchDir(_) | Self::System(_) => "system-error",
            Self::NoListing
            | Self::ListingDidMore
            | Self::Unrecognised(_)
            | Self::UnexpectedObject => "unknown-jobs",
            Self::JobFailed(_) => "job-failed",
            Self::NoObjectOutput | Self::UnsupportedOption(_) | Self::UntrackedSearchDir => {
                "unsupported-option"
            }
            Self::NoHipHeaders => "no-hip-headers",
            Self::CacheNotUsable => "cache-not-usable",
            Self::PrecompileFailed => "precompile-failed",
            Self::HeadersChanged => "headers-changed",
            Self::HeaderNotReusable(_) => "header-not-reusable",
            Self::NoStandby(_) => "no-standby",
            Self::HostMustWait => "host-must-wait",
            Self::CircularHeaders => "circular-headers",
            Self::CodegenReadsFiles | Self::UnsupportedLink(_) => "back-end-reads-files",
            Self::SplitUnsupported(_) => "split-unsupported",
            Self::SplitUnsafe(_) => "split-unsafe",
            Self::KernelsShare(_) => "kernels-share-state",
            Self::GroupFailed(_) => "group-failed",
            Self::FailedWithHeader => "failed-with-header",
            Self::UnnamedTypes => "unnamed-types",
            Self::DependencyFile => "dependency-file",
        }
    }
}

impl From<io::Error> for Fallback {
    fn from(error: io::Error) -> Self {
        Self::System(error.to_string())
    }
}

/// A command's reasons are sentences. A pass's reasons continue "a pass with".
impl fmt::Display for Fallback {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = match self {
            Self::LeftToClang => "this clang has -parallel-jobs itself",
            Self::OtherDriver(name) => {
                &format!("the cache does not apply to {name}, and the farm does not apply either")
            }
            Self::Windows => "it is not available on Windows",
            Self::Launcher => "HIP_CLANG_LAUNCHER has to see the whole command",
            Self::NoHipSource => "no HIP source is compiled",
            Self::ReadsStream => "it reads standard input or a pipe",
            Self::WritesToStdout => "it writes to standard output",
            Self::NeedsDriver(option) => &format!("it has {option}"),
            Self::NoScratchDir(error) => &format!("there is no temporary directory: {error}"),
            Self::NoListing => "clang did not list its jobs",
            Self::ListingDidMore => "clang did more than list its jobs",
            Self::Unrecognised(why) => &why.to_string(),
            Self::JobFailed(job) => &format!("the {job} failed"),
            Self::System(error) => &format!("a job could not be run: {error}"),
            Self::NoObjectOutput => "an output that is no object",
            Self::UnsupportedOption(option) => &option.to_string(),
            Self::UnsupportedLink(what) => &format!("{what} in its link"),
            Self::NoHipHeaders => "none of HIP's headers at its start",
            Self::UntrackedSearchDir => "a header map, or a directory relative to the sysroot",
            Self::CacheNotUsable => "a cache directory that is not private or cannot be written",
            Self::PrecompileFailed => "headers that could not be precompiled",
            Self::HeadersChanged => "files that changed while they were compiled",
            Self::HeaderNotReusable(what) | Self::NoStandby(what) => what,
            Self::UnexpectedObject => "the host's object has no place for the fat binary",
            Self::HostMustWait => {
                "an output that cannot be given its fat binary later, as with -flto"
            }
            Self::CircularHeaders => "headers that refer back to the file that includes them",
            Self::CodegenReadsFiles => "code generation that may read files of its own",
            Self::SplitUnsupported(what) | Self::SplitUnsafe(what) => what,
            Self::KernelsShare(why) => &format!("kernels that all stay together: {why}"),
            Self::GroupFailed(cause) => {
                &format!("kernels that compile together, but not in groups: {cause}")
            }
            Self::FailedWithHeader => "an error that the precompiled header may have caused",
            Self::UnnamedTypes => "symbols that number unnamed types",
            Self::DependencyFile => "a dependency file that could not be put in order",
        };
        out.write_str(text)
    }
}
