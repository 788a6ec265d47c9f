//! Keeps a clang waiting for each pass of a source that is being edited.
//!
//! The clang has already read the headers, and blocks on a named pipe until the next compile writes the
//! rest of the edited file there. It is the ordinary front end, paused, so it works with any headers.

mod baseline;
mod claim;
mod cut;
pub(crate) mod keeper;
pub(crate) mod post;

use std::collections::HashSet;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::context::Pass;
use super::front_end;
use crate::cache::key::{self, Key};
use crate::cache::store::Store;
use crate::clang::job::Job;
use crate::clang::job_options::Speedup;
use crate::clang::words::Words;
use crate::plan::step::{Step, StepArg};
use crate::run::fallback::Fallback;
use crate::run::jobs::context::JobContext;
use crate::run::jobs::journal::Stage;
use crate::run::jobs::worker::Ended;
use crate::run::jobs::{chain, dependencies};
pub(super) use claim::Claim;
use post::{Order, Post};

/// Part of the key, since machines may share a cache's disk, and a pipe works only within one machine.
const BOOT_ID: &str = "/proc/sys/kernel/random/boot_id";

/// The waiting passes of one command.
#[derive(Default)]
pub(super) struct Standby {
    /// The identities of the passes that claimed a waiting clang, and so need a new one.
    replaced: Mutex<HashSet<String>>,
}

/// How a pass was compiled the last time.
#[derive(Serialize, Deserialize)]
struct LastCompile {
    key: String,
    /// The state of the files that it has read. `None` if it has not listed them.
    files: Option<String>,
}

impl Standby {
    /// Claims the clang that waits for this pass, and ends any that cannot be used.
    pub(super) fn claim(&self, pass: &Pass) -> Option<Claim> {
        let Pass { context, job, .. } = *pass;
        let identity = identity_of(context, job);
        let key = key_of(context, job).ok()?;
        let mut claim = None;
        for post in Post::claim_all(context.store?, &identity) {
            let is_same = post
                .read::<Order>(post::ORDER)
                .is_some_and(|it| it.key == key);
            if !is_same {
                let why = "it has other options, variables or tools";
                context.journal.missed_because(job, Stage::Standby, why);
            } else if claim.is_none() {
                self.replaced().insert(identity.clone());
                claim = Claim::of(pass, post);
                continue;
            }
            post.remove();
        }
        if let Some(why) = obstacle(job) {
            context.journal.went_without(job, &why);
        }
        claim
    }

    /// Starts the passes for the next compile. `endings` stop at the first job that has failed.
    pub(super) fn prepare(&self, context: &JobContext, endings: &[Ended]) {
        let Some(store) = context.store else {
            return;
        };
        for (index, job) in context.graph.jobs.iter().enumerate() {
            if job.is_hip_pass()
                && let Err(error) = self.prepare_pass(context, store, job, endings.get(index))
            {
                context.journal.went_without(job, &error.into());
            }
        }
    }

    fn prepare_pass(
        &self,
        context: &JobContext,
        store: &Store,
        job: &Job,
        ended: Option<&Ended>,
    ) -> io::Result<()> {
        let identity = identity_of(context, job);
        // Unclaimed posts remain if the pass was cancelled before it could start.
        Post::claim_all(store, &identity)
            .iter()
            .for_each(Post::remove);
        if ended.is_some_and(|it| it.is_dead) || obstacle(job).is_some() {
            return Ok(());
        }
        let now = LastCompile {
            key: key_of(context, job)?,
            files: state_of_files(context, job),
        };
        let last = store.record::<LastCompile>(context.machine, &identity);
        store.put_details(&identity, &now)?;
        let Some(last) = last.map(|it| it.details) else {
            return Ok(());
        };
        if last.key != now.key {
            log::info!("{job}: no standby yet, as its options, variables or tools have changed");
            return Ok(());
        }
        let is_edited = now.files.is_none() || now.files != last.files;
        if is_edited || self.replaced().contains(&identity) {
            launch(context, store, job, &identity, now.key)?;
        }
        Ok(())
    }

    fn replaced(&self) -> MutexGuard<'_, HashSet<String>> {
        self.replaced.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// An obstacle that the options alone reveal, assuming that the source is the file to be edited.
pub(super) fn foreseen_obstacle(job: &Job) -> Option<Fallback> {
    obstacle(job).or_else(|| baseline::obstacle_for_source(job))
}

/// Why no clang can wait for a pass, whichever file is edited.
fn obstacle(job: &Job) -> Option<Fallback> {
    let option = [Speedup::Header, Speedup::MovedMessages]
        .into_iter()
        .find_map(|it| job.obstacle_to(it));
    front_end::obstacle(job).or(option.cloned().map(Fallback::UnsupportedOption))
}

fn launch(
    context: &JobContext,
    store: &Store,
    job: &Job,
    identity: &str,
    key: String,
) -> io::Result<()> {
    let (post, lock) = Post::create(store, identity)?;
    let mut step = Step::compiling(&Vec::from(front_end::words(
        Words::of(&job.words),
        post.word(post::IR),
    )));
    let mut inputs = (0..).map(|number| post.word(&post::input(number)));
    for arg in &mut step.args {
        match arg {
            StepArg::Input(_, file) => *file = inputs.next().unwrap_or_default(),
            StepArg::DependencyFile(file) => *file = post.word(post::RULE),
            _ => {}
        }
    }
    let order = Order {
        title: job.to_string(),
        key,
        words: step.words(),
    };
    post.write(post::ORDER, &order)?;
    keeper::start(context, store, &post, lock)?;
    log::info!("{job}: goes on standby");
    Ok(())
}

/// A digest that tells a project's passes apart, and stays the same when their options change.
fn identity_of(context: &JobContext, job: &Job) -> String {
    let mut key = Key::default();
    key.add("standby");
    key.add(context.machine.absolute(&context.machine.path(".")).text());
    key.add(job.target.as_deref().unwrap_or_default());
    let source = job.source().map(|(_, file)| file);
    let outputs = context
        .graph
        .jobs
        .last()
        .into_iter()
        .flat_map(|it| &it.outputs);
    source.into_iter().chain(outputs).for_each(|it| key.add(it));
    key.digest()
}

fn key_of(context: &JobContext, job: &Job) -> io::Result<String> {
    let mut key = context.key("standby", &job.words[0])?;
    chain::add_arguments(&mut key, &Step::compiling(&job.words));
    for variable in context.machine.lasting_variables() {
        key.add(variable);
    }
    for (name, value) in context.environment {
        key.add(name);
        key.add(value);
    }
    key.add(format!("{:?}", key::identity(&context.machine.path("."))));
    key.add(fs::read(BOOT_ID)?);
    Ok(key.digest())
}

fn state_of_files(context: &JobContext, job: &Job) -> Option<String> {
    let mut state = Key::default();
    for file in dependencies::read(&dependencies::file_of(job)?).ok()? {
        state.add_file(&context.machine.path(file));
    }
    Some(state.digest())
}
