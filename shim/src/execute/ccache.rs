//! Keeps `ccache hipcc` from returning a stale object.
//!
//! ccache sees neither our variables nor the clang behind us. But before it stores anything it has us
//! preprocess the source, and hashes the result. So a digest of the plan is added to that. Its direct
//! mode would skip that call from then on, and it gives the mode up for a source that has read a
//! file with the time macro in it. So a line marker names our own program, which has.
#![allow(clippy::disallowed_methods)]

use std::fs::{self, File};
use std::io::{self, Write};
use std::time::Duration;

use bstr::BString;
use xxhash_rust::xxh3::Xxh3;

use crate::backend::interface::CacheProbe;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::path::to_os_string;
use crate::base::text;
use crate::clang::make_rule;
use crate::plan::Plan;
use crate::process::capture::capture;
use crate::process::program::Program;
use crate::process::streams::print;

/// This text is what puts the macro's name into our program.
const EXPLANATION: &str = "that file has __TIME__ in it, so ccache will ask again";

/// That much of a compiler holds its build id. Its date would differ between machines.
const COMPILER_START: usize = 1 << 20;

const LISTING_TIME: Duration = Duration::from_secs(300);

pub fn append_mark(
    machine: &dyn Machine,
    compiler: &Program,
    plan: &Plan,
    probe: &CacheProbe,
) -> Result<()> {
    let mark = mark(machine, digest(machine, compiler, plan, probe)?)?;
    match &probe.output {
        Some(file) => {
            let opened = File::options().append(true).open(file.to_native());
            let written: io::Result<()> = opened.and_then(|mut output| output.write_all(&mark));
            written.map_err(|error| Diagnostic::cannot("write", file, error))?;
        }
        None => print(mark)?,
    }
    Ok(())
}

fn mark(machine: &dyn Machine, digest: u128) -> Result<BString> {
    let Some(program) = machine.own_path() else {
        return Err(Diagnostic::new(
            "cannot find this program's own file, which ccache has to be told",
        ));
    };
    let mut mark = text::joined("\n# 1 \"", program.with_slashes());
    mark.extend(format!("\"\n/* hipshim's plan is {digest:032x}; {EXPLANATION} */\n").bytes());
    Ok(mark)
}

fn digest(
    machine: &dyn Machine,
    program: &Program,
    plan: &Plan,
    probe: &CacheProbe,
) -> Result<u128> {
    let compiler = &plan.compiler;
    let size = fs::metadata(compiler.to_native()).map_or(0, |metadata| metadata.len());
    let mut hasher = Xxh3::new();
    hasher.update(&size.to_le_bytes());
    hasher.update(
        &machine
            .read_start(compiler, COMPILER_START)
            .unwrap_or_default(),
    );
    hasher.update(compiler.text());
    hasher.update(&bstr::join("\0", &probe.unseen));
    if let Some(arguments) = &probe.list_files {
        for file in files_read(program, arguments)? {
            let content = fs::read(to_os_string(&file));
            hasher.update(&content.map_err(|error| Diagnostic::cannot("read", &file, error))?);
        }
    }
    Ok(hasher.digest128())
}

/// When this fails, ccache compiles the source and keeps nothing.
fn files_read(compiler: &Program, arguments: &[BString]) -> Result<Vec<BString>> {
    let answer = capture(compiler.command(arguments), LISTING_TIME).filter(|it| it.success);
    let files = answer.and_then(|answer| make_rule::files_of_own(&answer.stdout));
    files.ok_or_else(|| Diagnostic::new("cannot list the source's headers for ccache"))
}
