//! Finds a pragma that restricts fused multiply-adds. Clang obeys it, and nvcc and gcc ignore it.
//!
//! Any such pragma counts. Even one in a host function can reach a device lambda, or host code that fuses.

use bstr::ByteSlice;

use super::tokens::{error_at, tokens};
use crate::base::Result;

const PRAGMA: &str = "#pragma";

pub(super) fn check(preprocessed: &[u8]) -> Result<()> {
    let Some(offset) = restrictions(preprocessed).next() else {
        return Ok(());
    };
    let message = "nvcc would ignore this pragma, and fuse multiplications with additions";
    Err(error_at(preprocessed, offset, message)
        .note("to accept fused operations here, pass -fmad=true instead")
        .fix("pass -ffp-contract=off, which forbids fusing in the whole file"))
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
