//! Works out the digest for a compiler cache, and writes it after the preprocessed source.
#![allow(clippy::disallowed_methods)]

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::time::SystemTime;

use bstr::BString;
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use crate::backend::plan::LineMarker;
use crate::base::path::to_os_string;
use crate::base::{Diagnostic, Machine, Path, Result};
use crate::clang::{device_rules, make_rule};
use crate::process::streams::print;

/// This text is what puts the macro's name into our program.
const EXPLANATION: &str = "a file that has __TIME__ in it, or is missing, makes a cache ask again";

/// That much of a compiler holds its build id. Its date would differ between machines.
const COMPILER_START: usize = 1 << 20;

/// `rules` name the files that the cache does not see. `None` if one of them cannot be read.
pub fn of(
    machine: &dyn Machine,
    compiler: &Path,
    unseen: &[BString],
    rules: &[u8],
) -> Option<String> {
    let size = fs::metadata(compiler.to_native()).map_or(0, |metadata| metadata.len());
    let mut hasher = Xxh3::new();
    hasher.update(&size.to_le_bytes());
    hasher.update(
        &machine
            .read_start(compiler, COMPILER_START)
            .unwrap_or_default(),
    );
    hasher.update(compiler.text());
    hasher.update(&bstr::join("\0", unseen));

    let (rules, _) = device_rules::extract(rules);
    let mut seen = HashSet::new();
    for name in rules
        .iter()
        .flat_map(|rule| &rule.files)
        .filter(|it| seen.insert(**it))
    {
        let content = fs::read(to_os_string(&make_rule::unquote(name))).ok()?;
        hasher.update(&xxh3_128(&content).to_le_bytes());
    }
    Some(format!("{:032x}", hasher.digest128()))
}

/// One that no other compile has, so that the cache misses.
pub fn unique() -> String {
    log::warn!("the files of every pass are not known, so a compiler cache is made to miss");
    let moment = format!("{:?} {}", SystemTime::now(), std::process::id());
    format!("{:032x}", xxh3_128(moment.as_bytes()))
}

/// `output` is `None` for standard output.
pub fn append(
    machine: &dyn Machine,
    digest: &str,
    output: Option<&Path>,
    marker: LineMarker,
) -> Result<()> {
    let named = match (marker, machine.own_path()) {
        (LineMarker::OwnProgram, Some(program)) => program.with_slashes(),
        _ => "/hipshim/no-such-file".into(),
    };
    let comment = format!("\"\n/* hipshim's plan is {digest}; {EXPLANATION} */\n");
    let text = [b"\n# 1 \"", named.as_slice(), comment.as_bytes()].concat();
    let Some(file) = output else {
        return print(text);
    };
    let opened = File::options().append(true).open(file.to_native());
    let written: io::Result<()> = opened.and_then(|mut output| output.write_all(&text));
    written.map_err(|error| Diagnostic::cannot("write", file, error))
}
