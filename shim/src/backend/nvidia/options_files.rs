//! The files of `--options-file`, which nvcc reads by itself.

use bstr::{BString, ByteSlice};

use super::options::{self, Options, value_of};
use crate::backend::invoked_as::InvokedAs;
use crate::base::Machine;
use crate::cmdline::Arg;
use crate::cmdline::arg::Word;
use crate::cmdline::parse::parse;

const READ_LIMIT: usize = 64 << 20;

/// Of those that the option names, and that can be read.
fn contents(machine: &dyn Machine, option: &Arg) -> Vec<BString> {
    let files = value_of(option).split_str(",");
    let read = files.filter_map(|file| machine.read_start(&machine.path(file), READ_LIMIT));
    read.map(BString::from).collect()
}

/// The arguments in them.
pub fn arguments(machine: &dyn Machine, option: &Arg) -> Vec<Arg> {
    let text = bstr::join("\n", contents(machine, option));
    let texts = machine.os().split_shell_words(&text).unwrap_or_default();
    let word = |text: BString| Word::new(text, option.source().clone());
    let words = options::join_optional_values(texts.into_iter().map(word).collect());
    parse(&Options(InvokedAs::Hipcxx), words).unwrap_or_default()
}
