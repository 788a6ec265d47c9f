//! What we know about clang: its options, its abilities, its jobs and its dependency files.

pub mod capabilities;
pub mod config;
pub mod device_rules;
#[cfg_attr(windows, allow(dead_code))]
pub mod directives;
#[cfg_attr(windows, allow(dead_code))]
pub mod graph;
pub mod includes;
#[cfg_attr(windows, allow(dead_code))]
pub mod job;
pub mod job_options;
pub mod language;
pub mod listing;
#[cfg_attr(windows, allow(dead_code))]
pub mod make_rule;
pub mod opt;
pub mod program;
pub mod runtimes;
pub mod summary;
pub mod table;
#[cfg(unix)]
pub mod tokens;
pub mod triple;
pub mod words;
