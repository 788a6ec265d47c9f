//! Reads a `.test` file, and refuses one that is hard to read or has checks that never run.

use std::collections::BTreeSet;

use crate::Outcome;
use crate::checker;
use crate::directive::{Directive, directives};
use crate::needs::Need;

#[derive(Default)]
pub struct TestFile {
    pub commands: Vec<Run>,
    pub needs: Vec<Need>,
    /// Manifests of `inputs/` to lay out first.
    pub trees: Vec<String>,
    pub cost: u32,
}

/// A RUN line, joined with those that continue it.
pub struct Run {
    pub line: usize,
    pub command: String,
}

/// One row of an `EACH:` line.
pub struct Variant {
    pub row: String,
    /// The file, with the row's words in place of `%1`, `%2`, ...
    pub text: String,
}

pub fn variants(text: &str) -> Vec<Variant> {
    let mut variants = Vec::new();
    for list in directives(text).filter(|it| it.name == "EACH") {
        variants.extend(items(list.value).map(|row| Variant::new(text, row)));
    }
    if variants.is_empty() {
        variants.push(Variant::new(text, ""));
    }
    variants
}

impl Variant {
    fn new(text: &str, row: &str) -> Self {
        let mut text = text.to_owned();
        for (word, number) in row.split_whitespace().zip(1..) {
            text = text.replace(&format!("%{number}"), word);
        }
        let row = row.to_owned();
        Self { row, text }
    }
}

fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim)
}

impl TestFile {
    pub fn parse(text: &str) -> Outcome<Self> {
        let mut file = Self::default();
        let mut check_lines = Vec::new();
        for directive in directives(text) {
            let Directive { line, name, value } = directive;
            match name {
                "RUN" => file.add_run_line(line, value),
                "REQUIRES" => {
                    for tool in items(value) {
                        file.needs.push(Need::named(tool)?);
                    }
                }
                "TREE" => file.trees.push(value.to_owned()),
                "COST" => {
                    let not_a_number = |_| format!("line {line}: COST is a number of seconds");
                    file.cost = value.parse().map_err(not_a_number)?;
                }
                "EACH" => {}
                _ => check_lines.push(directive),
            }
        }
        file.require_plain_commands()?;
        file.require_all_used(&check_lines)?;
        Ok(file)
    }

    fn add_run_line(&mut self, line: usize, text: &str) {
        match self.commands.last_mut() {
            Some(last) if last.command.ends_with('\\') => {
                last.command.pop();
                last.command += text;
            }
            _ => {
                let command = text.to_owned();
                self.commands.push(Run { line, command });
            }
        }
    }

    fn require_plain_commands(&self) -> Outcome {
        if self.commands.is_empty() {
            return Err("the test has no RUN line".to_owned());
        }
        for run in &self.commands {
            if let Some(objection) = objection_to(&run.command) {
                return Err(format!("line {}: {objection}", run.line));
            }
        }
        Ok(())
    }

    fn require_all_used(&self, check_lines: &[Directive]) -> Outcome {
        let prefixes = self
            .commands
            .iter()
            .filter_map(|run| prefix_checked_by(&run.command));
        let used: BTreeSet<String> = prefixes.collect();
        for Directive { line, name, .. } in check_lines {
            let (prefix, _) = checker::split_name(name);
            if !used.contains(prefix) {
                return Err(format!("line {line}: no RUN line has `check {prefix}`"));
            }
        }
        Ok(())
    }
}

/// The prefix that a command gives to `check`, if it runs that.
fn prefix_checked_by(command: &str) -> Option<String> {
    let last_stage = command.rsplit(" | ").next()?;
    let mut words = last_stage.split_whitespace();
    if words.next()? != "check" {
        return None;
    }
    let is_prefix = |word: &&str| word.starts_with(|it: char| it.is_ascii_uppercase());
    let prefix = words.next().filter(is_prefix);
    Some(prefix.unwrap_or(checker::DEFAULT_PREFIX).to_owned())
}

/// Why a command is refused. It must be a single pipeline whose failure is sure to be noticed.
fn objection_to(command: &str) -> Option<&'static str> {
    let syntax = without_quoted_text(command);
    let has = |tokens: &[&str]| tokens.iter().any(|token| syntax.contains(token));
    if has(&[";", "&&", "||"]) {
        Some("do not chain commands; give each a RUN line, or write a helper")
    } else if has(&["$(", "`"]) {
        Some("a failure inside $(...) goes unnoticed; pipe into `equals` or `check`")
    } else if has(&["()"]) {
        Some("define functions in a helpers.sh")
    } else if has(&[" & "]) || syntax.ends_with('&') {
        Some("use `start` and `ends_with` for a background command")
    } else if syntax.starts_with('!') {
        Some("`!` accepts any failure; use `exits STATUS`")
    } else if syntax.ends_with('\\') {
        Some("no RUN line continues this one")
    } else {
        None
    }
}

/// What the shell reads as syntax. Within double quotes, that is only command substitution.
fn without_quoted_text(command: &str) -> String {
    let mut syntax = String::new();
    let mut quote = None;
    let mut characters = command.chars().peekable();
    while let Some(character) = characters.next() {
        match (quote, character) {
            (Some(open), _) if character == open => quote = None,
            (Some('\''), _) => {}
            (_, '\\') if characters.peek().is_some() => _ = characters.next(),
            (None, '\'' | '"') => quote = Some(character),
            (Some(_), '$') if characters.peek() == Some(&'(') => syntax += "$(",
            (None, _) | (Some(_), '`') => syntax.push(character),
            (Some(_), _) => {}
        }
    }
    syntax
}
