//! Finds a pragma that restricts fused multiply-adds. Clang obeys it, and nvcc and gcc ignore it.

use std::cell::LazyCell;

use bstr::ByteSlice;

use super::device_code::Unit;
use super::search::{Kept, reached_ranges};
use super::tokens::{error_at, tokens};
use crate::base::{Diagnostic, Result};

const PRAGMA: &str = "#pragma";

/// The tokens that stand before the opening brace of a function's body, or of a block inside one.
const BEFORE_BLOCK: [&str; 9] = [
    ")", "]", "const", "do", "else", "mutable", "noexcept", "override", "try",
];

/// For a host that may have fused multiply-adds too.
pub(super) fn check_all_code(preprocessed: &[u8]) -> Result<()> {
    let first = restrictions(preprocessed).next();
    first.map_or(Ok(()), |offset| Err(failure(preprocessed, offset)))
}

pub(super) fn check_gpu_code(kept: &Kept, unit: &Unit) -> Result<()> {
    let ranges = LazyCell::new(|| reached_ranges(unit));
    let is_reached = |offset: &usize| ranges.iter().any(|it| it.contains(offset));
    if let Some(offset) = restrictions(&kept.device_code).find(is_reached) {
        return Err(failure(&kept.device_code, offset));
    }
    // The device code keeps the pragmas inside its functions, and none of those between functions.
    let is_between_functions = |&offset: &usize| !starts_block(&kept.preprocessed[..offset]);
    match restrictions(&kept.preprocessed).find(is_between_functions) {
        Some(offset) if !ranges.is_empty() => Err(failure(&kept.preprocessed, offset)),
        _ => Ok(()),
    }
}

fn failure(source: &[u8], offset: usize) -> Diagnostic {
    let message = "nvcc would ignore this pragma, and fuse multiplications with additions";
    error_at(source, offset, message)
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
