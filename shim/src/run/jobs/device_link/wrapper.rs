//! Runs the linker wrapper with our stand-in for lld. Any links that the stand-in puts aside run as
//! steps, and then the wrapper runs again.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use bstr::BString;

use super::stand_in::{self, BRIEF, Brief, LINKS, LinkResult, REPORT, RESULT, Report};
use super::step::step_of;
use crate::base::path;
use crate::clang::job::{Job, WRAPPER_JOBS};
use crate::clang::words::Words;
use crate::machine::vars;
use crate::process::mailbox;
use crate::run::fallback::Fallback;
use crate::run::jobs::chain::{self, Record};
use crate::run::jobs::context::JobContext;
use crate::run::jobs::journal::Stage;
use crate::run::jobs::stop::Stop;
use crate::run::jobs::worker::{Ended, Worker};
use crate::run::timings::{Cost, Served};

/// A link's directory, and its command.
type PutAside = (PathBuf, Vec<BString>);

pub(super) fn run(context: &JobContext, worker: &Worker) -> Result<Ended, Stop> {
    let dir = worker.path("linker");
    fs::create_dir(&dir)?;
    symlink(std::env::current_exe()?, dir.join(stand_in::NAME))?;
    let linker = real_linker(context, worker)?;
    let mut brief = Brief {
        key_of_linker: chain::key_of_tool(context, &linker)?,
        linker,
        store: context
            .store
            .map(|it| path::Path::from_native(&it.dir).to_word()),
        may_put_aside: true,
    };
    let mut ended = run_wrapper(context, worker, &dir, &brief)?;

    let mut put_aside: Vec<PutAside> = Vec::new();
    for (own_dir, report) in reports(&dir)? {
        if let Report::PutAside(words) = report {
            put_aside.push((own_dir, words));
        }
    }
    if !put_aside.is_empty() {
        worker.in_parts(&put_aside, &|worker, link| run_link(context, worker, link))?;
        brief.may_put_aside = false;
        ended = run_wrapper(context, worker, &dir, &brief)?;
    }
    count(context, worker, &dir, &ended)?;
    Ok(ended)
}

/// The lld that the wrapper's clang would find.
fn real_linker(context: &JobContext, worker: &Worker) -> Result<BString, Stop> {
    let machine = context.machine;
    let wrapper = machine.resolved_or_same(&machine.path(&worker.job.words[0]));
    let question = vec![
        wrapper.parent().join("clang").to_word(),
        "--no-default-config".into(),
        "--target=amdgcn-amd-amdhsa".into(),
        format!("-print-prog-name={}", stand_in::NAME).into(),
    ];
    let answer = worker.run(question)?.stdout;
    let linker = machine.path(answer.trim_ascii_end());
    match linker.is_absolute() {
        true => Ok(linker.to_word()),
        false => Err(Fallback::UnsupportedLink("no lld".into()).into()),
    }
}

/// One target at a time, so that the messages come in the plain link's order.
fn run_wrapper(
    context: &JobContext,
    worker: &Worker,
    dir: &Path,
    brief: &Brief,
) -> Result<Ended, Stop> {
    mailbox::write(&dir.join(BRIEF), brief)?;
    let mut words = Words::of(&worker.job.words);
    words.remove_starting_with(&[WRAPPER_JOBS]);
    let own = path::Path::from_native(dir).to_word();
    let usual = &context.machine.settings().compiler_path_text;
    let search_path = bstr::join(":", [&own].into_iter().chain(usual));
    worker.run_with_variable(words.into(), (vars::COMPILER_PATH, search_path.into()))
}

fn run_link(context: &JobContext, worker: &Worker, (dir, words): &PutAside) -> Result<(), Stop> {
    let step = step_of(words).map_err(Fallback::UnsupportedLink)?;
    let output = step.output().cloned();
    let target = Job::read(words.clone(), &[]).target;
    let ended = chain::run(context, worker, step).map_err(|stop| stop.working_for(target))?;
    if !ended.is_success() && !ended.is_refusal() {
        return Err(Fallback::JobFailed("device link".into()).into());
    }
    let result = LinkResult {
        output: output.filter(|_| ended.is_success()),
        record: Record::of(&ended),
    };
    Ok(mailbox::write(&dir.join(RESULT), &result)?)
}

fn count(context: &JobContext, worker: &Worker, dir: &Path, ended: &Ended) -> io::Result<()> {
    let job = worker.job;
    let went_without = |why| {
        context
            .journal
            .went_without(job, &Fallback::UnsupportedLink(why))
    };
    let reports = reports(dir)?;
    if reports.is_empty() && ended.is_success() {
        went_without("a linker of its own".to_owned());
    }
    for (_, report) in reports {
        match report {
            Report::Cached(time) => {
                context.journal.served(job, Stage::Codegen, time);
                // The look-up's time is already part of the wrapper's record.
                worker.record(&job.words, Served::Cache, Cost::of_wait(Duration::ZERO));
            }
            Report::PassedOn(why) => went_without(why),
            Report::PutAside(_) => {}
        }
    }
    Ok(())
}

/// The stand-in's reports, each with its link's directory.
fn reports(dir: &Path) -> io::Result<Vec<(PathBuf, Report)>> {
    let links = fs::read_dir(dir.join(LINKS)).into_iter().flatten();
    let with_report = |link: io::Result<fs::DirEntry>| {
        let own_dir = link?.path();
        let report = mailbox::read(&own_dir.join(REPORT))?;
        Ok((own_dir, report))
    };
    links.map(with_report).collect()
}
