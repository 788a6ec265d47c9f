//! Works out all that a job reads, and whether a worker would then give the same result.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use bstr::{BString, ByteSlice, Finder};

use crate::base::path::to_os_string;
use crate::clang::job::Job;
use crate::clang::job_options::Speedup;
use crate::clang::words::Words;
use crate::farm::engine::Failure;
use crate::farm::parcel::{Argument, Packed, by_its_text};
use crate::farm::work::DEPTH;
use crate::fatbin::bitcode;
use crate::plan::step::{Step, StepArg};
use crate::run::jobs::dependencies;
use crate::run::jobs::stop::Stop;
use crate::run::jobs::worker::Worker;

/// A source with one of these reads the clock, or a file in a way that a worker cannot repeat.
const UNTRACKED: [&str; 8] = [
    "__DATE__",
    "__TIME__",
    "__TIMESTAMP__",
    ".incbin",
    ".include \\\"",
    "__has_embed",
    "#embed",
    "GCC dependency",
];

/// Runs only the preprocessor, with only `-Wdate-time` on. That warning also finds a date or time macro
/// whose name other macros have assembled.
const LISTING: [&str; 5] = [
    "-Eonly",
    "-Wno-everything",
    "-Wsystem-headers",
    "-Wdate-time",
    "-Wno-error=date-time",
];

/// A pass never reads the value of these options as a file, even if a file has that name.
const NOT_READ: [&str; 5] = ["-main-file-name", "-MT", "-D", "-U", "-dumpdir"];

/// One job, ready to be packed.
#[derive(Default)]
pub(super) struct Task {
    pub program: BString,
    pub arguments: Vec<Argument>,
    pub files: Vec<Packed>,
    /// The local path of each entry of `files`.
    pub sources: Vec<PathBuf>,
    pub output: BString,
    pub dependency_file: Option<BString>,
    /// The source and its headers, as clang names them.
    pub listed: Vec<BString>,
    /// Whether the job's own dependency file names all of `listed`, including system headers.
    pub lists_all: bool,
    /// The index in `files` for each device and inode.
    numbers: HashMap<(u64, u64), usize>,
    /// The index in `files` that each name resolves to on a worker.
    by_name: HashMap<PathBuf, usize>,
}

/// What keeps a pass here, as far as its options show.
pub(crate) fn obstacle(job: &Job) -> Option<Failure> {
    let what = if !job.writes_code() {
        "an output that is no object".to_owned()
    } else if job.starting_with(&["-cuid="]).is_none() {
        // Clang would name some symbols after the source's inode.
        "no CUID".to_owned()
    } else {
        job.obstacle_to(Speedup::Farm)?.to_string()
    };
    Some(Failure::Unsuitable(what))
}

impl Task {
    pub(super) fn of(worker: &Worker, step: &Step) -> Result<Result<Self, Failure>, Stop> {
        let pass = Some(worker.job).filter(|it| it.is_pass());
        if let Some(obstacle) = pass.and_then(obstacle) {
            return Ok(Err(obstacle));
        }
        if !step.has_source() {
            return Ok(Self::default().with_args(step));
        }
        let words = &step.words();
        let mut listing = Words::of(&dependencies::listing_in(
            words,
            &worker.word("sent.d"),
            true,
        ));
        listing.remove("-w");
        listing.set_action(&LISTING);
        listing.remove_with_value(&["-o"]);
        let ended = worker.run(listing.into())?;
        if !ended.is_success() {
            return Ok(Err(Failure::OtherResult));
        }
        if ended.stderr.contains_str("expansion of date or time macro") {
            return Ok(Err(Failure::Unsuitable(
                "a macro for the date or time".into(),
            )));
        }
        let listed = dependencies::read(&worker.word("sent.d"))?;
        Ok(Self::of_source(words, listed).and_then(|it| it.with_args(step)))
    }

    fn of_source(words: &[BString], listed: Vec<BString>) -> Result<Self, Failure> {
        let mut task = Self {
            lists_all: words.iter().any(|it| it == dependencies::SYSTEM_HEADERS),
            ..Self::default()
        };
        let finders = UNTRACKED.map(Finder::new);
        for name in &listed {
            let content = read(name)?;
            let mut found = UNTRACKED
                .iter()
                .zip(&finders)
                .filter(|(_, it)| it.find(&content).is_some());
            if let Some((word, _)) = found.next() {
                return Err(Failure::Unsuitable(format!("{word} in '{name}'")));
            }
            task.add_name(name)?;
            // On a worker the name may hide another header, and only a full dependency list would show that.
            if !task.lists_all && moves_on_worker(name) {
                return Err(Failure::Unsuitable(format!(
                    "'{name}', whose '..' follows a link"
                )));
            }
        }
        task.listed = listed;
        Ok(task)
    }

    fn with_args(mut self, step: &Step) -> Result<Self, Failure> {
        self.program = step.tool.clone();
        let has_source = step.has_source();
        let listed: HashSet<BString> = self.listed.iter().cloned().collect();
        for (before, arg) in step.words().iter().zip(&step.args) {
            match arg {
                StepArg::Input(_, file) if !has_source && bitcode::may_read_files(&read(file)?) => {
                    return Err(Failure::Unsuitable("assembly that may read a file".into()));
                }
                StepArg::Input(option, file) => {
                    let number = self.add_file(file)?;
                    self.arguments
                        .push(Argument::File((*option).into(), number));
                }
                StepArg::Library(file) => {
                    self.add_name(file)?;
                    self.push_text(file);
                }
                StepArg::Output(file) => {
                    self.output = file.clone();
                    self.arguments.push(Argument::Output);
                }
                StepArg::DependencyFile(file) => {
                    self.dependency_file = Some(file.clone());
                    self.arguments.push(Argument::DependencyFile);
                }
                StepArg::Word(word) | StepArg::Source(word) => {
                    let may_be_read = has_source && NOT_READ.iter().all(|it| before != it);
                    if may_be_read && !listed.contains(word) {
                        self.refuse_other_file(word)?;
                    }
                    self.push_text(word);
                }
            }
        }
        Ok(self)
    }

    fn push_text(&mut self, word: &BString) {
        self.arguments.push(Argument::Text(word.clone()));
        if word == "-cc1" {
            self.arguments
                .extend([Argument::Text("-ivfsoverlay".into()), Argument::NameMap]);
        }
    }

    /// Fails if the word names a file that is not packed. An unknown option may read that file, and a
    /// worker would find a different file or none.
    fn refuse_other_file(&self, word: &BString) -> Result<(), Failure> {
        let value = word.rsplit_str("=").next().unwrap_or(word);
        let metadata = fs::metadata(to_os_string(value))
            .ok()
            .filter(|it| it.is_file());
        let is_macro = word.starts_with(b"-D");
        match metadata {
            Some(it) if !is_macro && !self.numbers.contains_key(&(it.dev(), it.ino())) => {
                Err(Failure::Unsuitable(format!("the file of {word}")))
            }
            _ => Ok(()),
        }
    }

    /// Returns the file's index in `files`.
    fn add_file(&mut self, name: &[u8]) -> Result<usize, Failure> {
        let path = PathBuf::from(to_os_string(name));
        let metadata = fs::metadata(&path).ok().filter(|it| it.is_file());
        let metadata = metadata.ok_or_else(|| unreadable(name))?;
        let number = *self
            .numbers
            .entry((metadata.dev(), metadata.ino()))
            .or_insert(self.files.len());
        if number == self.files.len() {
            self.files.push(Packed {
                names: Vec::new(),
                size: metadata.len(),
            });
            self.sources.push(path);
        }
        Ok(number)
    }

    fn add_name(&mut self, name: &BString) -> Result<(), Failure> {
        let number = self.add_file(name)?;
        let unsuitable = |what: &str| Failure::Unsuitable(format!("'{name}', {what}"));
        let text = name
            .to_str()
            .map_err(|_| unsuitable("which is not UTF-8"))?;
        // No real path contains NUL, so under this directory a relative name cannot equal an absolute one.
        let on_worker = by_its_text(text, "/\0/".repeat(DEPTH).as_ref());
        match self.by_name.insert(on_worker, number) {
            None => self.files[number].names.push(text.to_owned()),
            Some(other) if other != number => return Err(unsuitable("whose '..' follows a link")),
            Some(_) => {}
        }
        Ok(())
    }
}

/// Whether resolving `..` textually, as a worker does, leads to a different local file or to none.
fn moves_on_worker(name: &BString) -> bool {
    let by_text = |here: PathBuf| by_its_text(&name.to_str_lossy(), &here);
    let is_same = |there| same_file::is_same_file(to_os_string(name), there);
    name.contains_str("..")
        && !std::env::current_dir()
            .map(by_text)
            .and_then(is_same)
            .unwrap_or(false)
}

/// Reads only a regular file, so that a pipe is never opened.
fn read(name: &[u8]) -> Result<Vec<u8>, Failure> {
    let file = Some(PathBuf::from(to_os_string(name))).filter(|it| it.is_file());
    file.and_then(|it| fs::read(it).ok())
        .ok_or_else(|| unreadable(name))
}

fn unreadable(name: &[u8]) -> Failure {
    Failure::Unsuitable(format!("'{}', which is no readable file", name.as_bstr()))
}
