//! Tells one build of clang or lld from another, wherever it is installed. No engine checks this, and a
//! different clang silently generates different code.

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
use crate::machine::probe::Answer;
use crate::process::capture::capture;

const LOADER_TIME: Duration = Duration::from_secs(30);

/// Every LLVM program and library that we run has one of these in its name.
const OWN_NAMES: [&str; 3] = ["LLVM", "clang", "lld"];

/// The text that precedes each library and each program in the loader's trace.
const STARTS: [&str; 2] = ["calling init: ", "initialize program: "];

/// The files of each program, which are worked out once for a command.
#[derive(Default)]
pub(crate) struct Tools(Mutex<HashMap<BString, Vec<PathBuf>>>);

impl Tools {
    /// The program comes first.
    pub(crate) fn files_of(&self, program: &BString) -> io::Result<Vec<PathBuf>> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !known.contains_key(program) {
            known.insert(program.clone(), files_of(to_os_string(program).as_ref())?);
        }
        Ok(known[program].clone())
    }
}

/// The identity of one program, given its files from [`files_of`].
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

/// The program, and every LLVM program and library that it runs or loads, according to the dynamic loader.
pub(super) fn files_of(program: &Path) -> io::Result<Vec<PathBuf>> {
    // This lists the libraries and does not run the program, which is far quicker.
    let listed = ask_loader(program, "LD_TRACE_LOADED_OBJECTS", "1")?.stdout;
    let mut files = Vec::from_iter(listed.lines().filter_map(listed_in).filter_map(of_llvm));
    if files.is_empty() {
        // The program is linked statically, or is a wrapper that runs the real one.
        let traced = ask_loader(program, "LD_DEBUG", "libs")?.stderr;
        files.extend(traced.lines().filter_map(started_in).filter_map(of_llvm));
        files.retain(|it| it != program);
    }
    files.insert(0, program.to_owned());
    Ok(files)
}

fn ask_loader(program: &Path, variable: &str, value: &str) -> io::Result<Answer> {
    let mut command = Command::new(program);
    command.arg("--version").env(variable, value);
    capture(command, LOADER_TIME).ok_or_else(|| io::Error::other("it does not start"))
}

/// The path in `NAME => PATH (ADDRESS)`.
fn listed_in(line: &[u8]) -> Option<&[u8]> {
    let (_name, place) = line.split_once_str(" => ")?;
    let (path, _address) = place.rsplit_once_str(" (")?;
    Some(path)
}

fn started_in(line: &[u8]) -> Option<&[u8]> {
    let (_process, path) = STARTS.iter().find_map(|it| line.split_once_str(it))?;
    Some(path)
}

/// `None` for the shell, the C library and their like. A bare name is a program on `PATH`.
fn of_llvm(path: &[u8]) -> Option<PathBuf> {
    let name = path.rsplit_str("/").next()?;
    if !OWN_NAMES.iter().any(|it| name.contains_str(it)) {
        return None;
    }
    match path.contains(&b'/') {
        true => Some(to_os_string(path).into()),
        false => which::which(to_os_string(name)).ok(),
    }
}
