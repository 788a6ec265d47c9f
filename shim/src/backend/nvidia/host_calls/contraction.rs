//! Finds a pragma that restricts fused multiply-adds. Clang obeys it, and nvcc and gcc ignore it.

use bstr::ByteSlice;

use super::device_code::Unit;
use super::search::{Kept, reached_ranges};
use super::tokens::{place, tokens};
use crate::base::{Diagnostic, Result};

const PRAGMA: &str = "#pragma";

/// The tokens that stand before the opening brace of a function's body, or of a block inside one.
const BEFORE_BLOCK: [&str; 9] = [
    ")", "]", "const", "do", "else", "mutable", "noexcept", "override", "try",
];

/// For a host that may have fused multiply-adds too.
pub(super) fn check_all_code(kept: &Kept, _: &Unit) -> Result<()> {
    let first = restrictions(&kept.preprocessed).next();
    first.map_or(Ok(()), |offset| {
        Err(failure(place(&kept.preprocessed, offset)))
    })
}

pub(super) fn check_gpu_code(kept: &Kept, unit: &Unit) -> Result<()> {
    let ranges = reached_ranges(unit);
    // The device code keeps the pragmas inside its functions, and none of those between functions.
    let in_function = restrictions(&kept.device_code)
        .find(|offset| ranges.iter().any(|it| it.contains(offset)))
        .map(|offset| place(&kept.device_code, offset));
    let between_functions = restrictions(&kept.preprocessed)
        .find(|&offset| !ranges.is_empty() && !starts_block(&kept.preprocessed[..offset]))
        .map(|offset| place(&kept.preprocessed, offset));
    match in_function.or(between_functions) {
        Some(place) => Err(failure(place)),
        None => Ok(()),
    }
}

fn failure(place: Option<String>) -> Diagnostic {
    let place = place.map_or(String::new(), |it| it + ": ");
    let message = "nvcc would ignore this pragma, and fuse multiplications with additions";
    Diagnostic::new(format!("{place}{message}"))
        .note("to accept fused operations here, pass -fmad=true instead")
        .fix("pass -ffp-contract=off, which forbids fusing in the whole file")
}

/// The offset of each pragma that allows less fusing than nvcc does.
fn restrictions(source: &[u8]) -> impl Iterator<Item = usize> {
    source.find_iter(PRAGMA).filter(|&offset| {
        let before = source[..offset].trim_end_with(|it| it == ' ');
        let rest = source[offset + PRAGMA.len()..].lines().next();
        (before.is_empty() || before.ends_with(b"\n")) && rest.is_some_and(is_restriction)
    })
}

fn is_restriction(pragma: &[u8]) -> bool {
    let words = Vec::from_iter(tokens(pragma).map(|it| it.text));
    match words[..] {
        [b"STDC", b"FP_CONTRACT", b"OFF" | b"ON"] => true,
        [b"clang", b"fp", ..] => words
            .windows(3)
            .any(|it| matches!(it, [b"contract", b"(", b"off" | b"on"])),
        _ => false,
    }
}

/// Whether a pragma after this text applies to one block of a function. If in doubt, it does not.
fn starts_block(before: &[u8]) -> bool {
    let is_delimiter = |byte: &u8| b";{}".contains(byte);
    let Some(brace) = before.iter().rposition(is_delimiter) else {
        return false;
    };
    let head = before[..brace].rsplit(is_delimiter).next();
    let head = Vec::from_iter(tokens(head.unwrap_or_default()));
    let is_namespace = head.iter().any(|it| it.is("namespace"));
    let last = head.last();
    let opens_block = last.is_none_or(|last| BEFORE_BLOCK.iter().any(|it| last.is(it)));
    before[brace] == b'{' && opens_block && !is_namespace
}
