//! The make rules that clang writes as dependency files.

use std::collections::HashSet;

use bstr::{BString, ByteSlice};

/// Splits a rule after its last target, into the targets' text and the files.
pub fn parse<'a>(rule: &'a [u8], last_target: &[u8]) -> Option<(&'a [u8], Vec<BString>)> {
    let (targets, files) =
        rule.split_at(rule.find([last_target, b":"].concat())? + last_target.len() + 1);
    // NUL stands in for an escaped space while the list is split.
    let files = files
        .replace("\\\n", " ")
        .replace("\\ ", "\0")
        .replace("\\#", "#")
        .replace("$$", "$");
    let files = files
        .lines()
        .next()?
        .split_str(" ")
        .filter(|file| !file.is_empty());
    Some((
        targets,
        files.map(|file| file.replace("\0", " ").into()).collect(),
    ))
}

/// With a precompiled header, clang lists its files before the source, and so gives the source the
/// empty rule of `-MP` that a header should have. This restores the plain compile's rule.
pub fn put_source_first(
    rule: &[u8],
    last_target: &[u8],
    prefix: &[BString],
    has_empty_rules: bool,
) -> Option<Vec<u8>> {
    let (targets, files) = parse(rule, last_target)?;
    let (listed, in_prefix): (HashSet<&BString>, HashSet<&BString>) =
        (files.iter().collect(), prefix.iter().collect());
    let mut own = files.iter().filter(|file| !in_prefix.contains(file));
    let source = own.next()?;
    let escape = |file: &BString| {
        file.replace("$", "$$")
            .replace("#", "\\#")
            .replace(" ", "\\ ")
    };
    let headers: Vec<Vec<u8>> = prefix
        .iter()
        .filter(|file| listed.contains(file))
        .chain(own)
        .map(escape)
        .collect();

    let mut rule = [targets, b" ", &escape(source)].concat();
    rule.extend(
        headers
            .iter()
            .flat_map(|header| [b" \\\n  ", header.as_slice()].concat()),
    );
    rule.push(b'\n');
    rule.extend(
        headers
            .iter()
            .filter(|_| has_empty_rules)
            .flat_map(|header| [header.as_slice(), b":\n"].concat()),
    );
    Some(rule)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_source_comes_first_and_only_headers_get_empty_rules() {
        let rule =
            b"a.o b\\ c.o: /z.h /a\\ $$\\#.h \\\n  k.hip own.h\n/a\\ $$\\#.h:\nk.hip:\nown.h:\n";
        let prefix = ["/a $#.h".into(), "/system.h".into(), "/z.h".into()];
        let expected = "a.o b\\ c.o: k.hip \\\n  /a\\ $$\\#.h \\\n  /z.h \\\n  own.h\n/a\\ $$\\#.h:\n/z.h:\nown.h:\n";
        assert_eq!(
            put_source_first(rule, b"b\\ c.o", &prefix, true)
                .unwrap()
                .as_bstr(),
            expected
        );
    }
}
