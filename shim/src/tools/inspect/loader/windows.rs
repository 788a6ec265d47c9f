//! Windows' standard search order for a DLL.

use super::need::{Dependencies, Found, Need, Source, is_runtime};
use crate::base::Path;
use crate::machine::Machine;
use crate::tools::inspect::formats::imports::Imports;

/// On another system, only the file's own directory can be searched.
pub(super) fn search(machine: &dyn Machine, file: &Path, imports: &Imports) -> Dependencies {
    let mut dirs = vec![(machine.absolute(file).parent(), Source::OwnDir)];
    if machine.os().is_windows() {
        dirs.extend(later_dirs(machine));
    }
    let find = |name: &[u8]| {
        let mut paths = dirs.iter().map(|(dir, source)| (dir.join(name), *source));
        paths.find(|(path, _)| machine.is_file(path))
    };
    let search = |mut need: Need| {
        need.found =
            find(need.name.as_bytes()).map(|(path, source)| Found::at(machine, path, source));
        need.searched = machine.os().is_windows() || need.found.is_some();
        need
    };
    let others = imports.libraries.iter().filter(|name| !is_runtime(name));
    Dependencies {
        runtimes: Need::direct(imports).map(search).collect(),
        libraries: others.filter_map(|name| Some(find(name)?.0)).collect(),
        missing: Vec::new(),
    }
}

fn later_dirs(machine: &dyn Machine) -> Vec<(Path, Source)> {
    let mut dirs = Vec::new();
    if let Some(windows) = &machine.settings().windows_dir {
        for name in ["System32", "System", ""] {
            dirs.push((windows.join(name), Source::SystemDir));
        }
    }
    dirs.extend(machine.current_dir().map(|it| (it, Source::CurrentDir)));
    let on_path = machine.settings().search_path.iter();
    dirs.extend(on_path.map(|dir| (dir.clone(), Source::Path)));
    dirs
}
