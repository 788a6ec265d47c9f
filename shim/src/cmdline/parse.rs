//! Groups words into options and inputs, as clang's driver does.

use bstr::ByteSlice;

use super::arg::{Arg, Meaning, Word};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::clang::language::Language;
use crate::clang::table;
use crate::clang::table::Row;

/// Which compiler we stand in for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Persona {
    Hipcc,
    /// `clang++`, with our detection.
    Hipcxx,
}

impl Persona {
    pub fn name(self) -> &'static str {
        match self {
            Self::Hipcc => "hipcc",
            Self::Hipcxx => "hipcxx",
        }
    }

    fn find_option(self, word: &[u8]) -> Option<Row> {
        let own = if self == Self::Hipcc {
            table::HIPCC_OPTIONS
        } else {
            &[table::PARALLEL_JOBS]
        };
        own.iter()
            .find(|row| row.accepts(word))
            .copied()
            .or_else(|| table::find_clang_option(word))
    }
}

pub fn parse(persona: Persona, words: Vec<Word>) -> Result<Vec<Arg>> {
    let mut args = Vec::with_capacity(words.len());
    let mut words = words.into_iter();
    let mut forced: Option<Language> = None;
    let mut only_inputs = false;
    while let Some(word) = words.next() {
        let text = word.text.as_slice();
        let is_input = only_inputs || text == b"-" || !text.starts_with(b"-");
        let row = if is_input {
            None
        } else {
            persona.find_option(text)
        };
        let meaning = match row {
            Some(Row { name, spelling, .. }) => Meaning::Option { name, spelling },
            // Clang skips an empty word.
            None if is_input && !text.is_empty() => Meaning::Input {
                language: forced.unwrap_or_else(|| Language::of_file(text)),
                forced: forced.is_some(),
            },
            None => Meaning::Unknown,
        };
        let values = row.map_or(0, |row| row.values_after(text));
        let arg = Arg {
            words: [word]
                .into_iter()
                .chain(words.by_ref().take(values))
                .collect(),
            meaning,
        };
        if arg.words.len() <= values {
            // Left to clang, it would take one of our additions for its value.
            return Err(missing_value(&arg, values));
        }
        match arg.name() {
            "-x" => forced = Language::named(arg.value()),
            "--" => only_inputs = true,
            _ => {}
        }
        args.push(arg);
    }
    Ok(args)
}

/// The option that `-Xarch_*` forwards, if it is a complete one.
pub fn forwarded(arg: &Arg) -> Option<Arg> {
    let word = arg
        .words
        .get(1)
        .filter(|_| arg.name().starts_with("-Xarch_"))?;
    parse(Persona::Hipcxx, vec![word.clone()]).ok()?.pop()
}

fn missing_value(arg: &Arg, expected: usize) -> Diagnostic {
    let plural = if expected == 1 { "" } else { "s" };
    let option = arg.text().as_bstr();
    Diagnostic::new(format!(
        "argument to '{option}' is missing (expected {expected} value{plural})"
    ))
    .note(format!("it is at the end of {}", arg.source()))
}
