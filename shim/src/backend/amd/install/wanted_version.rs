//! Applies `HIPSHIM_VERSION` to a request, whose compiler and device libraries must fit it too.

use super::release;
use super::request::Request;
use crate::base::diagnostic::Result;
use crate::base::machine::Machine;
use crate::base::origin::Sourced;
use crate::hip::version::Version;
use crate::hip::wanted::Wanted;

/// Names the ROCm root in the request, unless a root is named already.
pub fn apply(machine: &dyn Machine, request: &mut Request) -> Result<()> {
    let Some(numbers) = &request.wanted_version else {
        return Ok(());
    };
    let wanted = Wanted {
        machine,
        numbers,
        inventory: &|| request.inventory(machine),
    };
    wanted.check_named_roots(request.hip.iter().chain(&request.rocm))?;
    check_named_parts(&wanted, request)?;
    if request.hip.is_none() && request.rocm.is_none() {
        request.rocm = Some(wanted.newest_match()?);
    }
    Ok(())
}

/// A compiler or bitcode shares only its major and minor with HIP.
fn check_named_parts(wanted: &Wanted, request: &Request) -> Result<()> {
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
