//! The words of a command, and the options and inputs that they form.

use std::rc::Rc;

use bstr::{BStr, BString, ByteSlice};

use crate::clang::language::Language;

pub use crate::base::origin::Source;

/// An `@file` word that clang could expand by itself.
#[derive(Debug)]
pub struct Shorthand {
    pub text: BString,
    /// How many words it stands for.
    pub length: usize,
}

#[derive(Clone, Debug)]
pub struct Word {
    pub text: BString,
    pub source: Source,
    pub shorthand: Option<Rc<Shorthand>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// `name` is the spelling that all of an option's aliases share.
    Option {
        name: &'static str,
        spelling: &'static str,
    },
    /// `forced` when a `-x` chose the language.
    Input {
        language: Language,
        forced: bool,
    },
    Unknown,
}

/// An option with its values, or an input. It keeps the user's words, to forward them unchanged.
#[derive(Clone, Debug)]
pub struct Arg {
    pub words: Vec<Word>,
    pub meaning: Meaning,
}

impl Arg {
    /// The option's name; empty for anything else.
    pub fn name(&self) -> &'static str {
        match self.meaning {
            Meaning::Option { name, .. } => name,
            _ => "",
        }
    }

    /// The first word.
    pub fn text(&self) -> &BStr {
        self.words[0].text.as_bstr()
    }

    pub fn source(&self) -> &Source {
        &self.words[0].source
    }

    /// What follows the option's spelling in the first word.
    pub fn joined_value(&self) -> &BStr {
        match self.meaning {
            Meaning::Option { spelling, .. } => &self.text()[spelling.len()..],
            _ => self.text(),
        }
    }

    pub fn value(&self) -> &BStr {
        self.words
            .get(1)
            .map_or_else(|| self.joined_value(), |word| word.text.as_bstr())
    }

    pub fn is_input(&self) -> bool {
        matches!(self.meaning, Meaning::Input { .. })
    }
}
