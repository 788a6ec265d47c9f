//! The machine that we run on.
#![allow(clippy::disallowed_methods)]

use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::OnceLock;
use std::time::SystemTime;

use bstr::BString;

use super::environment::Environment;
use super::settings::Settings;
use super::{Machine, NodeKind};
use crate::base::os::Os;
use crate::base::path::{Path, to_os_string};

/// This process's view of the file system and its variables.
pub(crate) struct RealMachine {
    settings: Arc<Settings>,
    /// Stands in for the current directory, to plan a command that runs elsewhere.
    dir: Option<Path>,
    own_path: OnceLock<Option<Path>>,
}

struct ProcessEnvironment;

impl Environment for ProcessEnvironment {
    fn get(&self, name: &str) -> Option<BString> {
        let value = std::env::var_os(name)?;
        Some(value.into_encoded_bytes().into())
    }

    fn all(&self) -> Vec<(BString, BString)> {
        let bytes = |text: std::ffi::OsString| BString::from(text.into_encoded_bytes());
        let variables = std::env::vars_os().map(|(name, value)| (bytes(name), bytes(value)));
        variables.collect()
    }
}

/// This process's variables, with some set on top of them.
struct ChangedEnvironment<'a>(&'a [(BString, BString)]);

impl Environment for ChangedEnvironment<'_> {
    fn get(&self, name: &str) -> Option<BString> {
        match self.0.iter().rfind(|(changed, _)| changed == name) {
            Some((_, value)) => Some(value.clone()),
            None => ProcessEnvironment.get(name),
        }
    }

    fn all(&self) -> Vec<(BString, BString)> {
        let mut all = ProcessEnvironment.all();
        all.retain(|(name, _)| self.0.iter().all(|(changed, _)| changed != name));
        all.extend_from_slice(self.0);
        all
    }
}

impl RealMachine {
    /// Reads the settings.
    pub(crate) fn new() -> Self {
        Self {
            settings: Arc::new(Settings::read(Os::NATIVE, &ProcessEnvironment)),
            dir: None,
            own_path: OnceLock::new(),
        }
    }

    /// The machine as another program would see it from another directory.
    pub(crate) fn seen_from(&self, dir: Path, program: Option<Path>) -> Self {
        let own_path = match program {
            Some(program) => OnceLock::from(Some(program)),
            None => OnceLock::new(),
        };
        Self {
            settings: Arc::clone(&self.settings),
            dir: Some(dir),
            own_path,
        }
    }

    /// The machine with the settings of a program that is given these variables besides ours.
    pub(crate) fn with_variables(self, variables: &[(BString, BString)]) -> Self {
        let settings = Arc::new(Settings::read(Os::NATIVE, &ChangedEnvironment(variables)));
        Self { settings, ..self }
    }

    fn native(&self, path: &Path) -> PathBuf {
        match &self.dir {
            Some(dir) => path.within(dir).to_native(),
            None => path.to_native(),
        }
    }

    fn find_own_path(&self) -> Option<Path> {
        let path = Path::from_native(std::env::current_exe().ok()?);
        // Linux has resolved it already.
        if cfg!(windows) {
            return self.resolve(&path).or(Some(path));
        }
        Some(path)
    }
}

impl Machine for RealMachine {
    fn os(&self) -> Os {
        Os::NATIVE
    }

    fn settings(&self) -> &Settings {
        &self.settings
    }

    fn environment(&self) -> &dyn Environment {
        &ProcessEnvironment
    }

    fn own_path(&self) -> Option<Path> {
        self.own_path.get_or_init(|| self.find_own_path()).clone()
    }

    fn current_dir(&self) -> Option<Path> {
        let real = || std::env::current_dir().ok().map(Path::from_native);
        self.dir.clone().or_else(real)
    }

    fn kind(&self, path: &Path) -> Option<NodeKind> {
        let metadata = fs::metadata(self.native(path)).ok()?;
        Some(if metadata.is_dir() {
            NodeKind::Dir
        } else if !metadata.is_file() {
            NodeKind::Special
        } else if is_executable(&metadata) {
            NodeKind::Program
        } else {
            NodeKind::File
        })
    }

    fn modified(&self, path: &Path) -> Option<SystemTime> {
        fs::metadata(self.native(path)).ok()?.modified().ok()
    }

    #[cfg(unix)]
    fn same_file(&self, first: &Path, second: &Path) -> bool {
        use std::os::unix::fs::MetadataExt;
        // By `stat`, since opening a pipe to identify it would block.
        let identity = |path: &Path| {
            let metadata = fs::metadata(self.native(path)).ok()?;
            Some((metadata.dev(), metadata.ino()))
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

    fn list(&self, dir: &Path) -> Vec<BString> {
        let Ok(entries) = fs::read_dir(self.native(dir)) else {
            return Vec::new();
        };
        let names = entries.map_while(Result::ok).map(|entry| entry.file_name());
        names.map(|name| name.into_encoded_bytes().into()).collect()
    }

    fn read_stream(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        let file = File::open(self.native(path))?;
        let mut bytes = Vec::with_capacity(limit.min(1024));
        file.take(limit as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn on_disk(&self, path: &Path) -> Option<Path> {
        Some(Path::from_native(self.native(path)))
    }

    fn find_program(&self, name: &[u8]) -> Option<Path> {
        let dirs = &self.settings.search_path;
        if dirs.is_empty() {
            return None;
        }
        let search_path = std::env::join_paths(dirs.iter().map(Path::to_native)).ok()?;
        let mut found = which::which_in_global(to_os_string(name), Some(search_path)).ok()?;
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
