//! Reads the headers of a link's objects and archives. A file that is no readable object or archive
//! is left to the linker.

use std::collections::HashSet;

use bstr::{BString, ByteSlice};

use super::{LinkInputs, RdcObject};
use crate::backend::amd::install::Install;
use crate::backend::amd::invocation::Invocation;
use crate::backend::link_line::{LinkCommand, LinkLine, Mention, Route};
use crate::base::text;
use crate::clang::language::Language;
use crate::clang::opt;
use crate::cmdline::{Arg, Query};
use crate::fatbin::device_link;
use crate::fatbin::printf::is_surely_unbuffered;
use crate::fatbin::relocatable::relocatable_code;
use crate::gpu::target::Target;
use crate::machine::Machine;

pub(super) fn link_line(machine: &dyn Machine, call: &Invocation, install: &Install) -> LinkLine {
    let takes_bitcode = call.is_device_only_link();
    let is_linked =
        |it: Language| it == Language::Linked || (it == Language::Intermediate && takes_bitcode);
    let args = call.seen();
    let inputs = call.inputs.iter().filter(|it| is_linked(it.language));
    let runtime = install.runtime(machine).map(|it| it.dir.path);
    let command = LinkCommand {
        args: &call.args,
        inputs: inputs.map(|it| it.index).collect(),
        for_linker,
        directories: args.paths(machine, opt::L).chain(runtime).collect(),
        system_root: install.request.system_root(machine),
        is_static: args.has_any(&[opt::r#static, opt::static_pie, opt::r]),
    };
    LinkLine::read(machine, command)
}

fn for_linker(arg: &Arg) -> Vec<BString> {
    match arg.name() {
        Some(opt::Wl_COMMA) => arg.value().split_str(",").map(BString::from).collect(),
        Some(opt::Xlinker) => vec![arg.value().into()],
        Some(opt::l) => vec![text::joined("-l", arg.value())],
        Some(opt::T) => vec![text::joined("-T", arg.value())],
        _ => Vec::new(),
    }
}

pub(super) fn read(machine: &dyn Machine, call: &Invocation, line: &LinkLine) -> LinkInputs {
    let mut seen = HashSet::new();
    // With -fgpu-rdc, clang takes an archive's device code even if a shared library is beside it.
    let counts =
        |it: &&Mention| it.route != Route::BehindSharedLibrary || call.summary.is_relocatable;
    let files = line
        .mentions
        .iter()
        .filter(counts)
        .map(|mention| &mention.file);

    let mut inputs = LinkInputs {
        collects_garbage: collects_garbage(call, line),
        ..LinkInputs::default()
    };
    for file in files.filter(|file| seen.insert(file.to_word())) {
        let Some(on_disk) = machine.on_disk(file) else {
            continue;
        };
        let mut found = relocatable_code(&on_disk).unwrap_or_default();
        if !found.relocatable.is_empty() && device_link::is_product(&on_disk).unwrap_or(false) {
            found.relocatable.clear();
            inputs.old_products.push(file.clone());
        }
        inputs.linked_size += found.linked_size;
        inputs
            .rdc_objects
            .extend(found.relocatable.into_iter().map(|code| RdcObject {
                file: file.clone(),
                member: code.member,
                driver: code.driver,
                targets: code.targets.iter().map(|id| Target::new(id)).collect(),
                fault: code.fault,
            }));
    }
    let first = inputs
        .leading()
        .next()
        .and_then(|it| machine.on_disk(&it.file));
    inputs.may_buffer_printf = first.is_some_and(|it| !is_surely_unbuffered(&it).unwrap_or(false));
    inputs
}

/// Looks for `--gc-sections` in `line`, which includes the linker's response files, and in clang's
/// config files, which `line` lacks.
fn collects_garbage(call: &Invocation, line: &LinkLine) -> bool {
    // GNU ld accepts abbreviated option names.
    let is_option = |word: &BString| word.starts_with(b"--gc-s") || word.starts_with(b"-gc-s");
    let mut configured = call
        .config
        .seen
        .iter()
        .flatten()
        .chain(&call.config.doubtful);
    line.words.iter().any(|word| is_option(&word.text))
        || configured.any(|arg| for_linker(arg).iter().any(is_option))
}
