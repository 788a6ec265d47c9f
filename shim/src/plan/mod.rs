//! The command that will run, with the reason for everything in it.

use std::rc::Rc;

use bstr::{BString, ByteSlice};

use crate::backend::amd::gpu::selection::Selection;
use crate::backend::amd::install::{Install, mismatch};
use crate::backend::amd::invocation::Invocation;
use crate::backend::amd::rules;
use crate::backend::amd::rules::device_code::DeviceCode;
use crate::backend::amd::rules::{Context, Edit, Place};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::path::Path;
use crate::base::vars;
use crate::clang::program::Clang;
use crate::cmdline::arg::{Arg, Shorthand};
use crate::cmdline::query::{Phase, Query};
use crate::execute::Speedup;

pub struct Plan {
    pub launcher: Option<Path>,
    pub compiler: Path,
    words: Vec<(BString, Option<Rc<Shorthand>>)>,
    /// Variables that the compiler gets in addition to ours.
    pub environment: Vec<(&'static str, BString)>,
    /// Each edit, after the name of its rule.
    pub edits: Vec<(&'static str, Edit)>,
    pub warnings: Vec<Diagnostic>,
    pub targets: Option<Selection>,
    pub device_code: DeviceCode,
    pub speedup: Speedup,
}

impl Plan {
    pub fn make(machine: &dyn Machine, call: &Invocation, install: &Install) -> Result<Self> {
        let clang = required_clang(call, install)?;
        let launcher = find_launcher(machine)?;
        let targets = (call.builds_device() || call.links_device_code())
            .then(|| Selection::read(machine, call, install));
        let device_code = DeviceCode::decide(machine, call, install, targets.as_ref())?;
        let speedup = Speedup::decide(machine, call, clang, launcher.is_some())?;
        let context = Context {
            machine,
            call,
            install,
            clang,
            targets: targets.as_ref(),
            device_code: &device_code,
        };

        let mut edits = Vec::new();
        for (name, rule) in rules::RULES {
            edits.extend(rule(&context)?.into_iter().map(|edit| (*name, edit)));
        }
        edits.extend(speedup.edits(call).map(|edit| ("parallel jobs", edit)));
        edits.extend(
            dissolve_separator(call, &edits)
                .into_iter()
                .map(|edit| ("separator", edit)),
        );
        edits.sort_by_key(|(_, edit)| order(edit.place));

        Ok(Self {
            launcher,
            compiler: clang.program.path.clone(),
            words: apply(&call.args, &edits),
            environment: search_path(machine, install, clang)
                .map(|path| (vars::PATH, path))
                .into_iter()
                .collect(),
            warnings: warnings(&context)?,
            edits,
            targets,
            device_code,
            speedup,
        })
    }

    /// Clang's arguments, with every response file written out.
    pub fn expanded_arguments(&self) -> Vec<BString> {
        self.words.iter().map(|(text, _)| text.clone()).collect()
    }

    /// Clang's arguments. A response file that no rule touched stays a file.
    pub fn arguments(&self) -> Vec<BString> {
        let file_of =
            |(_, shorthand): &(BString, Option<Rc<Shorthand>>)| shorthand.as_ref().map(Rc::as_ptr);
        let mut arguments = Vec::new();
        for run in self
            .words
            .chunk_by(|first, second| file_of(first) == file_of(second))
        {
            match &run[0].1 {
                Some(shorthand) if shorthand.length == run.len() => {
                    arguments.push(shorthand.text.clone())
                }
                _ => arguments.extend(run.iter().map(|(text, _)| text.clone())),
            }
        }
        arguments
    }

    /// The launcher, if any, and the compiler.
    pub fn programs(&self) -> Vec<BString> {
        self.launcher
            .iter()
            .chain([&self.compiler])
            .map(|path| path.to_word())
            .collect()
    }

    pub fn command(&self) -> Vec<BString> {
        [self.programs(), self.arguments()].concat()
    }
}

/// A missing HIP is reported first, since it is usually the cause of the other missing parts.
fn required_clang<'a>(call: &Invocation, install: &'a Install) -> Result<&'a Clang> {
    let needs_hip = (call.compiles_hip() && call.wants_gpu_headers())
        || (call.links_runtime() && install.request.library.is_none());
    match (&install.hip, &install.clang) {
        (Err(hip), Err(clang)) if needs_hip => {
            Err(hip.clone().note(format!("also: {}", clang.message)))
        }
        (Err(hip), _) if needs_hip => Err(hip.clone()),
        _ => install.clang(),
    }
}

fn warnings(context: &Context) -> Result<Vec<Diagnostic>> {
    let Context {
        machine,
        call,
        install,
        ..
    } = *context;
    let checks_mix = machine.settings().warns_of_mismatch.clone()?;
    // Build systems discard a query's answer when anything is on stderr.
    if call.phase == Phase::Query || call.args.has("-w") {
        return Ok(Vec::new());
    }
    let mix = (checks_mix && call.compiles_hip())
        .then(|| {
            mismatch::check(
                machine,
                install,
                rules::unbeatable_rival(machine, call, install).as_ref(),
            )
        })
        .flatten();
    let runtime = (checks_mix && mix.is_none())
        .then(|| rules::rival_runtime(context))
        .flatten();
    Ok(install
        .request
        .warnings
        .iter()
        .cloned()
        .chain(rules::warnings(context))
        .chain(mix)
        .chain(runtime)
        .collect())
}

fn find_launcher(machine: &dyn Machine) -> Result<Option<Path>> {
    let Some(named) = machine.path_variable(vars::HIP_CLANG_LAUNCHER) else {
        return Ok(None);
    };
    let is_path = named
        .path
        .text()
        .iter()
        .any(|&byte| machine.os().is_separator(byte));
    let found = if is_path {
        Some(named.path.clone()).filter(|path| machine.is_program(path))
    } else {
        machine.find_program(named.path.text())
    };
    found.map(Some).ok_or_else(|| {
        Diagnostic::new(format!("cannot find the launcher {named}"))
            .note("it must be one program, by its path or its name on PATH, with no arguments")
            .fix(format!(
                "correct it, or {}",
                machine.os().unset_command(vars::HIP_CLANG_LAUNCHER)
            ))
    })
}

/// Windows finds DLLs and clang's helpers through `PATH`, and the SDK does not put itself there.
fn search_path(machine: &dyn Machine, install: &Install, clang: &Clang) -> Option<BString> {
    if !machine.os().is_windows() {
        return None;
    }
    let mut folders = vec![clang.program.path.parent()];
    folders.extend(install.hip.iter().map(|hip| hip.root.path.join("bin")));
    folders.dedup();
    let entries = folders
        .iter()
        .map(|folder| machine.absolute(folder).to_word())
        .chain(machine.variable(vars::PATH));
    Some(bstr::join(";", entries).into())
}

/// Everything after `--` is an input, so it has to go when an option must follow it.
fn dissolve_separator(call: &Invocation, edits: &[(&'static str, Edit)]) -> Vec<Edit> {
    let Some(separator) = call.args.iter().position(|arg| arg.name() == "--") else {
        return Vec::new();
    };
    let rest = || call.args.iter().enumerate().skip(separator + 1);
    let is_after = |(_, edit): &(&str, Edit)| order(edit.place) > order(Place::Instead(separator));
    if !edits.iter().any(is_after) && rest().all(|(_, arg)| arg.is_input()) {
        return Vec::new();
    }
    let dashed = rest()
        .filter(|(_, arg)| arg.is_input() && arg.text().starts_with_str("-") && arg.text() != "-");
    let as_path = |(index, arg): (usize, &Arg)| {
        Place::Instead(index).put(
            [[b"./", arg.text().as_bytes()].concat()],
            "still an input without --",
        )
    };
    [Edit::remove(separator, "options have to follow the inputs")]
        .into_iter()
        .chain(dashed.map(as_path))
        .collect()
}

fn order(place: Place) -> (usize, u8) {
    match place {
        Place::Front => (0, 0),
        Place::Before(index) => (index, 1),
        Place::Instead(index) => (index, 2),
        Place::Back => (usize::MAX, 0),
    }
}

/// Merges edits, which are sorted by place, with the user's arguments.
fn apply(args: &[Arg], edits: &[(&'static str, Edit)]) -> Vec<(BString, Option<Rc<Shorthand>>)> {
    let added = |edit: &Edit| edit.words.clone().into_iter().map(|word| (word, None));
    let mut edits = edits.iter().map(|(_, edit)| edit).peekable();
    let mut words = Vec::new();
    for (index, arg) in args.iter().enumerate() {
        let mut is_replaced = false;
        while let Some(edit) = edits.next_if(|edit| order(edit.place).0 == index) {
            is_replaced |= edit.place == Place::Instead(index);
            words.extend(added(edit));
        }
        if !is_replaced {
            words.extend(
                arg.words
                    .iter()
                    .map(|word| (word.text.clone(), word.shorthand.clone())),
            );
        }
    }
    words.extend(edits.flat_map(added));
    words
}
