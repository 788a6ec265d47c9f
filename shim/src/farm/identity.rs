//! Tells one build of clang or lld from another, wherever it is installed. No engine does, and another
//! clang silently makes other code.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use bstr::{BString, ByteSlice};
use object::{Object, ReadCache};

use crate::base::path::to_os_string;
use crate::cache::key::Key;
use crate::cache::store::checksum;
use crate::process::capture::capture;

const LOADER_TIME: Duration = Duration::from_secs(30);

/// How the names of the libraries start that hold most of such a program.
const OWN_LIBRARIES: [&str; 3] = ["libLLVM", "libclang", "liblld"];

/// The files of each program, which are worked out once for a command.
#[derive(Default)]
pub(crate) struct Tools(Mutex<HashMap<BString, Vec<PathBuf>>>);

impl Tools {
    /// The program, and the libraries of LLVM that it loads.
    pub(crate) fn files_of(&self, program: &BString) -> io::Result<Vec<PathBuf>> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !known.contains_key(program) {
            known.insert(program.clone(), files_of(to_os_string(program).as_ref())?);
        }
        Ok(known[program].clone())
    }
}

/// `files` are those of one program.
pub(crate) fn of(files: &[PathBuf]) -> io::Result<String> {
    let mut key = Key::default();
    for file in files {
        key.add(of_file(file)?);
    }
    Ok(key.digest())
}

/// A build id is the linker's digest of the file, and saves reading 200 MB for each compile.
fn of_file(file: &Path) -> io::Result<String> {
    let reader = ReadCache::new(File::open(file)?);
    let build_id = object::File::parse(&reader)
        .ok()
        .and_then(|it| it.build_id().ok()?);
    match build_id {
        Some(id) => Ok(format!("{id:x?} {}", fs::metadata(file)?.len())),
        None => checksum(file),
    }
}

/// With this variable, the loader lists the libraries and does not run the program.
pub(super) fn files_of(program: &Path) -> io::Result<Vec<PathBuf>> {
    let mut command = Command::new(program);
    command.arg("--version").env("LD_TRACE_LOADED_OBJECTS", "1");
    let answer =
        capture(command, LOADER_TIME).ok_or_else(|| io::Error::other("it does not start"))?;
    let found = answer.stdout.lines().filter_map(|line| {
        let (name, place) = line.trim_ascii().split_once_str(" => ")?;
        let (path, _address) = place.rsplit_once_str(" (")?;
        let is_own = OWN_LIBRARIES.iter().any(|it| name.starts_with_str(it));
        is_own.then(|| PathBuf::from(to_os_string(path)))
    });
    Ok([program.to_owned()].into_iter().chain(found).collect())
}
