//! A snapshot of the files that a waiting pass reads in advance, taken before the pass starts.

use std::collections::HashSet;
use std::time::SystemTime;

use bstr::{BString, ByteSlice};
use serde::{Deserialize, Serialize};

use super::cut::{self, Cut, REST};
use super::post::{HEAD, PIPE, Post};
use crate::cache::key;
use crate::clang::job::Job;
use crate::clang::job_options::Speedup;
use crate::fast::jobs::freshness::Reading;
use crate::fast::jobs::search::{HeaderSearch, beside};
use crate::machine::Machine;
use crate::run::fallback::Fallback;

#[derive(Serialize, Deserialize)]
pub(super) struct Baseline {
    pub cut: Cut,
    /// Every name under which the edited file is looked up.
    spellings: Vec<BString>,
    reading: Reading,
    /// A digest of the state of every file except the edited one.
    state: String,
}

/// What a run of the preprocessor has shown.
pub(super) struct Survey {
    pub started: SystemTime,
    /// The files that it read, as its dependency file lists them.
    pub files: Vec<BString>,
    /// The headers that it has entered, as it spells them.
    pub headers: Vec<BString>,
    /// Its output, with the definitions of macros.
    pub text: Vec<u8>,
}

impl Baseline {
    /// The file that was changed last is expected to be edited again.
    pub(super) fn take(machine: &dyn Machine, job: &Job, survey: Survey) -> Result<Self, Fallback> {
        let search = HeaderSearch::of(machine, job)?;
        let source = job.source().ok_or(Fallback::NoHipSource)?.1;
        let entered = || survey.headers.iter().chain([source]);
        let edited = entered().max_by_key(|it| key::last_change(&machine.path(it)));
        let edited = edited.unwrap_or(source);
        let is_edited = |it: &&BString| machine.same_file(&machine.path(it), &machine.path(edited));
        if entered().filter(is_edited).any(|it| it != edited) {
            return Err(refusal(format!("{edited} under two names")));
        }
        let spellings = Vec::from_iter(survey.files.iter().filter(is_edited).cloned());
        if !spellings.iter().all(|it| cut::is_plain_name(it)) {
            return Err(refusal(format!("a file with the name {edited:?}")));
        }

        let text = read(machine, edited)?;
        let reading = Reading::gather(machine, &search, &job.words, survey.files);
        let reading = reading.ok_or(Fallback::HeadersChanged)?;
        let baseline = Self {
            cut: Cut::of(edited.clone(), edited == source, &text),
            state: reading.state_without(machine, &search, &spellings).digest(),
            spellings,
            reading,
        };
        if !baseline
            .reading
            .state(machine, &search)
            .predates(survey.started)
        {
            return Err(Fallback::HeadersChanged);
        }
        baseline.check_text(&text)?;
        if baseline.cut.is_source {
            obstacle_for_source(job).map_or(Ok(()), Err)?;
            check_pragmas(&survey.text)?;
            if let Some(line) = cut::macro_for_system_header(&survey.text) {
                let line = line.as_bstr();
                return Err(refusal(format!("a macro that may hide errors: {line}")));
            }
        }
        Ok(baseline)
    }

    /// The options with which clang reads the head and the pipe.
    pub(super) fn remappings(&self, post: &Post) -> Vec<BString> {
        // An editor may give the file a new inode, so clang has to learn all its names now. A
        // dependency file leaves out a leading `./`.
        let with_dot = |name: &BString| BString::from([b"./", name.as_slice()].concat());
        let relative = self.spellings.iter().filter(|it| !it.starts_with(b"/"));
        let mut names = vec![self.cut.file.clone()];
        names.extend(self.spellings.iter().cloned().chain(relative.map(with_dot)));
        let mut pairs = Vec::from_iter(names.into_iter().map(|it| [it, post.word(HEAD)]));
        pairs.push([beside(&self.cut.file, REST.as_bytes()), post.word(PIPE)]);
        let option = |pair| ["-remap-file".into(), bstr::join(";", pair).into()];
        pairs.into_iter().flat_map(option).collect()
    }

    /// The text to write to the pipe. `None` if the pass has read something that is out of date.
    pub(super) fn rest(
        &mut self,
        machine: &dyn Machine,
        job: &Job,
    ) -> Result<Option<BString>, Fallback> {
        let Ok(text) = read(machine, &self.cut.file) else {
            return Ok(None);
        };
        // A header that is named only in the new text must count towards the state too.
        self.reading.scan(&text);
        let search = HeaderSearch::of(machine, job)?;
        let state = self
            .reading
            .state_without(machine, &search, &self.spellings);
        let edited = machine.path(&self.cut.file);
        let is_edited = |name| machine.same_file(&machine.path(name), &edited);
        if state.digest() != self.state || !self.spellings.iter().all(is_edited) {
            return Ok(None);
        }
        let rest = self.cut.rest(&text);
        rest.map(|it| self.check_text(&text).map(|()| it))
            .transpose()
    }

    /// The woken pass's dependencies, without the pipe. `None` if one of them is not in the baseline.
    pub(super) fn dependencies(&self, mut listed: Vec<BString>) -> Option<Vec<BString>> {
        listed.retain(|it| !it.ends_with_str(REST));
        let watched: HashSet<&BString> = self.reading.files.iter().collect();
        listed
            .iter()
            .all(|it| watched.contains(it))
            .then_some(listed)
    }

    fn check_text(&self, text: &[u8]) -> Result<(), Fallback> {
        let file = &self.cut.file;
        if !self.reading.is_predictable {
            let culprit = self.reading.culprit.as_ref().unwrap_or(file);
            Err(refusal(format!(
                "the time, the include level, #embed or their like in {culprit}"
            )))
        } else if let Some(what) = self.cut.obstacle(text) {
            Err(refusal(format!("{what} in {file}")))
        } else if self.cut.is_source {
            check_pragmas(text)
        } else {
            Ok(())
        }
    }
}

/// A cut turns the rest of a source into an included file, for which clang gives different warnings.
pub(super) fn obstacle_for_source(job: &Job) -> Option<Fallback> {
    let option = job.obstacle_to(Speedup::IncludedSource)?;
    Some(refusal(format!("{option} and an edit of its source")))
}

fn check_pragmas(text: &[u8]) -> Result<(), Fallback> {
    let Some(line) = cut::line_that_may_turn_on_errors(text) else {
        return Ok(());
    };
    let line = line.trim_ascii().as_bstr();
    Err(refusal(format!(
        "a line that may make a warning an error: {line}"
    )))
}

fn read(machine: &dyn Machine, file: &BString) -> Result<Vec<u8>, Fallback> {
    let text = machine.read_start(&machine.path(file), usize::MAX);
    text.ok_or(Fallback::HeadersChanged)
}

fn refusal(what: String) -> Fallback {
    Fallback::NoStandby(what)
}
