//! Gives the jobs the CUID that the plain command would have.
//!
//! Clang derives the CUID from its arguments, including `-###`. So we start the plain command, have it
//! print each job before running it, and stop it at the first.

use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use bstr::{BString, ByteSlice};

use crate::clang::graph::Graph;
use crate::process::children::{self, Rank};
use crate::run::fallback::Fallback;

const OPTION: &str = "-cuid=";

pub(super) fn copy_from(plain: Command, scratch: &Path, graph: &mut Graph) -> Result<(), Fallback> {
    let words = graph.jobs.iter_mut().flat_map(|job| &mut job.words);
    let cuids = Vec::from_iter(words.filter(|it| it.starts_with_str(OPTION)));
    if cuids.is_empty() {
        return Ok(());
    }
    if cuids.iter().any(|it| *it != cuids[0]) {
        return Err(Fallback::NeedsDriver("several sources".into()));
    }
    let cuid = of_first_job(plain, scratch)?.ok_or(Fallback::NoListing)?;
    cuids.into_iter().for_each(|it| *it = cuid.clone());
    Ok(())
}

fn of_first_job(mut plain: Command, scratch: &Path) -> io::Result<Option<BString>> {
    plain
        .env("CC_PRINT_OPTIONS", "1")
        .env_remove("CC_PRINT_OPTIONS_FILE")
        .env("TMPDIR", scratch);
    plain
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::piped());
    let rank = Rank::default();
    let mut driver = children::spawn(plain, rank)?;
    let mut printed = BufReader::new(driver.stderr.take().ok_or(io::ErrorKind::BrokenPipe)?);
    let mut lines = (&mut printed).split(b'\n').map_while(Result::ok);
    let job = lines.find(|it| it.contains_str("\"-cc1\""));
    children::stop(rank..=rank, libc::SIGTERM);
    children::wait(&mut driver)?;
    let mut words = job.iter().flat_map(|it| it.split_str("\""));
    Ok(words
        .find(|it| it.starts_with_str(OPTION))
        .map(BString::from))
}
