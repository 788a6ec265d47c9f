//! A pass that uses a precompiled header, and is made to look as if it had not.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use bstr::{BString, ByteSlice};

use super::details::PchRecord;
use super::messages::{self, Respelling};
use super::recipe::PchRecipe;
use super::unnamed_types;
use crate::base::Path;
use crate::base::path::to_os_string;
use crate::clang::includes::SourceFile;
use crate::clang::make_rule::Style;
use crate::clang::words::Words;
use crate::fast::jobs::context::Pass;
use crate::run::fallback::Fallback;
use crate::run::jobs::dependencies;
use crate::run::jobs::journal::Stage;
use crate::run::jobs::worker::Ended;

/// An error that contains one of these may be caused by the precompiled header, not by the source.
const SIGNS_OF_HEADER: [&str; 4] = ["precompiled", "PCH file", "AST file", "after instantiation"];

/// A precompiled header that is fit for one pass.
pub(crate) struct Pch {
    recipe: PchRecipe,
    file: PathBuf,
    details: PchRecord,
    is_from_cache: bool,
}

impl Pch {
    pub(super) fn new(
        pass: &Pass,
        recipe: PchRecipe,
        file: PathBuf,
        details: PchRecord,
        is_from_cache: bool,
    ) -> Result<Self, Fallback> {
        let header = Self {
            recipe,
            file,
            details,
            is_from_cache,
        };
        if header.looks_back(pass) {
            return Err(Fallback::CircularHeaders);
        }
        Ok(header)
    }

    /// Whether a precompiled header includes a file on its own include stack, or mentions such a file's
    /// guard.
    fn looks_back(&self, pass: &Pass) -> bool {
        let machine = pass.context.machine;
        let Some(place) = self.recipe.preamble.innermost() else {
            return false;
        };
        let on_the_way = place
            .includers
            .iter()
            .map(|(file, _)| file)
            .chain([&place.file]);
        let on_the_way: Vec<_> = on_the_way.map(|it| machine.path(it)).collect();
        let has_guard = |text: &[u8]| place.guards.iter().any(|guard| text.contains_str(guard));
        let files = self.details.inputs.files.iter();
        let mut own = files
            .filter(|file| !self.recipe.search.is_in_system_dir(file))
            .map(|it| machine.path(it));
        let is_on_the_way_or_asks = |file| {
            on_the_way.iter().any(|it| machine.same_file(it, &file))
                || (!place.guards.is_empty() && has_guard(&SourceFile::read(machine, file).bytes))
        };
        has_guard(&self.recipe.preamble.text)
            || pass.job.values("-D").any(has_guard)
            || own.any(is_on_the_way_or_asks)
    }

    /// What was precompiled. Messages name its lines.
    pub(crate) fn text(&self) -> &[u8] {
        &self.recipe.preamble.text
    }

    pub(crate) fn added_to(&self, mut words: Words) -> Words {
        words.set_value("-include-pch", Path::from_native(&self.file).to_word());
        let skipped = self.recipe.preamble.skipped.len();
        words.add((skipped > 0).then(|| format!("-preamble-bytes={skipped},1")));
        words
    }

    /// Rewrites the result to match a pass with no precompiled header, or says why that is impossible.
    pub(crate) fn hide(
        &self,
        pass: &Pass,
        output: &BString,
        ended: &mut Ended,
    ) -> Result<(), Fallback> {
        let is_suspect = SIGNS_OF_HEADER
            .iter()
            .any(|it| ended.stderr.contains_str(it));
        if !ended.is_success() && (is_suspect || !ended.is_refusal()) {
            return Err(Fallback::FailedWithHeader);
        }
        if !self.is_source_unchanged(pass) {
            return Err(Fallback::HeadersChanged);
        }
        let machine = pass.context.machine;
        let code = machine.read_start(&machine.path(output), usize::MAX);
        let code = code.filter(|_| ended.is_success()).unwrap_or_default();
        if unnamed_types::are_numbered_in(&code) {
            return Err(Fallback::UnnamedTypes);
        }

        let respelling = Respelling::of(&self.recipe.preamble, &self.details);
        if ended.is_success() {
            self.mend_rule(pass, &respelling)
                .ok_or(Fallback::DependencyFile)?;
        }
        let earlier = respelling.apply(&self.details.messages);
        ended.stderr = messages::join(&earlier, &respelling.apply(&ended.stderr));
        self.count(pass);
        Ok(())
    }

    fn is_source_unchanged(&self, pass: &Pass) -> bool {
        let (machine, preamble) = (pass.context.machine, &self.recipe.preamble);
        let start =
            || machine.read_start(&machine.path(&self.recipe.source), preamble.skipped.len());
        preamble.skipped.is_empty() || start().is_some_and(|start| start == preamble.skipped)
    }

    /// Repairs the dependency file. Clang lists the precompiled header's files first and under other
    /// names, and omits those that were only tested by `__has_include`.
    fn mend_rule(&self, pass: &Pass, respelling: &Respelling) -> Option<()> {
        let rule_file = dependencies::file_of(pass.job)?;
        let listed = dependencies::read(&rule_file).ok()?;
        let inputs = &self.details.inputs;
        let stored_names = |files: &[BString]| -> HashSet<BString> {
            files.iter().map(|it| respelling.stored_name(it)).collect()
        };
        let (in_header, included) = (
            stored_names(&inputs.files),
            stored_names(&self.details.included),
        );

        let lists_all = pass.job.has(dependencies::SYSTEM_HEADERS);
        let is_listed = |file: &&BString| {
            let name = respelling.stored_name(file);
            let is_only_asked_after =
                !included.contains(&name) && !self.recipe.search.is_in_system_dir(file);
            lists_all || is_only_asked_after || listed.contains(&name)
        };
        let mut own = listed.iter().filter(|file| !in_header.contains(*file));
        let mut files = vec![own.next()?.clone()];
        files.extend(inputs.files.iter().filter(is_listed).chain(own).cloned());
        fs::write(to_os_string(&rule_file), Style::own().rule(&files)).ok()
    }

    fn count(&self, pass: &Pass) {
        let journal = pass.context.journal;
        if self.is_from_cache {
            journal.served(pass.job, Stage::Header, self.details.time);
        } else {
            journal.missed(pass.job, Stage::Header);
        }
    }
}
