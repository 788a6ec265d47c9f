//! The start of a HIP pass that is precompiled, and the command that does it.

use bstr::{BString, ByteSlice};

use super::preamble::{Preamble, PreambleBuilder, RELATIVE_MARK};
use super::review::PreambleLimit;
use crate::clang::job::Job;
use crate::clang::job_options::Speedup;
use crate::clang::words::Words;
use crate::fast::jobs::context::{MESSAGE_STYLE, PER_FILE};
use crate::fast::jobs::search::HeaderSearch;
use crate::machine::Machine;
use crate::run::fallback::Fallback;
use crate::run::jobs::dependencies;

const WRAPPER: &str = "__clang_hip_runtime_wrapper.h";
const PREFIX_MAP: &str = "-fmacro-prefix-map=";

const BEFORE_CXX20: [&str; 8] = ["98", "03", "0x", "11", "1y", "14", "1z", "17"];

/// Options that differ between sources, and that affect only code generation.
const ONLY_FOR_CODE: &[&str] = &[
    "-cuid=",
    "-fdebug-compilation-dir=",
    "-fcoverage-compilation-dir=",
    "-fembed-offload-object=",
];

/// How to make a precompiled header. Passes with the same options and first headers share the result.
pub(super) struct PchRecipe {
    /// The pass's command, without its action, input, outputs and message style.
    command: Words,
    /// The options that shape its messages.
    pub style: Vec<BString>,
    pub preamble: Preamble,
    pub search: HeaderSearch,
    pub source: BString,
}

impl PchRecipe {
    pub(super) fn of(
        machine: &dyn Machine,
        job: &Job,
        takes_cxx20: bool,
    ) -> Result<Self, Fallback> {
        let starts_with_wrapper = job.values("-include").next() == Some(WRAPPER.as_bytes());
        let source = match job.source() {
            Some((language, file)) if language == "hip" && starts_with_wrapper => file,
            _ => return Err(Fallback::NoHipHeaders),
        };
        if let Some(why) = obstacle(job, takes_cxx20) {
            return Err(why);
        }
        let search = HeaderSearch::of(machine, job)?;
        let preamble = PreambleBuilder::new(machine, &search, source).longest();
        let is_style = |word: &&BString| MESSAGE_STYLE.iter().any(|it| word.starts_with_str(it));
        let mut recipe = Self {
            command: shared_options(job),
            style: job.words.iter().filter(is_style).cloned().collect(),
            preamble: Preamble::default(),
            search,
            source: source.clone(),
        };
        recipe.set_preamble(preamble);
        Ok(recipe)
    }

    /// Shortens the preamble to end at `limit`. The pass reads the remainder as text.
    pub(super) fn shorten(
        &mut self,
        machine: &dyn Machine,
        limit: &PreambleLimit,
    ) -> Result<(), Fallback> {
        if let Some(step) = limit.step {
            let preamble = PreambleBuilder::new(machine, &self.search, &self.source)
                .before(&self.preamble, step);
            self.set_preamble(preamble);
            return Ok(());
        }
        let forced = self.command.options().iter().filter(|it| *it == "-include");
        if forced.count() == 1 {
            return Err(Fallback::HeaderNotReusable(limit.cause.clone()));
        }
        self.command.set_value("-include", WRAPPER.into());
        self.preamble = Preamble::default();
        Ok(())
    }

    /// Says where the preamble ends and why, for the log. `cause` is why `review` last shortened it.
    pub(super) fn describe_end(&self, cause: Option<String>) -> String {
        let place = self.preamble.innermost();
        let extent = match place {
            Some(place) => format!("precompiled up to {}:{}", place.file, place.line),
            None => "precompiled none of its own directives".to_owned(),
        };
        let preamble = &self.preamble;
        let in_header = |name| format!("a template or kernel in {name}");
        let cause = cause.or(preamble.opened.as_ref().map(in_header));
        let cause = cause
            .as_deref()
            .unwrap_or(match preamble.meets_fixed_directive {
                true => "a pragma, or another directive that has to stay in its place",
                false => "the first line of code",
            });
        let light = match preamble.omits_light_headers {
            true => ", as are the headers before that which are too light to matter",
            false => "",
        };
        format!("{extent}; read as text from {cause}{light}")
    }

    pub(super) fn command(&self) -> Words {
        let mut command = self.command.clone();
        command.add(
            has_relative_path(&self.preamble).then(|| format!("{PREFIX_MAP}{RELATIVE_MARK}=")),
        );
        command
    }

    fn set_preamble(&mut self, preamble: Preamble) {
        let mut maps = self
            .command
            .options()
            .iter()
            .filter_map(|it| it.strip_prefix(PREFIX_MAP.as_bytes()));
        // Clang applies only one prefix map to a path, so ours would override the user's.
        let clashes = has_relative_path(&preamble) && maps.any(|map| !map.starts_with(b"/"));
        self.preamble = if clashes {
            Preamble::default()
        } else {
            preamble
        };
    }
}

fn has_relative_path(preamble: &Preamble) -> bool {
    preamble.text.contains_str("#include \"./")
}

/// Why a HIP pass must go without a precompiled header, judging by its options.
pub(crate) fn obstacle(job: &Job, takes_cxx20: bool) -> Option<Fallback> {
    if !job.writes_code() {
        return Some(Fallback::NoObjectOutput);
    }
    let standard = job.words.iter().rfind(|it| it.starts_with(b"-std="));
    let is_old = |word: &BString| BEFORE_CXX20.iter().any(|it| word.ends_with_str(it));
    let too_new = standard.filter(|it| !takes_cxx20 && !is_old(it));
    let option = job.obstacle_to(Speedup::Header).or(too_new)?;
    Some(Fallback::UnsupportedOption(option.clone()))
}

fn shared_options(job: &Job) -> Words {
    let mut command = dependencies::without_listing(Words::of(&job.words));
    command.remove_with_value(PER_FILE);
    command.remove_with_value(&["-main-file-name"]);
    command.remove_starting_with(ONLY_FOR_CODE);
    command.remove_starting_with(MESSAGE_STYLE);
    command.set_action(&[]);
    command
}
