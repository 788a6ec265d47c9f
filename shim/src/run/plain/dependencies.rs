//! Completes the rules that the compiler has written: adds the headers of the device passes, and
//! takes out our own.
#![allow(clippy::disallowed_methods)]

use std::fs;

use crate::base::{Diagnostic, Path, Result};
use crate::clang::device_rules::{self, Rule};
use crate::machine::probe::is_support_file;
use crate::machine::{Machine, NodeKind};
use crate::plan::Dependencies;

/// `printed` is the main run's standard output, without the rules of its device passes.
/// Gives what is to be printed in its place.
pub(super) fn complete(
    machine: &dyn Machine,
    wanted: &Dependencies,
    rules: &[Rule],
    mut printed: Vec<u8>,
) -> Result<Vec<u8>> {
    if rules.is_empty() && !wanted.has_host_pass {
        return Ok(printed);
    }
    for output in &wanted.outputs {
        match output {
            Some(file) => complete_file(machine, wanted, rules, file)?,
            None => printed = completed(wanted, rules, printed),
        }
    }
    Ok(printed)
}

/// Our headers are in the user's cache directory, which may be cleared, and make stops at a missing file.
pub(crate) fn without_our_headers(rules: &[u8]) -> Vec<u8> {
    device_rules::without(rules, is_support_file)
}

fn complete_file(
    machine: &dyn Machine,
    wanted: &Dependencies,
    rules: &[Rule],
    file: &Path,
) -> Result<()> {
    let of_host = match machine.kind(file) {
        Some(NodeKind::Special) => return Ok(()),
        None if rules.is_empty() => return Ok(()),
        _ if !wanted.has_host_pass => Vec::new(),
        _ => fs::read(file.to_native()).map_err(|error| Diagnostic::cannot("read", file, error))?,
    };
    let text = completed(wanted, rules, of_host);
    fs::write(file.to_native(), text).map_err(|error| Diagnostic::cannot("write", file, error))
}

fn completed(wanted: &Dependencies, rules: &[Rule], of_host: Vec<u8>) -> Vec<u8> {
    let own = if wanted.has_host_pass {
        of_host
    } else {
        device_rules::bare_rules(rules)
    };
    let merged = device_rules::merge(&own, rules, wanted.has_empty_rules);
    without_our_headers(&merged.unwrap_or(own))
}
