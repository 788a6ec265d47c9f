//! `hipshim compdb`: a compile database with the commands that clang really gets.
#![allow(clippy::disallowed_methods)]

use std::io::Write;

use bstr::{BString, ByteSlice};
use serde_json::{Map, Value};

use super::print;
use crate::backend::amd::install::Install;
use crate::backend::amd::invocation::Invocation;
use crate::backend::persona::Persona;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::machine::real::RealMachine;
use crate::base::path::Path;
use crate::base::text;
use crate::plan::Plan;

const MAX_BYTES: usize = 1 << 30;
const LAUNCHERS: [&str; 5] = ["ccache", "sccache", "distcc", "icecc", "buildcache"];

pub fn run(machine: &dyn Machine, input: &Path, output: Option<Path>) -> Result<()> {
    let input = if machine.is_folder(input) {
        input.join("compile_commands.json")
    } else {
        input.clone()
    };
    if output
        .as_ref()
        .is_some_and(|output| machine.same_file(output, &input))
    {
        return Err(Diagnostic::new(format!(
            "the output would replace the input '{input}', which the build system owns"
        ))
        .fix("write to another folder, and give that to clangd with --compile-commands-dir"));
    }
    let mut entries = read(machine, &input)
        .map_err(|cause| Diagnostic::cannot("read compile database", &input, cause))?;
    let base = machine.absolute(&input).parent();
    for (index, entry) in entries.iter_mut().enumerate() {
        rewrite(machine, &base, entry).map_err(|error| {
            let file = entry
                .get("file")
                .and_then(Value::as_str)
                .unwrap_or("no file");
            error.note(format!("in entry {} of '{input}' ({file})", index + 1))
        })?;
    }
    let database = format!("{:#}\n", Value::from(entries));
    match output {
        None => print(database),
        Some(output) => write(machine, &output, &database)
            .map_err(|error| Diagnostic::cannot("write", &output, error)),
    }
}

fn read(
    machine: &dyn Machine,
    input: &Path,
) -> std::result::Result<Vec<Map<String, Value>>, String> {
    let bytes = machine
        .read_stream(input, MAX_BYTES)
        .map_err(|error| error.to_string())?;
    if bytes.len() == MAX_BYTES {
        return Err("it is 1 GiB or larger".to_owned());
    }
    let content = text::decode(&bytes).ok_or("it is not valid UTF-16")?;
    serde_json::from_slice(&content).map_err(|error| error.to_string())
}

/// Through a rename, so that an editor never reads half a file.
fn write(machine: &dyn Machine, output: &Path, content: &str) -> std::io::Result<()> {
    let target = machine.resolve(output).unwrap_or_else(|| output.clone());
    if machine.kind(&target).is_some() && !machine.is_file(&target) {
        return std::fs::write(target.to_native(), content);
    }
    std::fs::create_dir_all(target.parent().to_native())?;
    let mut file = super::new_file_in(&target.parent())?;
    file.write_all(content.as_bytes())?;
    file.persist(target.to_native())?;
    Ok(())
}

fn words_of(machine: &dyn Machine, entry: &Map<String, Value>) -> Result<Vec<BString>> {
    let words = match (entry.get("arguments"), entry.get("command")) {
        (Some(Value::Array(words)), _) => words
            .iter()
            .map(|word| word.as_str().map(BString::from))
            .collect(),
        (None, Some(Value::String(command))) => machine.os().split_shell_words(command.as_bytes()),
        _ => None,
    };
    words.ok_or_else(|| {
        Diagnostic::new("an entry needs \"arguments\" as a list of strings, or a \"command\" with its quotes closed")
    })
}

/// Entries of other compilers stay as they are.
fn rewrite(machine: &dyn Machine, base: &Path, entry: &mut Map<String, Value>) -> Result<()> {
    let words = words_of(machine, entry)?;
    let stem = |word: &BString| {
        machine
            .path(word)
            .name()
            .split_str(".")
            .next()
            .map(BString::from)
            .unwrap_or_default()
    };
    let mut words = words
        .into_iter()
        .skip_while(|word| LAUNCHERS.iter().any(|launcher| stem(word) == *launcher));
    let Some(program) = words.next() else {
        return Ok(());
    };
    let Some(persona) = [Persona::Hipcc, Persona::Hipcxx]
        .into_iter()
        .find(|persona| stem(&program) == persona.name())
    else {
        return Ok(());
    };
    let folder = entry
        .get("directory")
        .and_then(Value::as_str)
        .map_or_else(|| base.clone(), |folder| machine.path(folder).within(base));
    // That program's own prefix is what it would have searched first.
    let program = Some(machine.path(&program))
        .filter(Path::is_absolute)
        .and_then(|program| machine.resolve(&program));
    let there: &dyn Machine = &RealMachine::new().seen_from(folder, program);
    let call = Invocation::read(there, persona, &words.collect::<Vec<BString>>())?;
    let plan = Plan::make(there, &call, &Install::for_call(there, &call)?)?;
    let command = [plan.compiler.to_word()]
        .into_iter()
        .chain(plan.arguments.expanded());
    let command: Option<Value> = command
        .map(|word| word.to_str().ok().map(Value::from))
        .collect();
    entry.shift_remove("command");
    entry.insert(
        "arguments".to_owned(),
        command
            .ok_or_else(|| Diagnostic::new("the command is not UTF-8, so JSON cannot hold it"))?,
    );
    Ok(())
}
