//! The words of a command, and the options and inputs that they form.

use std::fmt;
use std::rc::Rc;

use bstr::{BStr, BString, ByteSlice};

use super::table::{Name, Row};
use crate::machine::origin::Source;

/// An `@file` word that the compiler could expand by itself.
#[derive(Debug)]
pub(crate) struct Shorthand {
    pub text: BString,
    /// How many words it stands for.
    pub length: usize,
}

/// One word, byte for byte as the user wrote it.
#[derive(Clone, Debug)]
pub(crate) struct Word {
    pub text: BString,
    pub source: Source,
    /// The `@file` that it came from, if that can be passed on.
    pub shorthand: Option<Rc<Shorthand>>,
}

/// What the parser took an argument for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Meaning {
    Option {
        name: Name,
        spelling: &'static str,
    },
    Input,
    /// `--`.
    EndOfOptions,
    Unknown,
}

/// An option with its values, or an input. It keeps the user's words, to forward them unchanged.
#[derive(Clone, Debug)]
pub(crate) struct Arg {
    pub words: Vec<Word>,
    pub meaning: Meaning,
}

impl Word {
    pub(crate) fn new(text: BString, source: Source) -> Self {
        Self {
            text,
            source,
            shorthand: None,
        }
    }
}

impl Arg {
    pub(crate) fn name(&self) -> Option<Name> {
        match self.meaning {
            Meaning::Option { name, .. } => Some(name),
            _ => None,
        }
    }

    pub(crate) fn is(&self, name: Name) -> bool {
        self.name() == Some(name)
    }

    pub(crate) fn is_any(&self, names: &[Name]) -> bool {
        self.name().is_some_and(|name| names.contains(&name))
    }

    /// Whether the argument has exactly this row's spelling, as opposed to an alias.
    pub(crate) fn is_spelled(&self, row: Row) -> bool {
        matches!(self.meaning, Meaning::Option { spelling, .. } if spelling == row.spelling)
    }

    pub(crate) fn is_input(&self) -> bool {
        self.meaning == Meaning::Input
    }

    /// The first word.
    pub(crate) fn text(&self) -> &BStr {
        self.words[0].text.as_bstr()
    }

    pub(crate) fn texts(&self) -> Vec<BString> {
        self.words.iter().map(|word| word.text.clone()).collect()
    }

    pub(crate) fn source(&self) -> &Source {
        &self.words[0].source
    }

    /// What follows the option's spelling in the first word.
    pub(crate) fn joined_value(&self) -> &BStr {
        match self.meaning {
            Meaning::Option { spelling, .. } => &self.text()[spelling.len()..],
            _ => self.text(),
        }
    }

    /// The second word if there is one, else the joined value.
    pub(crate) fn value(&self) -> &BStr {
        match self.words.get(1) {
            Some(word) => word.text.as_bstr(),
            None => self.joined_value(),
        }
    }
}

/// As a message shows it: the words, with spaces between.
impl fmt::Display for Arg {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        bstr::join(" ", self.texts()).as_bstr().fmt(formatter)
    }
}
