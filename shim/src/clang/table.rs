//! Finds a word in clang's option table.
//!
//! The table is searched in place, as sorted text: an array of 2,800 string slices would have to be
//! relocated at every start.

use std::borrow::Cow;

use bstr::{BStr, BString, ByteSlice};

use super::opt;
use crate::base::quoting::Dialect;
use crate::cmdline::parse::parse;
use crate::cmdline::table::{Row, Shape, Table};
use crate::cmdline::{Arg, Name};

/// Made by `scripts/generate-options.sh`.
const OPTIONS: &str = include_str!("options.tsv");

/// The options of the newest clang that we know. Older ones have a part of them.
pub(crate) struct ClangTable;

impl Table for ClangTable {
    /// The longest option that accepts the word, which is clang's own rule.
    fn find(&self, word: &[u8]) -> Option<Row> {
        let mut bound = word;
        while !bound.is_empty() {
            let row = last_row_up_to(bound)?;
            if row.accepts(word) {
                return Some(row);
            }
            // Any shorter match is a common prefix of this row and the word.
            let pairs = row.spelling.bytes().zip(bound);
            let shared = pairs.take_while(|(ours, theirs)| ours == *theirs).count();
            bound = &bound[..shared.min(row.spelling.len() - 1)];
        }
        None
    }
}

/// The option that `-Xarch_*` forwards, if it is a complete one.
pub(crate) fn forwarded(arg: &Arg) -> Option<Arg> {
    if !arg.is_any(&[opt::Xarch_, opt::Xarch_host, opt::Xarch_device]) {
        return None;
    }
    let word = arg.words.get(1)?.clone();
    parse(&ClangTable, vec![word]).ok()?.pop()
}

/// The options that some device pass gets, each with the `-Xarch_` option that reaches the same passes.
pub(crate) fn for_device_passes(
    args: &[Arg],
) -> impl DoubleEndedIterator<Item = (&BStr, Cow<'_, Arg>)> {
    let not_for_host = args.iter().filter(|arg| !arg.is(opt::Xarch_host));
    not_for_host.map(|arg| match forwarded(arg) {
        Some(option) => (arg.text(), Cow::Owned(option)),
        None => (opt::Xarch_device.spelling().into(), Cow::Borrowed(arg)),
    })
}

/// Wraps `words` in the pair of options that keeps clang from reporting them as unused.
pub(crate) fn quietly<W: Into<BString>>(words: impl IntoIterator<Item = W>) -> Vec<BString> {
    let mut all = vec![opt::start_no_unused_arguments.spelling().into()];
    all.extend(words.into_iter().map(Into::into));
    all.push(opt::end_no_unused_arguments.spelling().into());
    all
}

/// How clang will split response files. `--rsp-quoting` counts only outside a response file.
pub(crate) fn response_file_dialect(typed: &[BString]) -> Dialect {
    let choice = typed.iter().rev().find_map(|word| match word.as_slice() {
        b"--rsp-quoting=windows" => Some(Dialect::Windows),
        b"--rsp-quoting=posix" => Some(Dialect::Gnu),
        _ => None,
    });
    choice.unwrap_or(Dialect::Gnu)
}

/// A binary search over lines.
fn last_row_up_to(bound: &[u8]) -> Option<Row> {
    let bytes = OPTIONS.as_bytes();
    let (mut low, mut high) = (0, bytes.len());
    let mut best = None;
    while low < high {
        let previous_end = bytes[..(low + high) / 2].rfind_byte(b'\n');
        let start = previous_end.map_or(0, |end| end + 1);
        let line = bytes[start..].lines_with_terminator().next()?;
        let spelling = line.split_str("\t").next()?;
        if spelling <= bound {
            low = start + line.len();
            best = Some(start..low);
        } else {
            high = start;
        }
    }
    read_row(OPTIONS[best?].trim_end())
}

fn read_row(line: &'static str) -> Option<Row> {
    let mut columns = line.split('\t');
    let spelling = columns.next()?;
    let shape = match columns.next()? {
        "Flag" => Shape::Exact(0),
        "Separate" => Shape::Exact(1),
        "Joined" => Shape::Joined(0),
        "JoinedAndSeparate" => Shape::Joined(1),
        "JoinedOrSeparate" => Shape::JoinedOrSeparate,
        "RemainingArgs" => Shape::EndOfOptions,
        count => Shape::Exact(count.parse().ok()?),
    };
    let name = Name::declare(columns.next().unwrap_or(spelling));
    Some(Row::alias(spelling, shape, name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_search_agrees_with_a_scan_of_the_table() {
        let rows: Vec<Row> = OPTIONS.lines().map(|it| read_row(it).unwrap()).collect();
        assert!(rows.is_sorted_by(|a, b| a.spelling < b.spelling));
        for row in &rows {
            for word in [row.spelling.to_owned(), format!("{}z", row.spelling)] {
                let longest = rows.iter().rfind(|row| row.accepts(word.as_bytes()));
                assert_eq!(ClangTable.find(word.as_bytes()).as_ref(), longest, "{word}");
            }
        }
    }
}
