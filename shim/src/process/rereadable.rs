//! Copies a source that can be read only once into a file that each of clang's passes can open.

use std::fs::File;
use std::io::{self, Read, Write};

use bstr::{BString, ByteSlice};

use super::scratch;
use crate::base::stream::{STANDARD_INPUT, Stream};
use crate::base::text::without_mark;
use crate::base::{Diagnostic, Os, Path, Result};

const MAX_MEBIBYTES: u64 = 256;

/// A copy, which lasts as long as this value or, on Unix, as long as the program that replaces us.
pub(crate) struct Duplicate {
    original: BString,
    name: BString,
    _file: native::Guard,
}

impl Duplicate {
    pub(crate) fn of(stream: &Stream) -> Result<Self> {
        let cannot_copy = |error| Diagnostic::cannot("copy the source", &stream.name, error);
        let content = read(stream).map_err(cannot_copy)?;
        let (name, file) = native::store(stream, &content).map_err(cannot_copy)?;
        Ok(Self {
            original: stream.word.clone(),
            name,
            _file: file,
        })
    }

    /// Replaces the stream's name in the arguments with the copy's name.
    pub(crate) fn name_in(&self, arguments: &mut [BString]) {
        for word in arguments.iter_mut().filter(|word| **word == self.original) {
            word.clone_from(&self.name);
        }
    }
}

/// The source, after a line that keeps its name in diagnostics and in `__FILE__`.
fn read(stream: &Stream) -> io::Result<Vec<u8>> {
    let reader: Box<dyn Read> = if stream.word == STANDARD_INPUT {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(Path::new(Os::NATIVE, &stream.word).to_native())?)
    };
    let limit = MAX_MEBIBYTES << 20;
    let mut source = Vec::new();
    if reader.take(limit + 1).read_to_end(&mut source)? as u64 > limit {
        return Err(io::Error::other(format!(
            "it is larger than {MAX_MEBIBYTES} MiB"
        )));
    }
    let name = stream
        .name
        .replace("\\", "\\\\")
        .replace("\"", "\\\"")
        .replace("\n", "\\n");
    let text = without_mark(&source);
    Ok([b"#line 1 \"", name.as_slice(), b"\"\n", text].concat())
}

/// The file has no name, so nothing is left to remove. Linux opens it afresh through its descriptor.
#[cfg(unix)]
mod native {
    use std::os::fd::AsRawFd;

    use super::*;

    pub(super) type Guard = File;

    pub(super) fn store(stream: &Stream, content: &[u8]) -> io::Result<(BString, Guard)> {
        let mut file = scratch::file("")?.into_file();
        file.write_all(content)?;
        let is_standard_input = stream.word == STANDARD_INPUT;
        // SAFETY: both calls only make another descriptor, which `exec` leaves open.
        let descriptor = unsafe {
            if is_standard_input {
                libc::dup2(file.as_raw_fd(), libc::STDIN_FILENO)
            } else {
                libc::dup(file.as_raw_fd())
            }
        };
        let name = match descriptor {
            -1 => return Err(io::Error::last_os_error()),
            libc::STDIN_FILENO => STANDARD_INPUT.into(),
            _ => format!("/dev/fd/{descriptor}").into(),
        };
        Ok((name, file))
    }
}

#[cfg(windows)]
mod native {
    use super::*;

    pub(super) type Guard = tempfile::TempPath;

    pub(super) fn store(_: &Stream, content: &[u8]) -> io::Result<(BString, Guard)> {
        let mut file = scratch::file(".hip")?;
        file.write_all(content)?;
        Ok((
            Path::from_native(file.path()).to_word(),
            file.into_temp_path(),
        ))
    }
}
