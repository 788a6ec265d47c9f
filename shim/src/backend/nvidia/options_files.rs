//! The arguments that nvcc would read by itself: from an `--options-file`, and from its variables.
//!
//! These arguments are spliced into the command, so that every rule sees them and nvcc does not
//! read them again.

use std::sync::Arc;

use bstr::{BString, ByteSlice};

use super::options::{self, value_of};
use crate::backend::invoked_as::InvokedAs;
use crate::base::quoting::Dialect;
use crate::base::{Os, Result};
use crate::cmdline::Arg;
use crate::cmdline::arg::Word;
use crate::cmdline::response_file::Expander;
use crate::machine::origin::Source;
use crate::machine::{Machine, vars};

const VARIABLES: [&str; 2] = [vars::NVCC_PREPEND_FLAGS, vars::NVCC_APPEND_FLAGS];

/// Parses the parts of one command, which share the limits on files.
pub(super) struct Reader<'a> {
    machine: &'a dyn Machine,
    invoked_as: InvokedAs,
    expander: Expander<'a>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(machine: &'a dyn Machine, invoked_as: InvokedAs) -> Self {
        let dialect = match machine.os() {
            Os::Linux => Dialect::DoubleQuotes,
            Os::Windows => Dialect::Windows,
        };
        Self {
            machine,
            invoked_as,
            expander: Expander::new(machine, dialect),
        }
    }

    /// Each options file is replaced by its arguments.
    pub(super) fn parse(&mut self, words: Vec<Word>) -> Result<Vec<Arg>> {
        parse_with_files(self.machine, self.invoked_as, &mut self.expander, words)
    }

    /// nvcc ends a word at a space outside double quotes, and leaves the quotes in it.
    pub(super) fn variable(
        &mut self,
        name: &'static str,
        value: &Option<BString>,
    ) -> Result<Vec<Arg>> {
        let Some(text) = value else {
            return Ok(Vec::new());
        };
        let mut is_quoted = false;
        let texts = text.split(|byte| {
            is_quoted ^= *byte == b'"';
            byte.is_ascii_whitespace() && !is_quoted
        });
        let word = |text: &[u8]| Word::new(text.into(), Source::Variable(name));
        self.parse(texts.filter(|it| !it.is_empty()).map(word).collect())
    }
}

fn parse_with_files(
    machine: &dyn Machine,
    invoked_as: InvokedAs,
    expander: &mut Expander,
    words: Vec<Word>,
) -> Result<Vec<Arg>> {
    let mut args = Vec::with_capacity(words.len());
    for arg in options::parse(invoked_as, words)? {
        if !arg.is(options::options_file) {
            args.push(arg);
            continue;
        }
        for name in value_of(&arg).split_str(",") {
            let path = Arc::new(machine.path(name));
            let word = |text| Word::new(text, Source::OptionsFile(Arc::clone(&path)));
            args.extend(expander.within(&path, |expander, texts| {
                let words = texts.into_iter().map(word).collect();
                parse_with_files(machine, invoked_as, expander, words)
            })?);
        }
    }
    Ok(args)
}

/// Whether the argument comes from nvcc's options file or variables, and so is already escaped for nvcc.
pub(crate) fn is_written_for_nvcc(arg: &Arg) -> bool {
    match arg.source() {
        Source::OptionsFile(_) => true,
        Source::Variable(name) => VARIABLES.contains(name),
        _ => false,
    }
}

/// Those of nvcc's variables that are set, with their values.
pub(crate) fn given_variables(
    machine: &dyn Machine,
) -> impl Iterator<Item = (&'static str, &BString)> {
    let settings = machine.settings();
    let values = [&settings.nvcc_prepend_flags, &settings.nvcc_append_flags];
    let all = VARIABLES.into_iter().zip(values);
    all.filter_map(|(name, value)| Some((name, value.as_ref()?)))
}
