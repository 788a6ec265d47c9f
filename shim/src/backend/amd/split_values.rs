//! An option and its value that are each behind `-Xarch_`. Clang forwards one word at a time, and
//! refuses an option that needs a second. So the two become one word.

use bstr::BString;

use crate::base::text;
use crate::clang::table::ClangTable;
use crate::cmdline::arg::Word;
use crate::cmdline::table::{Shape, Table};

/// Turns `-Xarch_device -mllvm -Xarch_device X` into `-Xarch_device -mllvm=X`.
pub(super) fn join(words: Vec<Word>) -> Vec<Word> {
    let mut joined: Vec<Word> = Vec::with_capacity(words.len());
    for word in words {
        if let [.., scope, option, next_scope] = joined.as_mut_slice()
            && scope.text.starts_with(b"-Xarch_")
            && scope.text == next_scope.text
            && let Some(start) = joined_spelling(&option.text)
        {
            *option = Word::new(text::joined(start, &word.text), word.source);
            joined.pop();
        } else {
            joined.push(word);
        }
    }
    joined
}

/// For an option that takes its value from the next word, the prefix that takes it in the same word.
fn joined_spelling(option: &BString) -> Option<BString> {
    let row = ClangTable.find(option)?;
    if row.values_after(option) != 1 {
        return None;
    }
    if row.shape == Shape::JoinedOrSeparate {
        return Some(option.clone());
    }
    let with_sign = text::joined(option, "=");
    let twin = ClangTable.find(&with_sign)?;
    (twin.name == row.name && with_sign == twin.spelling).then_some(with_sign)
}
