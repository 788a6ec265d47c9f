//! Notices the first thing that a child prints, while the child still runs.

use std::io::{self, ErrorKind, PipeWriter, Read};
use std::sync::mpsc::{self, Receiver};
use std::thread::{self, JoinHandle};

use super::signals;

pub struct Listener {
    first_byte: Receiver<()>,
    /// Gives whether anything was printed.
    thread: JoinHandle<bool>,
}

impl Listener {
    /// Also gives the pipe for the child. Its first byte makes `Signals::wait` return.
    pub fn start() -> io::Result<(Self, PipeWriter)> {
        let (mut reader, writer) = io::pipe()?;
        let (sender, first_byte) = mpsc::channel();
        let thread = thread::Builder::new().spawn(move || {
            let outcome = reader.read_exact(&mut [0]);
            if outcome.is_err_and(|error| error.kind() == ErrorKind::UnexpectedEof) {
                return false;
            }
            let _ = sender.send(());
            signals::wake();
            // A closed pipe would signal the child, perhaps while it removes its files.
            let _ = io::copy(&mut reader, &mut io::sink());
            true
        })?;
        Ok((Self { first_byte, thread }, writer))
    }

    /// True only once.
    pub fn has_just_heard(&self) -> bool {
        self.first_byte.try_recv().is_ok()
    }

    /// Whether the child, which has ended, printed anything.
    pub fn finish(self) -> bool {
        self.thread.join().unwrap_or(true)
    }
}
