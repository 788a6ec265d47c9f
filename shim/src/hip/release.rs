//! The version of a ROCm release. HIP's version does not give it: HIP never has the release's patch
//! number, and in TheRock it has another minor version too.

use bstr::BString;

use super::own_overlay::is_overlay;
use super::root::Hip;
use super::{spack, wheels};
use crate::base::{Path, text};
use crate::machine::{Machine, pattern};

const RELEASE_FILE: &str = ".info/version";
const READ_LIMIT: usize = 64;

/// The release as a module or a Spack spec names it. If the install states none, HIP's major and minor.
pub(crate) fn name(machine: &dyn Machine, hip: &Hip, prefixes: &[Path]) -> Option<String> {
    let of_prefixes = || {
        prefixes
            .iter()
            .find_map(|it| numbers(&stated(machine, it)?))
    };
    let stated = of_root(machine, &hip.root.path).or_else(of_prefixes);
    let of_hip = hip
        .version
        .as_ref()
        .map(|it| vec![it.major.into(), it.minor.into()]);
    let numbers = stated.filter(|it| it.len() > 1).or(of_hip)?;
    Some(Vec::from_iter(numbers.iter().map(u64::to_string)).join("."))
}

pub(super) fn of_root(machine: &dyn Machine, root: &Path) -> Option<Vec<u64>> {
    // An overlay, and /opt/rocm of TheRock's packages, link the headers to a release.
    let of_headers = || {
        let headers = machine.resolve(&root.join("include/hip"))?;
        own(machine, &headers.parent().parent())
    };
    own(machine, root).or_else(of_headers)
}

fn own(machine: &dyn Machine, root: &Path) -> Option<Vec<u64>> {
    let by_dir = || {
        let dir = machine
            .resolve(root)
            .filter(|it| !is_overlay(machine, it))?;
        let is_release = [b"rocm-", b"core-"]
            .iter()
            .any(|it| dir.name().starts_with(*it));
        spack::version(&dir, spack::HIP).or(is_release.then(|| dir.name()))
    };
    let by_wheel = || Some(wheels::release_name(machine, root)?.name());
    let by_conda = || {
        Some(
            pattern::versioned(machine, &root.join("conda-meta"), "hip-runtime-amd-")
                .first()?
                .name(),
        )
    };
    numbers(
        &stated(machine, root)
            .or_else(by_dir)
            .or_else(by_wheel)
            .or_else(by_conda)?,
    )
}

fn stated(machine: &dyn Machine, root: &Path) -> Option<BString> {
    let bytes = machine.read_start(&root.join(RELEASE_FILE), READ_LIMIT)?;
    Some(text::decode(&bytes)?.as_ref().into())
}

fn numbers(name: &[u8]) -> Option<Vec<u64>> {
    let mut numbers = text::numbers(name);
    // A build number may follow.
    numbers.truncate(3);
    (!numbers.is_empty()).then_some(numbers)
}
