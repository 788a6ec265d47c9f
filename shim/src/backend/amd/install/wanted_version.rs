//! A compiler and device libraries that are named must fit `HIPSHIM_VERSION` too.

use super::release;
use crate::backend::install::Request;
use crate::base::Result;
use crate::hip::version::Version;
use crate::hip::wanted::Wanted;
use crate::machine::Sourced;

/// Compares only the major and minor version, which are all that a compiler or bitcode shares with HIP.
pub(super) fn check_named_parts(wanted: &Wanted, request: &Request) -> Result<()> {
    let machine = wanted.machine;
    let wanted_release = &wanted.numbers[..wanted.numbers.len().min(2)];
    let check = |part: &Sourced, version: Option<Version>| match version {
        Some(version)
            if !version.starts_with(wanted_release)
                && !wanted.is_hip_of_wanted_release(&version) =>
        {
            Err(wanted.conflict(part, Some(version)))
        }
        _ => Ok(()),
    };
    if let Some(clang) = request.pinned_clang(machine) {
        check(&clang.program, release::of_clang(machine, &clang))?;
    }
    if let Some(dir) = &request.bitcode {
        check(dir, release::around(machine, &dir.path))?;
    }
    Ok(())
}
