//! Which speed-ups the options of a job allow, by the table in `job_options.txt`.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use bstr::{BString, ByteSlice};

/// The options whose value is an option for LLVM.
const FOR_LLVM: [&str; 2] = ["-mllvm", "-plugin-opt="];

static TABLE: LazyLock<Table> = LazyLock::new(|| Table::parse(include_str!("job_options.txt")));

#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(windows, allow(dead_code))]
pub(crate) enum Speedup {
    /// Running the jobs ourselves.
    Jobs,
    Header,
    /// Generating code as a step of its own, for the cache or in groups.
    Halves,
    Farm,
    /// Replaying messages after an edit has moved their lines.
    MovedMessages,
    /// Compiling the code of a source as an included file, as a clang on standby does.
    IncludedSource,
}

#[derive(Clone, Copy)]
struct Row {
    spelling: &'static str,
    takes_next_word: bool,
    /// The heading of the option's section, which lists the speed-ups that it rules out.
    rules_out: &'static str,
}

#[derive(Default)]
struct Table {
    whole: HashMap<&'static [u8], Row>,
    /// The options that match as prefixes, longest first.
    starts: Vec<Row>,
}

/// The first word of a command that rules the speed-up out. `inputs` are the files that it is known to read.
pub(super) fn obstacle<'a>(
    command: &'a [BString],
    inputs: &[BString],
    speedup: Speedup,
) -> Option<&'a BString> {
    let is_open_to_any = speedup == Speedup::Jobs;
    let inputs: HashSet<&BString> = inputs.iter().collect();
    let mut words = command.iter().skip(1);
    while let Some(word) = words.next() {
        let Some(row) = TABLE.find(word) else {
            if is_open_to_any || inputs.contains(word) {
                continue;
            }
            return Some(word);
        };
        let next = row.takes_next_word.then(|| words.next()).flatten();
        if row.rules_out.contains(speedup.name()) {
            return Some(word);
        }
        let value = next.map_or(&word[row.spelling.len()..], |it| it);
        if FOR_LLVM.contains(&row.spelling) && !is_open_to_any && !names_no_file(value) {
            return Some(next.unwrap_or(word));
        }
    }
    None
}

/// Whether an option for LLVM surely names no file: its value is absent, a number or a boolean, or
/// the table lists the option.
fn names_no_file(option: &[u8]) -> bool {
    let value = option.split_once_str("=").map_or(&b"1"[..], |it| it.1);
    let is_number = value.to_str().is_ok_and(|it| it.parse::<f64>().is_ok());
    let is_truth_value =
        value.eq_ignore_ascii_case(b"true") || value.eq_ignore_ascii_case(b"false");
    // LLVM takes one dash or two.
    let is_listed = || {
        TABLE
            .find(&option[usize::from(option.starts_with(b"--"))..])
            .is_some_and(|it| it.spelling.ends_with('='))
    };
    option.starts_with(b"-") && (is_number || is_truth_value || is_listed())
}

impl Speedup {
    fn name(self) -> &'static str {
        match self {
            Self::Jobs => "jobs",
            Self::Header => "header",
            Self::Halves => "halves",
            Self::Farm => "farm",
            Self::MovedMessages => "moved-messages",
            Self::IncludedSource => "included-source",
        }
    }
}

impl Table {
    fn parse(text: &'static str) -> Self {
        let mut table = Self::default();
        let mut rules_out = "";
        for line in text.lines().filter(|it| !it.starts_with('#')) {
            if line.starts_with('[') {
                rules_out = line;
                continue;
            }
            for entry in line.split_whitespace() {
                let row = Row {
                    spelling: entry.trim_end_matches([':', '*']),
                    takes_next_word: entry.ends_with(':'),
                    rules_out,
                };
                match entry.ends_with(['=', '*']) {
                    true => table.starts.push(row),
                    false => drop(table.whole.insert(row.spelling.as_bytes(), row)),
                }
            }
        }
        table
            .starts
            .sort_by_key(|row| std::cmp::Reverse(row.spelling.len()));
        table
    }

    fn find(&self, word: &[u8]) -> Option<Row> {
        let by_start = || {
            self.starts
                .iter()
                .find(|row| word.starts_with_str(row.spelling))
        };
        self.whole.get(word).or_else(by_start).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::words;

    #[test]
    fn an_option_is_in_the_way_if_its_row_says_so_or_it_has_none() {
        for (options, speedup, expected) in [
            ("-O2 -Wall -D -Rpass -x hip k.hip", Speedup::Halves, None),
            ("-Wall -Weverything", Speedup::Header, Some("-Weverything")),
            ("-Weverything -Rpass=a", Speedup::Halves, Some("-Rpass=a")),
            ("-fnovelty", Speedup::Farm, Some("-fnovelty")),
            (
                "-fnovelty -ftime-trace=t",
                Speedup::Jobs,
                Some("-ftime-trace=t"),
            ),
            (
                "-mllvm -a -mllvm --b=7 -mllvm -c=true",
                Speedup::Halves,
                None,
            ),
            (
                "-mllvm --misched=ilpmax -plugin-opt=-mattr=+xnack",
                Speedup::Halves,
                None,
            ),
            ("-mllvm -use=file", Speedup::Halves, Some("-use=file")),
            ("-mllvm -use -mllvm file", Speedup::Halves, Some("file")),
            (
                "-plugin-opt=sample-profile=1",
                Speedup::Halves,
                Some("-plugin-opt=sample-profile=1"),
            ),
            ("-shared more.o", Speedup::Halves, Some("more.o")),
        ] {
            let command = words(&format!("tool {options}"));
            let found = obstacle(&command, &["k.hip".into()], speedup);
            assert_eq!(found.map(|it| it.to_str().unwrap()), expected, "{options}");
        }
    }
}
