//! Chooses how much of a source's start is precompiled.
//!
//! It is the fewest directives that bring nine tenths of the headers' weight. If that is just one
//! header of the project's, the same is tried inside it. So sources that start from one common header
//! share it, and the light headers around it, which are the ones that get edited, stay out.
//!
//! The choice depends on the files alone and never on the cache, since a precompiled header changes
//! the order of functions, and the output has to be the same cold or warm.

use bstr::{BString, ByteSlice};

use super::search::{Search, beside};
use super::weight::Scales;
use crate::base::machine::Machine;
use crate::clang::directives::{self, Directive, HeaderName};
use crate::clang::includes::SourceFile;

/// Headers that may be read twice without an include guard around all of them.
const REPEATABLE: [&str; 7] = [
    "float.h", "limits.h", "math.h", "stdarg.h", "stddef.h", "stdint.h", "stdlib.h",
];

const MAX_DEPTH: usize = 16;

/// What clang puts before a relative path that we write, which is then taken off again.
pub const RELATIVE_MARK: &str = "././";

/// Some directives of one file, as a text of their own.
#[derive(Clone, Default)]
pub struct Cut {
    pub text: BString,
    /// The file that they are from, as clang spells it.
    pub file: BString,
    /// For each line of the text, its number in that file.
    pub lines: Vec<usize>,
    /// The files on the way from the source to that one, each with the line of its `#include`.
    pub includers: Vec<(BString, usize)>,
    /// The include guards on that way. The plain compile defines them before it reads the headers.
    pub guards: Vec<BString>,
    /// The start of the source, if the pass skips it. A header's lines are read again, to no effect.
    pub skipped: BString,
}

/// Chooses for one pass.
pub struct Cutter<'a> {
    pub machine: &'a dyn Machine,
    pub search: &'a Search,
}

impl Cutter<'_> {
    pub fn cut(&self, source: &BString) -> Cut {
        let text = self.read(source);
        let mut directives = directives::leading(&text);
        let movable = directives
            .iter()
            .take_while(|it| self.can_move(it, source))
            .count();
        directives.truncate(movable);
        let weights = self.running_weights(&directives, source);
        let needed = weights
            .iter()
            .flatten()
            .max()
            .map_or(0, |total| total / 10 * 9);
        let Some(chosen) = shortest(&directives, &weights, needed) else {
            return Cut::default();
        };

        let mut cut = self.text_of(&text, chosen, source);
        cut.skipped = text[..chosen[chosen.len() - 1].bytes.end].into();
        let mut only = self.only_header(chosen, source);
        while let Some((header, line)) = only.take().filter(|_| cut.includers.len() < MAX_DEPTH) {
            if let Some((inner, next)) = self.inside(&cut, &header, line, needed) {
                (cut, only) = (inner, next);
            }
        }
        cut
    }

    /// The cut within a header, and its own only header, if its first lines have the weight.
    fn inside(
        &self,
        outer: &Cut,
        header: &BString,
        line: usize,
        needed: usize,
    ) -> Option<(Cut, Option<(BString, usize)>)> {
        let text = self.read(header);
        let guard = directives::guard(&text);
        let mut directives = directives::leading(&text);
        directives.drain(..if guard.is_some() { 2 } else { 0 });
        directives.retain(|it| !it.is_pragma_once());
        let can_repeat =
            |it: &&Directive| self.can_move(it, header) && self.is_repeatable(it, header);
        let count = directives.iter().take_while(can_repeat).count();
        let weights = self.running_weights(&directives[..count], header);
        let chosen = shortest(&directives, &weights, needed)?;

        let mut cut = self.text_of(&text, chosen, header);
        cut.includers = [outer.includers.as_slice(), &[(outer.file.clone(), line)]].concat();
        cut.guards = outer
            .guards
            .iter()
            .cloned()
            .chain(guard.map(BString::from))
            .collect();
        Some((cut, self.only_header(chosen, header)))
    }

    fn read(&self, file: &BString) -> Vec<u8> {
        SourceFile::read(self.machine, self.machine.path(file)).bytes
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

    fn is_repeatable(&self, directive: &Directive, file: &[u8]) -> bool {
        let Some(header) = directive.included() else {
            return false;
        };
        if let Some(own) = self.search.find_own(self.machine, header, file) {
            return directives::is_read_once(&self.read(&own));
        }
        let is_standard = header.name.find_byteset("./").is_none() && header.name != b"cassert";
        let copies = self.search.find_system(self.machine, header.name);
        let is_read_once =
            |file| directives::is_read_once(&SourceFile::read(self.machine, file).bytes);
        is_standard
            || REPEATABLE.iter().any(|it| it.as_bytes() == header.name)
            || copies.into_iter().all(is_read_once)
    }

    /// After each directive, the weight so far. `None` inside a conditional.
    fn running_weights(&self, directives: &[Directive], file: &[u8]) -> Vec<Option<usize>> {
        let mut scales = Scales::new(self.machine, self.search);
        let (mut weight, mut depth) = (0, 0);
        let mut add = |directive: &Directive| {
            weight += directive
                .included()
                .map_or(0, |header| scales.add(header, file));
            depth += directive.nesting();
            (depth == 0).then_some(weight)
        };
        directives.iter().map(&mut add).collect()
    }

    /// The project's header and the line that includes it, if that is all there is.
    fn only_header(&self, chosen: &[Directive], file: &[u8]) -> Option<(BString, usize)> {
        let [directive] = chosen else {
            return None;
        };
        let header = self
            .search
            .find_own(self.machine, directive.included()?, file)?;
        Some((header, directive.line))
    }

    /// Bare `#include` lines can be shared by many files. With other directives the lines keep their
    /// numbers, since messages about a macro show them.
    fn text_of(&self, text: &[u8], chosen: &[Directive], file: &BString) -> Cut {
        let keeps_numbers = chosen.iter().any(|it| it.included().is_none());
        let mut cut = Cut {
            file: file.clone(),
            ..Cut::default()
        };
        for directive in chosen {
            while keeps_numbers && cut.lines.len() + 1 < directive.line {
                cut.text.push(b'\n');
                cut.lines.push(cut.lines.len() + 1);
            }
            let line_start = text[..directive.bytes.start]
                .rfind_not_byteset(" \t")
                .map_or(0, |at| at + 1);
            let lines = match directive.included().and_then(|it| self.spelling(it, file)) {
                Some(operand) => [b"#include ", operand.as_slice(), b"\n"].concat(),
                None => text[line_start..directive.bytes.end].to_vec(),
            };
            cut.lines
                .extend((directive.line..).take(lines.lines().count()));
            cut.text.extend(lines);
        }
        cut
    }

    /// How to name the same header from standard input, where quotes mean the current folder.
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
        // Clang adds the other half of the mark.
        quoted(&[b"./", neighbour.as_slice()].concat())
    }
}

/// The fewest directives that have the weight.
fn shortest<'a>(
    directives: &'a [Directive<'a>],
    weights: &[Option<usize>],
    needed: usize,
) -> Option<&'a [Directive<'a>]> {
    let last = weights
        .iter()
        .position(|weight| weight.is_some_and(|it| it >= needed.max(1)))?;
    Some(&directives[..=last])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::machine::fake::FakeMachine;
    use crate::clang::job::Job;
    use crate::testing::words;

    const FILES: &str = r"file /p/common.h = #pragma once\n#if A\n#include <hip/a.h>\n#endif\n;; file /p/light.h = #pragma once\nint a;\n;; file /p/bare.h = #include <hip/a.h>\n";

    /// The cut's text, then the bytes skipped or the way to its file.
    fn cut_of(source: &str, more_files: &str) -> String {
        let machine = FakeMachine::with("")
            .and(FILES)
            .and(&format!("file /p/k.hip = {source};; {more_files}"));
        let search = Search::of(&machine, &Job::read(words("clang -cc1"), &[])).unwrap();
        let cut = Cutter {
            machine: &machine,
            search: &search,
        }
        .cut(&"/p/k.hip".into());
        format!(
            "{}{} {:?} {:?}",
            cut.text,
            cut.skipped.len(),
            cut.includers,
            cut.guards
        )
    }

    #[test]
    fn light_headers_at_the_end_stay_out() {
        let source = r#"// c\n#include "common.h"\n#include "light.h"\nint b;\n"#;
        assert_eq!(
            cut_of(source, "folder /e"),
            "#include \"/p/common.h\"\n25 [] []"
        );
    }

    #[test]
    fn a_common_header_is_found_through_the_sources_own() {
        let own = r#"file /p/own.h = #ifndef G\n#define G\n#include "common.h"\nint c;\n#endif\n"#;
        let expected = "#include \"/p/common.h\"\n0 [(\"/p/k.hip\", 2)] [\"G\"]";
        assert_eq!(cut_of(r#"// c\n#include "own.h"\n"#, own), expected);
    }

    #[test]
    fn but_not_past_a_macro_nor_when_it_would_be_read_twice() {
        for own in [
            r#"#define A 1\n#include "common.h"\n"#,
            r#"#include "bare.h"\n"#,
        ] {
            let cut = cut_of(r#"#include "own.h"\n"#, &format!("file /p/own.h = {own}"));
            assert_eq!(cut, "#include \"/p/own.h\"\n17 [] []");
        }
    }

    #[test]
    fn macros_keep_their_lines_and_a_conditional_is_taken_whole() {
        let source = r"// c\n#define A\n#if A\n#include <hip/a.h>\n#endif\n#if B\n#include <hip/b.h>\nint b;\n#endif\n";
        assert_eq!(
            cut_of(source, "folder /e"),
            "\n#define A\n#if A\n#include <hip/a.h>\n#endif\n47 [] []"
        );
    }
}
