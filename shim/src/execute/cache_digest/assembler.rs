//! The files that the inline assembly in a preprocessed text reads.

use bstr::ByteSlice;

/// `None` if one cannot be told, or may name others.
pub fn files_read(text: &[u8]) -> Option<Vec<Vec<u8>>> {
    let mut names = Vec::new();
    for start in text.find_iter(".inc").chain(text.find_iter(".INC")) {
        let after = |directive: &[u8]| {
            let (word, rest) = text[start..].split_at_checked(directive.len())?;
            word.eq_ignore_ascii_case(directive).then_some(rest)
        };
        if let Some(rest) = after(b".incbin") {
            let operands = string_from(rest);
            let (name, _) = operands
                .trim_ascii_start()
                .strip_prefix(b"\"")?
                .split_once_str("\"")?;
            names.push(name.to_vec());
        } else if after(b".include").is_some_and(is_directive) {
            return None;
        }
    }
    Some(names)
}

/// A member or a file may have that name too, but no string follows those.
fn is_directive(rest: &[u8]) -> bool {
    string_from(rest).trim_ascii_start().starts_with(b"\"") || rest.starts_with(b" \"")
}

/// The rest of a line in a string literal, which may go on in the next ones.
fn string_from(mut text: &[u8]) -> Vec<u8> {
    let mut string = Vec::new();
    loop {
        text = match text {
            [] | [b'\n', ..] | [b'\\', b'n', ..] => return string,
            [b'"', rest @ ..] => match rest.trim_ascii_start().strip_prefix(b"\"") {
                Some(next) => next,
                None => return string,
            },
            [b'\\', b't', rest @ ..] => {
                string.push(b'\t');
                rest
            }
            [b'\\', byte, rest @ ..] | [byte, rest @ ..] => {
                string.push(*byte);
                rest
            }
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_named_or_not_known() {
        for (text, names) in [
            (r#"asm("a: .incbin \"x.bin\", 4\n");"#, Some("x.bin")),
            (r#"asm(".INCBIN\t" "\"" "d/" "x" "\"");"#, Some("d/x")),
            (r#"# 1 "a.include" a.include(b); c.inc = "d";"#, Some("")),
            (r#"asm(".include \"more.s\"");"#, None),
            (r#"asm(R"(.incbin "raw")");"#, None),
            (r#"asm(R"(.include "raw")");"#, None),
        ] {
            let found = files_read(text.as_bytes()).map(|it| it.concat());
            assert_eq!(found.as_deref(), names.map(str::as_bytes), "{text}");
        }
    }
}
