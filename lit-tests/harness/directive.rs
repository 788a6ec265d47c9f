//! The directives of a `.test` file.

/// A line of the form `NAME: value`, with the name in capitals. Any other line is a comment.
pub struct Directive<'a> {
    pub line: usize,
    pub name: &'a str,
    pub value: &'a str,
}

pub fn directives(text: &str) -> impl Iterator<Item = Directive<'_>> {
    let is_in_name = |it: char| it.is_ascii_uppercase() || it.is_ascii_digit() || "-_".contains(it);
    text.lines().zip(1..).filter_map(move |(content, line)| {
        let (name, value) = content.trim_start().split_once(':')?;
        let is_directive = !name.is_empty() && name.chars().all(is_in_name);
        let value = value.trim();
        is_directive.then_some(Directive { line, name, value })
    })
}
