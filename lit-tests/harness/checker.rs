//! The `check` tool: a strict subset of the language of LLVM's FileCheck.
//!
//! It refuses whatever it does not implement, and whatever could not fail: empty input, and a
//! prefix that has only `-NOT` lines.

use std::collections::HashMap;
use std::io::{self, Read};
use std::ops::Range;
use std::{env, fs};

use regex::{Captures, Regex, RegexBuilder};

use crate::Outcome;
use crate::directive::directives;

pub const DEFAULT_PREFIX: &str = "CHECK";

/// Where a line's pattern has to be, relative to the match before it.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Later,
    NextLine,
    SameLine,
    /// Nowhere before the next match.
    Absent,
}

/// Splits a name such as `LINK-NEXT` into its prefix and its place.
pub fn split_name(name: &str) -> (&str, Place) {
    match name.rsplit_once('-') {
        Some((prefix, "NEXT")) => (prefix, Place::NextLine),
        Some((prefix, "SAME")) => (prefix, Place::SameLine),
        Some((prefix, "NOT")) => (prefix, Place::Absent),
        _ => (name, Place::Later),
    }
}

/// Checks standard input against the test file that `CHECKS` names.
pub fn main(arguments: &[String]) -> Outcome {
    let file = env::var_os("CHECKS").ok_or("CHECKS is not set")?;
    let test = fs::read_to_string(file).map_err(|error| error.to_string())?;
    let mut bytes = Vec::new();
    let read = io::stdin().read_to_end(&mut bytes);
    read.map_err(|error| error.to_string())?;
    let input = String::from_utf8_lossy(&bytes);
    check(&test, arguments, &input).map_err(|message| format!("{input}\ncheck: {message}"))
}

pub fn check(test: &str, arguments: &[String], input: &str) -> Outcome {
    let mut options = Options::parse(arguments)?;
    let lines = options.lines_in(test)?;
    let mut never = Vec::new();
    for text in &options.never {
        never.push(options.pattern("--implicit-check-not", text, Place::Absent)?);
    }
    if input.trim().is_empty() {
        return Err("the input is empty".to_owned());
    }

    let input = options.normalise(input);
    let mut position = 0;
    let mut forbidden = never.clone();
    for (label, text, place) in lines {
        // Compile the pattern only here, since it may use a variable that an earlier line captured.
        let pattern = options.pattern(&label, text, place)?;
        if place == Place::Absent {
            forbidden.push(pattern);
            continue;
        }
        let found = pattern.find(&input, pattern.range_after(&input, position));
        let found = found.ok_or_else(|| format!("not found: {}", pattern.source))?;
        let range = found.get_match().range();
        require_absent(&forbidden, &input, position..range.start)?;
        forbidden.truncate(never.len());
        position = range.end;
        for name in pattern.regex.capture_names().flatten() {
            options.variables.insert(name.into(), found[name].into());
        }
    }
    require_absent(&forbidden, &input, position..input.len())
}

fn require_absent(patterns: &[Pattern], input: &str, range: Range<usize>) -> Outcome {
    for pattern in patterns {
        if let Some(found) = pattern.find(input, range.clone()) {
            let text = &found[0];
            return Err(format!("'{text}' is forbidden by {}", pattern.source));
        }
    }
    Ok(())
}

#[derive(Clone)]
struct Pattern {
    /// How it was written, for messages.
    source: String,
    place: Place,
    regex: Regex,
}

impl Pattern {
    /// The part of the input to search, when the last match ended at `position`.
    fn range_after(&self, input: &str, position: usize) -> Range<usize> {
        let end_of_line =
            |from: usize| input[from..].find('\n').map_or(input.len(), |it| from + it);
        match self.place {
            Place::Later | Place::Absent => position..input.len(),
            Place::SameLine => position..end_of_line(position),
            Place::NextLine => {
                let start = input.len().min(end_of_line(position) + 1);
                start..end_of_line(start)
            }
        }
    }

    fn find<'a>(&self, input: &'a str, range: Range<usize>) -> Option<Captures<'a>> {
        self.regex.captures_at(&input[..range.end], range.start)
    }
}

#[derive(Default)]
struct Options {
    prefix: String,
    variables: HashMap<String, String>,
    never: Vec<String>,
    match_full_lines: bool,
    strict_whitespace: bool,
}

impl Options {
    fn parse(arguments: &[String]) -> Outcome<Self> {
        let (prefix, flags) = match arguments {
            [first, rest @ ..] if !first.starts_with('-') => (first.as_str(), rest),
            _ => (DEFAULT_PREFIX, arguments),
        };
        let mut options = Self {
            prefix: prefix.to_owned(),
            ..Self::default()
        };
        for flag in flags {
            match flag.split_once('=') {
                None if flag == "--match-full-lines" => options.match_full_lines = true,
                None if flag == "--strict-whitespace" => options.strict_whitespace = true,
                Some(("--implicit-check-not", text)) => options.never.push(text.to_owned()),
                Some((name, value)) if name.starts_with("-D") => {
                    options.variables.insert(name[2..].into(), value.into());
                }
                _ => return Err(format!("unknown option {flag}")),
            }
        }
        Ok(options)
    }

    /// The check lines for this prefix, each with its label for messages, its text and its place.
    fn lines_in<'a>(&self, test: &'a str) -> Outcome<Vec<(String, &'a str, Place)>> {
        let mut lines = Vec::new();
        for directive in directives(test) {
            let (prefix, place) = split_name(directive.name);
            let label = format!("line {}, {}", directive.line, directive.name);
            if prefix == self.prefix {
                lines.push((label, directive.value, place));
            } else if self.has_foreign_suffix(directive.name) {
                return Err(format!(
                    "{label}: only -NEXT, -SAME and -NOT are implemented"
                ));
            }
        }
        match lines.iter().find(|(_, _, place)| *place != Place::Absent) {
            Some((_, _, Place::Later)) => Ok(lines),
            Some((label, ..)) => Err(format!("{label} follows no match")),
            None => Err(format!("no {}: line says what must be there", self.prefix)),
        }
    }

    /// Whether a name is our prefix with one of FileCheck's other suffixes.
    fn has_foreign_suffix(&self, name: &str) -> bool {
        let suffix = name.strip_prefix(&self.prefix).unwrap_or_default();
        let foreign = ["-DAG", "-LABEL", "-EMPTY", "-COUNT"];
        foreign.iter().any(|it| suffix.starts_with(it))
    }

    fn pattern(&self, label: &str, text: &str, place: Place) -> Outcome<Pattern> {
        let source = format!("{label}: {text}");
        if text.is_empty() {
            return Err(format!("{label} is empty"));
        }
        let mut expression = self
            .translate(text)
            .map_err(|why| format!("{source}: {why}"))?;
        if self.match_full_lines && place != Place::Absent {
            let margin = if self.strict_whitespace { "" } else { " ?" };
            expression = format!("^{margin}{expression}{margin}$");
        }
        let regex = RegexBuilder::new(&expression).multi_line(true).build();
        let regex = regex.map_err(|error| format!("{source}: {error}"))?;
        Ok(Pattern {
            source,
            place,
            regex,
        })
    }

    /// The regular expression for a pattern of plain text, `{{regex}}`, `[[VARIABLE]]` and `[[VARIABLE:regex]]`.
    fn translate(&self, text: &str) -> Outcome<String> {
        let mut expression = String::new();
        let mut literal = String::new();
        let mut rest = text;
        while let Some(first) = rest.chars().next() {
            if let Some(inside) = rest.strip_prefix("{{") {
                let (regex, after) = inside.split_once("}}").ok_or("{{ is not closed")?;
                expression += &regex::escape(&self.normalise(&literal));
                expression += &format!("(?:{regex})");
                literal.clear();
                rest = after;
            } else if rest.starts_with("[[") && !rest.starts_with("[[[") {
                let (name, after) = rest[2..].split_once("]]").ok_or("[[ is not closed")?;
                if let Some((name, regex)) = name.split_once(':') {
                    expression += &regex::escape(&self.normalise(&literal));
                    expression += &format!("(?<{name}>{regex})");
                    literal.clear();
                } else {
                    literal += &self.variable(name)?;
                }
                rest = after;
            } else {
                literal.push(first);
                rest = &rest[first.len_utf8()..];
            }
        }
        Ok(expression + &regex::escape(&self.normalise(&literal)))
    }

    /// The value from a capture or `-D`, or else from the environment.
    fn variable(&self, name: &str) -> Outcome<String> {
        let defined = self.variables.get(name).cloned();
        let value = defined.or_else(|| env::var(name).ok());
        let value = value.filter(|value| !value.is_empty());
        value.ok_or_else(|| format!("the variable {name} has no value"))
    }

    /// Line ends become `\n`, and each run of blanks one space unless whitespace is strict.
    fn normalise(&self, text: &str) -> String {
        let text = text.replace("\r\n", "\n");
        if self.strict_whitespace {
            return text;
        }
        let mut characters: Vec<char> = text.replace('\t', " ").chars().collect();
        characters.dedup_by(|next, previous| *next == ' ' && *previous == ' ');
        characters.into_iter().collect()
    }
}
