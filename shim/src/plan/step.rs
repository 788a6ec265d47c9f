//! One run of the compiler proper or of lld that makes a file from others, as data.

use std::collections::HashSet;

use bstr::BString;

use crate::base::text;
use crate::clang::job::{DEPENDENCY_FILE, EMBEDDED_OBJECT, FAT_BINARY_OPTIONS};

const LIBRARY_OPTIONS: [&str; 2] = ["-mlink-builtin-bitcode", "-mlink-bitcode-file"];

pub(crate) struct Step {
    pub tool: BString,
    pub args: Vec<StepArg>,
}

pub(crate) enum StepArg {
    Word(BString),
    /// A file whose name does not matter, and the option that it is joined to, if any.
    Input(&'static str, BString),
    /// An installed file that is read.
    Library(BString),
    /// A source file. Only the preprocessor can list the headers that it reads.
    Source(BString),
    Output(BString),
    DependencyFile(BString),
}

impl Step {
    /// The step for a command that reads `inputs`, and whose other options name no files to read.
    pub(crate) fn reading(inputs: &[BString], words: &[BString]) -> Self {
        let inputs: HashSet<&BString> = inputs.iter().collect();
        let typed = |pair: &[BString]| match StepArg::after(&pair[0], pair[1].clone()) {
            StepArg::Word(file) if inputs.contains(&file) => StepArg::Input("", file),
            other => other,
        };
        Self {
            tool: words[0].clone(),
            args: words.windows(2).map(typed).collect(),
        }
    }

    /// The step for a whole pass, from source to output. Its last word is the source.
    pub(crate) fn compiling(words: &[BString]) -> Self {
        let typed = |pair: &[BString]| StepArg::after(&pair[0], pair[1].clone());
        let mut args = Vec::from_iter(words.windows(2).map(typed));
        let source = args.pop().map(|it| StepArg::Source(it.text()));
        args.extend(source);
        let tool = words[0].clone();
        Self { tool, args }
    }

    pub(crate) fn words(&self) -> Vec<BString> {
        let texts = self.args.iter().map(StepArg::text);
        [self.tool.clone()].into_iter().chain(texts).collect()
    }

    pub(crate) fn has_source(&self) -> bool {
        self.args.iter().any(|it| matches!(it, StepArg::Source(_)))
    }

    pub(crate) fn inputs(&self) -> impl Iterator<Item = &BString> {
        self.args.iter().filter_map(|arg| match arg {
            StepArg::Input(_, file) => Some(file),
            _ => None,
        })
    }

    pub(crate) fn output(&self) -> Option<&BString> {
        self.args.iter().rev().find_map(|arg| match arg {
            StepArg::Output(file) => Some(file),
            _ => None,
        })
    }
}

impl StepArg {
    fn after(before: &BString, word: BString) -> Self {
        let is_after = |options: &[&str]| options.iter().any(|it| before == it);
        if before == "-o" {
            Self::Output(word)
        } else if before == DEPENDENCY_FILE {
            Self::DependencyFile(word)
        } else if is_after(&LIBRARY_OPTIONS) {
            Self::Library(word)
        } else if is_after(&FAT_BINARY_OPTIONS) {
            Self::Input("", word)
        } else if let Some(file) = word.strip_prefix(EMBEDDED_OBJECT.as_bytes()) {
            Self::Input(EMBEDDED_OBJECT, file.into())
        } else {
            Self::Word(word)
        }
    }

    fn text(&self) -> BString {
        match self {
            Self::Input(option, file) => text::joined(option, file),
            Self::Word(text)
            | Self::Library(text)
            | Self::Source(text)
            | Self::Output(text)
            | Self::DependencyFile(text) => text.clone(),
        }
    }
}
