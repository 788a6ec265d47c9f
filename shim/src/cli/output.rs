//! Standard output for a long report.

use std::io::{self, Write};

use crate::process::streams;
use crate::tools::inspect::printable::is_unsafe;

const BUFFER_SIZE: usize = 64 << 10;

/// Standard output, buffered. It escapes the control codes that JSON itself lets through.
#[derive(Default)]
pub(super) struct Output(Vec<u8>);

impl Write for Output {
    /// `serde_json` never splits a character between two calls.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if bytes.iter().all(|&byte| byte <= b'~') {
            self.0.extend_from_slice(bytes);
        } else {
            for character in String::from_utf8_lossy(bytes).chars() {
                if is_unsafe(character) {
                    write!(self.0, "\\u{:04x}", u32::from(character))?;
                } else {
                    write!(self.0, "{character}")?;
                }
            }
        }
        if self.0.len() >= BUFFER_SIZE {
            self.flush()?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let printed = streams::print(&self.0);
        self.0.clear();
        printed.map_err(|error| io::Error::other(error.message))
    }
}
