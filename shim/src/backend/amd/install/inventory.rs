//! Every HIP install that can be found, and the choice among them by `HIPSHIM_VERSION`.

use std::cmp::Reverse;

use super::request::Request;
use super::{failure, mismatch};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::origin::Guess;
use crate::base::origin::{Origin, Sourced};
use crate::base::pattern;
use crate::base::vars;
use crate::clang::program::Clang;
use crate::hip::candidates;
use crate::hip::candidates::Search;
use crate::hip::root::Hip;
use crate::hip::version::Version;

pub struct Entry {
    pub root: Sourced,
    pub hip: Hip,
}

fn pinned_clang(machine: &dyn Machine, request: &Request) -> Option<Clang> {
    Clang::plain_in(machine, request.clang.as_ref()?)
}

/// Named installs first, then the candidates. An install that is reached twice is listed once.
pub fn all(machine: &dyn Machine, request: &Request) -> Vec<Entry> {
    let clang = pinned_clang(machine, request);
    let search = Search {
        machine,
        request,
        clang: clang.as_ref(),
    };
    let mut roots: Vec<Sourced> = request
        .hip
        .iter()
        .chain(&request.rocm)
        .cloned()
        .chain(search.candidates())
        .collect();
    let stores = roots
        .iter()
        .filter(|root| candidates::spack_version(&root.path, "hip").is_some());
    let neighbours: Vec<_> = stores
        .flat_map(|root| pattern::versioned(machine, &root.path.parent(), "hip-"))
        .collect();
    roots.extend(
        neighbours
            .into_iter()
            .map(|path| Sourced::guess(path, Guess::SpackStore)),
    );

    let mut entries: Vec<Entry> = Vec::new();
    for root in roots {
        let named = || {
            Some(Hip::named(machine, root.clone()))
                .filter(|hip| !root.origin.is_guess() && hip.version.is_some())
        };
        let Some(hip) = Hip::in_root(machine, &root).or_else(named) else {
            continue;
        };
        if !entries
            .iter()
            .any(|entry| is_same(machine, &entry.hip, &hip))
        {
            entries.push(Entry { root, hip });
        }
    }
    entries
}

/// A root whose folders are links into another one is the same install.
pub fn is_same(machine: &dyn Machine, first: &Hip, second: &Hip) -> bool {
    ["", "include"]
        .iter()
        .any(|part| machine.same_file(&first.root.path.join(part), &second.root.path.join(part)))
}

/// Checks what the user named against `HIPSHIM_VERSION`, or names the newest install that matches.
pub fn apply_wanted_version(machine: &dyn Machine, request: &mut Request) -> Result<()> {
    let Some(wanted) = request.wanted_version.clone() else {
        return Ok(());
    };
    let refuse = |problem: String, fix: String| {
        let wanted: Vec<String> = wanted.iter().map(u64::to_string).collect();
        let describe = |entry: Entry| {
            Some(format!(
                "found HIP {} in '{}'",
                entry.hip.version?, entry.root.path
            ))
        };
        Diagnostic::new(format!("HIPSHIM_VERSION={} {problem}", wanted.join(".")))
            .notes(all(machine, request).into_iter().filter_map(describe))
            .fix(fix)
    };
    let conflict = |named: &Sourced, version: Option<Version>| {
        let version = version.map_or("of unknown version".to_owned(), |version| {
            format!("HIP {version}")
        });
        refuse(
            format!("does not match {named}, which is {version}"),
            crate::base::advice::withdraw(machine.os(), &named.origin),
        )
    };

    for (index, root) in request.hip.iter().chain(&request.rocm).enumerate() {
        let version = Hip::in_named_root(machine, root).version;
        // Beside a named HIP, the ROCm root may hold just the device libraries.
        if !version
            .as_ref()
            .map_or(index > 0, |version| version.starts_with(&wanted))
        {
            return Err(conflict(root, version));
        }
    }
    let clang_release = pinned_clang(machine, request)
        .and_then(|it| Some((mismatch::release_of_clang(machine, &it)?, it.program)));
    let bitcode_release = request
        .bitcode
        .clone()
        .and_then(|it| Some((mismatch::release_around(machine, &it.path)?, it)));
    for (version, named) in clang_release.into_iter().chain(bitcode_release) {
        if !version.starts_with(&wanted[..wanted.len().min(2)]) {
            return Err(conflict(&named, Some(version)));
        }
    }
    if request.hip.is_some() || request.rocm.is_some() {
        return Ok(());
    }

    let matches = |entry: &Entry| {
        entry
            .hip
            .version
            .as_ref()
            .is_some_and(|version| version.starts_with(&wanted))
    };
    let newness = |entry: &Entry| {
        Reverse(
            entry
                .hip
                .version
                .as_ref()
                .map(|it| (it.release(), it.patch)),
        )
    };
    let Some(newest) = all(machine, request)
        .into_iter()
        .filter(matches)
        .min_by_key(newness)
    else {
        let fix = format!(
            "ask for an installed version, or {}",
            machine.os().unset_command(vars::HIPSHIM_VERSION)
        );
        return Err(refuse("matches no install".to_owned(), fix));
    };
    failure::check_unambiguous(machine, &newest.root)?;
    request.rocm = Some(Sourced {
        path: newest.root.path,
        origin: Origin::Variable(vars::HIPSHIM_VERSION),
    });
    Ok(())
}
