//! The pipeline's stages, for the benchmarks and fuzz targets. Not a stable interface.

use bstr::BString;

use crate::backend::amd::install::{Install, producer};
use crate::backend::amd::invocation::Invocation;
use crate::backend::amd::options::Options;
use crate::backend::persona::Persona;
use crate::base::machine::real::RealMachine;
use crate::base::origin::Source;
use crate::base::quoting::Dialect;
use crate::base::text;
use crate::cmdline::arg::Word;
use crate::cmdline::parse;
use crate::hip::version::Version;
use crate::plan::Plan;

pub struct Parsed(Invocation);

pub struct Detected(Install);

pub fn read(words: &[BString]) -> Option<Parsed> {
    Invocation::read(&RealMachine::new(), Persona::Hipcc, words)
        .ok()
        .map(Parsed)
}

pub fn detect(call: &Parsed) -> Option<Detected> {
    Install::for_call(&RealMachine::new(), &call.0)
        .ok()
        .map(Detected)
}

pub fn plan(call: &Parsed, install: &Detected) -> Option<Vec<BString>> {
    Plan::make(&RealMachine::new(), &call.0, &install.0)
        .ok()
        .map(|plan| plan.command())
}

/// The words that parsing keeps, which must be all of them. No file is read.
pub fn parse_and_flatten(words: &[BString]) -> Option<Vec<BString>> {
    let word = |text: &BString| Word {
        text: text.clone(),
        source: Source::CommandLine,
        shorthand: None,
    };
    let args = parse::parse(&Options(Persona::Hipcc), words.iter().map(word).collect()).ok()?;
    Some(
        args.into_iter()
            .flat_map(|arg| arg.words)
            .map(|word| word.text)
            .collect(),
    )
}

fn dialect(is_windows: bool) -> Dialect {
    if is_windows {
        Dialect::Windows
    } else {
        Dialect::Gnu
    }
}

pub fn split_response_file(bytes: &[u8], is_windows: bool) -> Option<Vec<BString>> {
    Some(dialect(is_windows).split(&text::decode(bytes)?).collect())
}

pub fn quote(word: &[u8], is_windows: bool) -> BString {
    dialect(is_windows).quote(word)
}

pub fn parse_version_file(bytes: &[u8]) -> Option<String> {
    Version::parse_file(bytes).map(|version| version.to_string())
}

pub fn bitcode_llvm_major(header: &[u8]) -> Option<u32> {
    producer::llvm_major(header)
}
