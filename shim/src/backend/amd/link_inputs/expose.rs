//! Turns each file with device code that only the linker would see into an input of clang, at the
//! same place on the link line.

use std::collections::{HashMap, HashSet};

use bstr::BString;

use crate::backend::amd::invocation::Invocation;
use crate::backend::link_line::{LinkLine, LinkerWord, Route};
use crate::base::{Diagnostic, Path, Result};
use crate::clang::opt;
use crate::cmdline::Arg;
use crate::cmdline::arg::{Meaning, Word};

pub(super) fn expose(call: &mut Invocation, line: &LinkLine) -> Result<()> {
    let rdc_objects = call.link_inputs.rdc_objects.iter();
    let is_archive: HashMap<BString, bool> = rdc_objects
        .map(|it| (it.file.to_word(), it.member.is_some()))
        .collect();

    // `replaced` maps a linker word to the file that takes its place, if any. `following` maps an
    // argument to the files that are added after it.
    let mut replaced: HashMap<usize, Option<&Path>> = HashMap::new();
    let mut following: HashMap<usize, Vec<&Path>> = HashMap::new();
    // The arguments that are written anew, word by word.
    let mut rewritten: HashSet<usize> = HashSet::new();
    let taken = line
        .mentions
        .iter()
        .filter(|it| it.route != Route::BehindSharedLibrary);
    let taken: HashSet<BString> = taken.map(|mention| mention.file.to_word()).collect();
    for mention in &line.mentions {
        let indices = line.words[mention.words.clone()]
            .iter()
            .map(|word| word.index);
        let file = &mention.file;
        match (&mention.route, is_archive.get(&file.to_word())) {
            (Route::Linker, Some(_)) => {
                replaced.extend(mention.words.clone().map(|at| (at, None)));
                replaced.insert(mention.words.start, Some(file));
                rewritten.extend(indices);
            }
            // Left as it is, this `-l` would make clang take the archive's device code a second time.
            (Route::BehindSharedLibrary, Some(_)) if taken.contains(&file.to_word()) => {
                rewritten.extend(indices)
            }
            (Route::Script(_), Some(true)) => {
                let index = line.words[mention.words.end - 1].index;
                following.entry(index).or_default().push(file);
            }
            (Route::Script(script), Some(false)) => return Err(object_in_script(file, script)),
            _ => continue,
        }
        call.link_inputs.exposed.push(file.clone());
    }

    let mut new_args: HashMap<usize, Vec<Arg>> = HashMap::new();
    let mut start = 0;
    for words in line.words.chunk_by(|a, b| a.index == b.index) {
        let index = words[0].index;
        let original = &call.args[index];
        let places = start..start + words.len();
        start = places.end;
        let anew = |(at, word): (usize, &LinkerWord)| match replaced.get(&at) {
            Some(file) => file.map(|file| input(file, original)),
            None => Some(for_linker(&word.text, original)),
        };
        let files = following.remove(&index).unwrap_or_default();
        let mut args: Vec<Arg> = if rewritten.contains(&index) {
            places.zip(words).filter_map(anew).collect()
        } else if files.is_empty() {
            continue;
        } else {
            vec![original.clone()]
        };
        args.extend(files.into_iter().map(|file| input(file, original)));
        new_args.insert(index, args);
    }
    call.replace_linker_arguments(new_args);
    Ok(())
}

/// We cannot make the object an input of clang as well, since it would then be linked twice.
fn object_in_script(object: &Path, script: &Path) -> Diagnostic {
    Diagnostic::new(format!("clang cannot link the device code of '{object}'"))
        .note(format!(
            "it is named in the linker script '{script}', which clang does not read"
        ))
        .fix("name the object on the command line instead, or put it into an archive")
}

fn input(file: &Path, original: &Arg) -> Arg {
    Arg {
        words: vec![Word::new(file.to_word(), original.source().clone())],
        meaning: Meaning::Input,
    }
}

fn for_linker(text: &BString, original: &Arg) -> Arg {
    let (name, spelling) = (opt::Xlinker, opt::Xlinker.spelling());
    let word = |text: BString| Word::new(text, original.source().clone());
    Arg {
        words: vec![word(spelling.into()), word(text.clone())],
        meaning: Meaning::Option { name, spelling },
    }
}
