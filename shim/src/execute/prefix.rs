//! The fixed start of a HIP pass, and when precompiling it leaves the output the same to the byte.

use bstr::{BString, ByteSlice};

use crate::base::machine::Machine;
use crate::base::path::Path;
use crate::clang::jobs::Job;
use crate::clang::listing::values;
use crate::hip::root::MAIN_HEADER;

const WRAPPER: &str = "__clang_hip_runtime_wrapper.h";

/// Options that differ between files but do not affect the prefix, each followed by a value.
const PER_FILE: &[&str] = &[
    "-o",
    "-main-file-name",
    "-dependency-file",
    "-MT",
    "-fcuda-include-gpubinary",
];
const PER_FILE_JOINED: &[&str] = &[
    "-cuid=",
    "-fdebug-compilation-dir=",
    "-fcoverage-compilation-dir=",
    "-sys-header-deps",
    "-MP",
    "-fcolor-diagnostics",
    "-fmessage-length=",
];

const SEARCH_OPTIONS: &[&str] = &[
    "-I",
    "-iquote",
    "-isystem",
    "-idirafter",
    "-cxx-isystem",
    "-c-isystem",
    "-internal-isystem",
    "-internal-externc-isystem",
];

/// Options that observe the preprocessor, or find headers in ways that we do not track.
const UNSUPPORTED: &[&str] = &[
    "-H",
    "--show-includes",
    "-imacros",
    "-iprefix",
    "-iwith",
    "-iframework",
    "-F",
    "-ivfsoverlay",
    "-vfsoverlay",
    "-remap-file",
    "-load",
    "-fplugin",
    "-fpch-",
    "-fcoverage-mapping",
    "-fprofile-instrument",
    "-fembed-bitcode",
    "-femit-all-decls",
    "-fkeep-",
    "-debug-info-macro",
    "-Wsystem-headers",
];

/// Weak device functions that the prefix defines. Out of a precompiled header they come in another
/// order, which shows as soon as one of these outlives optimisation.
pub const REORDERED_SYMBOLS: [&str; 3] = [
    "__cxa_pure_virtual",
    "__cxa_deleted_virtual",
    "__assertfail",
];

pub struct Prefix {
    /// The command that precompiles it, less its input and outputs.
    pub command: Vec<BString>,
    /// That command's input.
    pub text: &'static str,
    pub search_folders: Vec<Path>,
}

impl Prefix {
    pub fn of(machine: &dyn Machine, job: &Job) -> Option<Self> {
        let [options @ .., x, language, source] = job.words.as_slice() else {
            return None;
        };
        let mut forced = values(options, "-include");
        if !(job.is_compiler()
            && x == "-x"
            && language == "hip"
            && forced.next()? == WRAPPER
            && obstacle(job).is_none())
        {
            return None;
        }
        let joined = options
            .iter()
            .filter_map(|word| word.strip_prefix(b"-I").filter(|folder| !folder.is_empty()));
        let folders = SEARCH_OPTIONS
            .iter()
            .flat_map(|option| values(options, option))
            .map(|folder| folder.as_slice());
        // A forced include is looked for in the current folder first.
        let search_folders: Vec<Path> = folders
            .chain(joined)
            .chain([b".".as_slice()])
            .map(|folder| machine.path(folder))
            .collect();
        if search_folders
            .iter()
            .any(|folder| folder.text().starts_with(b"=") || machine.is_file(folder))
        {
            return None;
        }
        // The user's own forced includes come between the wrapper and the source.
        let has_runtime = forced.next().is_none()
            && starts_with_runtime(machine, job, &machine.path(source), &search_folders);
        let text = if has_runtime {
            "#include <hip/hip_runtime.h>\n"
        } else {
            ""
        };
        Some(Self {
            command: precompile_command(options),
            text,
            search_folders,
        })
    }
}

/// Why a HIP pass must go without a precompiled header, judging by its options.
pub fn obstacle(job: &Job) -> Option<String> {
    // Full debug information lists the prefix's `using` declarations only if they were parsed.
    let has_full_debug = job
        .words
        .iter()
        .any(|word| word.starts_with(b"-debug-info-kind=") && !word.ends_with(b"-only"));
    // Device code must be optimised, so that `REORDERED_SYMBOLS` are dropped when unused.
    let level = job.words.iter().rfind(|word| word.starts_with(b"-O"));
    let drops_unused = level.is_some_and(|level| level != "-O0")
        && !job.has("-fgpu-rdc")
        && !job.has("-disable-llvm-passes");
    let cause = if has_full_debug {
        "full debug information"
    } else if job.has("-fcuda-is-device") && !drops_unused {
        "unoptimised or relocatable device code"
    } else if !job.has("-emit-obj") {
        "an output that is no object"
    } else {
        return job.starting_with(UNSUPPORTED).map(ToString::to_string);
    };
    Some(cause.to_owned())
}

fn precompile_command(options: &[BString]) -> Vec<BString> {
    let mut command = Vec::new();
    let mut words = options.iter().peekable();
    while let Some(word) = words.next() {
        let is_users_include =
            word == "-include" && words.peek().is_some_and(|file| *file != WRAPPER);
        if is_users_include || PER_FILE.iter().any(|option| word == option) {
            words.next();
        } else if !PER_FILE_JOINED
            .iter()
            .any(|start| word.starts_with_str(start))
        {
            command.push(if word == "-emit-obj" {
                "-emit-pch".into()
            } else {
                word.clone()
            });
        }
    }
    command
}

/// Whether the source's first act is to include HIP's header, and doing that twice is harmless.
fn starts_with_runtime(
    machine: &dyn Machine,
    job: &Job,
    source: &Path,
    search_folders: &[Path],
) -> bool {
    let directive = |file: &Path| first_directive(&machine.read_start(file, 64 << 10)?);
    let quotes_find_the_same =
        || !job.has("-iquote") && machine.kind(&source.parent().join(MAIN_HEADER)).is_none();
    let is_included = directive(source).is_some_and(|directive| {
        directive.starts_with(b"include<hip/hip_runtime.h>")
            || (directive.starts_with(b"include\"hip/hip_runtime.h\"") && quotes_find_the_same())
    });
    let mut copies = search_folders
        .iter()
        .map(|folder| folder.join(MAIN_HEADER))
        .filter(|file| machine.is_file(file));
    is_included
        && copies.all(|file| {
            directive(&file).is_some_and(|it| it == b"ifndefHIP_INCLUDE_HIP_HIP_RUNTIME_H")
        })
}

/// The first line after comments and blanks, without `#` and spaces, if it is a directive.
fn first_directive(source: &[u8]) -> Option<Vec<u8>> {
    let whole = source.strip_prefix("\u{feff}".as_bytes()).unwrap_or(source);
    let mut rest = whole;
    loop {
        rest = rest.trim_ascii_start();
        rest = match rest {
            [b'/', b'/', comment @ ..] => &comment[comment.find_byteset("\r\n")?..],
            [b'/', b'*', comment @ ..] => comment.split_once_str("*/")?.1,
            _ => break,
        };
    }
    // A backslash or its trigraph could join lines, and so move the end of a comment.
    let skipped = &whole[..whole.len() - rest.len()];
    let joins_lines = skipped
        .lines()
        .any(|line| line.trim_ascii_end().ends_with(b"\\"))
        || skipped.contains_str("??/");
    let line = rest
        .strip_prefix(b"#")
        .filter(|_| !joins_lines)?
        .lines()
        .next()?;
    let (name, operand) = line.split_at(line.find_byteset("<\"").unwrap_or(line.len()));
    Some(
        name.iter()
            .filter(|byte| !byte.is_ascii_whitespace())
            .chain(operand)
            .copied()
            .collect(),
    )
}

#[cfg(test)]
mod tests {
    use super::first_directive;

    #[test]
    fn only_comments_may_come_before_the_include() {
        for (before, is_first) in [
            ("", true),
            ("\u{feff}// a\r\n/* b\n#define X */\n\n", true),
            ("#define NDEBUG\n", false),
            ("int a;\n", false),
            ("// joined \\\n", false),
            ("/* open\n", false),
        ] {
            let found = first_directive(format!("{before} # include <a b>\n").as_bytes());
            assert_eq!(
                found.as_deref() == Some(b"include<a b>"),
                is_first,
                "{before:?}"
            );
        }
    }
}
