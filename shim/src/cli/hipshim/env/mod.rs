//! `hipshim env`: settings that pin the detected install.

mod cmake;
mod escape;
mod format;
mod msbuild;
mod pins;
mod scripts;

use bstr::{BString, ByteSlice};

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::path::Path;
use crate::base::text;
use crate::cli::stages;
pub use format::Format;
use pins::Pins;

pub fn render(machine: &dyn Machine, format: Format) -> Result<BString> {
    let pins = Pins::of(machine, &stages::default_install(machine)?)?;
    for (name, path) in pins.variables.iter().chain(&pins.prepended) {
        if let Some(obstacle) = obstacle(&pins, format, name, path) {
            let error = Diagnostic::cannot(&format!("write {name} as"), path, obstacle);
            return Err(error.fix("reach it through a link with a plainer name"));
        }
    }
    let lines = match format {
        Format::Sh => scripts::SH.write(&pins),
        Format::Fish => scripts::FISH.write(&pins),
        Format::Powershell => scripts::POWERSHELL.write(&pins),
        Format::Lmod => scripts::LMOD.write(&pins),
        Format::Tcl => scripts::TCL.write(&pins),
        Format::Cmake => cmake::toolchain_file(&pins),
        Format::Msbuild => msbuild::property_sheet(&pins),
    };
    Ok(text::join_lines(lines).into())
}

/// Why a format cannot hold a variable's path.
fn obstacle(pins: &Pins, format: Format, name: &str, path: &Path) -> Option<&'static str> {
    let text = path.text();
    let is_list = pins.prepended.iter().any(|(list, _)| *list == name);
    let has_control = text.iter().any(u8::is_ascii_control);
    if is_list && format.joins_lists() && text.contains(&pins.os.list_separator()) {
        Some("it has the list's own separator")
    } else if format == Format::Cmake && (text.contains(&b';') || text.contains_str("$<")) {
        Some("it has ';' or '$<', which CMake interprets")
    } else if has_control || (format.needs_unicode() && !text.is_utf8()) {
        Some("it has a control character or bytes that are not UTF-8")
    } else {
        None
    }
}
