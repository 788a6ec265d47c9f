//! Each pass lists what it reads in a file of its own, and the user's dependency file is their
//! union. Clang lists only the host's, so an edit of a header for the GPU would rebuild nothing.

use std::collections::HashSet;
use std::{fs, io};

use bstr::BString;

use super::worker::Ended;
use crate::base::Path;
use crate::base::path::to_os_string;
use crate::clang::device_rules;
use crate::clang::graph::Graph;
use crate::clang::job::{DEPENDENCY_FILE, Job};
use crate::clang::make_rule::{self, Style};
use crate::clang::words::Words;
use crate::run::plain::dependencies::without_our_headers;

pub(crate) const SYSTEM_HEADERS: &str = "-sys-header-deps";

/// A dependency file that the command asks for.
pub(super) struct Wanted {
    file: BString,
    style: Style,
    /// Each pass's job index and its own dependency file, the host pass first.
    parts: Vec<(usize, BString)>,
}

/// Makes each pass of a HIP source write its dependencies in `scratch`. `is_spaced` is passed to [`Style`].
pub(super) fn divert(graph: &mut Graph, scratch: &Path, is_spaced: bool) -> Vec<Wanted> {
    let source_of = |job: &Job| job.source().map(|(_, file)| file.clone());
    let hip_passes = graph.jobs.iter().filter(|job| job.is_hip_pass());
    let mut sources: Vec<BString> = hip_passes.filter_map(source_of).collect();
    let mut seen = HashSet::new();
    sources.retain(|source| seen.insert(source.clone()));

    let mut all_wanted = Vec::new();
    for source in sources {
        let indexed = graph.jobs.iter_mut().enumerate().rev();
        let mut passes: Vec<(usize, &mut Job)> = indexed
            .filter(|(_, job)| source_of(job).as_ref() == Some(&source))
            .collect();
        let mut wanted = passes
            .iter()
            .find_map(|(_, job)| Wanted::by(job, is_spaced));
        // If the user wants no dependency file, list every header: the full list checks a farm worker's
        // result.
        let lists_system_headers =
            wanted.is_none() || passes.iter().any(|(_, job)| job.has(SYSTEM_HEADERS));
        for (index, job) in &mut passes {
            let part = scratch.join(format!("job-{index}.d")).to_word();
            job.words = listing_in(&job.words, &part, lists_system_headers);
            if let Some(wanted) = &mut wanted {
                wanted.parts.push((*index, part));
            }
        }
        all_wanted.extend(wanted);
    }
    all_wanted
}

/// A pass's words, changed so that it writes a plain rule to `file`.
pub(crate) fn listing_in(
    words: &[BString],
    file: &BString,
    lists_system_headers: bool,
) -> Vec<BString> {
    let mut words = without_listing(Words::of(words));
    words.add([
        DEPENDENCY_FILE.into(),
        file.clone(),
        "-MT".into(),
        make_rule::OWN_TARGET.into(),
    ]);
    words.add(lists_system_headers.then(|| BString::from(SYSTEM_HEADERS)));
    words.into()
}

pub(crate) fn without_listing(mut words: Words) -> Words {
    words.remove_with_value(&[DEPENDENCY_FILE, "-MT"]);
    words.remove_starting_with(&["-MP", "-MV", SYSTEM_HEADERS]);
    words
}

/// Where a diverted pass writes its rule.
pub(crate) fn file_of(job: &Job) -> Option<BString> {
    job.values(DEPENDENCY_FILE).last().map(BString::from)
}

pub(crate) fn read(file: &BString) -> io::Result<Vec<BString>> {
    let text = fs::read(to_os_string(file))?;
    make_rule::files_of_own(&text).ok_or(io::ErrorKind::InvalidData.into())
}

impl Wanted {
    fn by(job: &Job, is_spaced: bool) -> Option<Self> {
        Some(Self {
            file: file_of(job)?,
            style: Style {
                targets: job.values("-MT").map(BString::from).collect(),
                has_empty_rules: job.has("-MP"),
                is_spaced,
                is_for_nmake: job.has("-MV"),
            },
            parts: Vec::new(),
        })
    }

    /// The device passes' files are added as a plain compile adds them, so that the bytes are the same.
    pub(super) fn write(&self, endings: &[Ended]) -> io::Result<()> {
        let rule_of = |(_, part): &(usize, BString)| Ok(self.style.rule(&read(part)?));
        let live = self.parts.iter().filter(|(job, _)| !endings[*job].is_dead);
        let mut texts: Vec<Vec<u8>> = live.rev().map(rule_of).collect::<io::Result<_>>()?;
        let of_host = texts.pop().unwrap_or_default();
        let rules = Vec::from_iter(texts.iter().filter_map(|it| device_rules::lines(it).next()));
        let merged = device_rules::merge(&of_host, &rules, self.style.has_empty_rules);
        let text = without_our_headers(&merged.unwrap_or(of_host));
        fs::write(to_os_string(&self.file), text)
    }
}
