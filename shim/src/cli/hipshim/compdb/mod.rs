//! `hipshim compdb`: a compile database with the commands that clang really gets.

mod destination;
mod source;

use bstr::{BString, ByteSlice};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::backend::persona::Persona;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::machine::real::RealMachine;
use crate::base::os::Os;
use crate::base::path::Path;
use crate::base::probe::Probe;
use crate::cli::report::json;
use crate::cli::stages;
use crate::process::streams::print;
use destination::FILE_NAME;

const LAUNCHERS: [&str; 5] = ["ccache", "sccache", "distcc", "icecc", "buildcache"];

/// One command. It stays a map, so that fields we do not know keep their values and their order.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
struct Entry(Map<String, Value>);

pub fn run(
    real: &RealMachine,
    probe: &dyn Probe,
    input: &Path,
    output: Option<&std::path::Path>,
) -> Result<()> {
    let machine: &dyn Machine = real;
    let input = if machine.is_folder(input) {
        input.join(FILE_NAME)
    } else {
        input.clone()
    };
    let target = output.map(|output| choose_target(machine, output, &input));
    let target = target.transpose()?;

    let mut entries: Vec<Entry> = source::read(machine, &input)?;
    let base = machine.absolute(&input).parent();
    for (index, entry) in entries.iter_mut().enumerate() {
        if let Err(error) = entry.rewrite(real, probe, &base) {
            let file = entry.text("file").unwrap_or("no file");
            return Err(error.note(format!("in entry {} of '{input}' ({file})", index + 1)));
        }
    }

    let database = json::render(&entries)?;
    let Some(target) = target else {
        return print(database);
    };
    let written = destination::write(machine, &target, &database);
    written.map_err(|error| Diagnostic::cannot("write", &target, error))
}

fn choose_target(machine: &dyn Machine, output: &std::path::Path, input: &Path) -> Result<Path> {
    let located = destination::locate(machine, output);
    let target = located.map_err(|error| Diagnostic::cannot("write", output.display(), error))?;
    if machine.same_file(&target, input) {
        return Err(would_replace_input(input));
    }
    Ok(target)
}

fn would_replace_input(input: &Path) -> Diagnostic {
    let message =
        format!("the output would replace the input '{input}', which the build system owns");
    Diagnostic::new(message)
        .fix("write to another folder, and give that to clangd with --compile-commands-dir")
}

impl Entry {
    fn text(&self, field: &str) -> Option<&str> {
        self.0.get(field)?.as_str()
    }

    fn words(&self, os: Os) -> Result<Vec<BString>> {
        let word = |value: &Value| value.as_str().map(BString::from);
        let words = match (self.0.get("arguments"), self.text("command")) {
            (Some(Value::Array(words)), _) => words.iter().map(word).collect(),
            (None, Some(command)) => os.split_shell_words(command.as_bytes()),
            _ => None,
        };
        let message = "an entry needs \"arguments\" as a list of strings, \
                       or a \"command\" with its quotes closed";
        words.ok_or_else(|| Diagnostic::new(message))
    }

    /// Entries of other compilers stay as they are. `base` is the database's folder.
    fn rewrite(&mut self, real: &RealMachine, probe: &dyn Probe, base: &Path) -> Result<()> {
        let machine: &dyn Machine = real;
        let words = self.words(machine.os())?;
        let Some((persona, program, arguments)) = our_command(machine, &words) else {
            return Ok(());
        };
        let folder = match self.text("directory") {
            Some(folder) => machine.path(folder).within(base),
            None => base.clone(),
        };
        // That program's own prefix is what it would have searched first.
        let program = machine.resolve(&program).filter(|_| program.is_absolute());
        let there = real.seen_from(folder, program);
        let detected = stages::detect(&there, persona, arguments)?;
        let plan = detected.plan(&there, probe)?.plan;

        let mut command = vec![plan.compiler.to_word()];
        command.extend(plan.arguments.expanded());
        self.set_command(&command)
    }

    fn set_command(&mut self, command: &[BString]) -> Result<()> {
        let string = |word: &BString| word.to_str().map(Value::from);
        let Ok(arguments) = command.iter().map(string).collect() else {
            return Err(Diagnostic::new(
                "the command is not UTF-8, so JSON cannot hold it",
            ));
        };
        self.0.shift_remove("command");
        self.0.insert("arguments".to_owned(), arguments);
        Ok(())
    }
}

/// Which of our compilers a command runs, behind any launchers; its path; and its arguments.
fn our_command<'a>(
    machine: &dyn Machine,
    words: &'a [BString],
) -> Option<(Persona, Path, &'a [BString])> {
    let stem = |word: &BString| {
        let name = machine.path(word).name();
        BString::from(name.split_str(".").next().unwrap_or_default())
    };
    let is_launcher = |word: &BString| LAUNCHERS.iter().any(|launcher| stem(word) == *launcher);
    let start = words.iter().position(|word| !is_launcher(word))?;
    let program = &words[start];
    let mut personas = [Persona::Hipcc, Persona::Hipcxx].into_iter();
    let persona = personas.find(|persona| stem(program) == persona.name())?;
    Some((persona, machine.path(program), &words[start + 1..]))
}
