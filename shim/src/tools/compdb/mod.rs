//! `hipshim compdb`: a compile database with the commands that clang really gets.

mod destination;
mod entry;
mod headers;
mod source;

use std::collections::HashSet;

use bstr::{BString, ByteSlice};

use crate::backend::invoked_as::InvokedAs;
use crate::backend::own_compiler::OwnCompiler;
use crate::backend::vendor::Command;
use crate::base::{Diagnostic, Path, Result, json};
use crate::clang::includes::IncludeWalk;
use crate::machine::real::RealMachine;
use crate::machine::{Machine, Probe};
use destination::FILE_NAME;
use entry::CompileCommand;
use headers::Template;

const LAUNCHERS: [&str; 5] = ["ccache", "sccache", "distcc", "icecc", "buildcache"];

/// Rewrites entries one by one, and gathers new ones for their headers.
struct Rewriter<'a> {
    real: &'a RealMachine,
    probe: &'a dyn Probe,
    /// The database's directory.
    base: Path,
    /// The files that have an entry already.
    listed: HashSet<BString>,
    /// Each file is read once, for the first command that reaches it.
    walk: IncludeWalk,
    header_entries: Vec<CompileCommand>,
}

/// Writes the new database to `output`, or returns it if there is no `output`.
pub(crate) fn rewrite(
    real: &RealMachine,
    probe: &dyn Probe,
    input: &Path,
    output: Option<&std::path::Path>,
) -> Result<Option<String>> {
    let machine: &dyn Machine = real;
    let input = if machine.is_dir(input) {
        input.join(FILE_NAME)
    } else {
        input.clone()
    };
    let target = output.map(|output| choose_target(machine, output, &input));
    let target = target.transpose()?;

    let mut entries = source::read(machine, &input)?;
    let base = machine.absolute(&input).parent();
    let listed = entries.iter().filter_map(|it| it.file(machine, &base));
    let mut rewriter = Rewriter {
        real,
        probe,
        listed: listed.map(|file| file.to_word()).collect(),
        base,
        walk: IncludeWalk::default(),
        header_entries: Vec::new(),
    };
    for (index, entry) in entries.iter_mut().enumerate() {
        if let Err(error) = rewriter.rewrite(entry) {
            let file = entry.text("file").unwrap_or("no file");
            return Err(error.note(format!("in entry {} of '{input}' ({file})", index + 1)));
        }
    }
    entries.append(&mut rewriter.header_entries);

    let database = json::render(&entries)?;
    let Some(target) = target else {
        return Ok(Some(database));
    };
    let written = destination::write(machine, &target, &database);
    written.map_err(|error| Diagnostic::cannot("write", &target, error))?;
    Ok(None)
}

fn choose_target(machine: &dyn Machine, output: &std::path::Path, input: &Path) -> Result<Path> {
    let located = destination::locate(machine, output);
    let target = located.map_err(|error| Diagnostic::cannot("write", output.display(), error))?;
    if machine.same_file(&target, input) {
        let message =
            format!("the output would replace the input '{input}', which the build system owns");
        let fix = "write to another directory, and give that to clangd with --compile-commands-dir";
        return Err(Diagnostic::new(message).fix(fix));
    }
    Ok(target)
}

impl Rewriter<'_> {
    /// Entries of other compilers stay as they are.
    fn rewrite(&mut self, entry: &mut CompileCommand) -> Result<()> {
        let machine: &dyn Machine = self.real;
        let words = entry.words(machine.os())?;
        let dir = entry.dir(machine, &self.base);
        let Some((typed, arguments)) = behind_launchers(machine, &words) else {
            return Ok(());
        };
        let Some((invoked_as, program)) = our_compiler(machine, typed, &dir) else {
            return Ok(());
        };
        // Detect the install as the entry's compiler would, since that compiler searches its own
        // prefix first.
        let there = self.real.seen_from(dir.clone(), program);
        let toolchain = Command::parse(&there, invoked_as, arguments)?.toolchain(&there)?;
        let command = toolchain.clang_command(self.probe)?;
        entry.set_command(&[&[command.program.to_word()], &*command.arguments].concat())?;

        let Ok(hip) = &toolchain.install().hip else {
            return Ok(());
        };
        let (template, installed) = (Template::of(&command)?, hip.include_dir());
        let mut headers =
            template.new_headers(&there, &mut self.walk, &command.gpu_sources, &installed);
        headers.retain(|header| !self.listed.contains(&header.to_word()));
        for header in headers {
            let command = template.command_for(&header);
            // A header whose path JSON cannot hold is no reason to fail the sources.
            let header_entry = CompileCommand::new(&dir, &header, &command).ok();
            self.header_entries.extend(header_entry);
        }
        Ok(())
    }
}

/// The compiler of a command, and its arguments.
fn behind_launchers<'a>(
    machine: &dyn Machine,
    words: &'a [BString],
) -> Option<(&'a BString, &'a [BString])> {
    let is_launcher = |word: &BString| LAUNCHERS.iter().any(|it| stem(machine, word) == *it);
    let start = words.iter().position(|word| !is_launcher(word))?;
    words[start..].split_first()
}

/// Which of our compilers a word runs in `dir`, and its file if that is known.
fn our_compiler(
    machine: &dyn Machine,
    typed: &BString,
    dir: &Path,
) -> Option<(InvokedAs, Option<Path>)> {
    let path = machine.path(typed);
    // These names count even when the program is AMD's, or is not on this machine.
    let mut programs = [InvokedAs::Hipcc, InvokedAs::Hipcxx].into_iter();
    if let Some(invoked_as) = programs.find(|invoked_as| stem(machine, typed) == invoked_as.name())
    {
        let program = machine.resolve(&path).filter(|_| path.is_absolute());
        return Some((invoked_as, program));
    }
    let has_dir = typed.iter().any(|&byte| machine.os().is_separator(byte));
    let file = if has_dir {
        path.within(dir)
    } else {
        machine.find_program(typed)?
    };
    let own = OwnCompiler::at(machine, &file)?;
    Some((own.invoked_as, Some(own.program)))
}

fn stem(machine: &dyn Machine, word: &BString) -> BString {
    let name = machine.path(word).name();
    name.split_str(".").next().unwrap_or_default().into()
}
