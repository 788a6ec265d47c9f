//! Windows' standard search order for a DLL.

use super::need::{Found, Need, Source};
use crate::base::machine::Machine;
use crate::base::path::Path;
use crate::fatbin::imports::Imports;

/// On another system, only the file's own directory can be searched.
pub fn runtimes(machine: &dyn Machine, file: &Path, imports: &Imports) -> Vec<Need> {
    let mut folders = vec![(machine.absolute(file).parent(), Source::OwnFolder)];
    if machine.os().is_windows() {
        folders.extend(later_folders(machine));
    }
    let search = |mut need: Need| {
        let mut paths = folders
            .iter()
            .map(|(folder, source)| (folder.join(&need.name), *source));
        let found = paths.find(|(path, _)| machine.is_file(path));
        need.found = found.map(|(path, source)| Found::at(machine, path, source));
        need.searched = machine.os().is_windows() || need.found.is_some();
        need
    };
    Need::direct(imports).map(search).collect()
}

fn later_folders(machine: &dyn Machine) -> Vec<(Path, Source)> {
    let mut folders = Vec::new();
    if let Some(windows) = machine.environment().get("SystemRoot") {
        for name in ["System32", "System", ""] {
            folders.push((machine.path(&windows).join(name), Source::SystemFolder));
        }
    }
    folders.extend(
        machine
            .current_folder()
            .map(|it| (it, Source::CurrentFolder)),
    );
    let on_path = machine.settings().search_path.iter();
    folders.extend(on_path.map(|folder| (folder.clone(), Source::Path)));
    folders
}
