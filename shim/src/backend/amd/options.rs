//! The options that a command for AMD may have.

use super::nvcc_spellings;
use crate::backend::hipcc_options;
use crate::backend::invoked_as::InvokedAs;
use crate::clang::table::ClangTable;
use crate::cmdline::table::{Row, Table};

/// The options of the program that was invoked, which take precedence over clang's.
pub(crate) struct Options(pub InvokedAs);

impl Table for Options {
    fn find(&self, word: &[u8]) -> Option<Row> {
        let own = hipcc_options::find(self.0, word);
        let of_nvcc = || nvcc_spellings::find(word).filter(|_| self.0 == InvokedAs::Hipcc);
        own.or_else(of_nvcc).or_else(|| ClangTable.find(word))
    }
}
