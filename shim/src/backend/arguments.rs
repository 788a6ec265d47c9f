//! The user's arguments from every source: the command line, response files and hipcc's variables.

use bstr::BString;

use super::invoked_as::InvokedAs;
use crate::base::{Diagnostic, Result};
use crate::clang::summary::Phase;
use crate::clang::table;
use crate::cmdline::arg::Word;
use crate::cmdline::response_file::Expander;
use crate::cmdline::{Arg, Name, Query};
use crate::machine::origin::Source;
use crate::machine::{Machine, vars};

/// The parsed arguments, by source.
pub(super) struct Arguments {
    typed: Vec<Arg>,
    compile_flags: Vec<Arg>,
    link_flags: Vec<Arg>,
}

/// The arguments of the append variables that do not apply to this command.
#[derive(Default)]
pub(super) struct Unapplied(Vec<Arg>);

impl Arguments {
    /// `parse` gets the words of one source, with its response files expanded.
    pub(super) fn read(
        machine: &dyn Machine,
        invoked_as: InvokedAs,
        typed: &[BString],
        mut parse: impl FnMut(Vec<Word>) -> Result<Vec<Arg>>,
    ) -> Result<Self> {
        let settings = machine.settings();
        let mut expander = Expander::new(machine, table::response_file_dialect(typed));
        let typed = parse(expander.expand(typed, &Source::CommandLine)?)?;
        let mut read_variable = |name: &'static str, value: &Option<BString>| {
            let (InvokedAs::Hipcc, Some(text)) = (invoked_as, value) else {
                return Ok(Vec::new());
            };
            let Some(words) = machine.os().split_shell_words(text) else {
                let message = format!("{name} has an open quote or ends in a backslash");
                return Err(Diagnostic::new(message).note(format!("its value is: {text}")));
            };
            parse(expander.expand(&words, &Source::Variable(name))?)
        };
        Ok(Self {
            typed,
            compile_flags: read_variable(
                vars::HIPCC_COMPILE_FLAGS_APPEND,
                &settings.compile_flags_append,
            )?,
            link_flags: read_variable(vars::HIPCC_LINK_FLAGS_APPEND, &settings.link_flags_append)?,
        })
    }

    /// Calls `append` with the arguments of each source that applies. It returns the command's
    /// phase so far, and whether the command compiles.
    pub(super) fn apply(
        self,
        mut append: impl FnMut(Vec<Arg>) -> Result<(Phase, bool)>,
    ) -> Result<Unapplied> {
        let mut unapplied = Vec::new();
        let (mut phase, compiles) = append(self.typed)?;
        if compiles {
            (phase, _) = append(self.compile_flags)?;
        } else {
            unapplied.extend(self.compile_flags);
        }
        if phase == Phase::Link {
            append(self.link_flags)?;
        } else {
            unapplied.extend(self.link_flags);
        }
        Ok(Unapplied(unapplied))
    }
}

impl Unapplied {
    /// A flag that chooses the install counts even in a variable that does not apply, so that
    /// compiles, links and queries use the same install.
    pub(super) fn install_flag<'a>(
        &'a self,
        name: Name,
        in_command: Option<&'a Arg>,
    ) -> Option<&'a Arg> {
        let arg = in_command.or_else(|| self.0.last_of(&[name]))?;
        (!arg.value().is_empty()).then_some(arg)
    }
}
