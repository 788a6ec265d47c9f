//! Questions about a parsed command line.

use bstr::BStr;

use super::arg::Arg;

/// Where clang stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    /// No input: clang is asked for a version, a path or the like.
    Query,
    Dependencies,
    Preprocess,
    Compile,
    Link,
}

impl Phase {
    pub fn name(self) -> &'static str {
        match self {
            Self::Query => "query",
            Self::Dependencies => "dependencies",
            Self::Preprocess => "preprocess",
            Self::Compile => "compile",
            Self::Link => "link",
        }
    }
}

/// Options that make clang answer and exit, even when it has inputs.
const QUESTIONS: &[&str] = &[
    "--version",
    "-help",
    "--help-hidden",
    "-dumpmachine",
    "-dumpversion",
    "--autocomplete=",
];

const STOPS_BEFORE_LINKING: &[&str] = &[
    "-c",
    "-S",
    "-fsyntax-only",
    "--precompile",
    "--analyze",
    "-emit-ast",
    "-emit-cir",
    "-extract-api",
    "-module-file-info",
    "-verify-pch",
    "-rewrite-objc",
    "-rewrite-legacy-objc",
    "-fmodule-header",
    "-fmodule-header=",
];

/// Options that clang counts as inputs to the linker.
const LINKER_INPUTS: &[&str] = &["-l", "-Wl,", "-Xlinker"];

pub trait Query {
    fn all<'a>(&'a self, name: &'a str) -> impl DoubleEndedIterator<Item = &'a Arg>;
    fn last_of(&self, names: &[&str]) -> Option<&Arg>;

    fn has(&self, name: &str) -> bool {
        self.last_of(&[name]).is_some()
    }

    fn has_any(&self, names: &[&str]) -> bool {
        self.last_of(names).is_some()
    }

    fn value(&self, name: &str) -> Option<&BStr> {
        self.last_of(&[name]).map(Arg::value)
    }

    /// The last of an option and its negation.
    fn switch(&self, on: &str, off: &str) -> Option<bool> {
        self.last_of(&[on, off]).map(|arg| arg.name() == on)
    }
}

impl Query for [Arg] {
    fn all<'a>(&'a self, name: &'a str) -> impl DoubleEndedIterator<Item = &'a Arg> {
        self.iter().filter(move |arg| arg.name() == name)
    }

    fn last_of(&self, names: &[&str]) -> Option<&Arg> {
        self.iter().rfind(|arg| names.contains(&arg.name()))
    }
}

/// The phase that the options ask for. The earliest wins, wherever it stands.
pub fn phase(args: &[Arg]) -> Phase {
    let asks = |arg: &Arg| {
        let name = arg.name().trim_start_matches('-');
        QUESTIONS.contains(&arg.name())
            || (name.starts_with("print-")
                && !["print-rocm-search-dirs", "print-ivar-layout"].contains(&name))
    };
    let has_input = args.iter().any(Arg::is_input) || args.has_any(LINKER_INPUTS);
    if !has_input || args.iter().any(asks) {
        Phase::Query
    } else if args.has_any(&["-M", "-MM"]) {
        Phase::Dependencies
    } else if args.has("-E") {
        Phase::Preprocess
    } else if args.has_any(STOPS_BEFORE_LINKING) {
        Phase::Compile
    } else {
        Phase::Link
    }
}
