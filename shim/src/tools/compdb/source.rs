//! Reads a compile database, or says why it cannot be read.
#![allow(clippy::disallowed_methods)]

use std::fs;

use super::entry::CompileCommand;
use crate::base::{Diagnostic, Path, Result, text};
use crate::machine::Machine;

const MAX_BYTES: usize = 1 << 30;
const TOO_LARGE: &str = "it is 1 GiB or larger";

pub(super) fn read(machine: &dyn Machine, input: &Path) -> Result<Vec<CompileCommand>> {
    let refuse = |cause: &str| Diagnostic::cannot("read compile database", input, cause);
    let metadata = fs::metadata(input.to_native()).map_err(|error| {
        refuse(&error.to_string()).fix("CMake writes one with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
    })?;
    if metadata.len() >= MAX_BYTES as u64 {
        return Err(refuse(TOO_LARGE));
    }
    let read = machine.read_stream(input, MAX_BYTES);
    let bytes = read.map_err(|error| refuse(&error.to_string()))?;
    // A pipe reports no size, so it passes the check above.
    if bytes.len() == MAX_BYTES {
        return Err(refuse(TOO_LARGE));
    }

    let content = text::decode(&bytes).ok_or_else(|| refuse("it is not valid UTF-16"))?;
    let json = str::from_utf8(&content).map_err(|error| {
        let (valid, rest) = content.split_at(error.valid_up_to());
        let line = valid.split(|&byte| byte == b'\n').count();
        let cause = format!("it is not UTF-8: line {line} has the byte {:#04X}", rest[0]);
        refuse(&cause).fix("JSON must be UTF-8: rename the path on that line, or convert the file")
    })?;
    serde_json::from_str(json).map_err(|error| refuse(&error.to_string()))
}
