//! `hipshim overlay`: one ordinary ROCm root, made of links to the detected parts.

mod contents;
mod write;

use std::collections::BTreeMap;

use super::print;
use crate::error::{Diagnostic, Result};
use crate::host::Host;
use crate::install::{Install, OVERLAY_MANIFEST, hip};
use crate::path::Path;

/// Entries by their place in the overlay, written with `/`.
type Contents = BTreeMap<String, Entry>;

enum Entry {
    Link(Path),
    /// Our programs are copied: tools that resolve `hipcc` must arrive in the overlay.
    Copy(Path),
    Text(String),
}

pub fn run(host: &dyn Host, folder: &Path) -> Result<()> {
    let folder = host.absolute(folder);
    if !host.is_file(&folder.join(OVERLAY_MANIFEST)) && hip::own_version(host, &folder).is_some() {
        return Err(
            Diagnostic::new(format!("'{folder}' is a HIP install, not an overlay"))
                .fix("name a new folder"),
        );
    }
    let install = Install::from_environment(host)?;
    let count = write::update(host, &folder, contents::gather(host, &install)?)?;
    let version = install
        .version()
        .map_or(String::new(), |version| format!(" {version}"));
    print(format!(
        "{folder} is a ROCm root of {count} entries, with HIP{version} from {}\n",
        install.hip()?.root.path
    ))
}
