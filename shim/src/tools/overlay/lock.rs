//! A lock that stops two processes from updating one overlay at once.

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;

use crate::base::Path;

/// A file and not the directory itself, since NFS locks only what is open for writing.
const FILE_NAME: &str = ".hipshim-lock";

/// Held until it is dropped, which also removes its file.
pub(super) struct Lock {
    path: PathBuf,
    _file: same_file::Handle,
}

impl Lock {
    /// Waits for any other run.
    pub(super) fn take(dir: &Path) -> io::Result<Self> {
        let path = dir.join(FILE_NAME).to_native();
        loop {
            let file = File::options()
                .append(true)
                .create(true)
                .read(true)
                .open(&path)?;
            file.lock()?;
            let file = same_file::Handle::from_file(file)?;
            // The previous holder removes the file when it finishes. If ours was removed, lock a new file.
            if same_file::Handle::from_path(&path).is_ok_and(|current| current == file) {
                return Ok(Self { path, _file: file });
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}
