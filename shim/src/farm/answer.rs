//! What a worker sends back.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::envelope::{Mark, Reader, Writer, damaged};
use crate::cache::store::checksum;

const MARK: &Mark = b"hipshim answer\n\0";

/// The header of an answer.
#[derive(Serialize, Deserialize)]
pub(crate) struct Answer {
    /// The parcel's checksum, so that an engine cannot hand us the answer to a different parcel.
    checksum: String,
    pub run: Run,
    sizes: [u64; 4],
}

/// How a job went.
#[derive(Serialize, Deserialize)]
pub(crate) struct Run {
    pub is_success: bool,
    pub time: Duration,
    /// Whether the job ran on the machine that packed it.
    pub is_on_sender: bool,
}

/// What a job writes.
pub(crate) struct Outputs {
    pub stdout: PathBuf,
    pub stderr: PathBuf,
    pub dependency_file: PathBuf,
    pub output: PathBuf,
}

impl Outputs {
    /// Creates the four files, empty.
    pub(crate) fn in_dir(dir: &Path) -> io::Result<Self> {
        let make = |name: &str| File::create(dir.join(name)).map(|_| dir.join(name));
        Ok(Self {
            stdout: make("stdout")?,
            stderr: make("stderr")?,
            dependency_file: make("rule.d")?,
            output: make("output")?,
        })
    }

    fn all(&self) -> [&Path; 4] {
        [
            &self.stdout,
            &self.stderr,
            &self.dependency_file,
            &self.output,
        ]
        .map(PathBuf::as_path)
    }
}

impl Answer {
    pub(super) fn write(file: &Path, parcel: &Path, run: Run, outputs: &Outputs) -> io::Result<()> {
        // A job that fails removes what it was to write.
        let sizes = outputs
            .all()
            .map(|it| fs::metadata(it).map_or(0, |it| it.len()));
        let checksum = checksum(parcel)?;
        let header = Self {
            checksum,
            run,
            sizes,
        };
        let mut writer = Writer::start(File::create(file)?, MARK, &header)?;
        for (output, size) in outputs
            .all()
            .into_iter()
            .zip(sizes)
            .filter(|(_, size)| *size > 0)
        {
            writer.add(File::open(output)?, size)?;
        }
        writer.finish()
    }

    pub(crate) fn read(file: &Path, parcel: &Path, outputs: &Outputs) -> io::Result<Self> {
        let (mut reader, answer) = Reader::start::<Self>(File::open(file)?, MARK)?;
        if answer.checksum != checksum(parcel)? {
            return Err(damaged("it is for another parcel"));
        }
        for (output, size) in outputs.all().into_iter().zip(answer.sizes) {
            reader.copy(size, File::create(output)?)?;
        }
        reader.finish().map(|()| answer)
    }
}
