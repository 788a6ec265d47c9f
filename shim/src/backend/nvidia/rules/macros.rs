//! `-D` and `-U`. nvcc splits a definition at its commas, and puts every `-U` before every `-D`.

use std::collections::HashSet;

use bstr::{BStr, BString, ByteSlice};

use super::context::Context;
use crate::backend::nvidia::escape;
use crate::backend::nvidia::options::value_of;
use crate::backend::nvidia::options_files::is_written_for_nvcc;
use crate::base::{Result, text};
use crate::clang::opt;
use crate::cmdline::{Arg, Edit, Name};

pub(super) const OPTIONS: &[Name] = &[opt::D, opt::U];

pub(super) fn edits(context: &Context) -> Result<Vec<Edit>> {
    let options: Vec<(usize, &Arg)> = context.call.foreign(OPTIONS).collect();
    let mut undefined_later: HashSet<&[u8]> = HashSet::new();
    let mut edits = Vec::new();
    for (index, arg) in options.into_iter().rev() {
        let value = value_of(arg);
        if arg.is(opt::U) {
            undefined_later.insert(value);
            let words = words_of(arg, "-U", value.into());
            edits.extend(context.replace(index, words, "nvcc's spelling"));
        } else if undefined_later.contains(name_of(value)) {
            edits.push(Edit::remove(
                index,
                "a later -U takes it back, which nvcc would put first",
            ));
        } else if !is_written_for_nvcc(arg) && !has_nvccs_escapes(value) {
            let words = words_of(arg, "-D", escape::definition(context.os(), value));
            edits.extend(context.replace(index, words, "so that nvcc leaves the value whole"));
        }
    }
    Ok(edits)
}

/// `option` and `value` as one word, or the argument's own words if they say the same already.
fn words_of(arg: &Arg, option: &str, value: BString) -> Vec<BString> {
    if arg.text().starts_with_str(option) && value_of(arg) == value {
        return arg.texts();
    }
    vec![text::joined(option, value)]
}

fn name_of(definition: &BStr) -> &[u8] {
    let end = definition.find_byteset("=(").unwrap_or(definition.len());
    &definition[..end]
}

/// Whether the definition is already written for nvcc: a list such as `A,B`, an escaped comma, or a
/// string in escaped quotes. None of these would make sense to gcc.
fn has_nvccs_escapes(definition: &BStr) -> bool {
    let name = name_of(definition);
    let has_escaped_comma = definition.contains_str(r"\,") && !definition.contains_str(r"\\,");
    name.contains(&b',') || has_escaped_comma || definition[name.len()..].starts_with(br#"=\""#)
}
