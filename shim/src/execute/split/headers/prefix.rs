//! The fixed start of a HIP pass, and when precompiling it leaves the output the same to the byte.

use bstr::{BString, ByteSlice};

use crate::base::machine::Machine;
use crate::base::path::Path;
use crate::clang::job::{Job, JobKind};
use crate::execute::fallback::Fallback;
use crate::hip::root::MAIN_HEADER;

/// A source's first directive is looked for this far in.
const START_READ_LIMIT: usize = 64 << 10;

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

/// What every pass with the same options starts with.
pub struct Prefix {
    /// The command that precompiles it, less its input and outputs.
    pub command: Vec<BString>,
    /// That command's input.
    pub text: &'static str,
    pub search_folders: Vec<Path>,
}

impl Prefix {
    pub fn of(machine: &dyn Machine, job: &Job) -> Result<Self, Fallback> {
        let mut forced_includes = job.values("-include");
        let starts_with_wrapper = forced_includes.next() == Some(WRAPPER.as_bytes());
        let source = match job.source() {
            Some((language, file)) if language == "hip" && starts_with_wrapper => {
                machine.path(file)
            }
            _ => return Err(Fallback::NoHipHeaders),
        };
        if let Some(why) = obstacle(job) {
            return Err(why);
        }
        let search_folders = search_folders(machine, job)?;

        // The user's own forced includes come between the wrapper and the source.
        let has_runtime = forced_includes.next().is_none()
            && starts_with_runtime(machine, job, &source, &search_folders);
        let text = if has_runtime {
            "#include <hip/hip_runtime.h>\n"
        } else {
            ""
        };
        let command = precompile_command(job);
        Ok(Self {
            command,
            text,
            search_folders,
        })
    }
}

/// Why a HIP pass must go without a precompiled header, judging by its options.
pub fn obstacle(job: &Job) -> Option<Fallback> {
    // Full debug information lists the prefix's `using` declarations only if they were parsed.
    let mut debug_kinds = job.joined_values("-debug-info-kind=");
    if debug_kinds.any(|kind| !kind.ends_with(b"-only")) {
        return Some(Fallback::FullDebugInformation);
    }
    // Device code must be optimised, so that `REORDERED_SYMBOLS` are dropped when unused.
    let is_optimised = job.joined_values("-O").last().is_some_and(|it| it != b"0");
    let keeps_unused = !is_optimised || job.has("-fgpu-rdc") || job.has("-disable-llvm-passes");
    if job.kind == JobKind::DevicePass && keeps_unused {
        return Some(Fallback::UnoptimisedDeviceCode);
    }
    if !job.has("-emit-obj") {
        return Some(Fallback::NoObjectOutput);
    }
    let option = job.starting_with(UNSUPPORTED)?;
    Some(Fallback::UnsupportedOption(option.clone()))
}

fn search_folders(machine: &dyn Machine, job: &Job) -> Result<Vec<Path>, Fallback> {
    let separate = SEARCH_OPTIONS.iter().flat_map(|option| job.values(option));
    let joined = job.joined_values("-I").filter(|folder| !folder.is_empty());
    let mut folders: Vec<Path> = separate.chain(joined).map(|it| machine.path(it)).collect();
    // A forced include is looked for in the current folder first.
    folders.push(machine.path("."));

    let is_untracked = |folder: &Path| folder.text().starts_with(b"=") || machine.is_file(folder);
    if folders.iter().any(is_untracked) {
        return Err(Fallback::UntrackedSearchFolder);
    }
    Ok(folders)
}

fn precompile_command(job: &Job) -> Vec<BString> {
    // The last three words are `-x`, the language and the source.
    let mut words = job.words[..job.words.len() - 3].iter().peekable();
    let mut command = Vec::new();
    while let Some(word) = words.next() {
        let is_users_include = word == "-include" && words.peek().is_some_and(|it| *it != WRAPPER);
        if is_users_include || PER_FILE.iter().any(|option| word == option) {
            words.next();
        } else if word == "-emit-obj" {
            command.push("-emit-pch".into());
        } else if !PER_FILE_JOINED.iter().any(|it| word.starts_with_str(it)) {
            command.push(word.clone());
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
    let directive_of = |file: &Path| {
        let start = machine
            .read_start(file, START_READ_LIMIT)
            .unwrap_or_default();
        first_directive(&start).unwrap_or_default()
    };
    let directive = directive_of(source);
    let is_angled = directive.starts_with(b"include<hip/hip_runtime.h>");
    let is_quoted = directive.starts_with(b"include\"hip/hip_runtime.h\"");
    let quotes_may_find_another =
        || job.has("-iquote") || machine.exists(&source.parent().join(MAIN_HEADER));
    if !is_angled && (!is_quoted || quotes_may_find_another()) {
        return false;
    }

    let candidates = search_folders.iter().map(|folder| folder.join(MAIN_HEADER));
    let mut copies = candidates.filter(|file| machine.is_file(file));
    copies.all(|file| directive_of(&file) == b"ifndefHIP_INCLUDE_HIP_HIP_RUNTIME_H")
}

/// The first line after comments and blanks, without `#` and spaces, if it is a directive.
fn first_directive(source: &[u8]) -> Option<Vec<u8>> {
    let whole = source.strip_prefix("\u{feff}".as_bytes()).unwrap_or(source);
    let rest = after_comments(whole)?;
    // A backslash or its trigraph could join lines, and so move the end of a comment.
    let skipped = &whole[..whole.len() - rest.len()];
    let is_continued = |line: &[u8]| line.trim_ascii_end().ends_with(b"\\");
    if skipped.lines().any(is_continued) || skipped.contains_str("??/") {
        return None;
    }

    let line = rest.strip_prefix(b"#")?.lines().next()?;
    let (name, operand) = line.split_at(line.find_byteset("<\"").unwrap_or(line.len()));
    let mut directive = name.to_vec();
    directive.retain(|byte| !byte.is_ascii_whitespace());
    directive.extend(operand);
    Some(directive)
}

/// `None` when a comment does not end.
fn after_comments(mut source: &[u8]) -> Option<&[u8]> {
    loop {
        source = match source.trim_ascii_start() {
            [b'/', b'/', comment @ ..] => &comment[comment.find_byteset("\r\n")?..],
            [b'/', b'*', comment @ ..] => comment.split_once_str("*/")?.1,
            code => return Some(code),
        };
    }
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
