//! An archive that a link names twice, as CMake does where two libraries need each other.
//!
//! Clang would link its device code twice. So it is named once, in a group that reaches to
//! its last mention, which lets the linker find all that the repetition would.

use std::collections::HashMap;

use bstr::{BString, ByteSlice};

use super::context::Context;
use crate::base::diagnostic::Result;
use crate::base::path::Path;
use crate::clang::opt;
use crate::cmdline::arg::Arg;
use crate::cmdline::edit::{Edit, Place};

const WHY: &str = "clang would link an archive's device code each time that it is named";

/// The mentions to leave out, and the first and last argument of the group that makes up for them.
#[derive(Default)]
pub struct Repair {
    pub dropped: Vec<usize>,
    group: Option<(usize, usize)>,
}

pub fn edits(context: &Context) -> Result<Vec<Edit>> {
    let Repair { dropped, group } = Repair::of(context);
    let mut edits: Vec<Edit> = dropped
        .iter()
        .map(|index| Edit::remove(*index, WHY))
        .collect();
    if let Some((start, end)) = group {
        edits.push(Place::Before(start).put(["-Wl,--start-group"], WHY));
        edits.push(Place::Instead(end).put(["-Wl,--end-group"], WHY));
    }
    Ok(edits.into_iter().map(Edit::repair).collect())
}

impl Repair {
    pub fn of(context: &Context) -> Self {
        let call = context.call;
        if call.link_inputs.holders.is_empty() || !context.clang.capabilities.reads_archives_by_path
        {
            return Self::default();
        }
        let mut repeats = repeats(context);
        // There the mention asks for more members than the first did.
        let is_whole = states(&call.args, "whole-archive", "no-whole-archive");
        repeats.retain(|(_, again)| !is_whole[*again]);
        let dropped: Vec<usize> = repeats.iter().map(|(_, again)| *again).collect();
        let start = repeats.iter().map(|(first, _)| *first).min();
        let Some((start, &end)) = start.zip(dropped.last()) else {
            return Self::default();
        };

        let is_grouped = &states(&call.args, "start-group", "end-group")[start..=end];
        // Windows' linkers search all archives anyway.
        let group = if context.machine.os().is_windows() || !is_grouped.contains(&false) {
            None
        } else if !is_grouped.contains(&true) {
            Some((start, end))
        } else {
            // Groups do not nest. The link's duplicate symbols will name the archive's members.
            return Self::default();
        };
        Self { dropped, group }
    }
}

/// For each later mention of an archive of device code, the index of the first and its own.
fn repeats(context: &Context) -> Vec<(usize, usize)> {
    let (machine, call) = (context.machine, context.call);
    let inputs = &call.link_inputs;
    let identity = |file: &Path| machine.resolved_or_same(file).to_word();
    let members = inputs.holders.iter().filter(|it| it.member.is_some());
    let mut archives: Vec<&Path> = members.map(|holder| &holder.file).collect();
    archives.dedup();

    let by_path = call
        .inputs
        .iter()
        .map(|it| (it.index, machine.path(call.args[it.index].text())));
    let mut mentions: Vec<(usize, Path)> = by_path
        .filter(|(_, file)| archives.contains(&file))
        .collect();
    mentions.extend_from_slice(&inputs.by_name);
    mentions.sort_by_key(|(index, _)| *index);

    let mut firsts: HashMap<BString, usize> = HashMap::new();
    let with_first =
        |(index, file): &(usize, Path)| (*firsts.entry(identity(file)).or_insert(*index), *index);
    mentions
        .iter()
        .map(with_first)
        .filter(|(first, again)| first != again)
        .collect()
}

/// For each argument, whether a pair of the linker's options has something turned on there.
fn states(args: &[Arg], on: &str, off: &str) -> Vec<bool> {
    let mut is_on = false;
    let state_after = |arg: &Arg| {
        let is_for_linker = arg.is_any(&[opt::Wl_COMMA, opt::Xlinker]);
        for word in arg.value().split_str(",").filter(|_| is_for_linker) {
            let name = match word.trim_start_with(|it| it == '-') {
                b"(" => b"start-group",
                b")" => b"end-group".as_slice(),
                name => name,
            };
            is_on = (is_on || name == on.as_bytes()) && name != off.as_bytes();
        }
        is_on
    };
    args.iter().map(state_after).collect()
}
