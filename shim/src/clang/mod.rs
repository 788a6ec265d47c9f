//! What we know about clang: its options, its abilities, its jobs and its dependency files.

pub(crate) mod capabilities;
pub(crate) mod config;
pub(crate) mod device_rules;
#[cfg_attr(windows, allow(dead_code))]
pub(crate) mod directives;
#[cfg_attr(windows, allow(dead_code))]
pub(crate) mod graph;
pub(crate) mod includes;
#[cfg_attr(windows, allow(dead_code))]
pub(crate) mod job;
pub(crate) mod job_options;
pub(crate) mod language;
#[cfg_attr(windows, allow(dead_code))]
pub(crate) mod listing;
#[cfg_attr(windows, allow(dead_code))]
pub(crate) mod make_rule;
pub(crate) mod opt;
pub(crate) mod program;
pub(crate) mod runtimes;
pub(crate) mod summary;
pub(crate) mod table;
#[cfg(unix)]
pub(crate) mod tokens;
pub(crate) mod triple;
#[cfg_attr(windows, allow(dead_code))]
pub(crate) mod words;
