//! Packs a task, hands it to the engine, and waits for the answer.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::Path;
use std::process::{Child, ExitStatus};

use bstr::BString;
use tempfile::TempDir;

use super::task::Task;
use crate::farm::answer::{Answer, Outputs};
use crate::farm::engine::{self, Failure};
use crate::farm::parcel::{self, Order};
use crate::farm::{identity, work};
use crate::machine::settings::Farm;
use crate::run::jobs::context::JobContext;
use crate::run::jobs::stop::Stop;
use crate::run::jobs::worker::Worker;
use crate::run::timings::Cost;

/// An answer that has come back whole.
pub(super) struct Delivery {
    pub answer: Answer,
    pub outputs: Outputs,
    /// The parcel's size.
    pub bytes: u64,
    /// What the engine has printed.
    pub log: BString,
    /// What the job cost this machine.
    pub cost: Cost,
    _dir: TempDir,
}

pub(super) fn send(
    context: &JobContext,
    worker: &Worker,
    farm: &Farm,
    task: &Task,
) -> Result<Result<Delivery, Failure>, Stop> {
    let dir = tempfile::tempdir_in(worker.scratch)?;
    let engine = match start(context, worker, farm, task, dir.path()) {
        Ok(engine) => engine,
        Err(failure) => return Ok(Err(failure)),
    };
    let status = worker.wait_idly(engine, farm.timeout)?;
    let status = status.ok_or(Failure::Timeout(farm.timeout));
    Ok(status.and_then(|ending| collect(worker, dir, ending)))
}

fn start(
    context: &JobContext,
    worker: &Worker,
    farm: &Farm,
    task: &Task,
    dir: &Path,
) -> Result<Child, Failure> {
    pack(context, task, &dir.join(engine::PARCEL)).map_err(cannot_pack)?;
    let no_engine = |error| Failure::NoEngine(format!("'{}': {error}", farm.command[0]));
    let command = engine::command(context.machine, farm, dir).map_err(no_engine)?;
    worker.spawn(command).map_err(no_engine)
}

fn pack(context: &JobContext, task: &Task, file: &Path) -> io::Result<()> {
    let order = Order {
        hipshim: work::VERSION.to_owned(),
        salt: RandomState::new().hash_one(file),
        program: context
            .machine
            .absolute(&context.machine.path(&task.program))
            .to_word(),
        identity: identity::of(&context.tools.files_of(&task.program)?)?,
        arguments: task.arguments.clone(),
        files: task.files.clone(),
    };
    order.pack(&task.sources, File::create(file)?)?;
    if fs::metadata(file)?.len() > parcel::SIZE_LIMIT {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    Ok(())
}

fn cannot_pack(error: io::Error) -> Failure {
    Failure::Unsuitable(format!("a parcel that cannot be made: {error}"))
}

fn collect(
    worker: &Worker,
    dir: TempDir,
    (status, cost): (ExitStatus, Cost),
) -> Result<Delivery, Failure> {
    let file = |name: &str| dir.path().join(name);
    let log = BString::from(fs::read(file(engine::LOG)).unwrap_or_default());
    if !log.is_empty() {
        log::info!("{}: the engine says: {log}", worker.job);
    }
    if !status.success() || !file(engine::ANSWER).is_file() {
        return Err(Failure::by_log(&log));
    }
    let damaged = |error: io::Error| Failure::DamagedAnswer(error.to_string());
    let outputs = Outputs::in_dir(dir.path()).map_err(damaged)?;
    Ok(Delivery {
        answer: Answer::read(&file(engine::ANSWER), &file(engine::PARCEL), &outputs)
            .map_err(damaged)?,
        bytes: fs::metadata(file(engine::PARCEL)).map_err(damaged)?.len(),
        outputs,
        log,
        cost,
        _dir: dir,
    })
}
