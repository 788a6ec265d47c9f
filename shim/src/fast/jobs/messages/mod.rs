//! Caches what a pass prints when its code generation has warnings or other messages.
//!
//! The IR decides which messages there are. The source decides their locations, the quoted lines, and
//! whether a pragma hides them. So a transcript records every file that was read. It is reused while
//! those files are unchanged, or after one edit that can only move lines.

mod edit;
mod locations;
mod macros;

use std::collections::HashSet;
use std::{fs, io};

use bstr::{BString, ByteSlice};
use serde::{Deserialize, Serialize};

use super::context::Pass;
use super::front_end::{self, FrontEnd};
use super::search::HeaderSearch;
use crate::cache::key::{self, Key};
use crate::cache::store::EntryKind;
use crate::clang::job_options::Speedup;
use crate::clang::words::Words;
use crate::plan::step::Step;
use crate::run::fallback::Fallback;
use crate::run::jobs::stop::Stop;
use crate::run::jobs::worker::Ended;
use crate::run::jobs::{chain, dependencies};
use edit::Edit;
use macros::Macros;

/// The worker's file in which the pass in one piece lists all that it reads.
const LISTING: &str = "read.d";

/// The messages of one pass.
pub(super) struct Messages<'a, 'w> {
    pass: &'a Pass<'a, 'w>,
    front_end: &'a FrontEnd<'a>,
    key: String,
}

/// What a pass in one piece has printed.
#[derive(Serialize, Deserialize)]
struct Transcript {
    /// What the front end alone prints. It has to match, since clang omits from a message the context
    /// that the previous message showed.
    of_front_end: BString,
    stderr: BString,
    for_wrapper: BString,
    files: Vec<SourceFile>,
}

#[derive(Serialize, Deserialize)]
struct SourceFile {
    name: BString,
    digest: String,
    /// `None` for a system header.
    text: Option<BString>,
}

impl<'a, 'w> Messages<'a, 'w> {
    /// `said` is a key that changes whenever the messages of code generation may change.
    pub(super) fn of(
        pass: &'a Pass<'a, 'w>,
        front_end: &'a FrontEnd,
        said: &str,
    ) -> io::Result<Self> {
        let mut key = pass.context.key("messages", &pass.job.words[0])?;
        for word in Vec::from(front_end.lasting_words()) {
            key.add(word);
        }
        key.add(front_end.preamble);
        key.add(said);
        Ok(Self {
            pass,
            front_end,
            key: key.digest(),
        })
    }

    /// What the pass in one piece would print now, if that is known.
    pub(super) fn replay(&self) -> Option<Ended> {
        let mut transcript = self.load()?;
        if !self.are_all_listed(transcript.files.iter().map(|file| &file.name)) {
            return None;
        }
        let texts = transcript.files.iter().map(|file| self.read(&file.name));
        let texts: Vec<BString> = texts.collect::<Option<_>>()?;
        let is_changed = |index: &usize| transcript.files[*index].digest != digest(&texts[*index]);
        let changed: Vec<usize> = (0..texts.len()).filter(is_changed).collect();
        match changed[..] {
            [] => {}
            [index] => self.follow_edit(&mut transcript, index, &texts)?,
            _ => return None,
        }
        if transcript.of_front_end != self.front_end.ended.stderr {
            return None;
        }
        if !changed.is_empty() {
            // Save the updated transcript, so that the next edit may be in another place.
            let _ = self.save(&transcript);
        }
        Some(Ended {
            stdout: self.front_end.ended.stdout.clone(),
            stderr: transcript.stderr.into(),
            for_wrapper: transcript.for_wrapper.into(),
            ..Ended::default()
        })
    }

    /// Runs the pass in one piece.
    pub(super) fn compile(&self, output: &BString) -> Result<Ended, Stop> {
        let worker = self.pass.worker;
        let words = Vec::from(self.front_end.words.clone());
        let words = dependencies::listing_in(&words, &worker.word(LISTING), true);
        let mut words = Words::of(&words);
        words.set_value("-o", output.clone());
        let step = Step::compiling(&Vec::from(words));
        chain::run(self.pass.context, worker, step)
    }

    /// Caches the transcript of [`Self::compile`]. Fails unless that run read the same files as the
    /// front end.
    pub(super) fn keep(&self, ended: &Ended) -> Result<(), Fallback> {
        let (machine, job) = (self.pass.context.machine, self.pass.job);
        if ended.stdout != self.front_end.ended.stdout {
            return Err(Fallback::WritesToStdout);
        }
        let names = dependencies::read(&self.pass.worker.word(LISTING))?;
        let search = HeaderSearch::of(machine, job)?;
        let file_of = |name: &BString| {
            let text = self.read(name).ok_or(Fallback::HeadersChanged)?;
            Ok(SourceFile {
                name: name.clone(),
                digest: digest(&text),
                text: Some(text).filter(|_| !search.is_in_system_dir(name)),
            })
        };
        let transcript = Transcript {
            of_front_end: self.front_end.ended.stderr.clone().into(),
            stderr: ended.stderr.clone().into(),
            for_wrapper: ended.for_wrapper.clone().into(),
            files: names.iter().map(file_of).collect::<Result<_, Fallback>>()?,
        };
        if !self.are_all_listed(names.iter()) || !self.have_not_changed(&names) {
            return Err(Fallback::HeadersChanged);
        }
        self.save(&transcript).map_err(|_| Fallback::CacheNotUsable)
    }

    /// Whether every file that the front end read is among `names`.
    fn are_all_listed<'n>(&self, names: impl Iterator<Item = &'n BString>) -> bool {
        let names: HashSet<&BString> = names.collect();
        let rule = dependencies::file_of(self.pass.job);
        let read = rule.and_then(|rule| dependencies::read(&rule).ok());
        read.is_some_and(|read| read.iter().all(|name| names.contains(name)))
    }

    fn have_not_changed(&self, names: &[BString]) -> bool {
        let (machine, started) = (self.pass.context.machine, self.front_end.started);
        let libraries = front_end::libraries(self.pass);
        let names = names.iter().map(|name| name.as_slice()).chain(libraries);
        let paths = Vec::from_iter(names.map(|name| machine.path(name)));
        let mut state = Key::default();
        paths.iter().for_each(|path| state.add_file(path));
        state.predates(started) && key::links_predate(paths.into_iter(), started)
    }

    /// Renumbers the messages after an edit of one file. `None` if the edit may do more than move lines.
    fn follow_edit(
        &self,
        transcript: &mut Transcript,
        index: usize,
        texts: &[BString],
    ) -> Option<()> {
        let (machine, job) = (self.pass.context.machine, self.pass.job);
        let macros = Macros::defined_in(texts, job.values("-D"));
        let mut own_texts = transcript.files.iter().filter_map(|it| it.text.as_ref());
        if own_texts.any(|text| edit::may_switch_branch(text, &macros)) {
            return None;
        }
        let (file, new) = (&mut transcript.files[index], &texts[index]);
        let edit = Edit::between(file.text.as_ref()?, new, &macros)?;
        if job.obstacle_to(Speedup::MovedMessages).is_some() {
            return None;
        }
        let path = machine.path(&file.name);
        let is_edited = |name: &[u8]| machine.same_file(&machine.path(name), &path);
        for messages in [&mut transcript.of_front_end, &mut transcript.stderr] {
            *messages = locations::moved(messages, &is_edited, &|line| edit.new_number(line))?;
        }
        file.digest = digest(new);
        file.text = Some(new.clone());
        Some(())
    }

    fn read(&self, name: &BString) -> Option<BString> {
        let machine = self.pass.context.machine;
        let text = machine.read_start(&machine.path(name), usize::MAX)?;
        Some(text.into())
    }

    fn load(&self) -> Option<Transcript> {
        let context = self.pass.context;
        let store = context.store?;
        let record = store.record::<()>(context.machine, &self.key)?;
        let file = store.content(EntryKind::Messages, &self.key, &record)?;
        rmp_serde::from_slice(&fs::read(file).ok()?).ok()
    }

    fn save(&self, transcript: &Transcript) -> io::Result<()> {
        let store = self.pass.context.store.ok_or(io::ErrorKind::NotFound)?;
        let file = self.pass.worker.path("transcript");
        let bytes = rmp_serde::to_vec(transcript).map_err(io::Error::other)?;
        fs::write(&file, bytes)?;
        store.put(EntryKind::Messages, &self.key, &file, ())
    }
}

fn digest(text: &BString) -> String {
    let mut key = Key::default();
    key.add(text.as_bytes());
    key.digest()
}
