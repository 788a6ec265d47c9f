//! The make rules that clang writes as dependency files.

use std::collections::HashSet;

use bstr::{BString, ByteSlice, ByteVec};

/// Targets, and the files that they depend on.
pub struct Rule<'a> {
    /// As they were written, with the colon.
    targets: &'a [u8],
    pub files: Vec<BString>,
}

impl<'a> Rule<'a> {
    /// A target may hold a colon, so the last one has to be known to find the files.
    pub fn parse(text: &'a [u8], last_target: &[u8]) -> Option<Self> {
        let end_of_targets = [last_target, b":"].concat();
        let (targets, rest) = text.split_at(text.find(&end_of_targets)? + end_of_targets.len());
        // NUL stands in for an escaped space while the list is split.
        let unescaped = rest
            .replace("\\\n", " ")
            .replace("\\ ", "\0")
            .replace("\\#", "#")
            .replace("$$", "$");
        let list = unescaped.lines().next()?;
        let names = list.split_str(" ").filter(|name| !name.is_empty());
        let files = names.map(|name| name.replace("\0", " ").into()).collect();
        Some(Self { targets, files })
    }

    /// With a precompiled header, clang lists that header's files before the source. This restores
    /// the plain compile's order.
    pub fn with_source_first(&self, header_files: &[BString]) -> Option<Self> {
        let listed: HashSet<&BString> = self.files.iter().collect();
        let in_header: HashSet<&BString> = header_files.iter().collect();
        let mut own = self.files.iter().filter(|file| !in_header.contains(file));

        let mut files = vec![own.next()?.clone()];
        files.extend(
            header_files
                .iter()
                .filter(|it| listed.contains(it))
                .cloned(),
        );
        files.extend(own.cloned());
        let targets = self.targets;
        Some(Self { targets, files })
    }

    /// With `-MP`, each file but the source also gets an empty rule.
    pub fn to_text(&self, has_empty_rules: bool) -> Vec<u8> {
        let escape = |file: &BString| {
            file.replace("$", "$$")
                .replace("#", "\\#")
                .replace(" ", "\\ ")
        };
        let files: Vec<Vec<u8>> = self.files.iter().map(escape).collect();
        let mut text = self.targets.to_vec();
        text.push(b' ');
        text.push_str(bstr::join(" \\\n  ", &files));
        text.push(b'\n');
        if has_empty_rules {
            for header in files.iter().skip(1) {
                text.push_str(header);
                text.push_str(":\n");
            }
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_source_comes_first_and_only_headers_get_empty_rules() {
        let text = b"a.o b\\ c.o: /z.h /a\\ $$\\#.h \\\n  k.hip own.h\n\
                     /a\\ $$\\#.h:\nk.hip:\nown.h:\n";
        let header_files = ["/a $#.h".into(), "/system.h".into(), "/z.h".into()];
        let expected = "a.o b\\ c.o: k.hip \\\n  /a\\ $$\\#.h \\\n  /z.h \\\n  own.h\n\
                        /a\\ $$\\#.h:\n/z.h:\nown.h:\n";

        let rule = Rule::parse(text, b"b\\ c.o").unwrap();
        let mended = rule.with_source_first(&header_files).unwrap();
        assert_eq!(mended.to_text(true).as_bstr(), expected);
    }
}
