//! The linker's options and inputs.
//!
//! nvcc reorders a link line: its own inputs, then all of `-Xlinker`, then every `-l`. That would separate
//! `--whole-archive` or `-Bstatic` from the libraries it applies to. So where order may matter, everything
//! goes through `-Xlinker`, and files with device code also go through `-Xnvlink`.

use bstr::{BStr, BString, ByteSlice};

use super::context::{Context, no_equivalent};
use super::runtime;
use crate::backend::nvidia::escape::{self, list_option};
use crate::backend::nvidia::options::{self, value_of};
use crate::backend::nvidia::source::InputKind;
use crate::base::{Diagnostic, Os, Result, text};
use crate::clang::opt;
use crate::clang::summary::Phase;
use crate::cmdline::{Edit, Name, Place, Query};

pub(super) const OPTIONS: &[Name] = &[opt::l, opt::Wl_COMMA, opt::rpath, opt::r];
const LINKER_FLAGS: &[Name] = &[opt::Wl_COMMA, opt::Xlinker, opt::rpath];

/// nvcc puts the whole line into a group, and lld allows no group within another.
const GROUP_MARKS: [&str; 4] = ["--start-group", "--end-group", "-(", "-)"];

/// A file or `-l` of the link.
struct Item<'a> {
    index: usize,
    word: &'a BStr,
    /// `None` for a `-l`.
    kind: Option<InputKind>,
}

pub(super) fn edits(context: &Context) -> Result<Vec<Edit>> {
    let call = context.call;
    let mut edits = linker_flags(context)?;
    edits.extend(partial_link(context)?);
    if call.phase != Phase::Link {
        return Ok(edits);
    }

    if call.links_host() && call.args.has(opt::v) && context.os() == Os::Linux {
        let why = "shows the linker's command, from which CMake learns where libraries are";
        edits.push(Place::Back.put(["-Xlinker=-v"], why));
    }

    let items = items(context);
    let Some(why) = reason_to_bypass(context, &items) else {
        for item in items.iter().filter(|item| item.kind.is_some()) {
            escape::check_file_name(context.os(), item.word)?;
            let why = "an earlier run of nvcc compiles it";
            edits.extend(context.replace(item.index, vec![item.word.into()], why));
        }
        let is_renamed =
            |item: &&Item| item.kind.is_none() && item.word != value_of(&call.args[item.index]);
        for item in items.iter().filter(is_renamed) {
            let word = text::joined("-l", item.word);
            edits.push(Place::Instead(item.index).put([word], "CUDA's library for it"));
        }
        edits.extend(stand_in_input(context, call.inputs.is_empty())?);
        return Ok(edits);
    };
    for item in &items {
        edits.push(Place::Instead(item.index).put(bypassing_words(context, item)?, why));
    }
    let moved_files = items.iter().filter(|item| item.kind.is_some()).count();
    edits.extend(stand_in_input(context, moved_files == call.inputs.len())?);
    Ok(edits)
}

fn linker_flags(context: &Context) -> Result<Vec<Edit>> {
    let mut edits = Vec::new();
    for (index, arg) in context.call.foreign(LINKER_FLAGS) {
        let mut words: Vec<&[u8]> = if arg.is(opt::rpath) {
            vec![b"-rpath", arg.value()]
        } else {
            arg.value().split_str(",").collect()
        };
        words.retain(|word| {
            !word.is_empty() && !GROUP_MARKS.iter().any(|it| it.as_bytes() == *word)
        });
        edits.push(if words.is_empty() {
            Edit::remove(index, "nvcc makes one group of all libraries")
        } else {
            let renamed = |word: &&[u8]| match word.strip_prefix(b"-l") {
                Some(name) => {
                    text::joined("-l", runtime::counterpart(context.call, name.as_bstr()))
                }
                None => BString::from(*word),
            };
            let words: Vec<BString> = words.iter().map(renamed).collect();
            let option = list_option(context.os(), "-Xlinker=", &words)?;
            Place::Instead(index).put([option], "for the host's linker")
        });
    }
    Ok(edits)
}

/// In the order of the command.
fn items<'a>(context: &Context<'a>) -> Vec<Item<'a>> {
    let call = context.call;
    let mut items = Vec::new();
    for input in &call.inputs {
        let index = input.index;
        let separate = context.language_split.separate_at(index);
        let (word, kind) = match separate.and_then(|it| it.object.as_ref()) {
            Some(object) => (object.as_bstr(), Some(InputKind::Object)),
            None if input.kind.is_source() => continue,
            None => (call.file(input), Some(input.kind)),
        };
        items.push(Item { index, word, kind });
    }
    items.extend(call.foreign(&[opt::l]).map(|(index, arg)| Item {
        index,
        word: runtime::counterpart(call, value_of(arg)),
        kind: None,
    }));
    items.sort_by_key(|item| item.index);
    items
}

/// Why the items cannot be left to nvcc.
fn reason_to_bypass(context: &Context, items: &[Item]) -> Option<&'static str> {
    let call = context.call;
    let last = items.last().filter(|_| call.links_host())?;
    let is_file = |item: &Item| item.kind.is_some();
    let follows_flag = call.args[..last.index].has_any(LINKER_FLAGS);
    let file_follows_library = !items.is_sorted_by_key(|item| !is_file(item));
    if context.language_split.language.is_some() && items.iter().any(is_file) {
        Some("for the linkers; with -x, nvcc would take any file for a source")
    } else if items
        .iter()
        .any(|item| item.kind == Some(InputKind::Foreign))
    {
        Some("for the linkers; nvcc does not know every file of this link by its name")
    } else if (follows_flag || file_follows_library) && context.os() == Os::Linux {
        Some("for the linkers, in your order, which nvcc would change")
    } else {
        None
    }
}

fn bypassing_words(context: &Context, item: &Item) -> Result<Vec<BString>> {
    let os = context.os();
    // The device linker gets a library by its path: it would put a `-l` after its own library, and refuse it.
    let mut rdc_objects = context.rdc_objects.iter();
    let rdc_object =
        rdc_objects.find(|it| it.index == item.index && !it.is_hidden && !it.is_device_runtime());
    let archive = rdc_object.map(|rdc_object| rdc_object.file.to_word());
    let library = text::joined("-l", item.word);
    let (for_host, for_device): (BString, Option<BString>) = match (item.kind, os) {
        (Some(InputKind::Object), _) => (item.word.into(), Some(item.word.into())),
        (Some(_), _) => (item.word.into(), None),
        (None, Os::Linux) => (library, archive),
        (None, Os::Windows) => (text::joined(item.word, ".lib"), archive),
    };
    let mut words = vec![list_option(os, "-Xlinker=", &[&for_host])?];
    if let Some(word) = for_device {
        words.push(list_option(os, "-Xnvlink=", &[&word])?);
    }
    Ok(words)
}

/// nvcc refuses to link with no input of its own. It gets a library that it links anyway.
fn stand_in_input(context: &Context, has_no_input: bool) -> Result<Option<Edit>> {
    let cuda = context.cuda;
    if !has_no_input || !context.call.links_host() {
        return Ok(None);
    }
    let Some(dir) = cuda.library_dir(context.machine) else {
        let message = format!("cannot find CUDA's runtime library in {}", cuda.root);
        return Err(Diagnostic::new(message));
    };
    let library = dir.join(match context.os() {
        Os::Linux => "libcudadevrt.a",
        Os::Windows => "cudadevrt.lib",
    });
    let why = "nvcc needs one input of its own, and links this one anyway";
    Ok(Some(Place::Back.put([library.to_word()], why)))
}

/// Translates gcc's `-r`, since nvcc's `-r` alone still makes a program. Beside `-hls`, `-r` is
/// taken as nvcc's own.
fn partial_link(Context { call, .. }: &Context) -> Result<Vec<Edit>> {
    let is_gccs = !call.args.has(options::host_linker_script);
    let Some(flag) = call.args.last_of(&[opt::r]).filter(|_| is_gccs) else {
        return Ok(Vec::new());
    };
    if call.is_relocatable() {
        let error = no_equivalent(flag).note("it cannot link device code into a joined object");
        return Err(error.fix("make an archive, or add the object that -dlink makes"));
    }
    let why = "joins the objects, and leaves the runtime to the last link";
    let words = [
        "-Xcompiler=-r",
        "-nodlink",
        "-cudart=none",
        "-cudadevrt=none",
    ];
    let translate = |(index, _)| Place::Instead(index).put(words, why);
    Ok(call.foreign(&[opt::r]).map(translate).collect())
}
