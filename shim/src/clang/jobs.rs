//! Clang's jobs, and which of them wait for which.

use bstr::{BString, ByteSlice};

use super::listing;
use super::listing::Listing;
use crate::base::os::Os;
use crate::base::path::Path;

/// With these, a pass writes a file that another pass or the driver also handles.
const SHARED_OUTPUTS: &[&str] = &[
    "-serialize-diagnostic-file",
    "-header-include-file",
    "-diagnostic-log-file",
    "-stack-usage-file",
    "-stats-file",
    "-ftime-trace",
    "-split-dwarf-output",
    "-opt-record-file",
    "-coverage-notes-file",
    "-fmodules",
];

#[derive(Clone, Debug)]
pub struct Job {
    pub words: Vec<BString>,
    pub outputs: Vec<BString>,
    /// The earlier jobs that must have finished.
    pub after: Vec<usize>,
}

impl Job {
    pub fn is_compiler(&self) -> bool {
        self.words.get(1).is_some_and(|word| word == "-cc1")
    }

    pub fn has(&self, word: &str) -> bool {
        self.words.iter().any(|own| own == word)
    }

    pub fn starting_with(&self, starts: &[&str]) -> Option<&BString> {
        self.words
            .iter()
            .find(|word| starts.iter().any(|start| word.starts_with_str(start)))
    }
}

/// Orders a listing's jobs, or says what in it we do not recognise.
pub fn recognise(listing: &Listing) -> Result<Vec<Job>, String> {
    if let Some(line) = &listing.unexpected {
        return Err(format!("clang's driver has something to say: {line}"));
    }
    let mut jobs: Vec<Job> = Vec::new();
    for (index, words) in listing.jobs.iter().enumerate() {
        let joined = words
            .iter()
            .filter_map(|word| word.strip_prefix(b"-output=").map(BString::from));
        let mut job = Job {
            outputs: listing::values(words, "-o")
                .cloned()
                .chain(joined)
                .collect(),
            words: words.clone(),
            after: Vec::new(),
        };
        let program = Path::new(Os::Linux, &words[0]).name();
        let is_last = index + 1 == listing.jobs.len();
        let is_linker =
            program.starts_with(b"ld") || program.ends_with(b"-ld") || program.starts_with(b"lld");
        let is_bundler = program.starts_with(b"clang-offload-bundler") && !job.outputs.is_empty();
        if !(job.is_compiler() || is_linker || is_bundler) {
            return Err(format!(
                "clang's job list has a step that hipshim does not know: {program}"
            ));
        }
        if job.has("-include-pch") {
            return Err("it uses a precompiled header of its own".to_owned());
        }
        if let Some(word) = job
            .starting_with(SHARED_OUTPUTS)
            .filter(|_| job.is_compiler())
        {
            return Err(format!("its passes have {word}"));
        }
        let mentions = |output: &BString| words.iter().any(|word| word.contains_str(output));
        job.after = (0..index)
            .filter(|&earlier| (is_last && is_linker) || jobs[earlier].outputs.iter().any(mentions))
            .collect();
        jobs.push(job);
    }
    if jobs.is_empty() {
        Err("clang listed no jobs".to_owned())
    } else {
        Ok(jobs)
    }
}

/// Several passes may write one dependency file, and the last wins. The others' go to `spare`.
pub fn keep_last_dependency_file(jobs: &mut [Job], spare: &Path) {
    let mut written_later: Vec<BString> = Vec::new();
    for (index, job) in jobs.iter_mut().enumerate().rev() {
        let position = job.words.iter().position(|word| word == "-dependency-file");
        let Some(file) = position.and_then(|position| job.words.get_mut(position + 1)) else {
            continue;
        };
        if written_later.contains(file) {
            *file = spare.join(format!("{index}.d")).to_word();
        } else {
            written_later.push(file.clone());
        }
    }
}
