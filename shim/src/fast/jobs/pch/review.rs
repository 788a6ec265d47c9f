//! Reads a preprocessed preamble, and finds where it stops being safe to precompile.
//!
//! The toolchain's and ROCm's own headers are taken on trust. All other code has to be plain. Lines
//! that the pass will read again are preprocessed twice, and the second time must change nothing.

use std::collections::{HashMap, HashSet};

use bstr::{BString, ByteSlice};
use serde::{Deserialize, Serialize};

use super::plain;
use super::preamble::{Preamble, Step, as_typed};
use super::trust::Trust;
use crate::base::text;
use crate::clang::includes::SourceFile;
use crate::clang::tokens::tokens;
use crate::machine::Machine;

const STEP_MARK: &str = "hipshim_step_";
const AGAIN_MARK: &str = "hipshim_again";

/// The preprocessor obeys these pragmas without a trace in its output.
const UNSEEN_PRAGMAS: [&str; 2] = ["push_macro", "pop_macro"];

/// Why a preamble has to end sooner.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct PreambleLimit {
    /// The offending step. `None` if the cause is in one of the command's `-include` files.
    pub step: Option<usize>,
    pub cause: String,
}

/// What clang is to preprocess, with `-dD`.
pub(super) fn input_for(preamble: &Preamble) -> BString {
    let marked =
        |(index, step): (usize, &Step)| text::joined(format!("{STEP_MARK}{index}\n"), &step.text);
    let steps = preamble.steps.iter().enumerate();
    let mut parts: Vec<BString> = steps.clone().map(marked).collect();
    parts.push(format!("{AGAIN_MARK}\n").into());
    parts.extend(steps.filter(|(_, step)| step.is_read_again).map(marked));
    parts.concat().into()
}

pub(super) fn first_limit(
    machine: &dyn Machine,
    trust: &Trust,
    preprocessed: &[u8],
) -> Option<PreambleLimit> {
    let mut review = Review {
        machine,
        trust,
        files: Vec::new(),
        step: None,
        code: Vec::new(),
        places: Vec::new(),
        seen_files: HashSet::new(),
        macros: HashMap::new(),
        earlier_macros: None,
    };
    let in_lines = preprocessed
        .lines()
        .find_map(|line| review.read(line).err());
    let in_code = plain::first_objection(&review.code).map(|objection| {
        let (step, file) = review.places[objection.position];
        let cause = format!("{} in {}", objection.what, as_typed(file));
        PreambleLimit { step, cause }
    });
    let limits = [in_code, in_lines, review.changed_macro()].into_iter();
    limits.flatten().min_by_key(|limit| limit.step)
}

struct Review<'a> {
    machine: &'a dyn Machine,
    trust: &'a Trust,
    /// The include stack, and whether each file on it is trusted.
    files: Vec<(&'a [u8], bool)>,
    step: Option<usize>,
    /// The tokens that are not trusted, and the step and file of each.
    code: Vec<&'a [u8]>,
    places: Vec<(Option<usize>, &'a [u8])>,
    seen_files: HashSet<&'a [u8]>,
    macros: HashMap<&'a [u8], &'a [u8]>,
    /// Set during the second reading: each macro that it touches, with the earlier definition and the step.
    earlier_macros: Option<HashMap<&'a [u8], EarlierMacro<'a>>>,
}

struct EarlierMacro<'a> {
    definition: Option<&'a [u8]>,
    step: Option<usize>,
}

impl<'a> Review<'a> {
    fn read(&mut self, line: &'a [u8]) -> Result<(), PreambleLimit> {
        let line = line.trim_ascii();
        let (file, is_trusted) = self.files.last().copied().unwrap_or_default();
        if let Some(marker) = line.strip_prefix(b"# ") {
            return self.follow(marker);
        }
        if let Some(definition) = line.strip_prefix(b"#define ") {
            self.set_macro(definition, Some(definition));
        } else if let Some(name) = line.strip_prefix(b"#undef ") {
            self.set_macro(name, None);
        } else if let Some(number) = line.strip_prefix(STEP_MARK.as_bytes()) {
            self.step = text::parse(number);
        } else if line == AGAIN_MARK.as_bytes() {
            self.earlier_macros = Some(HashMap::new());
        } else if line.is_empty() {
        } else if self.earlier_macros.is_some() && !(is_trusted && is_neutral(line)) {
            return Err(self.limit("code that would be read twice", file));
        } else if is_trusted {
        } else if let Some(directive) = line.strip_prefix(b"#") {
            if !directive
                .strip_prefix(b"pragma")
                .is_some_and(plain::is_plain_pragma)
            {
                return Err(self.limit("a pragma that is not known to be plain", file));
            }
        } else {
            self.code.extend(tokens(line));
            self.places.resize(self.code.len(), (self.step, file));
        }
        Ok(())
    }

    /// A line marker is a number, a name in quotes, and flags.
    fn follow(&mut self, marker: &'a [u8]) -> Result<(), PreambleLimit> {
        let (_, rest) = marker.split_once_str("\"").unwrap_or_default();
        let (file, flags) = rest.rsplit_once_str("\"").unwrap_or_default();
        if flags.contains(&b'2') {
            self.files.pop();
        } else if flags.contains(&b'1') {
            let has_trusted_includer = self.files.last().is_some_and(|(_, trusted)| *trusted);
            let is_trusted = self.trust.covers(&unescaped(file), has_trusted_includer);
            self.files.push((file, is_trusted));
            if !is_trusted && self.seen_files.insert(file) {
                return self.check_text(file);
            }
        }
        Ok(())
    }

    fn check_text(&self, file: &[u8]) -> Result<(), PreambleLimit> {
        let text = SourceFile::read(self.machine, self.machine.path(unescaped(file))).bytes;
        if UNSEEN_PRAGMAS.iter().any(|it| text.contains_str(it)) {
            return Err(self.limit("a pragma that saves or restores a macro", file));
        }
        Ok(())
    }

    fn set_macro(&mut self, line: &'a [u8], definition: Option<&'a [u8]>) {
        let name = tokens(line).next().unwrap_or_default();
        let before = match definition {
            Some(definition) => self.macros.insert(name, definition),
            None => self.macros.remove(name),
        };
        if let Some(earlier) = &mut self.earlier_macros {
            earlier.entry(name).or_insert(EarlierMacro {
                definition: before,
                step: self.step,
            });
        }
    }

    fn changed_macro(&self) -> Option<PreambleLimit> {
        let touched = self.earlier_macros.iter().flatten();
        let changed = touched.filter(|(name, it)| self.macros.get(*name).copied() != it.definition);
        let (name, earlier) = changed.min_by_key(|(name, it)| (it.step, *name))?;
        Some(PreambleLimit {
            step: earlier.step,
            cause: format!(
                "the macro {}, which a second reading changes",
                name.as_bstr()
            ),
        })
    }

    fn limit(&self, what: &str, file: &[u8]) -> PreambleLimit {
        PreambleLimit {
            step: self.step,
            cause: format!("{what} in {}", as_typed(file)),
        }
    }
}

/// A header without an include guard may repeat these pragmas and no code.
fn is_neutral(line: &[u8]) -> bool {
    line.strip_prefix(b"#pragma")
        .is_some_and(plain::is_plain_pragma)
}

/// A marker's name has C's escapes, with octal ones for each byte that is not ASCII.
fn unescaped(name: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut rest = name;
    while let Some((byte, after)) = match rest {
        [
            b'\\',
            a @ b'0'..=b'3',
            b @ b'0'..=b'7',
            c @ b'0'..=b'7',
            after @ ..,
        ] => Some(((a & 7) << 6 | (b & 7) << 3 | (c & 7), after)),
        [b'\\', b't', after @ ..] => Some((b'\t', after)),
        [b'\\', b'n', after @ ..] => Some((b'\n', after)),
        [b'\\', byte, after @ ..] | [byte, after @ ..] => Some((*byte, after)),
        [] => None,
    } {
        bytes.push(byte);
        rest = after;
    }
    bytes
}
