//! `hipshim env`: settings that pin the detected install.

mod formats;

use bstr::{BString, ByteSlice};
use clap::ValueEnum;

use crate::backend::amd::install::Install;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::os::Os;
use crate::base::path::Path;
use crate::base::vars;
use crate::hip::version::Version;

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Format {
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
}

/// Everything that a format may need. All paths are absolute.
struct Pins {
    os: Os,
    /// The variables that choose each part.
    variables: Vec<(&'static str, Path)>,
    /// Entries for the front of search lists; a later one goes before an earlier one.
    prepended: Vec<(&'static str, Path)>,
    programs: Path,
    root: Path,
    hip: Path,
    clang: Path,
    version: Option<Version>,
    resource_compiler: Option<Path>,
}

pub fn render(machine: &dyn Machine, format: Format) -> Result<BString> {
    let pins = Pins::of(machine, &crate::cli::stages::default_install(machine)?)?;
    for (name, path) in pins.variables.iter().chain(&pins.prepended) {
        let text = path.text();
        let needs_unicode = matches!(
            format,
            Format::Powershell | Format::Tcl | Format::Msbuild | Format::Fish
        );
        let in_list = pins.prepended.iter().any(|(list, _)| list == name)
            && !matches!(format, Format::Cmake | Format::Msbuild);
        let obstacle = if in_list && text.contains(&pins.os.list_separator()) {
            "the list's own separator"
        } else if format == Format::Cmake && (text.contains(&b';') || text.contains_str("$<")) {
            "';' or '$<', which CMake interprets"
        } else if text.iter().any(u8::is_ascii_control) || (needs_unicode && !text.is_utf8()) {
            "a control character or bytes that are not UTF-8"
        } else {
            continue;
        };
        return Err(Diagnostic::cannot(
            &format!("write {name} as"),
            path,
            format!("it has {obstacle}"),
        )
        .fix("reach it through a link with a plainer name"));
    }
    Ok(formats::write(format, &pins))
}

impl Pins {
    fn of(machine: &dyn Machine, install: &Install) -> Result<Self> {
        let absolute = |path: &Path| machine.absolute(path);
        let hip = absolute(&install.hip()?.root.path);
        let (clang, bitcode) = (install.clang()?, absolute(&install.bitcode()?.folder.path));
        let (root, runtime) = (
            absolute(&install.root()?.path),
            absolute(&install.runtime(machine)?.folder.path),
        );
        let programs = super::files::own_folder(machine)?;

        let mut prepended = Vec::new();
        // A system folder at the front of a list would hide what the user put there.
        if !install.is_system_wide() {
            prepended.push(("CMAKE_PREFIX_PATH", hip.clone()));
            prepended.push(if machine.os().is_windows() {
                (vars::PATH, hip.join("bin"))
            } else {
                (vars::LD_LIBRARY_PATH, runtime.clone())
            });
        }
        prepended.push((vars::PATH, programs.clone()));
        Ok(Self {
            os: machine.os(),
            variables: vec![
                (vars::ROCM_PATH, root.clone()),
                (vars::HIP_PATH, hip.clone()),
                (vars::HIP_LIB_PATH, runtime),
                (vars::HIP_CLANG_PATH, absolute(&clang.tool_folder(machine))),
                (vars::HIP_DEVICE_LIB_PATH, bitcode),
            ],
            prepended,
            programs,
            root,
            hip,
            clang: absolute(&clang.program.path),
            version: install.version().cloned(),
            resource_compiler: super::doctor::windows::resource_compiler(machine, clang),
        })
    }

    fn program(&self, name: &str) -> Path {
        self.programs.join(self.os.program(name))
    }
}
