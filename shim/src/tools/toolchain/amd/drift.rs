//! The parts that have changed since a CMake build was configured.

use bstr::{BString, ByteSlice};

use crate::backend::amd::Amd;
use crate::backend::amd::install::Install;
use crate::backend::amd::rules::headers;
use crate::base::{Path, Result, text};
use crate::clang::opt;
use crate::clang::program::Clang;
use crate::cmdline::Query;
use crate::hip::runtime::SHARED_LIBRARY;
use crate::machine::{Machine, Origin, Probe, advice, vars};
use crate::tools::toolchain::record::{Change, Record};

/// A header that only clang's own include directory has.
const CLANG_HEADER: &str = "__clang_hip_runtime_wrapper.h";

pub(super) fn changes(amd: &Amd, probe: &dyn Probe, record: &Record) -> Result<Vec<Change>> {
    let (machine, call, install) = amd.unpack();
    let (hip, clang) = (install.hip()?, install.clang()?);
    install.bitcode()?;
    let named_by = |name| call.args.paths(machine, name);
    let mut include_dirs: Vec<Path> = named_by(opt::I).chain(named_by(opt::isystem)).collect();
    include_dirs.extend(headers::unbeatable_rival(machine, call, install));
    let changes = [
        record.other_headers(machine, hip, &include_dirs),
        other_runtime(machine, install, record, named_by(opt::L).collect()),
        other_clang(machine, probe, clang, record),
    ];
    Ok(changes.into_iter().flatten().collect())
}

fn other_runtime(
    machine: &dyn Machine,
    install: &Install,
    record: &Record,
    users: Vec<Path>,
) -> Option<Change> {
    let runtime = install.runtime(machine).ok()?;
    // The linker searches the link directories only for the unversioned name.
    let now = runtime.file.filter(|file| file.name() == SHARED_LIBRARY)?;
    let then = record.other_library_dir(machine, SHARED_LIBRARY, &now, users)?;
    Some(Change {
        note: format!("then the runtime in '{then}'; now {}", runtime.dir),
        remedy: Some(machine.os().set_command(vars::HIP_LIB_PATH, then.text())),
    })
}

fn other_clang(
    machine: &dyn Machine,
    probe: &dyn Probe,
    clang: &Clang,
    record: &Record,
) -> Option<Change> {
    let old_version = record.compiler_version.as_ref()?;
    let mut dirs = record.include_dirs.iter();
    let old_headers = dirs.find(|dir| machine.is_file(&dir.join(CLANG_HEADER)))?;

    let ask = |question: &str| {
        let answer = probe.ask(&clang.program.path, &[question.into()])?;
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
        remedy: old_clang(machine, old_headers, &new.origin).filter(|_| !is_same_place),
    })
}

/// `headers` is `<prefix>/lib/clang/<version>/include`.
fn old_clang(machine: &dyn Machine, headers: &Path, present: &Origin) -> Option<String> {
    let os = machine.os();
    let programs = headers.parent().parent().parent().parent().join("bin");
    if machine.is_program(&programs.join(os.program("clang"))) {
        return Some(os.set_command(vars::HIP_CLANG_PATH, programs.text()));
    }
    let is_named = matches!(present, Origin::Variable(_));
    is_named.then(|| advice::withdraw(os, present))
}
