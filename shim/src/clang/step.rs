//! One run of the compiler proper or of lld that makes a file from another, as data.

use bstr::BString;

const LINK_LIBRARY: &str = "-mlink-builtin-bitcode";

pub struct Step {
    pub tool: BString,
    pub args: Vec<StepArg>,
}

pub enum StepArg {
    Word(BString),
    /// A file whose name does not matter.
    Input(BString),
    /// An installed file that is read.
    Library(BString),
    Output(BString),
}

impl Step {
    /// `words` are those of a command whose options name no other files.
    pub fn reading(input: &BString, words: &[BString]) -> Self {
        let typed = |pair: &[BString]| match (&pair[0], pair[1].clone()) {
            (option, file) if option == "-o" => StepArg::Output(file),
            (option, file) if option == LINK_LIBRARY => StepArg::Library(file),
            (_, file) if file == *input => StepArg::Input(file),
            (_, word) => StepArg::Word(word),
        };
        Self {
            tool: words[0].clone(),
            args: words.windows(2).map(typed).collect(),
        }
    }

    pub fn words(&self) -> Vec<BString> {
        let texts = self.args.iter().map(StepArg::text);
        [&self.tool].into_iter().chain(texts).cloned().collect()
    }

    pub fn input(&self) -> Option<&BString> {
        let input = self.args.iter().find(|it| matches!(it, StepArg::Input(_)));
        input.map(StepArg::text)
    }

    pub fn output(&self) -> Option<&BString> {
        let output = self
            .args
            .iter()
            .rfind(|it| matches!(it, StepArg::Output(_)));
        output.map(StepArg::text)
    }
}

impl StepArg {
    fn text(&self) -> &BString {
        let (Self::Word(text) | Self::Input(text) | Self::Library(text) | Self::Output(text)) =
            self;
        text
    }
}
