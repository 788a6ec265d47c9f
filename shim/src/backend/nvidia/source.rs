//! The kinds of input, and what nvcc makes of each by its name.

use bstr::ByteSlice;

use crate::clang::language::extension;

/// A language that nvcc's `-x` can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Language {
    /// What HIP is on this platform.
    Cuda,
    Cxx,
    C,
}

/// What an input is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum InputKind {
    Source(Language),
    /// Assembly, PTX and the like, which nvcc knows by name alone.
    OtherSource,
    /// An object or archive, which may hold relocatable device code.
    Object,
    SharedLibrary,
    /// A file for the linker that nvcc refuses, such as `libf.so.1`.
    Foreign,
}

impl Language {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Cuda => "cu",
            Self::Cxx => "c++",
            Self::C => "c",
        }
    }
}

impl InputKind {
    /// What nvcc takes a file for when it gets no `-x`.
    pub(super) fn to_nvcc(file: &[u8]) -> Self {
        match extension(file) {
            b"cu" => Self::Source(Language::Cuda),
            b"cpp" | b"cc" | b"cxx" => Self::Source(Language::Cxx),
            b"c" => Self::Source(Language::C),
            b"s" | b"S" | b"i" | b"ii" | b"cup" | b"ptx" | b"cubin" | b"fatbin" | b"ltoir" => {
                Self::OtherSource
            }
            b"o" | b"obj" | b"a" | b"lib" | b"res" => Self::Object,
            b"so" => Self::SharedLibrary,
            _ => Self::Foreign,
        }
    }

    /// What hipcc takes it for.
    pub(super) fn to_hipcc(file: &[u8], compiles_cxx_as_hip: bool) -> Self {
        match extension(file) {
            _ if file == b"-" => Self::Source(Language::C),
            b"hip" | b"cuh" => Self::Source(Language::Cuda),
            b"cpp" | b"cc" | b"cxx" | b"C" if compiles_cxx_as_hip => Self::Source(Language::Cuda),
            b"C" | b"c++" | b"cp" | b"CPP" | b"CC" | b"CXX" => Self::Source(Language::Cxx),
            _ => Self::to_nvcc(file),
        }
    }

    pub(super) fn is_source(self) -> bool {
        matches!(self, Self::Source(_) | Self::OtherSource)
    }
}

/// Whether the name is that of an object or a library.
pub(super) fn is_binary(file: &[u8]) -> bool {
    matches!(
        InputKind::to_nvcc(file),
        InputKind::Object | InputKind::SharedLibrary
    ) || file.contains_str(".so.")
}
