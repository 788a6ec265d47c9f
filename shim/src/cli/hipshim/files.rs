//! What the commands that write files share.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::path::Path;

/// The directory of our four programs.
pub fn own_dir(machine: &dyn Machine) -> Result<Path> {
    match machine.own_path() {
        Some(program) => Ok(program.parent()),
        None => Err(Diagnostic::new("cannot tell where hipshim is installed")),
    }
}

/// Writes through a rename, so that no reader sees half a file and a running program is not
/// disturbed. With no permissions given, it gets those of any new file.
pub fn replace(path: &Path, content: &[u8], permissions: Option<Permissions>) -> io::Result<()> {
    let dir = path.parent().to_native();
    fs::create_dir_all(&dir)?;
    let mut file = tempfile::Builder::new()
        .prefix(".hipshim-")
        .make_in(dir, |path| File::create_new(path))?;
    file.write_all(content)?;
    if let Some(permissions) = permissions {
        file.as_file().set_permissions(permissions)?;
    }
    file.into_temp_path().persist(path.to_native())?;
    Ok(())
}
