//! Limits how many jobs run at once. Under Make's or Ninja's jobserver, each job but the first needs a
//! token. With no jobserver, it needs room on the machine instead.
//!
//! A job is known by its rank, and the waiting job with the lowest rank gets the next slot.

use std::collections::BTreeSet;
use std::io;
use std::ops::Range;
use std::process::{Child, Command};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use jobserver::{Acquired, Client, HelperThread};

use super::children::{self, Rank};
use super::load::Load;

/// How often a waiting job polls for room, since other processes do not notify it.
const LOOK_INTERVAL: Duration = Duration::from_millis(25);

/// The jobserver that our parent offers.
pub(crate) struct Jobserver(Client);

/// The slots of one command. Dropping them gives the tokens back.
pub(crate) struct Slots {
    shared: Arc<Shared>,
    jobserver: Option<HelperThread>,
}

/// The right to run one child at a time.
pub(crate) struct Slot<'a> {
    shared: &'a Shared,
    rank: Rank,
}

struct Shared {
    load: Load,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    limit: usize,
    taken: usize,
    waiting: BTreeSet<Rank>,
    cancelled_jobs: Vec<Range<usize>>,
    tokens: Vec<Acquired>,
    /// Tokens requested and not received. A failed request stays counted, so that it is not repeated.
    requested: usize,
}

impl Jobserver {
    /// # Safety
    ///
    /// No pipe of ours may be open, so that a pipe that `MAKEFLAGS` names is make's.
    pub(crate) unsafe fn inherit() -> Option<Self> {
        // SAFETY: the caller vouches for the descriptors.
        let found = unsafe { Client::from_env_ext(true) };
        found.client.ok().map(Self)
    }
}

impl Slots {
    pub(crate) fn new(limit: usize, jobserver: Option<Jobserver>, load: Load) -> io::Result<Self> {
        let shared = Arc::new(Shared {
            load,
            state: Mutex::default(),
            changed: Condvar::new(),
        });
        shared.change(|state| state.limit = limit);
        let receiver = Arc::clone(&shared);
        let receive = move |token: io::Result<Acquired>| {
            receiver.change(|state| {
                state.requested -= usize::from(token.is_ok());
                state.tokens.extend(token);
            });
        };
        let jobserver = jobserver.map(|it| it.0.into_helper_thread(receive));
        let jobserver = jobserver.transpose()?;
        Ok(Self { shared, jobserver })
    }

    /// Waits for a slot. `None` once the rank is cancelled.
    pub(crate) fn take(&self, rank: Rank) -> Option<Slot<'_>> {
        let shared = &*self.shared;
        let mut state = shared.lock();
        state.waiting.insert(rank);
        let mut had_room = true;
        while !state.is_cancelled(rank) {
            let available = self.request_tokens(&mut state);
            let is_next = state.taken < available && state.waiting.first() == Some(&rank);
            let needs_room = is_next && state.taken > 0 && self.jobserver.is_none();
            let has_room = !needs_room || state.taken < shared.load.room();
            // Room that has just come free may be meant for the build's next compile, so look twice.
            if is_next && (!needs_room || (has_room && had_room)) {
                state.taken += 1;
                state.waiting.remove(&rank);
                shared.load.declare(state.taken);
                shared.changed.notify_all();
                return Some(Slot { shared, rank });
            }
            had_room = has_room;
            let patience = if needs_room {
                LOOK_INTERVAL
            } else {
                Duration::MAX
            };
            let woken = shared.changed.wait_timeout(state, patience);
            state = woken.unwrap_or_else(PoisonError::into_inner).0;
        }
        state.waiting.remove(&rank);
        None
    }

    /// Ends the children of these jobs, and lets them start no other.
    pub(crate) fn cancel(&self, jobs: Range<usize>) {
        let ranks = Rank::of_job(jobs.start)..Rank::of_job(jobs.end);
        self.shared.change(|state| state.cancelled_jobs.push(jobs));
        // Clang removes its own partial files on this signal.
        children::stop(ranks, libc::SIGTERM);
    }

    /// A signal cancels every rank.
    pub(crate) fn is_cancelled(&self, rank: Rank) -> bool {
        self.shared.lock().is_cancelled(rank)
    }

    /// Requests any missing tokens, and returns the current number of slots.
    fn request_tokens(&self, state: &mut State) -> usize {
        let Some(jobserver) = &self.jobserver else {
            return state.limit;
        };
        while state.tokens.len() + state.requested < state.tokens_wanted() {
            jobserver.request_token();
            state.requested += 1;
        }
        1 + state.tokens.len()
    }
}

impl Slot<'_> {
    pub(crate) fn spawn(&self, command: Command) -> io::Result<Child> {
        let state = self.shared.lock();
        if state.is_cancelled(self.rank) {
            return Err(io::ErrorKind::Interrupted.into());
        }
        children::spawn(command, self.rank)
    }
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        self.shared.change(|state| state.taken -= 1);
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn change(&self, change: impl FnOnce(&mut State)) {
        let mut state = self.lock();
        change(&mut state);
        let wanted = state.tokens_wanted();
        state.tokens.truncate(wanted);
        self.load.declare(state.taken);
        self.changed.notify_all();
    }
}

impl State {
    fn is_cancelled(&self, rank: Rank) -> bool {
        self.cancelled_jobs.iter().any(|it| it.contains(&rank.job)) || children::signal().is_some()
    }

    fn tokens_wanted(&self) -> usize {
        let jobs = self.taken + self.waiting.len();
        jobs.min(self.limit).saturating_sub(1)
    }
}
