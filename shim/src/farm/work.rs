//! `hipshim work`: runs a parcel's job on a worker.
//!
//! It succeeds even if the source has errors, and fails only if the worker is at fault. Files are
//! unpacked under numbers, so no name in a parcel reaches the disk.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Instant;

use bstr::ByteSlice;
use serde::Serialize;

use super::answer::{Answer, Outputs, Run};
use super::envelope::too_large;
use super::identity;
use super::parcel::{self, Argument, Order, by_its_text};
use crate::base::path::to_os_string;
use crate::base::{Diagnostic, Result};
use crate::machine::Machine;
use crate::process::launch::defer_signals;
use crate::process::{children, scratch};

/// The sender recognises these failures by their text.
pub(super) const OTHER_HIPSHIM: &str = "the worker has another hipshim";
pub(super) const OTHER_CLANG: &str = "the worker has another clang";
pub(super) const KILLED: &str = "the job was killed on the worker";

pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The job runs this many levels below our directory, so that a name that starts with `..` stays inside it.
pub(crate) const DEPTH: usize = 32;

pub(crate) fn run(machine: &dyn Machine, parcel: &Path, answer: &Path) -> Result<()> {
    let _deferral = defer_signals()?;
    let dir = scratch::dir()
        .map_err(|error| Diagnostic::cannot("write in", scratch::parent().display(), error))?;
    let order = unpack(parcel, dir.path()).map_err(|error| match error.kind() {
        io::ErrorKind::Unsupported => Diagnostic::new(format!("{OTHER_HIPSHIM}: {error}")),
        _ => Diagnostic::cannot("read the parcel", parcel.display(), error),
    })?;
    if order.hipshim != VERSION {
        let theirs = order.hipshim.escape_debug();
        return Err(Diagnostic::new(format!(
            "{OTHER_HIPSHIM}: {VERSION}, and the sender has {theirs}"
        )));
    }
    let program = find_program(machine, &order)?;

    let started = Instant::now();
    let ran = run_job(&program, &order, dir.path());
    let (status, outputs) =
        ran.map_err(|error| Diagnostic::cannot("run", program.display(), error))?;
    if status.code().is_none() {
        return Err(Diagnostic::new(format!("{KILLED}: {status}")));
    }
    let run = Run {
        is_success: status.success(),
        time: started.elapsed(),
        is_on_sender: machine.settings().is_under_senders_distcc,
    };
    Answer::write(answer, parcel, run, &outputs)
        .map_err(|error| Diagnostic::cannot("write", answer.display(), error))
}

fn unpack(file: &Path, dir: &Path) -> io::Result<Order> {
    let metadata = fs::metadata(file)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > parcel::SIZE_LIMIT {
        return Err(too_large("it", parcel::SIZE_LIMIT));
    }
    Order::unpack(File::open(file)?, |number| {
        File::create_new(unpacked(dir, number))
    })
}

fn unpacked(dir: &Path, number: usize) -> PathBuf {
    dir.join(number.to_string())
}

/// Looks for the sender's build of the program in `HIP_CLANG_PATH`, at the sender's path, and on `PATH`.
fn find_program(machine: &dyn Machine, order: &Order) -> Result<PathBuf> {
    let senders = machine.path(&order.program);
    let name = senders.name();
    if !["clang", "amdclang", "ld.lld", "lld"]
        .iter()
        .any(|it| name.starts_with_str(it))
    {
        return Err(Diagnostic::new(format!(
            "the parcel asks for '{senders}', which is neither clang nor lld"
        )));
    }
    let settings = machine.settings();
    let named = settings
        .hip_clang_path
        .iter()
        .map(|dir| dir.path.join(&name));
    let on_path = settings.search_path.iter().map(|dir| dir.join(&name));
    let mut candidates: Vec<_> = named.chain([senders.clone()]).chain(on_path).collect();
    candidates.retain(|it| machine.is_program(it));

    let mut programs = candidates.iter().map(|it| machine.absolute(it).to_native());
    programs
        .find(|it| {
            identity::files_of(it)
                .and_then(|files| identity::of(&files))
                .is_ok_and(|it| it == order.identity)
        })
        .ok_or_else(|| {
            Diagnostic::new(format!(
                "{OTHER_CLANG}, or none: the sender's is '{senders}'"
            ))
            .notes(
                candidates
                    .iter()
                    .map(|it| format!("'{it}' is another build")),
            )
            .fix("install the same build there, or name its directory with HIP_CLANG_PATH")
        })
}

fn run_job(program: &Path, order: &Order, dir: &Path) -> io::Result<(ExitStatus, Outputs)> {
    let dir = &fs::canonicalize(dir)?;
    let current_dir = dir.join(["in"; DEPTH].join("/"));
    fs::create_dir_all(&current_dir)?;
    let outputs = Outputs::in_dir(dir)?;
    let name_map = dir.join("names.yaml");
    write_name_map(&name_map, order, dir, &current_dir)?;

    let word = |argument: &Argument| -> OsString {
        match argument {
            Argument::Text(text) => to_os_string(text),
            Argument::File(option, number) => {
                [to_os_string(option), unpacked(dir, *number).into()].join("".as_ref())
            }
            Argument::Output => outputs.output.clone().into(),
            Argument::DependencyFile => outputs.dependency_file.clone().into(),
            Argument::NameMap => name_map.clone().into(),
        }
    };
    let mut command = Command::new(program);
    command.args(order.arguments.iter().map(word));
    command
        .current_dir(&current_dir)
        .env("TMPDIR", dir)
        .stdin(Stdio::null());
    command
        .stdout(File::create(&outputs.stdout)?)
        .stderr(File::create(&outputs.stderr)?);
    let status = children::wait(&mut children::spawn(command, Default::default())?)?;
    Ok((status, outputs))
}

/// Writes the virtual file system map, through which clang sees the parcel's files and no others.
fn write_name_map(file: &Path, order: &Order, dir: &Path, current_dir: &Path) -> io::Result<()> {
    // Clang crashes without its current directory, which the map only has if a file is in it.
    let name = current_dir.join(".hipshim");
    let mut roots = vec![MappedName {
        kind: "file",
        name,
        path: file.to_owned(),
    }];
    for (number, packed) in order.files.iter().enumerate() {
        let path = unpacked(dir, number);
        // Some clangs read an option's file from the disk, and others through the map.
        let names = packed
            .names
            .iter()
            .map(|name| by_its_text(name, current_dir));
        for name in names.chain([path.clone()]) {
            roots.push(MappedName {
                kind: "file",
                name,
                path: path.clone(),
            });
        }
    }
    let map = NameMap {
        version: 0,
        uses_external_names: false,
        fallthrough: false,
        roots,
    };
    fs::write(file, serde_json::to_vec(&map)?)
}

/// A file for `-ivfsoverlay`. JSON is a form of YAML.
#[derive(Serialize)]
struct NameMap {
    version: u32,
    #[serde(rename = "use-external-names")]
    uses_external_names: bool,
    fallthrough: bool,
    roots: Vec<MappedName>,
}

#[derive(Serialize)]
struct MappedName {
    #[serde(rename = "type")]
    kind: &'static str,
    name: PathBuf,
    #[serde(rename = "external-contents")]
    path: PathBuf,
}
