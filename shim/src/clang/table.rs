//! How each option takes its values.
//!
//! Clang's table is searched in place, as sorted text: an array of 2,800 string slices would have
//! to be relocated at every start.

use bstr::ByteSlice;

/// Made by `scripts/generate-options.sh`.
const CLANG_OPTIONS: &str = include_str!("options.tsv");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Spelled exactly, and followed by this many values.
    Exact(usize),
    /// Has a value in the same word, and is followed by this many more.
    Joined(usize),
    JoinedOrSeparate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row {
    pub spelling: &'static str,
    pub shape: Shape,
    pub name: &'static str,
}

const fn own(spelling: &'static str, shape: Shape) -> Row {
    Row {
        spelling,
        shape,
        name: spelling,
    }
}

/// AMD's clang has this one; we supply it for the others.
pub const PARALLEL_JOBS: Row = own("-parallel-jobs=", Shape::Joined(0));

/// Options of hipcc that clang lacks. The first match wins.
pub const HIPCC_OPTIONS: &[Row] = &[
    own("--genco", Shape::Exact(0)),
    own("--short-version", Shape::Exact(0)),
    own("--cxxflags", Shape::Exact(0)),
    own("--ldflags", Shape::Exact(0)),
    own("-use-staticlib", Shape::Exact(0)),
    own("-use-sharedlib", Shape::Exact(0)),
    own("--hipcc-func-supp", Shape::Exact(0)),
    own("--hipcc-no-func-supp", Shape::Exact(0)),
    own("--hipcc-verbose=", Shape::Joined(0)),
    own("--hipcc", Shape::Joined(0)),
    own("--amdhsa-code-object-version=", Shape::Joined(0)),
    Row {
        spelling: "--amdgpu-target=",
        shape: Shape::Joined(0),
        name: "--offload-arch=",
    },
    Row {
        spelling: "-h",
        shape: Shape::Exact(0),
        name: "-help",
    },
    PARALLEL_JOBS,
];

impl Row {
    pub fn accepts(&self, word: &[u8]) -> bool {
        match self.shape {
            Shape::Exact(_) => word == self.spelling.as_bytes(),
            _ => word.starts_with_str(self.spelling),
        }
    }

    /// How many of the following words belong to `word`.
    pub fn values_after(&self, word: &[u8]) -> usize {
        match self.shape {
            Shape::Exact(count) | Shape::Joined(count) => count,
            Shape::JoinedOrSeparate => usize::from(word.len() == self.spelling.len()),
        }
    }

    fn from_line(line: &'static str) -> Option<Self> {
        let mut columns = line.split('\t');
        let spelling = columns.next()?;
        let shape = match columns.next()? {
            "Flag" | "RemainingArgs" => Shape::Exact(0),
            "Separate" => Shape::Exact(1),
            "Joined" => Shape::Joined(0),
            "JoinedAndSeparate" => Shape::Joined(1),
            "JoinedOrSeparate" => Shape::JoinedOrSeparate,
            count => Shape::Exact(count.parse().ok()?),
        };
        Some(Self {
            spelling,
            shape,
            name: columns.next().unwrap_or(spelling),
        })
    }
}

/// The longest of clang's options that accepts `word`, which is clang's own rule.
pub fn find_clang_option(word: &[u8]) -> Option<Row> {
    let mut bound = word;
    while !bound.is_empty() {
        let row = last_row_up_to(bound)?;
        if row.accepts(word) {
            return Some(row);
        }
        // Any shorter match is a prefix of both.
        let shared = row
            .spelling
            .bytes()
            .zip(bound)
            .take_while(|(ours, theirs)| ours == *theirs)
            .count();
        bound = &bound[..shared.min(row.spelling.len() - 1)];
    }
    None
}

fn last_row_up_to(bound: &[u8]) -> Option<Row> {
    let bytes = CLANG_OPTIONS.as_bytes();
    let (mut low, mut high) = (0, bytes.len());
    let mut best = None;
    while low < high {
        let start = bytes[..(low + high) / 2]
            .rfind_byte(b'\n')
            .map_or(0, |end| end + 1);
        let line = bytes[start..].lines_with_terminator().next()?;
        if line.split_str("\t").next()? <= bound {
            low = start + line.len();
            best = Some(start..low);
        } else {
            high = start;
        }
    }
    Row::from_line(CLANG_OPTIONS[best?].trim_end())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_search_agrees_with_a_scan_of_the_table() {
        let rows: Vec<Row> = CLANG_OPTIONS
            .lines()
            .map(|line| Row::from_line(line).unwrap())
            .collect();
        assert!(rows.is_sorted_by(|a, b| a.spelling < b.spelling));
        for row in &rows {
            for word in [row.spelling.to_owned(), format!("{}z", row.spelling)] {
                let longest = rows.iter().rfind(|row| row.accepts(word.as_bytes()));
                assert_eq!(
                    find_clang_option(word.as_bytes()).as_ref(),
                    longest,
                    "{word}"
                );
            }
        }
    }
}
