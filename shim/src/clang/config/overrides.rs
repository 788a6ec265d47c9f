//! `CCC_OVERRIDE_OPTIONS`: a space-separated list of edits that clang makes to its own arguments.

use bstr::{BString, ByteSlice};

use crate::base::text;
use crate::cmdline::Arg;
use crate::cmdline::arg::Word;
use crate::machine::origin::Source;
use crate::machine::vars;

/// The words after the edits, and a description of an edit that we cannot reproduce, if there is one.
pub(super) fn apply(edits: &[u8], args: &[Arg]) -> (Vec<Word>, Option<String>) {
    let mut words: Vec<Word> = args.iter().flat_map(|arg| arg.words.clone()).collect();
    let mut not_followed = None;
    let added = |text: BString| Word::new(text, Source::Variable(vars::CCC_OVERRIDE_OPTIONS));
    // A leading `#` only keeps clang from reporting the edits.
    for edit in edits.strip_prefix(b"#").unwrap_or(edits).split_str(" ") {
        match edit {
            [b'^', word @ ..] => words.insert(0, added(word.into())),
            [b'+', word @ ..] => words.push(added(word.into())),
            [b'x', word @ ..] => words.retain(|own| own.text != word),
            [b'X', word @ ..] => words = without_option_and_value(words, word),
            [b'O', ..] => {
                words.retain(|own| !is_level(&own.text));
                words.push(added(text::joined("-", edit)));
            }
            // A regular expression, which would also rewrite what we add.
            [b's', b'/', ..] => {
                let variable = vars::CCC_OVERRIDE_OPTIONS;
                not_followed = Some(format!("'{}' in {variable}", edit.as_bstr()));
            }
            _ => {}
        }
    }
    (words, not_followed)
}

fn without_option_and_value(words: Vec<Word>, option: &[u8]) -> Vec<Word> {
    let mut kept = Vec::new();
    let mut words = words.into_iter();
    while let Some(word) = words.next() {
        if word.text == option {
            words.next();
        } else {
            kept.push(word);
        }
    }
    kept
}

fn is_level(word: &[u8]) -> bool {
    matches!(word, b"-O" | [b'-', b'O', b's' | b'z' | b'0'..=b'9'])
}
