//! The linker commands for groups. The linker joins the groups' objects. Under the new driver it also
//! generates each group's code from bitcode, as it would for the whole module.

use bstr::BString;

use super::super::context::Pass;
use crate::clang::graph::Graph;
use crate::clang::job::{Job, JobKind};
use crate::clang::job_options::Speedup;
use crate::clang::words::Words;
use crate::run::fallback::Fallback;
use crate::run::jobs::stop::Stop;

/// Linker options that suit a finished code object, but not a relocatable object.
const FOR_CODE_OBJECT: &[&str] = &["-shared", "--no-undefined", "--gc-sections"];

/// The command that links one target.
pub(super) struct Linker {
    /// Without its output, and under the new driver without its input.
    words: Words,
    pub reads_bitcode: bool,
}

/// What becomes of a pass's output.
enum Route<'a> {
    Linked(&'a Job),
    Wrapped(&'a Job),
}

pub(super) fn obstacle(graph: &Graph, pass: &Job) -> Option<Fallback> {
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
            // Another input of the link may override a function, but each group would keep its own copy.
            return match next.obstacle_to(Speedup::Halves) {
                Some(word) => Err(unsupported(&format!("{word} in its link"))),
                None => Ok(Self::Linked(next)),
            };
        }
        let wrapper = graph.reader_of(next);
        let wrapper = wrapper.filter(|it| it.kind == JobKind::WrappedDeviceLink);
        wrapper.map(Self::Wrapped).ok_or_else(unlinked)
    }
}

impl Linker {
    pub(super) fn of(pass: &Pass) -> Result<Self, Stop> {
        let mut words = match Route::of(pass.context.graph, pass.job)? {
            Route::Linked(link) => Words::of(&link.words),
            Route::Wrapped(wrapper) => link_in(pass, wrapper)?,
        };
        words.remove_with_value(&["-o"]);
        Ok(Self {
            words,
            reads_bitcode: !pass.job.has("-emit-obj"),
        })
    }

    /// The command that turns bitcode into a code object, as the wrapper would. `None` if passes write
    /// objects.
    pub(super) fn for_whole(&self, bitcode: &BString, image: &BString) -> Option<Vec<BString>> {
        let mut words = self.reads_bitcode.then(|| self.words.clone())?;
        words.add([bitcode.clone(), "-o".into(), image.clone()]);
        Some(words.into())
    }

    /// Like `for_whole`, but the output is a relocatable object.
    pub(super) fn for_group(&self, bitcode: &BString, object: &BString) -> Option<Vec<BString>> {
        let mut words = Words::of(&self.for_whole(bitcode, object)?);
        FOR_CODE_OBJECT.iter().for_each(|it| words.remove(it));
        // With a single LTO partition, the object's functions come in a fixed order.
        words.remove_starting_with(&["--lto-partitions="]);
        words.add(["-r"]);
        Some(words.into())
    }

    pub(super) fn join(
        &self,
        objects: impl Iterator<Item = BString>,
        output: &BString,
    ) -> Vec<BString> {
        let options = self.words.options();
        let has_flavor = options.get(1).is_some_and(|it| it == "-flavor");
        let mut words =
            Vec::from_iter(options.iter().take(if has_flavor { 3 } else { 1 }).cloned());
        words.extend(["-r".into(), "-o".into(), output.clone()]);
        words.extend(objects);
        words
    }
}

/// The wrapper's link for this pass, without its input.
fn link_in(pass: &Pass, wrapper: &Job) -> Result<Words, Stop> {
    let Pass {
        context,
        worker,
        job,
        ..
    } = *pass;
    let expansion = context.expansions.of(context.graph, worker, wrapper)?;
    let expansion = (*expansion)
        .as_ref()
        .map_err(|why| Fallback::SplitUnsupported(why.to_string()))?;
    let link = expansion
        .links
        .iter()
        .find(|it| job.outputs.contains(&it.of_pass));
    let link = link.ok_or(Fallback::SplitUnsupported(
        "a link that hipshim does not know".into(),
    ))?;
    let mut words = Words::of(&link.job.words);
    words.remove(&link.input);
    Ok(words)
}
