//! Where a value came from.

use std::fmt;
use std::sync::Arc;

use serde::ser::{Serialize, SerializeStruct, Serializer};

use crate::base::path::Path;

/// Where a word of the user's was written.
#[derive(Clone, Debug)]
pub(crate) enum Source {
    CommandLine,
    Variable(&'static str),
    ResponseFile(Arc<Path>),
    /// A file that nvcc's `--options-file` names.
    OptionsFile(Arc<Path>),
    /// A config file of clang's. `is_default` means that clang reads it without `--config`.
    ConfigFile {
        path: Arc<Path>,
        is_default: bool,
    },
}

/// Why a path or a target was chosen. `explain` and error messages show it.
#[derive(Clone, Debug)]
pub(crate) enum Origin {
    Flag(&'static str, Source),
    Variable(&'static str),
    Guess(Guess),
    /// Found inside a directory that has an origin of its own.
    Inside(Arc<Sourced>),
}

/// How something was found when the user did not name it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Guess {
    /// The running program is in an overlay.
    OwnOverlay,
    /// The install that an overlay was made from.
    OverlaySource,
    /// The directory above the running program's.
    OwnPrefix,
    /// A ROCm wheel of the Python environment that holds the running program.
    OwnWheel,
    /// The install of the next `hipcc` on `PATH`.
    PreviousHipcc,
    /// A prefix that holds the compiler.
    AroundClang,
    /// The `hip` prefix that has the version of the compiler's `llvm-amdgpu` prefix.
    SpackSibling,
    /// Another `hip` prefix beside one that is known.
    SpackStore,
    /// The compiler's resource directory.
    ResourceDir,
    /// Device libraries in the compiler's own directories.
    WithClang,
    /// A standard directory, such as `/opt/rocm` or `/usr`.
    DefaultPlace,
    /// The highest `/opt/rocm-*`.
    NewestRelease,
    /// Any other `/opt/rocm-*`.
    OlderRelease,
    /// `/opt/rocm/core-*`.
    TheRockPackage,
    /// A ROCm wheel of the active virtual or conda environment.
    ActiveWheel,
    /// A ROCm wheel of a Python that is no active environment.
    OtherWheel,
    /// The active conda environment itself.
    ActiveConda,
    /// A directory on `PATH`, or the root above one.
    SearchPath,
    /// A variable that the Windows SDK sets for each release.
    NumberedVariable,
    /// The Windows SDK's standard directory.
    ProgramFiles,
    /// The targets are the GPUs that are plugged in.
    MachineGpus,
    /// The command names its targets with `--offload-targets`, which only clang reads.
    OffloadFlag,
    /// An object or archive with relocatable device code.
    LinkInput,
    /// Nothing names a target.
    ClangDefault,
    /// Nothing names a target, and the compiler is nvcc.
    NvccDefault,
    /// The host compiler that nvcc takes when none is named.
    NvccHostCompiler,
}

/// A path and its origin.
#[derive(Clone, Debug, serde::Serialize)]
pub(crate) struct Sourced {
    pub path: Path,
    pub origin: Origin,
}

impl Sourced {
    pub(crate) fn guess(path: Path, guess: Guess) -> Self {
        let origin = Origin::Guess(guess);
        Self { path, origin }
    }

    /// A path that was found inside this one.
    pub(crate) fn holding(&self, path: Path) -> Self {
        let origin = Origin::Inside(Arc::new(self.clone()));
        Self { path, origin }
    }

    /// Another path, chosen for the same reason as this one.
    pub(crate) fn with_path(&self, path: Path) -> Self {
        let origin = self.origin.clone();
        Self { path, origin }
    }

    /// The root that this path was found in.
    pub(crate) fn container(&self) -> Option<&Self> {
        match &self.origin {
            Origin::Inside(outer) => Some(outer),
            _ => None,
        }
    }
}

impl Origin {
    /// The flag, variable or guess at the start of the chain.
    pub(super) fn first_cause(&self) -> &Self {
        match self {
            Self::Inside(outer) => outer.origin.first_cause(),
            _ => self,
        }
    }

    pub(crate) fn is_guess(&self) -> bool {
        matches!(self.first_cause(), Self::Guess(_))
    }

    pub(crate) fn is(&self, guess: Guess) -> bool {
        matches!(self, Self::Guess(own) if *own == guess)
    }
}

impl Serialize for Origin {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (kind, name) = match self.first_cause() {
            Self::Flag(name, _) => ("flag", Some(name)),
            Self::Variable(name) => ("variable", Some(name)),
            Self::Guess(_) | Self::Inside(_) => ("guess", None),
        };
        let mut fields = serializer.serialize_struct("Origin", 3)?;
        fields.serialize_field("kind", kind)?;
        fields.serialize_field("name", &name)?;
        fields.serialize_field("description", &self.to_string())?;
        fields.end()
    }
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::CommandLine => formatter.write_str("the command line"),
            Self::Variable(name) => formatter.write_str(name),
            Self::ResponseFile(path) => write!(formatter, "@{path}"),
            Self::OptionsFile(path) => write!(formatter, "the options file '{path}'"),
            Self::ConfigFile { path, .. } => write!(formatter, "the config file '{path}'"),
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flag(name, Source::CommandLine) => write!(formatter, "from {name}"),
            Self::Flag(name, source) => write!(formatter, "from {name} in {source}"),
            Self::Variable(name) => write!(formatter, "from {name}"),
            Self::Guess(guess) => guess.fmt(formatter),
            Self::Inside(outer) => write!(formatter, "inside {}, {}", outer.path, outer.origin),
        }
    }
}

impl fmt::Display for Guess {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::OwnOverlay => "the overlay that holds this program",
            Self::OverlaySource => "remembered by the overlay",
            Self::OwnPrefix => "hipshim's own prefix",
            Self::OwnWheel => "wheel in hipshim's Python environment",
            Self::PreviousHipcc => "the install of the next hipcc on PATH",
            Self::AroundClang => "around clang",
            Self::SpackSibling => "Spack sibling of clang's prefix",
            Self::SpackStore => "in the same Spack store",
            Self::ResourceDir => "clang's resource directory",
            Self::WithClang => "installed with this clang",
            Self::DefaultPlace => "default place",
            Self::NewestRelease => "newest /opt/rocm-*",
            Self::OlderRelease => "older /opt/rocm-*",
            Self::TheRockPackage => "TheRock package",
            Self::ActiveWheel => "wheel in the active Python environment",
            Self::OtherWheel => "wheel of an installed Python",
            Self::ActiveConda => "active conda environment",
            Self::SearchPath => "on PATH",
            Self::NumberedVariable => "from a HIP_PATH_NN variable",
            Self::ProgramFiles => "under Program Files",
            Self::MachineGpus => "this machine's GPUs",
            Self::LinkInput => "an input of the link",
            Self::OffloadFlag => "left to --offload",
            Self::NvccDefault => "no target was given; newer GPUs compile its PTX as they load it",
            Self::NvccHostCompiler => "nvcc's default",
            Self::ClangDefault => "clang's default: no target was given and no GPU was found",
        })
    }
}

impl fmt::Display for Sourced {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "'{}' ({})", self.path, self.origin)
    }
}
