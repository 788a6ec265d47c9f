//! The make rules that clang writes as dependency files.

use bstr::{BString, ByteSlice, ByteVec};

use super::device_rules;

/// The target of the rules that we have clang write for ourselves.
pub(crate) const OWN_TARGET: &str = "pass";

/// With one of these in it, NMake needs a name in quotes.
const SPECIAL_TO_NMAKE: &str = " #${}^!";

/// Clang starts a new line before a name that would end past this column.
const LINE_ROOM: usize = 72;

/// How a rule is written.
pub(crate) struct Style {
    /// Already quoted for make.
    pub targets: Vec<BString>,
    /// `-MP`: each file but the first also gets an empty rule.
    pub has_empty_rules: bool,
    /// Whether a blank line precedes each empty rule.
    pub is_spaced: bool,
    /// `-MV`.
    pub is_for_nmake: bool,
}

/// The files in a rule for [`OWN_TARGET`].
pub(crate) fn files_of_own(text: &[u8]) -> Option<Vec<BString>> {
    let rule = device_rules::lines(text).next()?;
    let is_own = rule.targets == [OWN_TARGET.as_bytes()];
    is_own.then(|| rule.files.iter().map(|it| unquote(it).into()).collect())
}

/// A file's real name, given its quoted form in a rule for make or NMake.
pub(super) fn unquote(name: &[u8]) -> Vec<u8> {
    match name {
        [b'"', inner @ .., b'"'] => inner.to_vec(),
        _ => name
            .replace("\\ ", " ")
            .replace("\\#", "#")
            .replace("$$", "$"),
    }
}

impl Style {
    pub(crate) fn own() -> Self {
        Self {
            targets: vec![OWN_TARGET.into()],
            has_empty_rules: false,
            is_spaced: false,
            is_for_nmake: false,
        }
    }

    pub(crate) fn rule(&self, files: &[BString]) -> Vec<u8> {
        let names: Vec<Vec<u8>> = files.iter().map(|file| self.quote(file)).collect();
        let mut text = bstr::join(" ", &self.targets);
        text.push(b':');
        let mut column = text.len();
        for (name, file) in names.iter().zip(files) {
            if column + file.len() > LINE_ROOM {
                text.push_str(" \\\n ");
                column = 2;
            }
            text.push(b' ');
            text.push_str(name);
            column += file.len() + 1;
        }
        text.push(b'\n');
        for header in names.iter().skip(1).filter(|_| self.has_empty_rules) {
            text.extend(self.is_spaced.then_some(b'\n'));
            text.push_str(header);
            text.push_str(":\n");
        }
        text
    }

    fn quote(&self, file: &[u8]) -> Vec<u8> {
        if !self.is_for_nmake {
            return file
                .replace("$", "$$")
                .replace("#", "\\#")
                .replace(" ", "\\ ");
        }
        match file.find_byteset(SPECIAL_TO_NMAKE) {
            Some(_) => [b"\"", file, b"\""].concat(),
            None => file.to_vec(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_survive_reading_and_writing() {
        let files = files_of_own(b"pass: k.hip /a\\ $$\\#.h \\\n  own.h\n").unwrap();
        assert_eq!(files, ["k.hip", "/a $#.h", "own.h"]);

        let mut style = Style {
            targets: vec!["a.o".into(), "b\\ c.o".into()],
            has_empty_rules: true,
            is_spaced: false,
            is_for_nmake: false,
        };
        let for_make = "a.o b\\ c.o: k.hip /a\\ $$\\#.h own.h\n/a\\ $$\\#.h:\nown.h:\n";
        assert_eq!(style.rule(&files).as_bstr(), for_make);
        style.is_for_nmake = true;
        assert!(style.rule(&files).ends_with(b"\n\"/a $#.h\":\nown.h:\n"));
    }
}
