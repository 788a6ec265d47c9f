//! Reads what clang prints under `-###`.

use bstr::{BString, ByteSlice};

use super::job::{Job, RECORDED_COMMAND};
use crate::base::quoting::Dialect;

const BANNER_STARTS: [&str; 5] = [
    "Target: ",
    "Thread model: ",
    "InstalledDir: ",
    "Configuration file: ",
    "Build config: ",
];

/// The first line of the assembly that `-fhip-dump-offload-linker-script` prints.
const ASSEMBLY_START: &str = "#       HIP Object Generator";

/// The driver's jobs, in its order.
#[derive(Default)]
pub(crate) struct Listing {
    /// The lines about clang itself.
    pub banner: BString,
    pub jobs: Vec<Job>,
    /// What the old driver writes for the job that embeds a link's fat binary. It comes before the jobs.
    pub assembly: Vec<u8>,
    /// The first line that is none of the above, such as a warning.
    pub unexpected: Option<BString>,
}

impl Listing {
    pub(crate) fn parse(text: &[u8]) -> Self {
        let mut listing = Self::default();
        for (number, line) in text.lines().enumerate() {
            let is_in_assembly = !listing.assembly.is_empty() && listing.jobs.is_empty();
            let is_version = number == 0 && line.contains_str("clang version");
            if is_version
                || BANNER_STARTS
                    .iter()
                    .any(|start| line.starts_with_str(start))
            {
                listing.banner.extend_from_slice(line);
            } else if let Some(words) = job_words(line) {
                listing.jobs.push(Job::read(words, &listing.jobs));
            } else if line == b" (in-process)" {
            } else if line == ASSEMBLY_START.as_bytes() || (is_in_assembly && is_assembly(line)) {
                listing.assembly.extend([line, b"\n"].concat());
            } else {
                listing.unexpected.get_or_insert_with(|| line.into());
            }
        }
        listing
    }

    pub(crate) fn records_command(&self) -> bool {
        let records = |job: &Job| RECORDED_COMMAND.iter().any(|it| job.has(it));
        self.jobs.iter().any(records)
    }

    /// Makes the jobs record the command that `other` was listed for, without its `-###`. `None` if
    /// the two listings do not match.
    pub(crate) fn record_command_of(&mut self, other: &Self) -> Option<()> {
        let is_alike = self.jobs.len() == other.jobs.len();
        for (job, model) in self.jobs.iter_mut().zip(&other.jobs) {
            for option in RECORDED_COMMAND {
                if let Some(at) = job.words.iter().position(|it| it == option) {
                    let recorded = model.values(option).next()?;
                    job.words[at + 1] = recorded.replacen(" -### ", " ", 1).into();
                }
            }
        }
        is_alike.then_some(())
    }
}

/// The arguments that make clang list its jobs for a command.
pub(crate) fn arguments_for(command: Vec<BString>) -> Vec<BString> {
    [vec!["-###".into()], command].concat()
}

/// A comment, a directive or a label, as opposed to a message.
fn is_assembly(line: &[u8]) -> bool {
    [&b"# "[..], b"  .", b"__"]
        .iter()
        .any(|it| line.starts_with(it))
}

fn job_words(line: &[u8]) -> Option<Vec<BString>> {
    // The splitter would lose an empty word, and a newline in a word leaves a quote open.
    if !line.starts_with(b" \"") || line.contains_str(" \"\"") {
        return None;
    }
    let words = Dialect::Gnu.split_whole(line)?;
    (!words.is_empty()).then_some(words)
}
