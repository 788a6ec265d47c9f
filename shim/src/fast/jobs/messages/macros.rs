//! Tells what code may expand to, using every definition of each macro in every `#if` branch.

use std::collections::{HashMap, HashSet};

use bstr::{BString, ByteSlice};

use crate::clang::directives::{is_continued, is_in_identifier};

/// The definitions of each macro.
pub(super) struct Macros<'a>(HashMap<&'a [u8], Vec<&'a [u8]>>);

impl<'a> Macros<'a> {
    /// `options` are the values of `-D`.
    pub(super) fn defined_in(
        texts: &'a [BString],
        options: impl Iterator<Item = &'a [u8]>,
    ) -> Self {
        let mut macros: HashMap<&[u8], Vec<&[u8]>> = HashMap::new();
        for definition in texts.iter().flat_map(|it| definitions(it)).chain(options) {
            if let Some(name) = identifiers(definition).next() {
                macros.entry(name).or_default().push(definition);
            }
        }
        Self(macros)
    }

    /// Whether the code has one of these identifiers, itself or through macros.
    pub(super) fn may_give(&self, code: &[u8], wanted: &[&str]) -> bool {
        let mut unread: Vec<&[u8]> = vec![code];
        let mut seen = HashSet::new();
        while let Some(text) = unread.pop() {
            for name in identifiers(text).filter(|name| seen.insert(*name)) {
                if wanted.iter().any(|it| name == it.as_bytes()) {
                    return true;
                }
                unread.extend(self.0.get(name).into_iter().flatten());
            }
        }
        false
    }
}

/// What follows each `#define`, with its continued lines.
fn definitions(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_directive = |at: &usize| text[..*at].trim_ascii_end().ends_with(b"#");
    text.find_iter("define").filter(is_directive).map(|at| {
        let rest = &text[at + "define".len()..];
        let end = rest
            .find_iter("\n")
            .find(|end| !is_continued(&rest[..*end]));
        &rest[..end.unwrap_or(rest.len())]
    })
}

pub(super) fn identifiers(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let words = text.split(|byte| !is_in_identifier(*byte));
    words.filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pragma_is_found_through_other_macros() {
        let texts = [
            "#define SAY(x) \\\r\n  _Pragma(#x)\r\n#define ONE ONE\nint QUIET;".into(),
            "#  define QUIET SAY(clang diagnostic push)\n// define ONE QUIET".into(),
        ];
        let macros = Macros::defined_in(&texts, [&b"HUSH=QUIET"[..]].into_iter());
        for (code, expected) in [
            ("QUIET", true),
            ("f(); HUSH", true),
            ("_Pragma(x)", true),
            ("ONE + QUIETER", false),
        ] {
            assert_eq!(
                macros.may_give(code.as_bytes(), &["_Pragma"]),
                expected,
                "{code}"
            );
        }
    }
}
