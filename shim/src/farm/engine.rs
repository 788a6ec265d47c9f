//! The command that takes a parcel to a worker, and the ways in which that fails.

use std::fmt;
use std::fs::File;
use std::io;
use std::path::Path as NativePath;
use std::process::{Command, Stdio};
use std::time::Duration;

use bstr::{BString, ByteSlice};

use super::distcc;
use super::work::{KILLED, OTHER_CLANG, OTHER_HIPSHIM};
use crate::machine::settings::Farm;
use crate::machine::{Machine, vars};
use crate::process::program::command_of;

const PROGRAM: &str = "hipshim";

/// distcc takes these for a preprocessed source and its object.
pub(crate) const PARCEL: &str = "step.ii";
pub(crate) const ANSWER: &str = "step.o";
/// What the engine itself has printed.
pub(crate) const LOG: &str = "engine.log";

/// Why a job was not done on the farm.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Failure {
    /// A worker could not give the same result. This continues "it has".
    Unsuitable(String),
    NoEngine(String),
    NoAnswer(String),
    Timeout(Duration),
    OtherHipshim(String),
    OtherClang(String),
    DamagedAnswer(String),
    /// The job failed there, or read other files, and then succeeded here.
    OtherResult,
    /// distcc has picked `localhost`, as the list of hosts allows.
    Localhost,
}

/// To be run in a directory that holds the parcel.
pub(crate) fn command(machine: &dyn Machine, farm: &Farm, dir: &NativePath) -> io::Result<Command> {
    let mut words = farm.command.clone();
    if words[0].contains(&b'/') {
        words[0] = machine.absolute(&machine.path(&words[0])).to_word();
    }
    let own_dir = machine
        .own_dir()
        .map_err(|it| io::Error::other(it.message))?;
    let is_distcc = distcc::is_engine(farm);
    // A stock distcc worker refuses a path, and a Remote Execution server does not search PATH.
    words.push(match is_distcc {
        true => PROGRAM.into(),
        false => own_dir.join(PROGRAM).to_word(),
    });
    words.extend(["work", "-c", PARCEL, "-o", ANSWER].map(BString::from));

    let mut command = command_of(&words);
    let log = File::create(dir.join(LOG))?;
    command
        .current_dir(dir)
        .stdin(Stdio::null())
        .stdout(log.try_clone()?)
        .stderr(log);
    // Under ccache, distcc would print past our log.
    command.env_remove(vars::UNCACHED_ERR_FD);
    distcc::set_variables(&mut command, farm);
    if is_distcc {
        distcc::prepare(&mut command, machine, farm, &own_dir, dir)?;
    }
    Ok(command)
}

impl Failure {
    /// Of an engine that has brought no answer, by what it printed.
    pub(crate) fn by_log(log: &[u8]) -> Self {
        let line_with = |words: &str| {
            log.lines()
                .find_map(|it| Some(it[it.find(words)?..].to_str_lossy().into_owned()))
        };
        if let Some(line) = line_with(OTHER_CLANG) {
            return Self::OtherClang(line);
        }
        if let Some(line) = line_with(OTHER_HIPSHIM) {
            return Self::OtherHipshim(line);
        }
        if log.contains_str(KILLED) {
            return Self::OtherResult;
        }
        let line = first_error(log).or(log.lines().next());
        Self::NoAnswer(line.map_or("it printed nothing".into(), |it| {
            it.to_str_lossy().into_owned()
        }))
    }

    /// Of a job that distcc has run here, by whether it tried a worker first.
    pub(crate) fn of_localhost(log: &[u8]) -> Self {
        first_error(log).map_or(Self::Localhost, |_| Self::by_log(log))
    }

    /// The name under which it is counted. `docs/guides/farm.md` lists them.
    pub(crate) fn key(&self) -> &'static str {
        match self {
            Self::Unsuitable(_) => "farm-unsuitable",
            Self::NoEngine(_) => "farm-no-engine",
            Self::NoAnswer(_) => "farm-no-answer",
            Self::Timeout(_) => "farm-timeout",
            Self::OtherHipshim(_) => "farm-other-hipshim",
            Self::OtherClang(_) => "farm-other-clang",
            Self::DamagedAnswer(_) => "farm-damaged-answer",
            Self::OtherResult => "farm-other-result",
            Self::Localhost => "farm-localhost",
        }
    }

    /// `None` if the farm is not at fault.
    pub(crate) fn fix(&self) -> Option<&'static str> {
        Some(match self {
            Self::Unsuitable(_) | Self::Localhost => return None,
            Self::NoEngine(_) => "install it, or correct HIPSHIM_FARM",
            Self::NoAnswer(_) => {
                "check that the workers are up; one of distcc needs the link /usr/lib/distcc/hipshim, and any other needs hipshim at our own path"
            }
            Self::Timeout(_) => "check the workers' load, or raise HIPSHIM_FARM_TIMEOUT",
            Self::OtherHipshim(_) => "install this release of hipshim on every worker",
            Self::OtherClang(_) => "install this build of clang on every worker",
            Self::DamagedAnswer(_) | Self::OtherResult => {
                "check the workers' memory and disks; HIPSHIM_LOG has more"
            }
        })
    }
}

fn first_error(log: &[u8]) -> Option<&[u8]> {
    log.lines()
        .find(|line| line.to_ascii_lowercase().contains_str("error"))
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unsuitable(what) => write!(out, "it has {what}"),
            Self::NoEngine(cause) => write!(out, "the engine does not start: {cause}"),
            Self::NoAnswer(cause) => write!(out, "the engine brought no answer: {cause}"),
            Self::Timeout(time) => write!(out, "no answer came within {} s", time.as_secs()),
            Self::OtherHipshim(line) | Self::OtherClang(line) => out.write_str(line),
            Self::DamagedAnswer(cause) => write!(out, "the answer is damaged: {cause}"),
            Self::OtherResult => {
                out.write_str("the job failed or was killed on the worker, or read other files")
            }
            Self::Localhost => out.write_str("distcc has picked localhost"),
        }
    }
}
