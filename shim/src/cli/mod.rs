//! The four programs.

pub mod compiler;
mod compiler_queries;
pub mod hipconfig;
pub mod hipshim;
pub mod report;

use std::io::{self, Write};

use bstr::BString;

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::machine::real::RealMachine;

/// Runs a program on the real machine and exits with its code, all 32 bits of it.
pub fn main(name: &str, program: impl FnOnce(&dyn Machine, Vec<BString>) -> Result<i32>) -> ! {
    #[cfg(unix)]
    crate::process::prepare_process();
    let arguments = std::env::args_os()
        .skip(1)
        .map(|word| word.into_encoded_bytes().into())
        .collect();
    let code = program(&RealMachine::new(), arguments).unwrap_or_else(|error| {
        print_error(error.render(name, "error"));
        1
    });
    std::process::exit(code)
}

/// Writes to standard output. A reader that has stopped listening is no error.
pub fn print(text: impl AsRef<[u8]>) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout
        .write_all(text.as_ref())
        .and_then(|()| stdout.flush())
    {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Diagnostic::new(format!(
            "cannot write to standard output: {error}"
        ))),
        _ => Ok(()),
    }
}

/// Writes to standard error, where a failure has nowhere to be reported.
pub fn print_error(text: impl AsRef<[u8]>) {
    let _ = io::stderr().write_all(text.as_ref());
}
