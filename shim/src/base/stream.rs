//! A source that can be read only once: standard input, or a pipe.

use bstr::BString;

/// What a plan puts in the place of `-`, on any system.
pub(crate) const STANDARD_INPUT: &str = "/dev/stdin";

/// One that several passes of a compile have to read.
#[derive(Clone)]
pub(crate) struct Stream {
    /// As the planned command has it.
    pub word: BString,
    /// As the compiler's messages should have it.
    pub name: BString,
}
