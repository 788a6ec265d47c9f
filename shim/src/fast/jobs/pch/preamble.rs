//! Proposes how much of a source's start is precompiled. `review` has the last word.
//!
//! A preamble is a list of directives, in the order in which the plain compile reads them. A project header
//! that cannot be precompiled whole is *opened*: its own leading directives take its place, and the preamble
//! ends there. The preamble is then trimmed to the fewest directives that carry nine tenths of its weight.
//!
//! The choice depends on the files alone and never on the cache, since a precompiled header changes
//! the order of functions, and the output has to be the same cold or warm.

use std::collections::HashSet;

use bstr::{BString, ByteSlice};

use super::weight::{LIBRARY_HEADER, ParseCost};
use crate::clang::directives::{self, Directive, HeaderName};
use crate::clang::includes::SourceFile;
use crate::fast::jobs::search::{HeaderSearch, beside};
use crate::machine::Machine;

const MAX_DEPTH: usize = 16;
const MAX_LOOKED_AT: usize = 256;

/// Line prefixes that `review` would always reject.
const NEVER_PLAIN: [&str; 4] = [
    "template <",
    "template<",
    "__global__ ",
    "static __global__ ",
];

/// The prefix that clang gives to the relative paths in a preamble. We strip it from clang's output.
pub(super) const RELATIVE_MARK: &str = "././";

/// The file's name without [`RELATIVE_MARK`], for the log.
pub(super) fn as_typed(file: &[u8]) -> String {
    let file = file.strip_prefix(RELATIVE_MARK.as_bytes()).unwrap_or(file);
    file.as_bstr().to_string()
}

/// Where a directive is, and how the plain compile gets there.
#[derive(Clone, Default)]
pub(super) struct Place {
    /// As clang spells it.
    pub file: BString,
    pub line: usize,
    /// The include stack from the source to `file`, each entry with the line of its `#include`.
    pub includers: Vec<(BString, usize)>,
    /// The include guards of the opened headers. The plain compile defines them before it reads further.
    pub guards: Vec<BString>,
}

/// One directive.
#[derive(Clone)]
pub(super) struct Step {
    pub text: BString,
    pub place: Place,
    /// Whether the pass reads the directive a second time. It skips only the source's own directives.
    pub is_read_again: bool,
    /// Where it ends in its file.
    end: usize,
    /// What it includes, as written, and whether in quotes.
    included: Option<(BString, bool)>,
    /// Whether no conditional is open after it.
    is_outermost: bool,
}

/// The directives to precompile, and the text that is made of them.
#[derive(Clone, Default)]
pub(super) struct Preamble {
    pub steps: Vec<Step>,
    pub text: BString,
    /// For each line of `text`: the index of its step, and its line number in that step's file.
    lines: Vec<(usize, usize)>,
    /// The start of the source, if the pass skips it.
    pub skipped: BString,
    /// The last header that was opened for a template or kernel, as its `#include` spells it.
    pub opened: Option<BString>,
    /// Whether headers were left out for their small weight.
    pub omits_light_headers: bool,
    /// Whether one of the source's leading directives cannot be moved.
    pub meets_fixed_directive: bool,
}

impl Step {
    fn header(&self) -> Option<HeaderName<'_>> {
        let (name, is_quoted) = self.included.as_ref()?;
        Some(HeaderName {
            name,
            is_quoted: *is_quoted,
        })
    }
}

impl Preamble {
    /// `#include` lines are not padded, so that many sources can share a preamble. Other directives
    /// keep their line numbers where they can, since messages about a macro show them.
    pub(super) fn of(steps: Vec<Step>, source_text: &[u8]) -> Self {
        let mut preamble = Self::default();
        for (index, step) in steps.iter().enumerate() {
            while step.included.is_none() && preamble.lines.len() + 1 < step.place.line {
                preamble.text.push(b'\n');
                preamble.lines.push((index, preamble.lines.len() + 1));
            }
            let numbers = (step.place.line..).take(step.text.lines().count());
            preamble.lines.extend(numbers.map(|number| (index, number)));
            preamble.text.extend_from_slice(&step.text);
        }
        let last_skipped = steps.iter().rfind(|step| !step.is_read_again);
        preamble.skipped = source_text[..last_skipped.map_or(0, |step| step.end)].into();
        preamble.steps = steps;
        preamble
    }

    /// Where a line of `text` came from. Lines count from 1.
    pub(super) fn place_of(&self, line: usize) -> Option<Place> {
        let (step, line) = *self.lines.get(line.checked_sub(1)?)?;
        Some(Place {
            line,
            ..self.steps[step].place.clone()
        })
    }

    /// The last step's place, whose include stack holds every file that was opened.
    pub(super) fn innermost(&self) -> Option<&Place> {
        self.steps.last().map(|step| &step.place)
    }
}

/// Chooses the preamble of one pass.
pub(super) struct PreambleBuilder<'a> {
    machine: &'a dyn Machine,
    search: &'a HeaderSearch,
    source: &'a BString,
    source_text: Vec<u8>,
}

impl<'a> PreambleBuilder<'a> {
    pub(super) fn new(
        machine: &'a dyn Machine,
        search: &'a HeaderSearch,
        source: &'a BString,
    ) -> Self {
        let source_text = SourceFile::read(machine, machine.path(source)).bytes;
        Self {
            machine,
            search,
            source,
            source_text,
        }
    }

    pub(super) fn longest(&self) -> Preamble {
        let start = Place {
            file: self.source.clone(),
            ..Place::default()
        };
        let directives = directives::leading(&self.source_text);
        let steps = self.steps_of(&self.source_text, &directives, &start);
        Preamble {
            meets_fixed_directive: steps.len() < directives.len(),
            ..self.finish(steps)
        }
    }

    /// Cuts the preamble off before `step`. If that step includes a project header, the header is opened.
    pub(super) fn before(&self, preamble: &Preamble, step: usize) -> Preamble {
        let mut steps = preamble.steps.clone();
        self.open(&mut steps, step);
        self.finish(steps)
    }

    fn finish(&self, mut steps: Vec<Step>) -> Preamble {
        let mut cost = ParseCost::new(self.machine, self.search);
        let mut weights: Vec<usize> = Vec::new();
        let mut seen = HashSet::new();
        let mut opened = None;
        while let Some(step) = steps.get(weights.len()) {
            let (header, file) = (step.header(), &step.place.file);
            if step.is_outermost
                && header.is_some_and(|it| self.is_surely_not_plain(it, file, &mut seen))
            {
                opened = header.map(|it| it.name.into());
                self.open(&mut steps, weights.len());
                seen.clear();
                continue;
            }
            let weight = header.map_or(0, |it| cost.add(it, file));
            weights.push(weights.last().unwrap_or(&0) + weight);
        }

        let ends = || (0..steps.len()).filter(|index| steps[*index].is_outermost);
        let needed = ends().next_back().map_or(0, |last| weights[last] / 10 * 9);
        // When an opened library is parsed as text anyway, light headers save less than precompiling
        // them costs. An empty preamble still has clang's own headers, and every source can share it.
        let least = if opened.is_some() { LIBRARY_HEADER } else { 1 };
        let last = ends().find(|index| weights[*index] >= needed.max(least));
        let omitted = steps.split_off(last.map_or(0, |last| last + 1));
        Preamble {
            opened,
            omits_light_headers: omitted.iter().any(|it| it.included.is_some()),
            ..Preamble::of(steps, &self.source_text)
        }
    }

    /// A quick look for templates and kernels in the project's headers, which saves asking clang.
    fn is_surely_not_plain(
        &self,
        header: HeaderName,
        includer: &[u8],
        seen: &mut HashSet<BString>,
    ) -> bool {
        let Some(file) = self.search.find_own(self.machine, header, includer) else {
            return false;
        };
        if seen.len() >= MAX_LOOKED_AT || !seen.insert(file.clone()) {
            return false;
        }
        let text = SourceFile::read(self.machine, self.machine.path(&file)).bytes;
        directives::unconditional_lines(&text).any(|line| match HeaderName::all_in(line).next() {
            Some(inner) => self.is_surely_not_plain(inner, &file, seen),
            None => NEVER_PLAIN.iter().any(|start| line.starts_with_str(start)),
        })
    }

    fn open(&self, steps: &mut Vec<Step>, index: usize) {
        let inner = steps.get(index).and_then(|step| self.steps_inside(step));
        steps.truncate(index);
        steps.extend(inner.unwrap_or_default());
    }

    fn steps_inside(&self, step: &Step) -> Option<Vec<Step>> {
        let outer = &step.place;
        if !step.is_outermost || outer.includers.len() == MAX_DEPTH {
            return None;
        }
        let file = self
            .search
            .find_own(self.machine, step.header()?, &outer.file)?;
        let text = SourceFile::read(self.machine, self.machine.path(&file)).bytes;
        let guard = directives::guard(&text);
        let mut directives = directives::leading(&text);
        directives.drain(..if guard.is_some() { 2 } else { 0 });
        directives.retain(|it| !it.is_pragma_once());

        let mut start = Place {
            file,
            ..outer.clone()
        };
        start.includers.push((outer.file.clone(), outer.line));
        start.guards.extend(guard.map(BString::from));
        Some(self.steps_of(&text, &directives, &start))
    }

    /// The steps for a file's directives, up to the first that cannot be moved. `start` gives the file
    /// and its include stack.
    fn steps_of(&self, text: &[u8], directives: &[Directive], start: &Place) -> Vec<Step> {
        let mut depth = 0;
        let step_for = |directive: &Directive| {
            depth += directive.nesting();
            let header = directive.included();
            let indented = text[..directive.bytes.start].rfind_not_byteset(" \t");
            let text = match header.and_then(|it| self.spelling(it, &start.file)) {
                Some(operand) => [b"#include ", operand.as_slice(), b"\n"].concat(),
                None => text[indented.map_or(0, |at| at + 1)..directive.bytes.end].to_vec(),
            };
            Step {
                text: text.into(),
                place: Place {
                    line: directive.line,
                    ..start.clone()
                },
                is_read_again: !start.includers.is_empty(),
                end: directive.bytes.end,
                included: header.map(|it| (it.name.into(), it.is_quoted)),
                is_outermost: depth == 0,
            }
        };
        let movable = directives
            .iter()
            .take_while(|it| self.can_move(it, &start.file));
        movable.map(step_for).collect()
    }

    /// Whether a directive means the same in a text that clang reads from standard input.
    fn can_move(&self, directive: &Directive, file: &[u8]) -> bool {
        let asks_about_file = [
            "__FILE",
            "__LINE__",
            "__BASE_FILE__",
            "__has_include(\"",
            "__has_include (\"",
        ];
        match directive.name {
            b"include" => directive
                .included()
                .is_some_and(|it| self.spelling(it, file).is_some()),
            b"if" | b"elif" => !asks_about_file
                .iter()
                .any(|it| directive.operand.contains_str(it)),
            b"define" | b"undef" | b"ifdef" | b"ifndef" | b"else" | b"endif" | b"error" => true,
            _ => false,
        }
    }

    /// How to name the same header from standard input, where quotes mean the current directory.
    fn spelling(&self, header: HeaderName, file: &[u8]) -> Option<BString> {
        let is_file = |path: &[u8]| self.machine.is_file(&self.machine.path(path));
        let quoted = |path: &[u8]| {
            path.find_byteset("\"\n")
                .is_none()
                .then(|| [b"\"", path, b"\""].concat().into())
        };
        if !header.is_quoted {
            return Some([b"<", header.name, b">"].concat().into());
        }
        let neighbour = beside(file, header.name);
        if !is_file(&neighbour) {
            return quoted(header.name).filter(|_| !is_file(header.name));
        }
        if neighbour.starts_with(b"/") {
            return quoted(&neighbour);
        }
        // Clang prepends another `./`, which completes `RELATIVE_MARK`.
        quoted(&[b"./", neighbour.as_slice()].concat())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::clang::job::Job;
    use crate::testing::fake_machine::FakeMachine;
    use crate::testing::words;

    const FILES: &str = r"file /p/common.h = #pragma once\n#if A\n#include <hip/a.h>\n#endif\n;; file /p/light.h = #pragma once\nint a;\n";

    /// The preamble's text, the number of bytes skipped, and its last include stack and guards.
    fn cut_of(source: &str, more_files: &str, doubted: Option<usize>) -> String {
        let machine = FakeMachine::with("").and(FILES);
        let machine = machine.and(&format!("file /p/k.hip = {source};; {more_files}"));
        let search = HeaderSearch::of(&machine, &Job::read(words("clang -cc1"), &[])).unwrap();
        let source = "/p/k.hip".into();
        let builder = PreambleBuilder::new(&machine, &search, &source);
        let mut preamble = builder.longest();
        if let Some(step) = doubted {
            preamble = builder.before(&preamble, step);
        }
        let Place {
            includers, guards, ..
        } = preamble.innermost().cloned().unwrap_or_default();
        format!(
            "{}{} {includers:?} {guards:?}",
            preamble.text,
            preamble.skipped.len()
        )
    }

    #[test]
    fn light_headers_at_the_end_stay_out() {
        let source = r#"// c\n#include "common.h"\n#include "light.h"\nint b;\n"#;
        assert_eq!(
            cut_of(source, "directory /e", None),
            "#include \"/p/common.h\"\n25 [] []"
        );
    }

    #[test]
    fn a_header_with_a_kernel_is_opened_after_what_comes_before_it() {
        let own = r#"file /p/own.h = #ifndef G\n#define G\n#include "common.h"\n__global__ void k();\n#endif\n"#;
        let source = r#"#include <map>\n#include "own.h"\n#include <hip/b.h>\n"#;
        let expected = "#include <map>\n#include \"/p/common.h\"\n15 [(\"/p/k.hip\", 2)] [\"G\"]";
        assert_eq!(cut_of(source, own, None), expected);
    }

    #[test]
    fn so_is_one_that_is_doubted() {
        let expected = "\n#if A\n#include <hip/a.h>\n#endif\n0 [(\"/p/k.hip\", 1)] []";
        assert_eq!(
            cut_of(r#"#include "common.h"\n"#, "directory /e", Some(0)),
            expected
        );
    }

    #[test]
    fn light_headers_before_a_template_stay_out() {
        let own = r"file /p/own.h = #include <set>\ntemplate <class T> T zero;\n";
        let source = r#"#include <map>\n#include "own.h"\n"#;
        assert_eq!(cut_of(source, own, None), "0 [] []");
    }

    #[test]
    fn macros_keep_their_lines_and_a_conditional_is_taken_whole_or_not_at_all() {
        let source = r"// c\n#define A\n#if A\n#include <hip/a.h>\n#endif\n#if B\n#include <hip/b.h>\nint b;\n#endif\n";
        let expected = "\n#define A\n#if A\n#include <hip/a.h>\n#endif\n47 [] []";
        assert_eq!(cut_of(source, "directory /e", None), expected);
        assert_eq!(cut_of(source, "directory /e", Some(2)), "0 [] []");
    }
}
