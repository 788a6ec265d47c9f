//! Fails a compile whose GPU code nvcc would silently change. We read what nvcc's front end has kept.
//!
//! nvcc leaves a use of the host's functions or variables out of the kernel. Its own warning of that is of
//! no use: it is missing for a `constexpr` function, and it also appears for code that no kernel reaches.

mod built_in;
mod contraction;
mod device_code;
mod search;
mod tokens;
mod virtual_calls;

use bstr::ByteSlice;

use crate::base::demangle::demangle;
use crate::base::{Diagnostic, Path, Result, text};
use crate::machine::Machine;
use crate::plan::Audited;
use device_code::Unit;
use search::{Deed, HostUse, Kept, first_host_use};

// The ends of the files that nvcc keeps for each source and target.
const DEVICE_CODE: &str = ".cudafe1.gpu";
const HOST_VARIABLES: &str = ".cudafe1.c";
const PREPROCESSED_FOR_GPU: &str = ".cpp1.ii";

const THROW: &[u8] = b"__throw_setup";

/// How many functions a message names.
const USERS_LIMIT: usize = 8;

type Check = fn(&Kept, &Unit) -> Result<()>;

/// Looks for uses of the host's code, in the files that the last run has kept in the directory.
pub(super) fn examine_calls(machine: &dyn Machine, dir: &Path) -> Audited {
    examine(machine, dir, &[check_calls])
}

/// Also looks for pragmas that would be ignored in GPU code.
pub(super) fn examine_with_gpu_pragmas(machine: &dyn Machine, dir: &Path) -> Audited {
    examine(machine, dir, &[check_calls, contraction::check_gpu_code])
}

/// Also looks for pragmas that would be ignored in GPU code or in the host's.
pub(super) fn examine_with_all_pragmas(machine: &dyn Machine, dir: &Path) -> Audited {
    examine(machine, dir, &[check_calls, contraction::check_all_code])
}

fn examine(machine: &dyn Machine, dir: &Path, checks: &[Check]) -> Audited {
    let names = machine.sorted_list(dir);
    let with_end = |end: &str| {
        let matching = names.iter().filter(|it| it.ends_with_str(end));
        matching.map(|it| dir.join(it)).collect::<Vec<Path>>()
    };
    let (device_codes, passes) = (with_end(DEVICE_CODE), with_end(PREPROCESSED_FOR_GPU));
    let message = "this nvcc has kept no device code, so calls of host functions are not found";
    let is_blind = device_codes.is_empty() && !passes.is_empty();
    let check_file = |file: &Path| {
        let kept = read_kept(machine, file)?;
        let unit = Unit::read(&kept.device_code);
        checks.iter().try_for_each(|check| check(&kept, &unit))
    };
    Audited {
        warning: is_blind.then(|| Diagnostic::new(message)),
        verdict: device_codes.iter().try_for_each(check_file),
        files: [device_codes, passes].concat(),
    }
}

fn read_kept(machine: &dyn Machine, file: &Path) -> Result<Kept> {
    let stem = &file.text()[..file.text().len() - DEVICE_CODE.len()];
    let read = |end: &str| {
        let file = machine.path(text::joined(stem, end));
        machine
            .read_stream(&file, usize::MAX)
            .map_err(|error| Diagnostic::cannot("read", &file, error))
    };
    Ok(Kept {
        preprocessed: read(PREPROCESSED_FOR_GPU)?,
        device_code: read(DEVICE_CODE)?,
        host_variables: read(HOST_VARIABLES)?,
    })
}

fn check_calls(kept: &Kept, unit: &Unit) -> Result<()> {
    first_host_use(kept, unit).map_or(Ok(()), |found| Err(failure(&kept.device_code, &found)))
}

fn failure(source: &[u8], found: &HostUse) -> Diagnostic {
    let (deed, fix) = describe(&found.deed);
    let place = tokens::place(source, found.offset).map_or(String::new(), |it| it + ": ");
    let users = found.users.iter().take(USERS_LIMIT).enumerate();
    let note = |(depth, user): (usize, &&[u8])| match depth {
        0 => format!("in '{}'", readable(user)),
        _ => format!("which '{}' uses", readable(user)),
    };
    Diagnostic::new(format!("{place}GPU code {deed}"))
        .notes(users.map(note))
        .note("if that code can never run, -diag-warn=20011 turns this check off")
        .fix(fix)
}

/// What the code does, and what to do about it.
fn describe(deed: &Deed) -> (String, &'static str) {
    let mark = "mark the function __host__ __device__, or do not call it from a kernel";
    match *deed {
        Deed::Calls(THROW) => (
            "throws an exception".into(),
            "throw only where __HIP_DEVICE_COMPILE__ is not defined",
        ),
        Deed::Calls(name) if !name.starts_with(b"_") => (
            format!(
                "calls '{0}' or '__builtin_{0}', which nvcc has only on the host",
                readable(name)
            ),
            "use an intrinsic of HIP's or code of your own, in place of it or of the library's function",
        ),
        Deed::Calls(name) => (
            format!("calls the host function '{}'", readable(name)),
            mark,
        ),
        Deed::CallsVirtual(class) => (
            format!("calls a virtual host function of '{}'", readable(class)),
            mark,
        ),
        Deed::Names(name) => (
            format!("uses '{}', which nvcc has only on the host", readable(name)),
            "mark it __device__, even if it is constexpr, or pass its value to the kernel",
        ),
    }
}

fn readable(symbol: &[u8]) -> String {
    demangle(&without_file_id(symbol).unwrap_or(symbol).to_str_lossy())
}

/// In relocatable code, nvcc renames a static symbol to `__nv_static_3_abc_name`.
fn without_file_id(symbol: &[u8]) -> Option<&[u8]> {
    let (length, rest) = symbol.strip_prefix(b"__nv_static_")?.split_once_str("_")?;
    rest.get(text::parse::<usize>(length)?..)?
        .strip_prefix(b"_")
}
