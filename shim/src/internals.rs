//! The pipeline's stages, for the benchmarks and fuzz targets. Not a stable interface.

use std::sync::LazyLock;

use bstr::BString;

use crate::backend::amd::Amd;
use crate::backend::amd::invocation::Invocation;
use crate::backend::amd::options::Options;
use crate::backend::invoked_as::InvokedAs;
use crate::base::quoting::Dialect;
use crate::base::{Path, diagnostic, text};
use crate::cmdline::Arg;
use crate::cmdline::arg::Word;
use crate::cmdline::parse::parse;
use crate::fatbin::bitcode;
use crate::hip::version::Version;
use crate::machine::Probe;
use crate::machine::origin::Source;
use crate::machine::probe::{Answer, SupportFile};
use crate::machine::real::RealMachine;
use crate::tools::inspect::formats::consistency;

static MACHINE: LazyLock<RealMachine> = LazyLock::new(RealMachine::new);

/// A parsed command.
pub struct Parsed(Invocation);

/// A parsed command, with its detected install.
pub struct Detected(Amd<'static>);

/// A probe that never answers, so that no stage starts a process.
struct NoProbe;

impl Probe for NoProbe {
    fn provide(&self, file: &SupportFile) -> diagnostic::Result<Path> {
        Ok(Path::from_native(file.purpose))
    }

    fn ask(&self, _: &Path, _: &[BString]) -> Option<Answer> {
        None
    }
}

pub fn read(words: &[BString]) -> Option<Parsed> {
    Amd::parse(&*MACHINE, InvokedAs::Hipcc, words)
        .ok()
        .map(Parsed)
}

pub fn detect(Parsed(call): Parsed) -> Option<Detected> {
    Amd::detect(&*MACHINE, call).ok().map(Detected)
}

pub fn plan(Detected(backend): &Detected) -> Option<Vec<BString>> {
    Some(
        crate::backend::vendor::plan(&*MACHINE, &NoProbe, backend)
            .ok()?
            .command(),
    )
}

/// The words that parsing keeps, which must be all of them. No file is read.
pub fn parse_and_flatten(words: &[BString]) -> Option<Vec<BString>> {
    let word = |text: &BString| Word::new(text.clone(), Source::CommandLine);
    let args = parse(&Options(InvokedAs::Hipcc), words.iter().map(word).collect()).ok()?;
    Some(args.iter().flat_map(Arg::texts).collect())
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
    bitcode::llvm_major(header)
}

/// Reads the bytes as a file of device code in every way, and panics if the answers disagree.
pub fn check_fat_binary(bytes: &[u8]) {
    consistency::check(&bytes.to_vec());
}

/// Reads the bytes as a parcel, and gives the number of its files.
#[cfg(unix)]
pub fn unpack_parcel(bytes: &[u8]) -> Option<usize> {
    let order = crate::farm::parcel::Order::unpack(bytes, |_| Ok(std::io::sink()));
    Some(order.ok()?.files.len())
}

/// A parcel with these bytes in its gzip stream.
#[cfg(unix)]
pub fn seal_parcel(content: &[u8]) -> Vec<u8> {
    use std::io::Read;

    let mut parcel = b"hipshim parcel\n\0\x01\0\0\0".to_vec();
    let mut stream = flate2::read::GzEncoder::new(content, flate2::Compression::none());
    stream.read_to_end(&mut parcel).expect("memory can be read");
    parcel
}
