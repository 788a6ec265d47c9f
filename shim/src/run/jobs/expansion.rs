//! Asks clang's linker wrapper which commands it would run. The wrapper is given empty files, so the
//! answer is available before the passes end.

use std::collections::HashMap;
use std::fs;
use std::sync::{Arc, Mutex, PoisonError};

use bstr::{BString, ByteSlice};

use super::stop::{Stop, unless_refused};
use super::worker::Worker;
use crate::base::path::to_os_string;
use crate::base::text;
use crate::clang::graph::Graph;
use crate::clang::job::{Job, WRAPPER_JOBS};
use crate::clang::job_options::Speedup;
use crate::clang::listing::{self, Listing};
use crate::clang::words::Words;
use crate::run::fallback::Fallback;

const IMAGE: &str = "--image=file=";

/// A linker's command for each target, and then the bundler's. All their files are in the scratch directory.
pub(crate) struct Expansion {
    pub links: Vec<Link>,
    pub bundler: Vec<BString>,
    pub fat_binary: BString,
}

pub(crate) struct Link {
    pub job: Job,
    /// Where `of_pass` is to be copied. The driver would compile a file with a bitcode extension, not
    /// link it.
    pub input: BString,
    pub of_pass: BString,
}

type Outcome = Arc<Result<Expansion, Fallback>>;

/// The expansion of each wrapper job, keyed by the job's outputs. The first job that needs one computes it.
#[derive(Default)]
pub(crate) struct Expansions(Mutex<HashMap<Vec<BString>, Outcome>>);

impl Expansions {
    pub(crate) fn of(
        &self,
        graph: &Graph,
        worker: &Worker,
        wrapper: &Job,
    ) -> Result<Outcome, Stop> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(outcome) = known.get(&wrapper.outputs) {
            return Ok(outcome.clone());
        }
        let outcome = Arc::new(unless_refused(expand(graph, worker, wrapper))?);
        known.insert(wrapper.outputs.clone(), outcome.clone());
        Ok(outcome)
    }
}

fn expand(graph: &Graph, worker: &Worker, wrapper: &Job) -> Result<Expansion, Stop> {
    let unknown = || Fallback::UnsupportedLink("steps that hipshim does not know".into());
    let [packager] = graph.writers_for(wrapper)[..] else {
        return Err(unknown().into());
    };
    let passes = graph.writers_for(packager);
    let mut commands = dry_run(worker, packager, wrapper)?;
    let mut bundler = commands.pop().ok_or_else(unknown)?;

    let mut links = Vec::new();
    for (number, mut command) in commands.into_iter().enumerate() {
        let target = command.iter().find_map(|word| word.strip_prefix(b"-mcpu="));
        let pass = passes
            .iter()
            .find(|it| it.target.as_deref().map(str::as_bytes) == target);
        let of_pass = pass
            .and_then(|it| it.outputs.first())
            .ok_or_else(unknown)?
            .clone();

        let (input, image) = (
            worker.word(&format!("{number}.o")),
            worker.word(&format!("{number}.img")),
        );
        let old_image = redirect(&mut command, &input, &image).ok_or_else(unknown)?;
        let for_bundler = bundler
            .iter_mut()
            .find(|it| **it == text::joined("-input=", &old_image));
        *for_bundler.ok_or_else(unknown)? = text::joined("-input=", image);
        let job = link_of(worker, command, &input)?.ok_or_else(unknown)?;
        if let Some(word) = job.obstacle_to(Speedup::Halves) {
            return Err(Fallback::UnsupportedLink(word.to_string()).into());
        }
        links.push(Link {
            job,
            input,
            of_pass,
        });
    }
    let fat_binary = worker.word("hipfb");
    let output = bundler.iter_mut().find(|it| it.starts_with(b"-output="));
    *output
        .filter(|_| links.len() == passes.len())
        .ok_or_else(unknown)? = text::joined("-output=", &fat_binary);
    Ok(Expansion {
        links,
        bundler,
        fat_binary,
    })
}

/// A compiler's command for each target, and then the bundler's. There are none if the wrapper fails.
fn dry_run(worker: &Worker, packager: &Job, wrapper: &Job) -> Result<Vec<Vec<BString>>, Stop> {
    let (empty, package) = (worker.word("empty.o"), worker.word("package"));
    fs::write(worker.path("empty.o"), "")?;
    let mut packing = Words::of(&packager.words);
    packing.remove_starting_with(&[IMAGE]);
    let fields_of = |file: &BString| {
        let mut images = packager.joined_values(IMAGE);
        images.find_map(|it| it.strip_prefix(file.as_slice()))
    };
    let images = packager.inputs.iter().filter_map(fields_of);
    packing.add(images.map(|fields| [IMAGE.as_bytes(), &empty, fields].concat()));
    packing.set_value("-o", package.clone());
    if !worker.run(packing.into())?.is_success() {
        return Ok(Vec::new());
    }

    let mut wrapping = Words::of(&wrapper.words);
    wrapper
        .inputs
        .iter()
        .for_each(|input| wrapping.remove(input));
    wrapping.remove_starting_with(&[WRAPPER_JOBS]);
    wrapping.set_value("-o", worker.word("hipfb"));
    wrapping.add([package, "--dry-run".into()]);
    let ended = worker.run(wrapping.into())?;

    let passed_on = wrapper
        .words
        .iter()
        .filter_map(|it| it.splitn_str(3, "=").nth(2));
    let scratch = worker.word("");
    let whole = Vec::from_iter(passed_on.chain(scratch.rsplit_once_str("/").map(|it| it.0)));
    let lines = ended.stderr.lines().filter(|_| ended.is_success());
    Ok(lines.map(|line| split(line, &whole)).collect())
}

/// Splits a command that the wrapper printed. It quotes only the program, so `whole` has to list the
/// texts that may contain spaces.
fn split(line: &[u8], whole: &[&[u8]]) -> Vec<BString> {
    let (program, rest) = line.trim_ascii().split_once_str("\" ").unwrap_or_default();
    let guard = |rest: Vec<u8>, text: &&[u8]| rest.replace(text, text.replace(" ", "\0"));
    let rest = whole.iter().fold(rest.to_vec(), guard);
    let arguments = rest.split_str(" ").map(|it| it.replace("\0", " "));
    let program = program.strip_prefix(b"\"").unwrap_or(program).to_vec();
    [program]
        .into_iter()
        .chain(arguments)
        .map(BString::from)
        .collect()
}

/// Makes a target's command read `input` and write `image`. Returns the command's previous output.
fn redirect(command: &mut [BString], input: &BString, image: &BString) -> Option<BString> {
    let is_input = |word: &&mut BString| word.starts_with(b"/") && word.ends_with(b".o");
    *command.iter_mut().find(is_input)? = input.clone();
    let place = command.iter().position(|word| word == "-o")? + 1;
    Some(std::mem::replace(command.get_mut(place)?, image.clone()))
}

/// Asks the driver which linker command it would run for a target's command.
fn link_of(
    worker: &Worker,
    mut command: Vec<BString>,
    input: &BString,
) -> Result<Option<Job>, Stop> {
    fs::write(to_os_string(input), "")?;
    let program = command.remove(0);
    let listed = worker.run([vec![program], listing::arguments_for(command)].concat())?;
    let Listing {
        unexpected,
        mut jobs,
        ..
    } = Listing::parse(&listed.stderr);
    let is_alone = unexpected.is_none() && jobs.len() == 1;
    let link = jobs
        .pop()
        .filter(|link| is_alone && link.words.contains(input));
    Ok(link.map(|link| Job {
        inputs: vec![input.clone()],
        ..link
    }))
}
