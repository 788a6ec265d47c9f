//! The options that clang gets from elsewhere than its command line: config files, and
//! `CCC_OVERRIDE_OPTIONS`. We read them to plan with, and never pass them on.

mod overrides;
mod reader;
pub(crate) mod search;

use std::borrow::Cow;

use super::opt;
use super::program::Clang;
use super::table::ClangTable;
use crate::base::Result;
use crate::cmdline::parse::parse;
use crate::cmdline::table::Table;
use crate::cmdline::{Arg, Query};
use crate::machine::Machine;
use reader::Reader;
use search::{ConfigFile, ConfigSearch};

/// What one clang will make of one command.
#[derive(Default)]
pub(crate) struct Config {
    /// Each file that it will or may read, with those that they include.
    pub files: Vec<ConfigFile>,
    /// The config files' options and then the command's, after `CCC_OVERRIDE_OPTIONS`. `None` if
    /// neither changes the command.
    pub seen: Option<Vec<Arg>>,
    /// The options of the files that it may or may not read.
    pub doubtful: Vec<Arg>,
    /// Describes something that may change the command in a way that we cannot predict.
    pub unknown: Option<String>,
}

impl Config {
    /// `table` is the one that `args` were parsed with. `is_cxx` says that clang acts as `clang++`.
    pub(crate) fn read(
        machine: &dyn Machine,
        clang: &Clang,
        table: &dyn Table,
        args: &[Arg],
        is_cxx: bool,
    ) -> Result<Self> {
        let mut config = Self::default();
        let mut args = Cow::Borrowed(args);
        if let Some(edits) = &machine.settings().clang_overrides {
            let (words, not_followed) = overrides::apply(edits, &args);
            config.unknown = not_followed;
            args = Cow::Owned(parse(table, words)?);
        }

        let search = ConfigSearch::new(machine, clang, &args);
        let mut files = search.default_files(&args, is_cxx);
        for name in args.all(opt::config_EQ).map(Arg::value) {
            let found = search.named_file(name);
            if found.is_empty() {
                // This clang may have been built with a config directory that we do not know.
                config.unknown = Some(format!(
                    "the config file '{name}', which hipshim cannot find"
                ));
            }
            files.extend(found);
        }

        let mut reader = Reader::new(&search);
        let mut configured = Vec::new();
        for file in files {
            let options = reader
                .read(&file)
                .and_then(|words| parse(&ClangTable, words));
            match options {
                Ok(options) if file.is_certain => configured.extend(options),
                Ok(options) => config.doubtful.extend(options),
                Err(error) if file.is_certain => return Err(error),
                // If clang does read it, clang will say what is wrong.
                Err(_) => {}
            }
        }
        config.files = reader.read_files;
        if !configured.is_empty() || matches!(args, Cow::Owned(_)) {
            configured.extend(args.into_owned());
            config.seen = Some(configured);
        }
        Ok(config)
    }
}
