//! Clang's jobs as a graph, when it is safe to run them ourselves.

use std::fmt;

use bstr::BString;

use super::job::{Job, JobKind};
use super::job_options::Speedup;
use super::listing::Listing;

const OR: &str = " or ";

/// Jobs in the driver's order, in which each depends only on earlier ones.
pub(crate) struct Graph {
    pub jobs: Vec<Job>,
}

/// Why a listing is not safe to run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Unrecognised {
    DriverMessage(BString),
    UnknownProgram(BString),
    OwnPrecompiledHeader,
    SharedOutput(BString),
    NoJobs,
}

impl Graph {
    pub(crate) fn of(listing: Listing) -> Result<Self, Unrecognised> {
        if let Some(line) = listing.unexpected {
            return Err(Unrecognised::DriverMessage(line));
        }
        if listing.jobs.is_empty() {
            return Err(Unrecognised::NoJobs);
        }
        listing.jobs.iter().try_for_each(check)?;
        let embedding = Vec::from_iter(listing.jobs.iter().filter(|it| it.kind == JobKind::Embed));
        if embedding.len() != usize::from(!listing.assembly.is_empty()) {
            let program = embedding.first().map(|it| it.program_name());
            return Err(Unrecognised::UnknownProgram(
                program.unwrap_or("assembly".into()),
            ));
        }
        Ok(Self { jobs: listing.jobs })
    }

    /// The jobs that must have finished before one starts.
    pub(crate) fn prerequisites(&self, index: usize) -> Vec<usize> {
        let job = &self.jobs[index];
        // A linker can also reach a file through `-l` or a script, so it waits for everything.
        // The assembler reaches one through `.incbin`.
        let waits_for_all = matches!(job.kind, JobKind::HostLink | JobKind::Embed);
        let feeds_job =
            |earlier: &Job| earlier.outputs.iter().any(|file| job.inputs.contains(file));
        (0..index)
            .filter(|&earlier| waits_for_all || feeds_job(&self.jobs[earlier]))
            .collect()
    }

    /// The first job that reads what this one writes.
    pub(crate) fn reader_of(&self, job: &Job) -> Option<&Job> {
        let reads_it = |later: &&Job| job.outputs.iter().any(|it| later.inputs.contains(it));
        self.jobs.iter().find(reads_it)
    }

    /// The jobs that write what this one reads.
    pub(crate) fn writers_for(&self, job: &Job) -> Vec<&Job> {
        let writes_it = |earlier: &&Job| earlier.outputs.iter().any(|it| job.inputs.contains(it));
        self.jobs.iter().filter(writes_it).collect()
    }

    /// The passes whose bitcode the linker wrapper gets, through the packager.
    pub(crate) fn passes_for(&self, wrapper: &Job) -> Vec<&Job> {
        let packagers = self.writers_for(wrapper).into_iter();
        packagers.flat_map(|it| self.writers_for(it)).collect()
    }

    /// The job's target. For the linker wrapper, the targets of its passes joined by "or", since it
    /// may be working for any of them.
    pub(crate) fn targets_of(&self, job: &Job) -> Option<String> {
        if job.kind != JobKind::WrappedDeviceLink {
            return job.target.clone();
        }
        let passes = self.passes_for(job).into_iter();
        let targets = Vec::from_iter(passes.filter_map(|it| it.target.clone()));
        (!targets.is_empty()).then(|| targets.join(OR))
    }

    /// The job's target. `None` for a job that works for several targets.
    pub(crate) fn only_target_of(&self, job: &Job) -> Option<String> {
        self.targets_of(job).filter(|it| !it.contains(OR))
    }

    /// Describes a job and names its source, even if the job only reads a pass's output.
    pub(crate) fn describe(&self, job: &Job) -> String {
        match self.source_of(job).filter(|_| !job.is_pass()) {
            Some(source) => format!("{job} of {source}"),
            None => job.to_string(),
        }
    }

    /// A job's source or, for the jobs of a link, the command's output.
    pub(crate) fn subject_of<'a>(&'a self, job: &'a Job) -> &'a BString {
        let output = || self.jobs.last()?.outputs.first();
        self.source_of(job).or_else(output).unwrap_or(&job.words[0])
    }

    fn source_of<'a>(&'a self, job: &'a Job) -> Option<&'a BString> {
        let writer_of = |later: &&Job| self.writers_for(later).first().copied();
        let (_, source) = std::iter::successors(Some(job), writer_of).find_map(Job::source)?;
        (job.kind != JobKind::HostLink).then_some(source)
    }

    /// Whether clang's driver would stop once this job reports errors, and we know the message that
    /// it would add. With several sources, the driver would go on to the others.
    pub(crate) fn ends_with_errors_of(&self, job: &Job) -> bool {
        let mut sources = self.jobs.iter().filter_map(Job::source);
        match sources.next() {
            Some(first) => job.is_pass() && sources.all(|source| source == first),
            None => job.failure_message().is_some(),
        }
    }
}

fn check(job: &Job) -> Result<(), Unrecognised> {
    if job.kind == JobKind::Unknown {
        return Err(Unrecognised::UnknownProgram(job.program_name()));
    }
    if job.has("-include-pch") {
        return Err(Unrecognised::OwnPrecompiledHeader);
    }
    match job.obstacle_to(Speedup::Jobs) {
        Some(option) if job.is_pass() => Err(Unrecognised::SharedOutput(option.clone())),
        _ => Ok(()),
    }
}

impl fmt::Display for Unrecognised {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::DriverMessage(line) => write!(out, "clang's driver has something to say: {line}"),
            Self::UnknownProgram(name) => write!(
                out,
                "clang's job list has a step that hipshim does not know: {name}"
            ),
            Self::OwnPrecompiledHeader => write!(out, "it uses a precompiled header of its own"),
            Self::SharedOutput(option) => write!(out, "its passes have {option}"),
            Self::NoJobs => write!(out, "clang listed no jobs"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TWO_TARGETS: &str = r#"clang version 19
 "clang" "-cc1" "-fcuda-is-device" "-target-cpu" "gfx90a" "-target-feature" "+xnack" "-o" "k.o" "-x" "hip" "k.hip"
 "lld" "-plugin-opt=mcpu=gfx90a" "-plugin-opt=-mattr=+xnack" "-o" "k.out" "k.o"
 "clang" "-cc1" "-fcuda-is-device" "-target-cpu" "gfx900" "-o" "ak.o" "-x" "hip" "k.hip"
 "lld" "-plugin-opt=mcpu=gfx900" "-o" "ak.out" "ak.o"
 "clang-offload-bundler" "-input=k.out" "-input=ak.out" "-output=k.hipfb"
 "clang" "-cc1" "-fcuda-include-gpubinary" "k.hipfb" "-o" "host.o" "-x" "hip" "k.hip"
 "ld" "-o" "a.out" "host.o"
"#;

    #[test]
    fn a_job_waits_for_the_files_that_it_names_and_not_for_lookalikes() {
        let graph = Graph::of(Listing::parse(TWO_TARGETS.as_bytes())).unwrap();
        let describe =
            |index: usize| format!("{} {:?}", graph.jobs[index], graph.prerequisites(index));
        let described: Vec<String> = (0..graph.jobs.len()).map(describe).collect();
        let expected = [
            "device pass for gfx90a:xnack+ of k.hip []",
            "device link for gfx90a:xnack+ [0]",
            "device pass for gfx900 of k.hip []",
            "device link for gfx900 [2]",
            "bundle [1, 3]",
            "host pass of k.hip [4]",
            "link [0, 1, 2, 3, 4, 5]",
        ];
        assert_eq!(described, expected);
    }
}
