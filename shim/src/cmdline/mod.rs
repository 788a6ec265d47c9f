//! Command lines of any compiler: words, response files, a table-driven parser, and edits.

pub mod arg;
pub mod edit;
pub mod parse;
pub mod query;
pub mod response_file;
pub mod table;
