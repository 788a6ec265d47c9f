//! Reports a use of the host's functions or variables in GPU code, which nvcc leaves out of the kernel.
//!
//! nvcc's own warning of that is of no use: it is missing for a `constexpr` function, and it also appears
//! for code that no kernel reaches.

use bstr::ByteSlice;

use super::device_code::Unit;
use super::search::{Deed, HostUse, Kept, first_host_use};
use super::tokens::error_at;
use crate::base::demangle::demangle;
use crate::base::{Diagnostic, Result, text};

const THROW: &[u8] = b"__throw_setup";

/// How many functions a message names.
const USERS_LIMIT: usize = 8;

pub(super) fn check(kept: &Kept) -> Result<()> {
    let unit = Unit::read(&kept.device_code);
    let found = first_host_use(kept, &unit);
    found.map_or(Ok(()), |found| Err(failure(&kept.device_code, &found)))
}

fn failure(source: &[u8], found: &HostUse) -> Diagnostic {
    let (deed, fix) = describe(&found.deed);
    let users = found.users.iter().take(USERS_LIMIT).enumerate();
    let note = |(depth, user): (usize, &&[u8])| match depth {
        0 => format!("in '{}'", readable(user)),
        _ => format!("which '{}' uses", readable(user)),
    };
    error_at(source, found.offset, &format!("GPU code {deed}"))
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
