//! How many children may run at once. Under Make's or Ninja's jobserver, each but the first needs
//! a token.

use std::io;
use std::sync::mpsc::{self, Receiver};

use jobserver::{Acquired, Client, HelperThread};

use super::signals;

/// The jobserver that our parent offers.
pub struct Jobserver(Client);

/// The right to run children. Dropping it gives the tokens back.
pub struct Slots {
    limit: usize,
    tokens: Option<Tokens>,
}

struct Tokens {
    helper: HelperThread,
    arrivals: Receiver<io::Result<Acquired>>,
    held: Vec<Acquired>,
    awaited: usize,
}

impl Jobserver {
    /// # Safety
    ///
    /// No file of ours may be open, so that the descriptors in `MAKEFLAGS` are make's or closed.
    pub unsafe fn inherit() -> Option<Self> {
        // SAFETY: the caller vouches for the descriptors.
        let found = unsafe { Client::from_env_ext(true) };
        found.client.ok().map(Self)
    }
}

impl Slots {
    pub fn new(limit: usize, jobserver: Option<Jobserver>) -> io::Result<Self> {
        let tokens = jobserver.map(Tokens::new).transpose()?;
        Ok(Self { limit, tokens })
    }

    /// Works towards `wanted` slots, and returns how many there are now. A token that arrives later
    /// wakes [`signals::Signals::wait`].
    pub fn reserve(&mut self, wanted: usize) -> usize {
        let wanted = wanted.clamp(1, self.limit);
        match &mut self.tokens {
            Some(tokens) => 1 + tokens.reserve(wanted - 1),
            None => wanted,
        }
    }
}

impl Tokens {
    fn new(Jobserver(client): Jobserver) -> io::Result<Self> {
        let (sender, arrivals) = mpsc::channel();
        let helper = client.into_helper_thread(move |token| {
            let _ = sender.send(token);
            signals::wake();
        })?;
        Ok(Self {
            helper,
            arrivals,
            held: Vec::new(),
            awaited: 0,
        })
    }

    fn reserve(&mut self, wanted: usize) -> usize {
        // A request that failed stays counted as awaited, so it is not repeated.
        for token in self.arrivals.try_iter().flatten() {
            self.awaited -= 1;
            self.held.push(token);
        }
        self.held.truncate(wanted);
        while self.held.len() + self.awaited < wanted {
            self.helper.request_token();
            self.awaited += 1;
        }
        self.held.len()
    }
}
