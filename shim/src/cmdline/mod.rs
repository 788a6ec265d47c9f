//! Command lines of any compiler: words, response files, a table-driven parser, and edits.

pub mod arg;
pub mod edit;
pub mod parse;
pub mod query;
pub mod response_file;
pub mod table;

// What nearly every file of the later layers uses.
pub use arg::Arg;
pub use edit::{Edit, Place};
pub use query::Query;
pub use table::Name;
