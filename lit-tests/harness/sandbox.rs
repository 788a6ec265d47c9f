//! A scratch folder and a cleared environment, in which our programs come first on `PATH`.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::{env, fs};

use tempfile::TempDir;

use crate::tree::{Node, Tree};

pub fn project() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .unwrap()
        .to_owned()
}

/// Where `setup/install.sh` puts what Debian does not package.
pub fn tools() -> PathBuf {
    let variable = |name| {
        env::var_os(name)
            .filter(|value| !value.is_empty())
            .map(PathBuf::from)
    };
    let cache = || {
        variable("XDG_CACHE_HOME")
            .unwrap_or_else(|| variable("HOME").unwrap_or_default().join(".cache"))
    };
    variable("HIPSHIM_TEST_TOOLS").unwrap_or_else(|| cache().join("hipshim-test-tools"))
}

pub fn programs() -> PathBuf {
    Path::new(env!("CARGO_BIN_EXE_hipcc"))
        .parent()
        .unwrap()
        .to_owned()
}

/// A tool is a program in `/usr/bin`, a folder that the setup script completed, or one of these.
pub fn has_tool(name: &str) -> bool {
    let system_file = match name {
        "hip-5.2" => "/usr/include/hip/hip_runtime.h",
        "rocprim" => "/usr/include/rocprim",
        "lmod" => "/usr/share/lmod/lmod/init/bash",
        "clang-options" => "/usr/lib/llvm-22/include/clang/Options/Options.inc",
        _ => {
            return Path::new("/usr/bin").join(name).exists()
                || tools().join(name).join(".complete").exists();
        }
    };
    Path::new(system_file).exists()
}

pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        let sandbox = Self(tempfile::Builder::new().prefix("lit-").tempdir().unwrap());
        ["work", "home", "tmp", "no-system"]
            .iter()
            .for_each(|name| fs::create_dir(sandbox.0.path().join(name)).unwrap());
        sandbox
    }

    pub fn work(&self) -> PathBuf {
        self.0.path().join("work")
    }

    /// No default place holds an install and there is no GPU, unless a test says otherwise.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.work())
            .stdin(Stdio::null())
            .env_clear();
        command
            .env("PATH", format!("{}:/usr/bin:/bin", programs().display()))
            .env("LANG", "C.UTF-8");
        for (name, folder) in [
            ("HOME", "home"),
            ("TMPDIR", "tmp"),
            ("HIPSHIM_SYSROOT", "no-system"),
        ] {
            command.env(name, self.0.path().join(folder));
        }
        command
    }

    /// Lays out a manifest of `inputs/` in the work folder. A drive `C:` becomes the folder `C`.
    pub fn plant(&self, manifest: &str) {
        let manifest =
            fs::read_to_string(project().join(format!("inputs/{manifest}.tree"))).unwrap();
        for (path, node) in Tree::parse(&manifest).nodes {
            let path = self
                .work()
                .join(path.trim_start_matches('/').replace(':', ""));
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            match node {
                Node::Folder => fs::create_dir_all(&path),
                Node::File(bytes) => fs::write(&path, bytes),
                Node::Link(target) => symlink(target, &path),
                Node::Program => fs::copy(project().join("lit-tests/tools/record.sh"), &path)
                    .and_then(|_| fs::set_permissions(&path, fs::Permissions::from_mode(0o755))),
            }
            .unwrap();
        }
    }
}

/// The jobs that a `-###` run printed.
pub fn jobs(output: &Output) -> Vec<Vec<String>> {
    let text = String::from_utf8_lossy(&output.stderr);
    text.lines()
        .filter(|line| line.starts_with(" \""))
        .map(|line| shlex::split(line).unwrap())
        .collect()
}

pub fn values(job: &[String], option: &str) -> Vec<String> {
    job.windows(2)
        .filter(|pair| pair[0] == option)
        .map(|pair| pair[1].clone())
        .collect()
}
