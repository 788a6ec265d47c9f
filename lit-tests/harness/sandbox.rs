//! A scratch directory and a cleared environment, in which our programs come first on `PATH`.

use std::ffi::OsStr;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use tempfile::TempDir;

use crate::tree::{Node, Tree};

pub fn project() -> PathBuf {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    package.parent().unwrap().to_owned()
}

/// Where the setup scripts put what is not a package of the distribution.
pub fn tools() -> PathBuf {
    if let Some(dir) = path_variable("HIPSHIM_TEST_TOOLS") {
        return dir;
    }
    let home = path_variable("HOME").unwrap_or_default();
    let cache = path_variable("XDG_CACHE_HOME").unwrap_or(home.join(".cache"));
    cache.join("hipshim-test-tools")
}

fn path_variable(name: &str) -> Option<PathBuf> {
    let value = env::var_os(name).filter(|value| !value.is_empty());
    value.map(PathBuf::from)
}

/// The directory of the programs under test.
pub fn programs() -> PathBuf {
    let hipcc = Path::new(env!("CARGO_BIN_EXE_hipcc"));
    hipcc.parent().unwrap().to_owned()
}

pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        let sandbox = Self(TempDir::with_prefix("lit-").unwrap());
        for name in ["work", "home", "tmp", "no-system", "tools"] {
            fs::create_dir(sandbox.beside_work(name)).unwrap();
        }
        sandbox
    }

    /// The directory in which commands run.
    pub fn work(&self) -> PathBuf {
        self.0.path().join("work")
    }

    pub fn beside_work(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// No default place holds an install and there is no GPU, unless a test says otherwise.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let tools = self.beside_work("tools");
        let path = [programs(), tools, "/usr/bin".into(), "/bin".into()];
        let mut command = Command::new(program);
        command.current_dir(self.work()).stdin(Stdio::null());
        command.env_clear();
        command.env("PATH", env::join_paths(path).unwrap());
        command.env("LANG", "C.UTF-8");
        command.env("HOME", self.beside_work("home"));
        command.env("TMPDIR", self.beside_work("tmp"));
        command.env("HIPSHIM_SYSROOT", self.beside_work("no-system"));
        command
    }

    /// Lays out a manifest of `inputs/` in the work directory. A drive `C:` becomes the directory `C`.
    pub fn plant(&self, manifest: &str) {
        let file = project().join(format!("inputs/{manifest}.tree"));
        let tree = Tree::parse(&fs::read_to_string(file).unwrap());
        let stub = project().join("lit-tests/tools/record.sh");
        for (path, node) in tree.nodes {
            let relative = path.trim_start_matches('/').replace(':', "");
            let path = self.work().join(relative);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            match node {
                Node::Dir => fs::create_dir_all(&path).unwrap(),
                Node::File(bytes) => fs::write(&path, bytes).unwrap(),
                Node::Link(target) => symlink(target, &path).unwrap(),
                Node::Program => _ = fs::copy(&stub, &path).unwrap(),
            }
        }
    }
}
