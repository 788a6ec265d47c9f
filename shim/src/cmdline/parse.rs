//! Groups words into options and inputs, as a compiler's driver does.

use super::arg::{Arg, Meaning, Word};
use super::table::{Shape, Table};
use crate::base::{Diagnostic, Result};

pub(crate) fn parse(table: &dyn Table, words: Vec<Word>) -> Result<Vec<Arg>> {
    let mut args = Vec::with_capacity(words.len());
    let mut words = words.into_iter();
    let mut only_inputs = false;
    while let Some(first) = words.next() {
        let (meaning, value_count) = classify(table, &first.text, only_inputs);
        only_inputs |= meaning == Meaning::EndOfOptions;

        let mut arg = Arg {
            words: vec![first],
            meaning,
        };
        arg.words.extend(words.by_ref().take(value_count));
        if arg.words.len() <= value_count {
            // Passed on as it is, the option would take one of our added words as its value.
            return Err(missing_value(&arg, value_count));
        }
        args.push(arg);
    }
    Ok(args)
}

/// What a word starts, and how many of the following words belong to it.
fn classify(table: &dyn Table, word: &[u8], only_inputs: bool) -> (Meaning, usize) {
    // Compilers skip an empty word.
    if word.is_empty() {
        return (Meaning::Unknown, 0);
    }
    if only_inputs || word == b"-" || !word.starts_with(b"-") {
        return (Meaning::Input, 0);
    }
    match table.find(word) {
        None => (Meaning::Unknown, 0),
        Some(row) if row.shape == Shape::EndOfOptions => (Meaning::EndOfOptions, 0),
        Some(row) => {
            let meaning = Meaning::Option {
                name: row.name,
                spelling: row.spelling,
            };
            (meaning, row.values_after(word))
        }
    }
}

fn missing_value(arg: &Arg, expected: usize) -> Diagnostic {
    let plural = if expected == 1 { "" } else { "s" };
    let option = arg.text();
    let message = format!("argument to '{option}' is missing (expected {expected} value{plural})");
    Diagnostic::new(message).note(format!("it is at the end of {}", arg.source()))
}
