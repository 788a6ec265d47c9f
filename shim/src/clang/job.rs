//! One of the commands that clang's driver runs.

use std::fmt;

use bstr::{BString, ByteSlice};

use super::job_options::{self, Speedup};
use super::triple;
use crate::base::{Os, Path};

/// The features that are part of a target's id, in the id's order.
const ID_FEATURES: [&str; 2] = ["sramecc", "xnack"];

/// With these, a host pass embeds the fat binary. Clang 24 renamed the option.
pub(crate) const FAT_BINARY_OPTIONS: [&str; 2] =
    ["-fcuda-include-gpubinary", "-foffload-include-binary"];

/// With this, a host pass of the new driver embeds relocatable device code.
pub(crate) const EMBEDDED_OBJECT: &str = "-fembed-offload-object=";

pub(crate) const DEPENDENCY_FILE: &str = "-dependency-file";

/// With these, a pass writes the driver's command into its output.
pub(crate) const RECORDED_COMMAND: [&str; 2] = ["-dwarf-debug-flags", "-record-command-line"];

/// How many of the linker wrapper's jobs run at once. It does not change the output.
pub(crate) const WRAPPER_JOBS: &str = "--wrapper-jobs=";

const BUNDLERS: [&str; 3] = [
    "clang-offload-bundler",
    "clang-offload-packager",
    "llvm-offload-binary",
];

/// What a job does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum JobKind {
    /// The compiler proper, for one GPU target.
    DevicePass,
    /// The compiler proper, for the CPU.
    HostPass,
    /// Turns one target's objects into a code object.
    DeviceLink,
    /// Joins the targets' code into one file, or takes it out of one.
    Bundle,
    /// Under the new driver, turns all targets' bitcode into a fat binary.
    WrappedDeviceLink,
    /// Under the old driver, makes an object that holds a link's fat binary.
    Embed,
    HostLink,
    Unknown,
}

/// A command, and the files through which it depends on others.
#[derive(Clone, Debug)]
pub(crate) struct Job {
    pub kind: JobKind,
    /// The id of the GPU target that it works for.
    pub target: Option<String>,
    /// Its source, and the outputs of earlier jobs that it reads. Not its headers or libraries.
    pub inputs: Vec<BString>,
    pub outputs: Vec<BString>,
    /// The program and its arguments.
    pub words: Vec<BString>,
}

impl Job {
    /// `earlier` are the jobs before it in the driver's list.
    pub(crate) fn read(words: Vec<BString>, earlier: &[Self]) -> Self {
        let mut job = Self {
            kind: JobKind::Unknown,
            target: None,
            inputs: Vec::new(),
            outputs: Vec::new(),
            words,
        };
        job.outputs = job
            .values("-o")
            .chain(job.joined_values("-output="))
            .map(BString::from)
            .collect();
        job.kind = job.recognise();
        job.target = job.find_target();
        job.inputs = job.find_inputs(earlier);
        job
    }

    pub(crate) fn is_pass(&self) -> bool {
        matches!(self.kind, JobKind::DevicePass | JobKind::HostPass)
    }

    pub(crate) fn is_hip_pass(&self) -> bool {
        self.source().is_some_and(|(language, _)| language == "hip")
    }

    pub(crate) fn is_linker_wrapper(&self) -> bool {
        self.program_name().starts_with(b"clang-linker-wrapper")
    }

    /// The assembly that the driver writes for this job. Under `-###` the driver deletes it again.
    pub(crate) fn generated_assembly(&self) -> Option<&BString> {
        self.words.iter().find(|it| it.ends_with(b".mcin"))
    }

    /// The message that the driver prints when a link exits with status 1.
    pub(crate) fn failure_message(&self) -> Option<String> {
        let tool = match self.kind {
            JobKind::DeviceLink => "amdgcn-link",
            JobKind::HostLink if !self.is_archiver() => "linker",
            _ => return None,
        };
        Some(format!(
            "{tool} command failed with exit code 1 (use -v to see invocation)"
        ))
    }

    fn is_archiver(&self) -> bool {
        self.program_name().starts_with(b"llvm-ar")
    }

    /// Whether it writes an object or bitcode.
    pub(crate) fn writes_code(&self) -> bool {
        self.has("-emit-obj") || self.has("-emit-llvm-bc")
    }

    pub(super) fn program_name(&self) -> BString {
        Path::new(Os::NATIVE, &self.words[0]).name()
    }

    /// The language and the source file, with which a pass's command ends.
    pub(crate) fn source(&self) -> Option<(&BString, &BString)> {
        match self.words.as_slice() {
            [.., x, language, file] if self.is_pass() && x == "-x" => Some((language, file)),
            _ => None,
        }
    }

    pub(crate) fn has(&self, word: &str) -> bool {
        self.words.iter().any(|own| own == word)
    }

    /// The first word that starts with any of these.
    pub(crate) fn starting_with(&self, starts: &[&str]) -> Option<&BString> {
        let matches = |word: &&BString| starts.iter().any(|start| word.starts_with_str(start));
        self.words.iter().find(matches)
    }

    /// The first word that rules a speed-up out.
    pub(crate) fn obstacle_to(&self, speedup: Speedup) -> Option<&BString> {
        job_options::obstacle(&self.words, &self.inputs, speedup)
    }

    /// The word after each occurrence of an option.
    pub(crate) fn values(&self, option: &'static str) -> impl Iterator<Item = &[u8]> {
        let pairs = self.words.windows(2).filter(move |pair| pair[0] == option);
        pairs.map(|pair| pair[1].as_slice())
    }

    /// The rest of each word that starts with an option.
    pub(crate) fn joined_values(&self, option: &'static str) -> impl Iterator<Item = &[u8]> {
        let words = self.words.iter();
        words.filter_map(|word| word.strip_prefix(option.as_bytes()))
    }

    fn recognise(&self) -> JobKind {
        let program = self.program_name();
        let is_pass = self.words.get(1).is_some_and(|word| word == "-cc1");
        let is_linker =
            program.starts_with(b"ld") || program.starts_with(b"lld") || program.ends_with(b"-ld");
        let is_bundler = BUNDLERS.iter().any(|name| program.starts_with_str(name));
        let is_wrapper = self.is_linker_wrapper();
        let is_for_gpu = self.values("-triple").any(triple::is_amdgpu);

        if is_pass && (is_for_gpu || self.has("-fcuda-is-device")) {
            JobKind::DevicePass
        } else if is_pass {
            JobKind::HostPass
        } else if is_linker && self.starting_with(&["-plugin-opt=mcpu=gfx"]).is_some() {
            JobKind::DeviceLink
        } else if is_wrapper && self.has("--emit-fatbin-only") {
            JobKind::WrappedDeviceLink
        } else if is_linker || is_wrapper || self.is_archiver() {
            JobKind::HostLink
        } else if is_bundler && !self.outputs.is_empty() {
            JobKind::Bundle
        } else if self.generated_assembly().is_some() {
            JobKind::Embed
        } else {
            JobKind::Unknown
        }
    }

    fn find_target(&self) -> Option<String> {
        let processor = match self.kind {
            JobKind::DevicePass => self.values("-target-cpu").next(),
            JobKind::DeviceLink => self.joined_values("-plugin-opt=mcpu=").next(),
            _ => return None,
        };
        let mut id = match processor {
            Some(processor) => processor.to_str_lossy().into_owned(),
            None => triple::processor_of(self.values("-triple").next()?)?,
        };
        let for_linker = self
            .joined_values("-plugin-opt=-mattr=")
            .flat_map(|it| it.split_str(","));
        let features: Vec<&[u8]> = self.values("-target-feature").chain(for_linker).collect();
        for name in ID_FEATURES {
            if let Some(feature) = features.iter().rfind(|it| it.ends_with_str(name)) {
                let sign = char::from(feature[0]);
                id += &format!(":{name}{sign}");
            } else if self.has(&format!("-m{name}")) {
                id += &format!(":{name}+");
            } else if self.has(&format!("-mno-{name}")) {
                id += &format!(":{name}-");
            }
        }
        Some(id)
    }

    fn find_inputs(&self, earlier: &[Self]) -> Vec<BString> {
        let mut inputs: Vec<BString> = Vec::new();
        for output in earlier.iter().flat_map(|job| &job.outputs) {
            if self.words.iter().any(|word| names_file(word, output)) {
                inputs.push(output.clone());
            }
        }
        if let Some((_, source)) = self.source()
            && !inputs.contains(source)
        {
            inputs.push(source.clone());
        }
        inputs
    }
}

/// Tools take a file as a word of its own, as the whole value after `=`, or as an image's first field.
fn names_file(word: &[u8], file: &[u8]) -> bool {
    if let Some(fields) = word.strip_prefix(b"--image=file=") {
        return fields
            .strip_prefix(file)
            .is_some_and(|rest| rest.starts_with(b","));
    }
    match word.strip_suffix(file) {
        Some(before) => before.is_empty() || (before.starts_with(b"-") && before.ends_with(b"=")),
        None => false,
    }
}

impl JobKind {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::DevicePass => "device pass",
            Self::HostPass => "host pass",
            Self::DeviceLink | Self::WrappedDeviceLink => "device link",
            Self::Bundle => "bundle",
            Self::Embed => "embedding of the fat binary",
            Self::HostLink => "link",
            Self::Unknown => "job",
        }
    }
}

impl fmt::Display for Job {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.kind.name())?;
        if let Some(target) = &self.target {
            write!(formatter, " for {target}")?;
        }
        if let Some((_, source)) = self.source() {
            write!(formatter, " of {source}")?;
        }
        Ok(())
    }
}
