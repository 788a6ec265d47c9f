//! Our own standard output and error.

use std::io::{self, Write};

use crate::base::{Diagnostic, Result};

/// Writes to standard output, byte for byte.
pub(crate) fn print(text: impl AsRef<[u8]>) -> Result<()> {
    write_output(&mut io::stdout().lock(), text.as_ref())
}

/// Writes coloured text. The colours are stripped unless standard output is a terminal that wants them.
pub(crate) fn print_styled(text: &str) -> Result<()> {
    write_output(&mut anstream::stdout().lock(), text.as_bytes())
}

/// Writes to standard error, where a failure has nowhere to be reported.
pub(crate) fn print_error(text: impl AsRef<[u8]>) {
    let _ = io::stderr().write_all(text.as_ref());
}

/// Prints a message that a compiler cache must not replay: to ccache's descriptor for that, else to stderr.
#[cfg(unix)]
pub(crate) fn print_uncached(descriptor: Option<i32>, text: &str) {
    // SAFETY: it only reads the text, and fails for a descriptor that is not open.
    let write = |descriptor| unsafe { libc::write(descriptor, text.as_ptr().cast(), text.len()) };
    if descriptor.is_none_or(|it| write(it) < 0) {
        print_error(text);
    }
}

/// A reader that has stopped listening is no error.
fn write_output(stdout: &mut dyn Write, text: &[u8]) -> Result<()> {
    match stdout.write_all(text).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Diagnostic::new(format!(
            "cannot write to standard output: {error}"
        ))),
        _ => Ok(()),
    }
}
