//! Reads a command of lld as a step.

use std::fs::File;
use std::io::Read;

use bstr::BString;

use crate::base::path::to_os_string;
use crate::clang::job::Job;
use crate::clang::job_options::Speedup;
use crate::fatbin::bitcode;
use crate::plan::step::Step;

/// The magic numbers of self-contained inputs. A linker script or a thin archive refers to other files.
const WHOLE_INPUTS: [&[u8]; 3] = [
    bitcode::MAGIC,
    &object::elf::ELFMAG,
    &object::archive::MAGIC,
];

/// Fails with the first argument that may make lld read a file that the step does not list.
pub(super) fn step_of(words: &[BString]) -> Result<Step, String> {
    let mut link = Job::read(words.to_vec(), &[]);
    let operands = words[1..].iter().filter(|it| !it.starts_with(b"-"));
    let is_input = |word: &&BString| !link.outputs.contains(word) && is_whole_input(word);
    link.inputs = operands.filter(is_input).cloned().collect();
    match link.obstacle_to(Speedup::Halves) {
        Some(word) => Err(word.to_string()),
        None if link.outputs.len() != 1 => Err("no single output".to_owned()),
        None => Ok(Step::reading(&link.inputs, words)),
    }
}

/// An empty file is what the bundler makes of an object with no code for the target.
fn is_whole_input(name: &BString) -> bool {
    let file = std::path::PathBuf::from(to_os_string(name));
    let mut start = Vec::new();
    let mut read_start = || File::open(&file)?.take(8).read_to_end(&mut start);
    let is_read = file.is_file() && read_start().is_ok();
    is_read && (start.is_empty() || WHOLE_INPUTS.iter().any(|it| start.starts_with(it)))
}
