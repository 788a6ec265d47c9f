//! One pass on its way through the cache: precompile its prefix, run it, and rerun it if in doubt.

use std::path::PathBuf;
use std::{fs, mem};

use bstr::{BString, ByteSlice};

use super::entry::{self, Header, Lookup};
use super::freshness::{Ingredients, RULE_TARGET};
use super::prefix::{Prefix, REORDERED_SYMBOLS};
use crate::base::machine::Machine;
use crate::base::path::{Path, to_os_string};
use crate::cache::store::{Claim, Store};
use crate::clang::job::{Job, JobKind};
use crate::clang::make_rule::Rule;
use crate::execute::fallback::Fallback;
use crate::execute::journal::Journal;
use crate::execute::split::task::{Ended, Step, Task};

/// What the passes of one command share.
pub struct HeaderCache<'a> {
    pub machine: &'a dyn Machine,
    /// `None` when its folder cannot be used.
    pub store: Option<&'a Store>,
    pub journal: &'a Journal,
    /// What clang says about itself.
    pub banner: &'a [u8],
    pub scratch: &'a std::path::Path,
}

/// A pass that uses a precompiled header if it can.
pub struct CachedPass<'a> {
    cache: &'a HeaderCache<'a>,
    job: &'a Job,
    /// Where clang lists the files that it reads while it precompiles.
    rule_file: PathBuf,
    stage: Stage<'a>,
}

/// What the current step is.
enum Stage<'a> {
    Precompiling(&'a Store, Prefix, Claim),
    WithHeader(Header),
    Plain,
}

impl<'a> HeaderCache<'a> {
    pub fn task(&'a self, index: usize, job: &'a Job) -> CachedPass<'a> {
        CachedPass {
            cache: self,
            job,
            rule_file: self.scratch.join(format!("job-{index}.rule")),
            stage: Stage::Plain,
        }
    }
}

impl Task for CachedPass<'_> {
    fn first_step(&mut self) -> Step {
        self.enter(self.look_up())
    }

    fn next_step(&mut self, ended: &Ended) -> Result<Option<Step>, Fallback> {
        match mem::replace(&mut self.stage, Stage::Plain) {
            Stage::Precompiling(store, prefix, claim) => {
                let header = self.keep_header(store, &prefix, claim, ended);
                Ok(Some(self.enter(header.map(Stage::WithHeader))))
            }
            Stage::WithHeader(header) => {
                ended.require_success(self.job)?;
                if let Err(why) = self.hide_header(&header, ended) {
                    return Ok(Some(self.enter(Err(why))));
                }
                log::info!("{}: used {}", self.job, header.file.display());
                Ok(None)
            }
            Stage::Plain => ended.require_success(self.job).map(|()| None),
        }
    }
}

impl<'a> CachedPass<'a> {
    fn look_up(&self) -> Result<Stage<'a>, Fallback> {
        let HeaderCache {
            machine,
            banner,
            journal,
            ..
        } = *self.cache;
        let store = self.cache.store.ok_or(Fallback::CacheNotUsable)?;
        let prefix = Prefix::of(machine, self.job)?;
        let lookup = entry::look_up(machine, store, banner, &prefix);
        journal.looked_up(self.job, matches!(lookup, Ok(Lookup::Hit(_))));
        Ok(match lookup? {
            Lookup::Hit(header) => Stage::WithHeader(header),
            Lookup::Miss(claim) => Stage::Precompiling(store, prefix, claim),
        })
    }

    /// Moves to a stage, or for a reason to the plain pass, and returns its step.
    fn enter(&mut self, stage: Result<Stage<'a>, Fallback>) -> Step {
        self.stage = stage.unwrap_or_else(|why| {
            self.cache.journal.pass_fell_back(self.job, &why);
            Stage::Plain
        });
        match &self.stage {
            Stage::Precompiling(_, prefix, claim) => self.precompile_step(prefix, claim),
            Stage::WithHeader(header) => {
                let mut step = Step::of(self.job);
                step.words
                    .extend(["-include-pch".into(), word_of(&header.file)]);
                step
            }
            Stage::Plain => Step::of(self.job),
        }
    }

    fn precompile_step(&self, prefix: &Prefix, claim: &Claim) -> Step {
        let mut words = prefix.command.clone();
        words.extend(["-fno-temp-file", "-sys-header-deps", "-MT", RULE_TARGET].map(BString::from));
        words.extend(["-dependency-file".into(), word_of(&self.rule_file)]);
        words.extend(["-o".into(), word_of(&claim.output)]);
        // As standard input, the text is no file that dependency lists could name.
        words.extend(["-x", "hip", "-"].map(BString::from));
        Step {
            words,
            input: prefix.text,
            is_preparation: true,
        }
    }

    fn keep_header(
        &self,
        store: &Store,
        prefix: &Prefix,
        claim: Claim,
        ended: &Ended,
    ) -> Result<Header, Fallback> {
        if !ended.success {
            return Err(Fallback::PrecompileFailed);
        }
        let machine = self.cache.machine;
        let rule = fs::read(&self.rule_file).unwrap_or_default();
        let ingredients = Ingredients::from_rule(machine, &rule, &prefix.search_folders)
            .ok_or(Fallback::PrecompileFailed)?;
        let was_silent = ended.stderr.is_empty();
        entry::store(machine, store, claim, prefix, ingredients, was_silent)
    }

    /// Makes the result that of a pass with no precompiled header, or says why it cannot be.
    fn hide_header(&self, header: &Header, ended: &Ended) -> Result<(), Fallback> {
        // Such a diagnostic would show another chain of includes.
        let is_mentioned = |file: &BString| ended.stderr.contains_str(file);
        if header.sources.iter().any(is_mentioned) || ended.stderr.contains_str("<built-in>") {
            return Err(Fallback::DiagnosticInHeader);
        }
        if self.job.kind == JobKind::DevicePass
            && self.job.outputs.iter().any(has_reordered_symbols)
        {
            return Err(Fallback::ReorderedFunctions);
        }
        self.mend_dependency_file(header)
            .ok_or(Fallback::DependencyFile)
    }

    fn mend_dependency_file(&self, header: &Header) -> Option<()> {
        let Some(file) = self.job.values("-dependency-file").last() else {
            return Some(());
        };
        let file = self.cache.machine.path(file);
        let text = self.cache.machine.read_start(&file, usize::MAX)?;
        let rule = Rule::parse(&text, self.job.values("-MT").last()?)?;
        let mended = rule.with_source_first(&header.sources)?;
        fs::write(file.to_native(), mended.to_text(self.job.has("-MP"))).ok()
    }
}

fn has_reordered_symbols(object: &BString) -> bool {
    let content = fs::read(to_os_string(object)).unwrap_or_default();
    REORDERED_SYMBOLS.iter().any(|it| content.contains_str(it))
}

fn word_of(path: &std::path::Path) -> BString {
    Path::from_native(path).to_word()
}
