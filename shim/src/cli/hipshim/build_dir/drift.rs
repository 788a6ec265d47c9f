//! Compares what a compiler would use now with what CMake recorded.
//!
//! CMake keeps the compiler's path, but ours chooses its install anew on every call. CMake notices
//! nothing, so old objects and new ones are linked together.

use bstr::{BString, ByteSlice};

use super::compiler::{Compiler, Present, Record};
use super::dir::BuildDir;
use super::packages::describe;
use crate::backend::amd::rules::headers;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::origin::Origin;
use crate::base::path::Path;
use crate::base::probe::Probe;
use crate::base::{advice, text, vars};
use crate::clang::opt;
use crate::cli::stages::Detected;
use crate::cmdline::query::Query;
use crate::hip::root::MAIN_HEADER;
use crate::hip::runtime::SHARED_LIBRARY;

/// Only a compiler's own include directory has it.
const CLANG_HEADER: &str = "__clang_hip_runtime_wrapper.h";

/// One part that is no longer the same.
struct Change {
    note: String,
    /// The command that brings the old one back, if there is one.
    remedy: Option<String>,
}

/// The two sides, on the machine as the build's compiler sees it.
struct Comparison<'a> {
    machine: &'a dyn Machine,
    probe: &'a dyn Probe,
    build: &'a BuildDir,
    record: &'a Record,
    detected: &'a Detected,
}

pub fn check(probe: &dyn Probe, build: &BuildDir, compiler: &Compiler) -> Option<Diagnostic> {
    let present = compiler.present.as_ref()?;
    let machine: &dyn Machine = &present.machine;
    let variable = compiler.role.variable();
    let changes = match changes(probe, build, compiler.record.as_ref(), present) {
        Ok(changes) if changes.is_empty() => return None,
        Ok(changes) => changes,
        Err(mut error) => {
            error.message = format!("{variable} cannot build now: {}", error.message);
            error.fix.get_or_insert_with(|| build.afresh(machine, &[]));
            return Some(error);
        }
    };

    let afresh = build.afresh(machine, &[]);
    let fix = match &changes[0].remedy {
        Some(remedy) if !present.is_pinned => {
            format!("restore the variables of that time, starting with: {remedy}; or {afresh}")
        }
        _ => afresh,
    };
    let message =
        format!("the environment no longer matches the one that {variable} was configured in");
    let notes = changes.into_iter().map(|change| change.note);
    Some(Diagnostic::new(message).notes(notes).fix(fix))
}

/// The first is the likeliest cause of the others.
fn changes(
    probe: &dyn Probe,
    build: &BuildDir,
    record: Option<&Record>,
    present: &Present,
) -> Result<Vec<Change>> {
    let detected = present.detected.as_ref().map_err(Clone::clone)?;
    detected.install.hip()?;
    detected.install.clang()?;
    detected.install.bitcode()?;
    let Some(record) = record else {
        return Ok(Vec::new());
    };
    let comparison = Comparison {
        machine: &present.machine,
        probe,
        build,
        record,
        detected,
    };
    // With a directory gone, the rest of the list would point to an install that was never used.
    if let Some(change) = comparison.lost_dir() {
        return Ok(vec![change]);
    }
    let changes = [
        comparison.headers(),
        comparison.runtime(),
        comparison.clang(),
    ];
    Ok(changes.into_iter().flatten().collect())
}

impl Comparison<'_> {
    fn lost_dir(&self) -> Option<Change> {
        let mut dirs = self.record.include_dirs.iter();
        let lost = dirs.find(|dir| !self.machine.is_dir(dir))?;
        let note = format!("the include directory '{lost}' was used then, and is gone");
        Some(Change { note, remedy: None })
    }

    fn headers(&self) -> Option<Change> {
        let (machine, Detected { call, install }) = (self.machine, self.detected);
        let hip = install.hip().ok().filter(|_| self.record.shows_hip)?;
        let named = call.args.all(opt::I).chain(call.args.all(opt::isystem));
        let mut users: Vec<Path> = named.map(|arg| machine.path(arg.value())).collect();
        users.extend(headers::unbeatable_rival(machine, call, install));

        let now = hip.include_dir().join(MAIN_HEADER);
        let then = self.other_supplier(&self.record.include_dirs, &users, MAIN_HEADER, &now)?;
        let then = then.parent();
        let (old, new) = (describe(machine, &then), describe(machine, &hip.root.path));
        Some(Change {
            note: format!("then {old}; now {new}, {}", hip.root.origin),
            remedy: Some(advice::redirect(machine.os(), &hip.root.origin, &then)),
        })
    }

    fn runtime(&self) -> Option<Change> {
        let machine = self.machine;
        let runtime = self.detected.install.runtime(machine).ok()?;
        // A library of any other name is not found through the link directories.
        let now = runtime.file.filter(|file| file.name() == SHARED_LIBRARY)?;
        if !self.record.shows_hip {
            return None;
        }
        let mut flags = self.build.cache.words(machine, "CMAKE_EXE_LINKER_FLAGS");
        flags.extend(
            self.detected
                .call
                .args
                .all(opt::L)
                .map(|arg| arg.value().into()),
        );
        let dir_in = |flag: &BString| machine.path(flag.strip_prefix(b"-L").unwrap_or(flag));
        let users: Vec<Path> = flags.iter().map(dir_in).collect();

        let then = self.other_supplier(&self.record.link_dirs, &users, SHARED_LIBRARY, &now)?;
        Some(Change {
            note: format!("then the runtime in '{then}'; now {}", runtime.dir),
            remedy: Some(machine.os().set_command(vars::HIP_LIB_PATH, then.text())),
        })
    }

    /// The recorded directory that supplied the file `name`, unless that is the file that is used
    /// `now`. The directories that the user still names say nothing about the install.
    fn other_supplier(
        &self,
        recorded: &[Path],
        users: &[Path],
        name: &str,
        now: &Path,
    ) -> Option<Path> {
        let machine = self.machine;
        let has_it = |dir: &&Path| machine.is_file(&dir.join(name));
        let is_present = |dir: &Path| machine.same_file(&dir.join(name), now);
        let is_users = |dir: &Path| users.iter().any(|it| machine.same_file(it, dir));
        let mut suppliers = recorded.iter().filter(has_it);
        let then = suppliers.find(|dir| is_present(dir) || !is_users(dir))?;
        (!is_present(then)).then(|| then.clone())
    }

    fn clang(&self) -> Option<Change> {
        let machine = self.machine;
        let clang = self.detected.install.clang().ok()?;
        let old_version = self.record.clang_version.as_ref()?;
        let mut dirs = self.record.include_dirs.iter();
        let old_headers = dirs.find(|dir| machine.is_file(&dir.join(CLANG_HEADER)))?;

        let ask = |question: &str| {
            let answer = self.probe.ask(&clang.program.path, &[question.into()])?;
            answer
                .success
                .then(|| BString::from(answer.stdout.trim_ascii()))
        };
        let new_version = ask("-dumpversion")?;
        let new_headers = machine.path(ask("-print-resource-dir")?).join("include");
        // CMake leaves out the `git` of `19.0.0git`.
        let is_same_version = text::numbers(&new_version).starts_with(&text::numbers(old_version));
        let [old_file, new_file] = [old_headers, &new_headers].map(|it| it.join(CLANG_HEADER));
        let is_same_place = machine.same_file(&old_file, &new_file);
        if is_same_version && is_same_place {
            return None;
        }
        let (old, new) = (old_version.as_bstr(), &clang.program);
        Some(Change {
            note: format!("then clang {old} with '{old_headers}'; now clang {new_version}, {new}"),
            remedy: self
                .old_clang(old_headers, &new.origin)
                .filter(|_| !is_same_place),
        })
    }

    /// `headers` is `<prefix>/lib/clang/<version>/include`.
    fn old_clang(&self, headers: &Path, present: &Origin) -> Option<String> {
        let os = self.machine.os();
        let programs = headers.parent().parent().parent().parent().join("bin");
        if self.machine.is_program(&programs.join(os.program("clang"))) {
            return Some(os.set_command(vars::HIP_CLANG_PATH, programs.text()));
        }
        let is_named = matches!(present, Origin::Variable(_));
        is_named.then(|| advice::withdraw(os, present))
    }
}
