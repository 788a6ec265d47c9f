//! What a compiler used when a CMake build was configured, to compare with what it would use now.

use bstr::BString;

use super::conventions::Conventions;
use crate::base::Path;
use crate::hip::root::{Hip, MAIN_HEADER, own_version};
use crate::machine::{Machine, advice};

/// What CMake has recorded of one compiler.
#[derive(Default)]
pub(crate) struct Record {
    /// The platform of the real compiler, if the records show it.
    pub platform: Option<&'static Conventions>,
    pub compiler_version: Option<BString>,
    /// `compiler_version` is the version of the host compiler that nvcc runs.
    pub names_host_compiler: bool,
    pub include_dirs: Vec<Path>,
    pub link_dirs: Vec<Path>,
    /// The build's `CMAKE_EXE_LINKER_FLAGS`.
    pub linker_flags: Vec<BString>,
    /// CMake's test source was compiled as HIP, so the recorded directories include those of an install.
    pub shows_hip: bool,
}

/// One part that is no longer the same.
pub(crate) struct Change {
    pub note: String,
    /// The command that brings the old one back, if there is one.
    pub remedy: Option<String>,
}

impl Record {
    /// `users` are the include directories that the user names.
    pub(super) fn other_headers(
        &self,
        machine: &dyn Machine,
        hip: &Hip,
        users: &[Path],
    ) -> Option<Change> {
        let now = hip.include_dir().join(MAIN_HEADER);
        let then = self
            .other_include_dir(machine, MAIN_HEADER, &now, users)?
            .parent();
        let (old, new) = (describe(machine, &then), describe(machine, &hip.root.path));
        Some(Change {
            note: format!("then {old}; now {new}, {}", hip.root.origin),
            remedy: Some(advice::redirect(machine.os(), &hip.root.origin, &then)),
        })
    }

    /// The directory that supplied the header `name`, unless that is the file that is used `now`.
    pub(super) fn other_include_dir(
        &self,
        machine: &dyn Machine,
        name: &str,
        now: &Path,
        users: &[Path],
    ) -> Option<Path> {
        other_supplier(machine, &self.include_dirs, users, name, now).filter(|_| self.shows_hip)
    }

    /// Like `other_include_dir`, for a library.
    pub(super) fn other_library_dir(
        &self,
        machine: &dyn Machine,
        name: &str,
        now: &Path,
        mut users: Vec<Path>,
    ) -> Option<Path> {
        let dir_in = |flag: &BString| machine.path(flag.strip_prefix(b"-L").unwrap_or(flag));
        users.extend(self.linker_flags.iter().map(dir_in));
        other_supplier(machine, &self.link_dirs, &users, name, now).filter(|_| self.shows_hip)
    }
}

/// The directories that the user still names say nothing about the install.
fn other_supplier(
    machine: &dyn Machine,
    recorded: &[Path],
    users: &[Path],
    name: &str,
    now: &Path,
) -> Option<Path> {
    let has_it = |dir: &&Path| machine.is_file(&dir.join(name));
    let is_present = |dir: &Path| machine.same_file(&dir.join(name), now);
    let is_users = |dir: &Path| users.iter().any(|it| machine.same_file(it, dir));
    let mut suppliers = recorded.iter().filter(has_it);
    let then = suppliers.find(|dir| is_present(dir) || !is_users(dir))?;
    (!is_present(then)).then(|| then.clone())
}

pub(crate) fn describe(machine: &dyn Machine, root: &Path) -> String {
    match own_version(machine, root) {
        Some(version) => format!("HIP {version} in '{root}'"),
        None => format!("the HIP in '{root}'"),
    }
}
