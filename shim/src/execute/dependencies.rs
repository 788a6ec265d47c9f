//! Adds the headers of the device passes to the rules that the compiler has written.
#![allow(clippy::disallowed_methods)]

use std::fs;

use crate::backend::plan::DeviceDependencies;
use crate::base::machine::Kind;
use crate::base::{Diagnostic, Machine, Path, Result};
use crate::clang::device_rules::{self, Rule};

/// `printed` is the main run's standard output, without the rules of its device passes.
/// Gives what is to be printed in its place.
pub fn complete(
    machine: &dyn Machine,
    wanted: &DeviceDependencies,
    rules: &[Rule],
    mut printed: Vec<u8>,
) -> Result<Vec<u8>> {
    for output in wanted.outputs.iter().filter(|_| !rules.is_empty()) {
        match output {
            Some(file) => complete_file(machine, wanted, rules, file)?,
            None if wanted.has_host_pass => printed = merged(wanted, rules, printed),
            None => printed = merged(wanted, rules, device_rules::bare_rules(rules)),
        }
    }
    Ok(printed)
}

fn complete_file(
    machine: &dyn Machine,
    wanted: &DeviceDependencies,
    rules: &[Rule],
    file: &Path,
) -> Result<()> {
    if machine.kind(file) == Some(Kind::Special) {
        return Ok(());
    }
    let text = if wanted.has_host_pass {
        let own =
            fs::read(file.to_native()).map_err(|error| Diagnostic::cannot("read", file, error))?;
        device_rules::merge(&own, rules, wanted.has_empty_rules)
    } else {
        Some(merged(wanted, rules, device_rules::bare_rules(rules)))
    };
    let written = text.map_or(Ok(()), |text| fs::write(file.to_native(), text));
    written.map_err(|error| Diagnostic::cannot("write", file, error))
}

fn merged(wanted: &DeviceDependencies, rules: &[Rule], text: Vec<u8>) -> Vec<u8> {
    device_rules::merge(&text, rules, wanted.has_empty_rules).unwrap_or(text)
}
