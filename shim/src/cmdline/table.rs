//! What the parser needs to know about a compiler's options.

use bstr::ByteSlice;

/// The identity of an option, which all of its aliases share. Each table has constants for its
/// names, so that code cannot ask for an option that the parser never reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Name(&'static str);

/// How an option takes its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// Spelled exactly, and followed by this many values.
    Exact(usize),
    /// Has a value in the same word, and is followed by this many more.
    Joined(usize),
    JoinedOrSeparate,
    /// Every later word is an input.
    EndOfOptions,
}

/// One spelling of an option.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Row {
    pub spelling: &'static str,
    pub shape: Shape,
    pub name: Name,
}

/// A compiler's options.
pub(crate) trait Table {
    /// The option that a word starts.
    fn find(&self, word: &[u8]) -> Option<Row>;
}

impl Name {
    /// For option tables alone. Other code uses their constants.
    pub(crate) const fn declare(main_spelling: &'static str) -> Self {
        Self(main_spelling)
    }

    pub(crate) const fn spelling(self) -> &'static str {
        self.0
    }

    /// As a message names it: without a final `=`.
    pub(crate) fn bare(self) -> &'static str {
        self.0.trim_end_matches('=')
    }
}

impl Row {
    /// An option under its main spelling.
    pub(crate) const fn of(name: Name, shape: Shape) -> Self {
        Self::alias(name.spelling(), shape, name)
    }

    pub(crate) const fn alias(spelling: &'static str, shape: Shape, name: Name) -> Self {
        Self {
            spelling,
            shape,
            name,
        }
    }

    pub(crate) fn accepts(&self, word: &[u8]) -> bool {
        match self.shape {
            Shape::Exact(_) | Shape::EndOfOptions => word == self.spelling.as_bytes(),
            Shape::Joined(_) | Shape::JoinedOrSeparate => word.starts_with_str(self.spelling),
        }
    }

    /// How many of the following words belong to `word`.
    pub(crate) fn values_after(&self, word: &[u8]) -> usize {
        match self.shape {
            Shape::Exact(count) | Shape::Joined(count) => count,
            Shape::JoinedOrSeparate => usize::from(word.len() == self.spelling.len()),
            Shape::EndOfOptions => 0,
        }
    }
}

/// Finds `word` in a table whose rows start with a space-separated list of spellings. Returns the
/// spelling and the rest of its row.
pub(crate) fn look_up<T: Copy>(
    table: &[(&'static str, T)],
    word: &[u8],
) -> Option<(&'static str, T)> {
    table.iter().find_map(|(spellings, rest)| {
        let spelling = spellings.split(' ').find(|it| it.as_bytes() == word)?;
        Some((spelling, *rest))
    })
}
