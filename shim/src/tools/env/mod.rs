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
use crate::machine::{Machine, Probe};
use crate::tools::toolchain::vendor::default_toolchain;
pub(crate) use format::Format;
pub(crate) use pins::Pins;

pub(crate) const DEFAULT_FORMAT: &str = if cfg!(windows) { "powershell" } else { "sh" };

/// The settings, in one language.
pub(crate) struct Script {
    pub text: BString,
    pub warnings: Vec<Diagnostic>,
}

pub(crate) fn pin(machine: &dyn Machine, probe: &dyn Probe, format: Format) -> Result<Script> {
    let toolchain = default_toolchain(machine)?;
    let pins = Pins::of(machine, &*toolchain, None)?;
    if format == Format::Spack {
        check_values(&pins, format)?;
        let externals = spack::Externals::of(machine, probe, &*toolchain, &pins)?;
        return Ok(Script {
            text: text::join_lines(externals.packages(&pins.root)).into(),
            warnings: externals.warnings,
        });
    }
    Ok(Script {
        text: write(&pins, format)?,
        warnings: Vec::from_iter(other_hipcc(&pins, format)),
    })
}

/// Warns if the root's `bin/hipcc` is not hipshim, since PyTorch and other tools will run that one.
fn other_hipcc(pins: &Pins, format: Format) -> Option<Diagnostic> {
    let hipcc = pins.root.join("bin/hipcc");
    let message = match format {
        Format::Lmod | Format::Tcl => format!(
            "PyTorch and FindHIP will run '{hipcc}', which is not hipshim, and CuPy will find no root"
        ),
        _ => format!("PyTorch, CuPy and FindHIP will run '{hipcc}', which is not hipshim"),
    };
    let fix = "they take an overlay; make one, with a file like this, by: hipshim setup DIR";
    let has_other_hipcc = format.is_script() && !pins.has_our_hipcc;
    has_other_hipcc.then(|| Diagnostic::new(message).fix(fix))
}

pub(super) fn write(pins: &Pins, format: Format) -> Result<BString> {
    check_values(pins, format)?;
    let lines = match format {
        Format::Sh => scripts::SH.write(pins),
        Format::Fish => scripts::FISH.write(pins),
        Format::Powershell => scripts::POWERSHELL.write(pins),
        Format::Lmod => scripts::LMOD.write(pins),
        Format::Tcl => scripts::TCL.write(pins),
        Format::Cmake => cmake::toolchain_file(pins),
        Format::Msbuild => msbuild::property_sheet(pins),
        Format::Spack => return Err(Diagnostic::new("Spack's file sets no variables")),
    };
    Ok(text::join_lines(lines).into())
}

fn check_values(pins: &Pins, format: Format) -> Result<()> {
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
    Ok(())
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
