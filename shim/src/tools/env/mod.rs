//! `hipshim env`: settings that pin the detected install.

mod cmake;
mod escape;
mod format;
mod msbuild;
mod pins;
mod scripts;
mod spack;

use bstr::{BString, ByteSlice};

use crate::base::{Diagnostic, Result, text};
use crate::machine::Machine;
use crate::tools::toolchain::vendor::default_toolchain;
pub(crate) use format::Format;
pub(crate) use pins::Pins;

pub(crate) const DEFAULT_FORMAT: &str = if cfg!(windows) { "powershell" } else { "sh" };

/// The settings, in one language.
pub(crate) struct Script {
    pub text: BString,
    /// Present if they leave the tools that look into the root with another hipcc.
    pub warning: Option<Diagnostic>,
}

pub(crate) fn pin(machine: &dyn Machine, format: Format) -> Result<Script> {
    let pins = Pins::of(machine, &*default_toolchain(machine)?, None)?;
    if format == Format::Spack {
        spack::check_is_own(machine, &pins)?;
    }
    let text = write(&pins, format)?;
    let hipcc = pins.root.join("bin/hipcc");
    let message = match format {
        Format::Lmod | Format::Tcl => format!(
            "PyTorch and FindHIP will run '{hipcc}', which is not hipshim, and CuPy will find no root"
        ),
        _ => format!("PyTorch, CuPy and FindHIP will run '{hipcc}', which is not hipshim"),
    };
    let fix = "they take an overlay; make one, with a file like this, by: hipshim setup DIR";
    let has_other_hipcc = format.is_script() && !pins.has_our_hipcc;
    let warning = has_other_hipcc.then(|| Diagnostic::new(message).fix(fix));
    let warning = warning.or(spack::warning(&pins).filter(|_| format == Format::Spack));
    Ok(Script { text, warning })
}

pub(super) fn write(pins: &Pins, format: Format) -> Result<BString> {
    let paths = pins.variables.iter().chain(&pins.prepended);
    let paths = paths.map(|(name, path)| (name, path.text()));
    let values = pins
        .values
        .iter()
        .map(|(name, value)| (name, value.as_bstr()));
    for (name, text) in paths.chain(values) {
        if let Some(obstacle) = obstacle(pins, format, name, text) {
            let error = Diagnostic::cannot(&format!("write {name} as"), text, obstacle);
            return Err(error.fix("reach it through a link with a plainer name"));
        }
    }
    let lines = match format {
        Format::Sh => scripts::SH.write(pins),
        Format::Fish => scripts::FISH.write(pins),
        Format::Powershell => scripts::POWERSHELL.write(pins),
        Format::Lmod => scripts::LMOD.write(pins),
        Format::Tcl => scripts::TCL.write(pins),
        Format::Spack => spack::packages(pins)?,
        Format::Cmake => cmake::toolchain_file(pins),
        Format::Msbuild => msbuild::property_sheet(pins),
    };
    Ok(text::join_lines(lines).into())
}

/// Why a format cannot hold a variable's value.
fn obstacle(pins: &Pins, format: Format, name: &str, text: &[u8]) -> Option<&'static str> {
    let is_list = pins.prepended.iter().any(|(list, _)| *list == name);
    let has_control = text.iter().any(u8::is_ascii_control);
    if is_list && format.is_script() && text.contains(&pins.os.list_separator()) {
        Some("it has the list's own separator")
    } else if has_control || (format.needs_unicode() && !text.is_utf8()) {
        Some("it has a control character or bytes that are not UTF-8")
    } else if format == Format::Cmake {
        cmake::obstacle(pins.os, text)
    } else {
        None
    }
}
