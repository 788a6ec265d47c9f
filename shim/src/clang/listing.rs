//! Reads the job list that clang prints under `-###`.

use bstr::{BString, ByteSlice};

use crate::base::quoting::Dialect;

pub struct Listing {
    /// The lines about clang itself.
    pub banner: BString,
    pub jobs: Vec<Vec<BString>>,
    /// The first line that is neither, such as a warning.
    pub unexpected: Option<BString>,
}

impl Listing {
    pub fn parse(text: &[u8]) -> Self {
        const BANNER: [&str; 5] = [
            "Target: ",
            "Thread model: ",
            "InstalledDir: ",
            "Configuration file: ",
            "Build config: ",
        ];
        let mut listing = Self {
            banner: BString::default(),
            jobs: Vec::new(),
            unexpected: None,
        };
        for (number, line) in text
            .lines()
            .enumerate()
            .filter(|(_, line)| *line != b" (in-process)")
        {
            if (number == 0 && line.contains_str("clang version"))
                || BANNER.iter().any(|start| line.starts_with_str(start))
            {
                listing.banner.extend_from_slice(line);
            } else if let Some(job) = job(line) {
                listing.jobs.push(job);
            } else {
                listing.unexpected.get_or_insert_with(|| line.into());
            }
        }
        listing
    }
}

fn job(line: &[u8]) -> Option<Vec<BString>> {
    // The splitter would lose an empty word, and a newline in a word leaves a quote open.
    let mut words = Dialect::Gnu.split(line);
    let job: Vec<BString> = words.by_ref().collect();
    (line.starts_with(b" \"")
        && !line.contains_str(" \"\"")
        && !words.open_quote
        && !job.is_empty())
    .then_some(job)
}

/// The words that follow each occurrence of an option in a job.
pub fn values<'a>(job: &'a [BString], option: &'a str) -> impl Iterator<Item = &'a BString> {
    job.windows(2)
        .filter(move |pair| pair[0] == option)
        .map(|pair| &pair[1])
}
