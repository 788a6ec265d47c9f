//! The kinds of input that we treat differently.

use bstr::ByteSlice;

/// An input's language, as far as our rules tell languages apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Language {
    C,
    Cxx,
    Hip,
    /// HIP that has been through the preprocessor.
    PreprocessedHip,
    Cuda,
    /// C or C++ to precompile. Nothing is linked from it.
    Header,
    Assembly,
    /// Any other input that goes through the preprocessor.
    OtherSource,
    /// An input to a compiler that does not, such as bitcode.
    Intermediate,
    /// An object, an archive, or whatever else goes to the linker.
    Linked,
}

impl Language {
    /// The meaning of a `-x` value; `None` for `none`.
    pub(crate) fn named(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"none" => return None,
            b"c" => Self::C,
            b"c++" => Self::Cxx,
            b"hip" => Self::Hip,
            b"hip-cpp-output" => Self::PreprocessedHip,
            b"cuda" | b"cu" => Self::Cuda,
            b"assembler" => Self::Assembly,
            _ if name.ends_with(b"-header") => Self::Header,
            b"ir" | b"ast" | b"pcm" | b"f95" | b"f95-cpp-input" => Self::Intermediate,
            _ if name.ends_with(b"cpp-output") => Self::Intermediate,
            _ => Self::OtherSource,
        })
    }

    /// What clang makes of a file name.
    pub(crate) fn of_file(name: &[u8]) -> Self {
        match extension(name) {
            _ if name == b"-" => Self::OtherSource,
            b"c" => Self::C,
            b"cpp" | b"cxx" | b"cc" | b"C" | b"CPP" | b"CXX" | b"CC" | b"cp" | b"c++" | b"C++" => {
                Self::Cxx
            }
            b"hip" => Self::Hip,
            b"hipi" => Self::PreprocessedHip,
            b"cu" => Self::Cuda,
            b"h" | b"H" | b"hh" | b"hpp" | b"hxx" => Self::Header,
            b"s" | b"asm" => Self::Assembly,
            b"S" | b"m" | b"mm" | b"M" | b"cl" | b"clcpp" | b"cppm" | b"ccm" | b"cxxm"
            | b"c++m" => Self::OtherSource,
            b"i" | b"ii" | b"cui" | b"ll" | b"bc" | b"pcm" | b"ast" | b"f" | b"F" | b"f90"
            | b"F90" => Self::Intermediate,
            _ => Self::Linked,
        }
    }

    pub(crate) fn reads_headers(self) -> bool {
        !matches!(
            self,
            Self::PreprocessedHip | Self::Intermediate | Self::Assembly | Self::Linked
        )
    }

    pub(crate) fn is_hip(self) -> bool {
        matches!(self, Self::Hip | Self::PreprocessedHip)
    }
}

pub(crate) fn extension(name: &[u8]) -> &[u8] {
    name.rsplit_once_str(".")
        .map_or(b"", |(_, extension)| extension)
}
