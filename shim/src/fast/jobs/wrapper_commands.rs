//! Asks clang's linker wrapper what it would run.

use bstr::{BString, ByteSlice};

use super::worker::Worker;
use crate::clang::job::{Job, WRAPPER_JOBS};
use crate::clang::listing::{self, Listing};
use crate::fast::jobs::stop::Stop;

/// A compiler's command for each target, and then the bundler's. There are none if the wrapper fails.
pub fn list(worker: &Worker, mut words: Vec<BString>) -> Result<Vec<Vec<BString>>, Stop> {
    words.retain(|word| !word.starts_with(WRAPPER_JOBS.as_bytes()));
    words.push("--dry-run".into());
    let dry_run = worker.run(words)?;
    let lines = dry_run.stderr.lines().filter(|_| dry_run.is_success());
    Ok(lines.map(split).collect())
}

/// The wrapper quotes the program, and no other word. So one with a space falls apart, and the
/// command is then refused.
fn split(line: &[u8]) -> Vec<BString> {
    let (program, rest) = line.trim_ascii().split_once_str("\" ").unwrap_or_default();
    let program = program.strip_prefix(b"\"").unwrap_or(program);
    [program]
        .into_iter()
        .chain(rest.split_str(" "))
        .map(BString::from)
        .collect()
}

/// Has a target's command read `bitcode` and write `image`. Gives the image that it had.
pub fn redirect(command: &mut [BString], bitcode: &BString, image: &BString) -> Option<BString> {
    let mut inputs = command
        .iter_mut()
        .filter(|word| word.starts_with(b"/") && word.ends_with(b".o"));
    *inputs.next()? = bitcode.clone();
    let place = command.iter().position(|word| word == "-o")? + 1;
    Some(std::mem::replace(command.get_mut(place)?, image.clone()))
}

/// The linker's command that a target's command comes to, if that reads only `bitcode`.
pub fn link_of(
    worker: &Worker,
    mut command: Vec<BString>,
    bitcode: &BString,
) -> Result<Option<Vec<BString>>, Stop> {
    let program = command.remove(0);
    let listed = worker.run([vec![program], listing::arguments_for(command)].concat())?;
    let listing = Listing::parse(&listed.stderr);
    Ok(match (listing.unexpected, listing.jobs.as_slice()) {
        (None, [link]) if reads_only(link, bitcode) => Some(link.words.clone()),
        _ => None,
    })
}

fn reads_only(link: &Job, bitcode: &BString) -> bool {
    link.words.contains(bitcode)
        && link
            .starting_with(&["-l", "--library", "-T", "@"])
            .is_none()
}
