//! The make rules of device passes. Clang lists only what the host pass reads, so each device pass
//! is told to print a rule of its own, which is then merged into the host's.
//!
//! Names stay quoted as clang wrote them, since all passes quote alike.

use std::collections::HashSet;
use std::ops::Range;

use bstr::{BString, ByteSlice, ByteVec};

/// A target that is added last to each device pass's rule, to tell the rule from other output.
pub(super) const MARK: &str = "hipshim-device-pass";

/// A line of a dependency file, with its continuation lines.
#[derive(Default)]
pub(crate) struct Rule<'a> {
    pub targets: Vec<&'a [u8]>,
    pub files: Vec<&'a [u8]>,
    /// Where it is in the text, with its line break.
    span: Range<usize>,
}

/// The driver's options that make each device pass print its rule.
pub(crate) fn options(lists_system_headers: bool) -> [BString; 2] {
    let system = if lists_system_headers {
        ",-sys-header-deps"
    } else {
        ""
    };
    let option = format!("-Wp,-dependency-file,-,-MT,{MARK}{system}");
    ["-Xarch_device".into(), option.into()]
}

/// Splits a command's standard output into the device passes' rules and everything else.
pub(crate) fn extract(output: &[u8]) -> (Vec<Rule<'_>>, Vec<u8>) {
    let mut rules = Vec::new();
    let mut rest = Vec::new();
    let mut follows_rule = false;
    for mut line in lines(output) {
        let text = &output[line.span.clone()];
        // `-MP` adds these.
        let is_empty_rule =
            line.files.is_empty() && (line.targets.len() == 1 || text.trim_ascii().is_empty());
        if line.targets.last() == Some(&MARK.as_bytes()) {
            line.targets.pop();
            rules.push(line);
            follows_rule = true;
        } else if !(follows_rule && is_empty_rule) {
            rest.push_str(text);
            follows_rule = false;
        }
    }
    (rules, rest)
}

/// Adds the files of device passes to the rules for the same targets. `None` if none is new.
pub(crate) fn merge(text: &[u8], device_rules: &[Rule], has_empty_rules: bool) -> Option<Vec<u8>> {
    let mut merged = Vec::new();
    let mut copied = 0;
    for rule in lines(text).filter(|rule| !rule.files.is_empty()) {
        let mut known: HashSet<&[u8]> = rule.files.iter().copied().collect();
        let alike = device_rules.iter().filter(|it| it.targets == rule.targets);
        let mut added: Vec<&[u8]> = alike.flat_map(|it| it.files.iter().copied()).collect();
        added.retain(|file| known.insert(file));
        if added.is_empty() {
            continue;
        }
        merged.push_str(text[copied..rule.span.end].trim_ascii_end());
        for file in &added {
            merged.push_str([b" \\\n  ", *file].concat());
        }
        merged.push(b'\n');
        for file in added.iter().filter(|_| has_empty_rules) {
            merged.push_str([*file, b":\n"].concat());
        }
        copied = rule.span.end;
    }
    (copied > 0).then(|| [&merged, &text[copied..]].concat())
}

/// The rules without the files that `is_unwanted` picks, and without the empty rules for those.
pub(crate) fn without(text: &[u8], is_unwanted: impl Fn(&[u8]) -> bool) -> Vec<u8> {
    let mut kept = Vec::new();
    for rule in lines(text) {
        if rule.files.is_empty() && rule.targets.iter().any(|it| is_unwanted(it)) {
            continue;
        }
        let mut rest = &text[rule.span];
        for file in rule.files.iter().filter(|it| is_unwanted(it)) {
            let (before, after) = rest.split_once_str(file).unwrap_or((rest, b""));
            let before = before.trim_ascii_end();
            kept.push_str(before.strip_suffix(b" \\").unwrap_or(before));
            rest = after;
        }
        kept.push_str(rest);
    }
    kept
}

/// A rule for each source, with the source as its only prerequisite. These replace the host pass's
/// rules when no host pass runs.
pub(crate) fn bare_rules(device_rules: &[Rule]) -> Vec<u8> {
    let mut seen = HashSet::new();
    let mut text = Vec::new();
    for rule in device_rules
        .iter()
        .filter(|rule| seen.insert(&rule.targets))
    {
        let source = rule.files.first().copied().unwrap_or_default();
        text.push_str(
            [
                &bstr::join(" ", &rule.targets),
                b": ".as_slice(),
                source,
                b"\n",
            ]
            .concat(),
        );
    }
    text
}

/// A line that is no rule has neither targets nor files.
pub(crate) fn lines(text: &[u8]) -> impl Iterator<Item = Rule<'_>> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let rule = (start < text.len()).then(|| line_at(text, start))?;
        start = rule.span.end;
        Some(rule)
    })
}

fn line_at(text: &[u8], start: usize) -> Rule<'_> {
    let mut words = Vec::new();
    let mut end = start;
    for line in text[start..].lines_with_terminator() {
        end += line.len();
        let continued = line.trim_ascii_end().strip_suffix(b"\\");
        split_into(&mut words, continued.unwrap_or(line));
        if continued.is_none() {
            break;
        }
    }
    let span = start..end;
    let Some(last_target) = words.iter().position(|word| word.ends_with(b":")) else {
        return Rule {
            span,
            ..Rule::default()
        };
    };
    let files = words.split_off(last_target + 1);
    words[last_target].split_off_last();
    // nvcc puts a space before the colon.
    words.retain(|word| !word.is_empty());
    Rule {
        targets: words,
        files,
        span,
    }
}

/// A space is part of a name after a backslash and, for NMake, between quotes.
fn split_into<'a>(words: &mut Vec<&'a [u8]>, line: &'a [u8]) {
    let mut rest = line.trim_ascii();
    while !rest.is_empty() {
        let quoted = rest.strip_prefix(b"\"").and_then(|it| it.find_byte(b'"'));
        let mut spaces = rest.find_iter(" ");
        let end = spaces.find(|&at| at > quoted.unwrap_or(0) && rest[at - 1] != b'\\');
        let (word, after) = rest.split_at(end.unwrap_or(rest.len()));
        words.push(word);
        rest = after.trim_ascii_start();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const OUTPUT: &[u8] = b"before\n\
        a\\ b.o hipshim-device-pass: k.hip both.h \\\r\n  my\\ gpu.h\r\n\nboth.h:\nmy\\ gpu.h:\n\
        c.o \\\n hipshim-device-pass: c.hip \"C:\\a b.h\"\n\
        after: this\n";

    #[test]
    fn other_output_is_kept() {
        assert_eq!(extract(OUTPUT).1.as_bstr(), "before\nafter: this\n");
    }

    #[test]
    fn a_file_is_taken_out_wherever_it_stands() {
        let text = b"k.o: k.hip ours/a.h \\\n  b.h \\\n  ours/c.h\nours/a.h:\nb.h:\nours/c.h:\n";
        let kept = without(text, |file| file.starts_with(b"ours/"));
        assert_eq!(kept.as_bstr(), "k.o: k.hip \\\n  b.h\nb.h:\n");
    }

    #[test]
    fn each_rule_gets_the_files_of_its_own_source() {
        let (rules, _) = extract(OUTPUT);
        let merged = merge(
            b"a\\ b.o: k.hip both.h\nboth.h:\nc.o: c.hip\ng.o: g.c\n",
            &rules,
            true,
        );
        let expected = "a\\ b.o: k.hip both.h \\\n  my\\ gpu.h\nmy\\ gpu.h:\nboth.h:\n\
                        c.o: c.hip \\\n  \"C:\\a b.h\"\n\"C:\\a b.h\":\ng.o: g.c\n";
        assert_eq!(merged.unwrap().as_bstr(), expected);
        assert_eq!(merge(b"c.o: c.hip \"C:\\a b.h\"\n", &rules, true), None);
    }
}
