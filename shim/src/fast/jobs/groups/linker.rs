//! The linker's part in compiling groups. It joins their objects, and under the new driver it first
//! generates each one's code from bitcode, as it would for the whole.

use std::fs;

use bstr::BString;

use super::super::context::Pass;
use super::super::{linker_wrapper, wrapper_commands};
use crate::base::text;
use crate::clang::graph::Graph;
use crate::clang::job::{Job, JobKind};
use crate::clang::words::Words;
use crate::fast::fallback::Fallback;
use crate::fast::jobs::stop::Stop;

const IMAGE: &str = "--image=file=";

/// These suit a code object, and not a relocatable one.
const FOR_CODE_OBJECT: &[&str] = &["-shared", "--no-undefined", "--gc-sections"];

const REPLACES_SYMBOLS: &[&str] = &["-l", "--library", "-T", "--script", "--wrap", "--defsym"];

/// The command that links one target.
pub struct Linker {
    /// Without its output, and under the new driver without its input.
    words: Words,
    pub reads_bitcode: bool,
}

/// What becomes of a pass's output.
enum Route<'a> {
    Linked(&'a Job),
    Wrapped { packager: &'a Job, wrapper: &'a Job },
}

pub fn obstacle(graph: &Graph, pass: &Job) -> Option<Fallback> {
    Route::of(graph, pass).err()
}

impl<'a> Route<'a> {
    fn of(graph: &'a Graph, pass: &Job) -> Result<Self, Fallback> {
        let unsupported = |what: &str| Fallback::SplitUnsupported(what.to_owned());
        let unlinked = || unsupported("an output that is not linked into a code object");
        let next = graph.reader_of(pass).ok_or_else(unlinked)?;
        if next.kind == JobKind::DeviceLink {
            if !pass.has("-emit-obj") {
                return Err(unsupported("link-time optimisation under the old driver"));
            }
            return match other_input_of(next) {
                Some(word) => Err(unsupported(&format!("{word} in its link"))),
                None => Ok(Self::Linked(next)),
            };
        }
        let wrapper = graph.reader_of(next);
        let wrapper = wrapper.filter(|it| it.kind == JobKind::WrappedDeviceLink);
        let wrapper = wrapper.ok_or_else(unlinked)?;
        match linker_wrapper::option_that_reads_files(wrapper) {
            Some(option) => Err(unsupported(&format!("{option} in its link"))),
            None => Ok(Self::Wrapped {
                packager: next,
                wrapper,
            }),
        }
    }
}

/// A word that may replace a function, of which the groups have their own copies.
fn other_input_of(link: &Job) -> Option<BString> {
    let mut words = Words::of(&link.words[1..]);
    words.remove_with_value(&["-flavor", "-m", "-o"]);
    link.inputs.iter().for_each(|input| words.remove(input));
    let mut words = words.options().iter();
    let file = words.find(|word| !word.starts_with(b"-"));
    file.or(link.starting_with(REPLACES_SYMBOLS)).cloned()
}

impl Linker {
    pub fn of(pass: &Pass) -> Result<Self, Stop> {
        let words = match Route::of(pass.context.graph, pass.job)? {
            Route::Linked(link) => Some(link.words.clone()),
            Route::Wrapped { packager, wrapper } => ask_wrapper(pass, packager, wrapper)?,
        };
        let unknown = || Fallback::SplitUnsupported("a link that hipshim does not know".into());
        let mut words = Words::of(&words.ok_or_else(unknown)?);
        words.remove_with_value(&["-o"]);
        Ok(Self {
            words,
            reads_bitcode: !pass.job.has("-emit-obj"),
        })
    }

    /// All that decides what it makes of bitcode. There is nothing if it gets none.
    pub fn options_for_bitcode(&self) -> &[BString] {
        if self.reads_bitcode {
            self.words.options()
        } else {
            &[]
        }
    }

    /// Makes a code object of bitcode, as the wrapper would. `None` if passes write objects.
    pub fn for_whole(&self, bitcode: &BString, image: &BString) -> Option<Vec<BString>> {
        let mut words = self.reads_bitcode.then(|| self.words.clone())?;
        words.add([bitcode.clone(), "-o".into(), image.clone()]);
        Some(words.into())
    }

    /// The same for a relocatable object.
    pub fn for_group(&self, bitcode: &BString, object: &BString) -> Option<Vec<BString>> {
        let mut words = Words::of(&self.for_whole(bitcode, object)?);
        FOR_CODE_OBJECT.iter().for_each(|it| words.remove(it));
        // An object of one partition has its functions in a fixed order.
        words.remove_starting_with(&["--lto-partitions="]);
        words.add(["-r"]);
        Some(words.into())
    }

    pub fn join(&self, objects: impl Iterator<Item = BString>, output: &BString) -> Vec<BString> {
        let options = self.words.options();
        let has_flavor = options.get(1).is_some_and(|it| it == "-flavor");
        let mut words =
            Vec::from_iter(options.iter().take(if has_flavor { 3 } else { 1 }).cloned());
        words.extend(["-r".into(), "-o".into(), output.clone()]);
        words.extend(objects);
        words
    }
}

/// The wrapper's link for this pass, without its input. It is asked about an empty file.
fn ask_wrapper(pass: &Pass, packager: &Job, wrapper: &Job) -> Result<Option<Vec<BString>>, Stop> {
    let worker = pass.worker;
    let (empty, package) = (worker.word("empty.o"), worker.word("package"));
    fs::write(worker.path("empty.o"), "")?;
    let own_image = text::joined(IMAGE, &pass.job.outputs[0]);
    let mut words = packager.words.iter();
    let Some(fields) = words.find_map(|it| it.strip_prefix(own_image.as_slice())) else {
        return Ok(None);
    };
    let mut packing = Words::of(&packager.words);
    packing.remove_starting_with(&[IMAGE]);
    packing.add([[IMAGE.as_bytes(), &empty, fields].concat()]);
    packing.set_value("-o", package.clone());
    if !worker.run(packing.into())?.is_success() {
        return Ok(None);
    }

    let mut wrapping = Words::of(&wrapper.words);
    for input in &wrapper.inputs {
        wrapping.remove(input);
    }
    wrapping.add([package]);
    let commands = wrapper_commands::list(worker, wrapping.into())?;
    let Ok([mut command, _bundler]) = <[Vec<BString>; 2]>::try_from(commands) else {
        return Ok(None);
    };
    if wrapper_commands::redirect(&mut command, &empty, &worker.word("img")).is_none() {
        return Ok(None);
    }
    let link = wrapper_commands::link_of(worker, command, &empty)?;
    Ok(link.map(|words| words.into_iter().filter(|it| *it != empty).collect()))
}
