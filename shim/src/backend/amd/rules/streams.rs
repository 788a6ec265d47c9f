//! Lets every pass read a source that comes through a pipe. Otherwise the first pass would drain
//! the pipe, and the others would compile an empty source without an error.

use bstr::BStr;

use super::context::Context;
use crate::backend::amd::dependencies::with_extension;
use crate::base::Result;
use crate::base::stream::{STANDARD_INPUT, Stream};
use crate::clang::language::Language;
use crate::clang::opt;
use crate::cmdline::{Edit, Place, Query};
use crate::machine::{Machine, NodeKind};

pub(super) fn edits(context: &Context) -> Result<Vec<Edit>> {
    let call = context.call;
    let mut edits = Vec::new();
    for (index, stream) in drained_inputs(context) {
        let why = "each pass reads the source, so it is copied to a file first";
        edits.push(Place::Instead(index).repair([stream.word], why));

        let source = context.machine.path(call.args[index].text());
        let dir = if source.text() == "-" {
            ".".into()
        } else {
            source.parent().to_word()
        };
        edits.push(Place::Front.put(["-iquote".into(), dir], "the copy is in another directory"));
        if writes_default_object(context) {
            let object = with_extension(context.machine, &source.name(), ".o");
            edits.push(Place::Back.put(["-o".into(), object], "the copy has another name"));
        }
    }
    Ok(edits)
}

/// The sources that have to be copied, with their places among the arguments.
pub(crate) fn drained_inputs(context: &Context) -> Vec<(usize, Stream)> {
    if !context.has_several_passes() {
        return Vec::new();
    }
    let sources = context.call.files_in(Language::Hip);
    let with_stream = |(index, file)| Some((index, stream_of(context.machine, file)?));
    sources.filter_map(with_stream).collect()
}

fn stream_of(machine: &dyn Machine, text: &BStr) -> Option<Stream> {
    if text == "-" {
        return Some(Stream {
            word: STANDARD_INPUT.into(),
            name: "<stdin>".into(),
        });
    }
    let is_pipe =
        text != "/dev/null" && machine.kind(&machine.path(text)) == Some(NodeKind::Special);
    is_pipe.then(|| Stream {
        word: text.into(),
        name: text.into(),
    })
}

fn writes_default_object(context: &Context) -> bool {
    let call = context.call;
    let args = call.seen();
    let has_other_output =
        args.has_any(&[opt::o, opt::E, opt::S, opt::emit_llvm, opt::fsyntax_only]);
    args.has(opt::c) && !has_other_output && call.builds_host() && call.inputs.len() == 1
}
