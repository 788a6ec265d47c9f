//! The languages that `hipshim env` writes.

use bstr::{BString, ByteSlice};
use clap::ValueEnum;

pub(super) const TITLE: &str = "Made by hipshim env. It pins one ROCm install.";

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub(crate) enum Format {
    Sh,
    Fish,
    Powershell,
    /// A Lua module file
    Lmod,
    /// A Tcl module file
    Tcl,
    /// A toolchain file
    Cmake,
    /// A property sheet
    Msbuild,
    /// A packages.yaml, for an overlay
    Spack,
}

impl Format {
    pub(super) fn needs_unicode(self) -> bool {
        matches!(
            self,
            Self::Fish | Self::Powershell | Self::Tcl | Self::Msbuild | Self::Spack
        )
    }

    /// Whether the format sets environment variables, where a search path is one string with separators.
    pub(super) fn is_script(self) -> bool {
        !matches!(self, Self::Cmake | Self::Msbuild | Self::Spack)
    }
}

/// Puts a name and a value in for `NAME` and `VALUE`. The value goes in last, so that nothing in it
/// is taken for a placeholder.
pub(super) fn fill(template: &str, name: &str, value: &[u8]) -> BString {
    let named = template.replace("NAME", name);
    named.as_bytes().replacen("VALUE", value, 1).into()
}
