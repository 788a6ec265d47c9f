//! The machine that we run on.
#![allow(clippy::disallowed_methods)]

use std::cell::OnceCell;
use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::PathBuf;

use bstr::BString;

use super::{Answer, Kind, Machine};
use crate::base::os::Os;
use crate::base::path::{Path, to_os_string};
use crate::base::vars;

#[derive(Default)]
pub struct RealMachine {
    /// Stands in for the current folder, to plan a command that runs elsewhere.
    folder: Option<Path>,
    own_path: OnceCell<Option<Path>>,
}

impl RealMachine {
    /// The machine as another program would see it from another folder.
    pub fn standing_in(folder: Path, program: Option<Path>) -> Self {
        Self {
            folder: Some(folder),
            own_path: program.map(Some).map(OnceCell::from).unwrap_or_default(),
        }
    }

    fn native(&self, path: &Path) -> PathBuf {
        match &self.folder {
            Some(folder) => path.within(folder).to_native(),
            None => path.to_native(),
        }
    }
}

impl Machine for RealMachine {
    fn os(&self) -> Os {
        Os::NATIVE
    }

    fn raw_variable(&self, name: &str) -> Option<BString> {
        std::env::var_os(name).map(|value| value.into_encoded_bytes().into())
    }

    fn variables(&self) -> Vec<(BString, BString)> {
        std::env::vars_os()
            .map(|(name, value)| {
                (
                    name.into_encoded_bytes().into(),
                    value.into_encoded_bytes().into(),
                )
            })
            .collect()
    }

    fn own_path(&self) -> Option<Path> {
        let find = || {
            let path = Path::from_native(std::env::current_exe().ok()?);
            // Linux has resolved it already.
            if cfg!(windows) {
                self.resolve(&path).or(Some(path))
            } else {
                Some(path)
            }
        };
        self.own_path.get_or_init(find).clone()
    }

    fn current_folder(&self) -> Option<Path> {
        self.folder
            .clone()
            .or_else(|| std::env::current_dir().ok().map(Path::from_native))
    }

    fn kind(&self, path: &Path) -> Option<Kind> {
        let metadata = fs::metadata(self.native(path)).ok()?;
        Some(if metadata.is_dir() {
            Kind::Folder
        } else if !metadata.is_file() {
            Kind::Special
        } else if is_executable(&metadata) {
            Kind::Program
        } else {
            Kind::File
        })
    }

    #[cfg(unix)]
    fn same_file(&self, first: &Path, second: &Path) -> bool {
        use std::os::unix::fs::MetadataExt;
        // By `stat`, since opening a pipe to identify it would block.
        let identity = |path: &Path| {
            fs::metadata(self.native(path))
                .ok()
                .map(|it| (it.dev(), it.ino()))
        };
        identity(first).is_some_and(|first| Some(first) == identity(second))
    }

    #[cfg(windows)]
    fn same_file(&self, first: &Path, second: &Path) -> bool {
        same_file::is_same_file(self.native(first), self.native(second)).unwrap_or(false)
    }

    fn resolve(&self, path: &Path) -> Option<Path> {
        #[cfg(windows)]
        use dunce::canonicalize;
        #[cfg(unix)]
        use fs::canonicalize;
        canonicalize(self.native(path)).ok().map(Path::from_native)
    }

    fn list(&self, folder: &Path) -> Vec<BString> {
        let entries = fs::read_dir(self.native(folder))
            .into_iter()
            .flatten()
            .map_while(Result::ok);
        entries
            .map(|entry| entry.file_name().into_encoded_bytes().into())
            .collect()
    }

    fn read_stream(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(limit.min(1024));
        File::open(self.native(path))?
            .take(limit as u64)
            .read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn ask(&self, program: &Path, arguments: &[BString]) -> Option<Answer> {
        crate::process::ask(self, program, arguments)
    }

    fn find_program(&self, name: &[u8]) -> Option<Path> {
        let folders = <dyn Machine>::path_list(self, vars::PATH);
        let search = std::env::join_paths(folders.iter().map(Path::to_native)).ok()?;
        let search = Some(search).filter(|search| !search.is_empty())?;
        let mut found = which::which_in_global(to_os_string(name), Some(search)).ok()?;
        found.next().map(Path::from_native)
    }
}

#[cfg(unix)]
fn is_executable(metadata: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(metadata) & 0o111 != 0
}

#[cfg(windows)]
fn is_executable(_: &Metadata) -> bool {
    true
}
