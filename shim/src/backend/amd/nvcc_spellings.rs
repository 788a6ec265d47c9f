//! nvcc's options, which come along when a Makefile is ported. Clang takes several for something
//! else: `-dc` for a debugging flag, `-lineinfo` for a library.

use bstr::{BStr, BString, ByteSlice};

use crate::backend::meaning::{Effect, effect_of};
use crate::base::{Diagnostic, Result};
use crate::clang::table::quietly;
use crate::cmdline::arg::{Meaning, Word};
use crate::cmdline::table::{Row, Shape, look_up};
use crate::cmdline::{Arg, Name};
use Treatment::{ByValue, Ignored, Refused, Renamed, Translated, Unwrapped};

const NVCC_OPTION: Name = Name::declare("an option of nvcc");

const NAME_TARGETS: &str =
    "name AMD's GPUs, as in --offload-arch=gfx90a, or set HIP_PLATFORM=nvidia";
const REMOVE: &str = "remove it; there is nothing like it for AMD's GPUs";

/// The spellings of each option with no value, and what becomes of it.
const FLAGS: &[(&str, Treatment)] = &[
    ("-dc --device-c", Translated("-fgpu-rdc -c")),
    ("-dw --device-w", Translated("-fno-gpu-rdc -c")),
    ("-dryrun --dryrun", Translated("-###")),
    ("-keep --keep", Translated("-save-temps")),
    ("--generate-dependencies", Translated("-M")),
    ("--generate-nonsystem-dependencies", Translated("-MM")),
    ("--generate-dependencies-with-compile", Translated("-MD")),
    (
        "--generate-nonsystem-dependencies-with-compile",
        Translated("-MMD"),
    ),
    ("--generate-dependency-targets", Translated("-MP")),
    (
        "-res-usage --resource-usage",
        Translated("-Rpass-analysis=kernel-resource-usage"),
    ),
    // Clang always does what these ask for.
    (
        "-expt-relaxed-constexpr --expt-relaxed-constexpr",
        Translated(""),
    ),
    ("-extended-lambda --extended-lambda", Translated("")),
    (
        "-expt-extended-lambda --expt-extended-lambda",
        Translated(""),
    ),
    ("-forward-unknown-to-host-compiler", Translated("")),
    // A compile with one of these works under AMD's hipcc, which ignores them too.
    (
        "-use_fast_math --use_fast_math",
        Ignored("pass -ffast-math, which allows more and holds for the host too"),
    ),
    (
        "-lineinfo --generate-line-info",
        Ignored("pass -gline-tables-only"),
    ),
    (
        "-dlto",
        Ignored("remove it; device code is always linked that way"),
    ),
    (
        "-dlink --device-link",
        Refused(
            "link the objects with hipcc, which does that step too; or join them with -fgpu-rdc -r",
        ),
    ),
    ("-ptx --ptx", Refused("pass --cuda-device-only -S")),
    ("-cubin --cubin -fatbin --fatbin", Refused("pass --genco")),
    ("-G --device-debug", Refused("pass -g -O0")),
];

/// Like `FLAGS`, for options with a value, which follows `=` or is the next word.
const VALUED: &[(&str, Treatment)] = &[
    ("--dependency-output", Renamed("-MF")),
    ("--dependency-target-name", Renamed("-MT")),
    // nvcc's thread count does not affect the output.
    ("-t --threads", Translated("")),
    (
        "-rdc --relocatable-device-code",
        ByValue(&[("true", "-fgpu-rdc"), ("false", "-fno-gpu-rdc")]),
    ),
    (
        "-ftz --ftz",
        ByValue(&[
            ("true", "-fgpu-flush-denormals-to-zero"),
            ("false", "-fno-gpu-flush-denormals-to-zero"),
        ]),
    ),
    (
        "-default-stream --default-stream",
        ByValue(&[
            ("per-thread", "-fgpu-default-stream=per-thread"),
            ("legacy", ""),
            ("null", ""),
        ]),
    ),
    ("-Xcompiler --compiler-options", Unwrapped),
    (
        "-arch --gpu-architecture -code --gpu-code",
        Refused(NAME_TARGETS),
    ),
    ("-gencode --generate-code", Refused(NAME_TARGETS)),
    (
        "-ccbin --compiler-bindir",
        Refused("remove it; clang compiles the host's code too"),
    ),
    (
        "-odir --output-directory",
        Refused("name each output with -o"),
    ),
    (
        "-maxrregcount --maxrregcount",
        Refused("use __launch_bounds__"),
    ),
    (
        "-Xptxas --ptxas-options -Xnvlink -Xfatbin -Xcudafe -cudart --cudart",
        Refused(REMOVE),
    ),
];

/// What to do with one of nvcc's options. `Ignored` and `Refused` hold advice for the user. The
/// other strings are clang's options, separated by spaces.
#[derive(Clone, Copy)]
enum Treatment {
    Translated(&'static str),
    ByValue(&'static [(&'static str, &'static str)]),
    /// Clang has it under this name, with the value in the next word.
    Renamed(&'static str),
    /// Its value is a list of clang's options.
    Unwrapped,
    Ignored(&'static str),
    Refused(&'static str),
}

/// What became of the options of one command.
#[derive(Default)]
pub(crate) struct Translations {
    /// One sentence for each translated option.
    pub notes: Vec<String>,
    pub warnings: Vec<Diagnostic>,
}

/// The option that a word starts, if it is one of nvcc's.
pub(super) fn find(word: &[u8]) -> Option<Row> {
    let row = |table, name, shape| Some(Row::alias(look_up(table, name)?.0, shape, NVCC_OPTION));
    match word.split_once_str("=") {
        // A bare `-t` is clang's option for the linker.
        None if word == b"-t" => None,
        None if word.strip_prefix(b"-t").is_some_and(is_number) => {
            row(VALUED, &word[..2], Shape::Joined(0))
        }
        Some((name, _)) => row(VALUED, name, Shape::Joined(0)),
        None => row(FLAGS, word, Shape::Exact(0)).or_else(|| row(VALUED, word, Shape::Exact(1))),
    }
}

/// Joins nvcc's `-t 4` into one word. Only the number after it tells it from clang's `-t`.
pub(super) fn join_thread_count(words: &mut Vec<Word>) {
    words.dedup_by(|word, before| {
        let is_count = before.text == "-t" && is_number(&word.text);
        if is_count {
            before.text.extend_from_slice(&word.text);
            before.shorthand = None;
        }
        is_count
    });
}

fn is_number(word: &[u8]) -> bool {
    !word.is_empty() && word.iter().all(u8::is_ascii_digit)
}

impl Translations {
    pub(super) fn are_needed_by(args: &[Arg]) -> bool {
        args.iter().any(|arg| arg.is(NVCC_OPTION))
    }

    /// The words of the arguments, with clang's in the place of nvcc's.
    pub(super) fn apply(&mut self, args: Vec<Arg>) -> Result<Vec<Word>> {
        let mut words = Vec::new();
        for arg in args {
            let Meaning::Option {
                name: NVCC_OPTION,
                spelling,
            } = arg.meaning
            else {
                words.extend(arg.words);
                continue;
            };
            let texts = self.translate(spelling, &arg)?;
            let meaning = match texts.is_empty() {
                true => BString::from("nothing"),
                false => bstr::join(" ", &texts).into(),
            };
            self.notes.push(format!("{arg} is taken as {meaning}"));
            let word = |text| Word::new(text, arg.source().clone());
            words.extend(texts.into_iter().map(word));
        }
        Ok(words)
    }

    fn translate(&mut self, spelling: &str, arg: &Arg) -> Result<Vec<BString>> {
        let entry = |table| look_up(table, spelling.as_bytes());
        let Some((_, treatment)) = entry(FLAGS).or_else(|| entry(VALUED)) else {
            return Ok(arg.texts());
        };
        let value = match arg.words.get(1) {
            Some(word) => word.text.as_bstr(),
            None => arg.joined_value().get(1..).unwrap_or_default().as_bstr(),
        };
        let split = |options: &str| options.split_whitespace().map(BString::from).collect();
        match treatment {
            Translated(options) => Ok(split(options)),
            ByValue(choices) => Ok(split(choose(spelling, value, choices)?)),
            Renamed(option) => Ok(vec![option.into(), value.into()]),
            Unwrapped => Ok(unwrap_list(value).into_iter().flat_map(for_host).collect()),
            Ignored(fix) => {
                let message = format!("nvcc's option {spelling} has no effect here");
                self.warnings.push(Diagnostic::new(message).fix(fix));
                Ok(Vec::new())
            }
            Refused(fix) => {
                let message = format!("nvcc's option {spelling} cannot be used for AMD's GPUs");
                let note = "a build for NVIDIA's needs HIP_PLATFORM=nvidia";
                Err(Diagnostic::new(message).note(note).fix(fix))
            }
        }
    }
}

fn choose(spelling: &str, value: &BStr, choices: &[(&str, &'static str)]) -> Result<&'static str> {
    if let Some((_, options)) = choices.iter().find(|(choice, _)| value == choice) {
        return Ok(options);
    }
    let names: Vec<&str> = choices.iter().map(|(choice, _)| *choice).collect();
    Err(Diagnostic::new(format!(
        "{spelling} takes {}, not '{value}'",
        names.join(" or ")
    )))
}

/// Under nvcc, `-Xcompiler` does not reach kernels, so an option that changes results is kept to
/// the host. Other options go to both sides, which must agree on the layout of types.
fn for_host(option: BString) -> Vec<BString> {
    let opposite = match option.strip_prefix(b"-fno-") {
        Some(name) => [b"-f", name].concat(),
        None => option.replacen("-f", "-fno-", 1),
    };
    let changes_results = |option: &[u8]| effect_of(option) == Some(Effect::Results);
    if !changes_results(&option) && !changes_results(&opposite) {
        return vec![option];
    }
    // There may be no host pass.
    quietly(["-Xarch_host".into(), option])
}

/// A comma only ends an option where another begins, and never inside `-Wl,` and its like.
fn unwrap_list(list: &BStr) -> Vec<BString> {
    let mut options: Vec<BString> = Vec::new();
    for word in list.fields_with(|character| character == ' ') {
        let mut pieces = word.split_str(",");
        let mut option = BString::from(pieces.next().unwrap_or_default());
        for piece in pieces {
            let is_list = matches!(
                option.as_slice(),
                b"-Wl" | b"-Wp" | b"-Wa" | [b'-', b'W', b'l' | b'p' | b'a', b',', ..]
            );
            if piece.starts_with(b"-") && !is_list {
                options.push(std::mem::replace(&mut option, piece.into()));
            } else {
                option.push(b',');
                option.extend_from_slice(piece);
            }
        }
        options.push(option);
    }
    options
}
