//! A source that can be read only once: standard input, or a pipe.

use bstr::BString;

/// What a plan puts in the place of `-`, on any system.
pub(crate) const STANDARD_INPUT: &str = "/dev/stdin";

/// A stream that several passes of a compile have to read.
#[derive(Clone)]
pub(crate) struct Stream {
    /// The word that stands for the stream in the planned command.
    pub word: BString,
    /// The file name that the compiler's messages should show.
    pub name: BString,
}
