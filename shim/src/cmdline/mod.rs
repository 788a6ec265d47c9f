//! Command lines of any compiler: words, response files, a table-driven parser, and edits.

pub(crate) mod arg;
pub(crate) mod edit;
pub(crate) mod parse;
pub(crate) mod query;
pub(crate) mod response_file;
pub(crate) mod table;

// What nearly every file of the later layers uses.
pub(crate) use arg::Arg;
pub(crate) use edit::{Edit, Place};
pub(crate) use query::Query;
pub(crate) use table::Name;
