//! Edits a job's command. We have no option parser for `clang -cc1`, so options are matched by their text.

use bstr::{BString, ByteSlice};

/// A program, its options, and the `-x LANGUAGE FILE` with which a pass ends.
#[derive(Clone)]
pub(crate) struct Words {
    options: Vec<BString>,
    input: Vec<BString>,
}

impl Words {
    pub(crate) fn of(words: &[BString]) -> Self {
        let has_input = matches!(words, [.., x, _, _] if x == "-x");
        let (options, input) = words.split_at(words.len() - if has_input { 3 } else { 0 });
        Self {
            options: options.to_vec(),
            input: input.to_vec(),
        }
    }

    /// All but the input.
    pub(crate) fn options(&self) -> &[BString] {
        &self.options
    }

    pub(crate) fn add<Word: Into<BString>>(&mut self, options: impl IntoIterator<Item = Word>) {
        self.options.extend(options.into_iter().map(Into::into));
    }

    /// Removes each of these options, and the word after it.
    pub(crate) fn remove_with_value(&mut self, options: &[&str]) {
        let mut is_value = false;
        self.options.retain(|word| {
            let is_option = !is_value && options.iter().any(|option| word == option);
            let was_value = std::mem::replace(&mut is_value, is_option);
            !is_option && !was_value
        });
    }

    pub(crate) fn remove(&mut self, option: impl AsRef<[u8]>) {
        self.options.retain(|word| word != option.as_ref());
    }

    pub(crate) fn remove_starting_with(&mut self, starts: &[&str]) {
        self.options
            .retain(|word| !starts.iter().any(|start| word.starts_with_str(start)));
    }

    pub(crate) fn set_value(&mut self, option: &str, value: BString) {
        self.remove_with_value(&[option]);
        self.add([option.into(), value]);
    }

    /// Puts another action in the place of the one that writes an object or bitcode.
    pub(crate) fn set_action(&mut self, action: &[&str]) {
        self.remove_starting_with(&["-emit-obj", "-emit-llvm-bc", "-emit-llvm-uselists"]);
        self.add(action.iter().copied());
    }

    pub(crate) fn set_input(&mut self, language: &str, file: BString) {
        self.input = vec!["-x".into(), language.into(), file];
    }
}

impl From<Words> for Vec<BString> {
    fn from(words: Words) -> Self {
        [words.options, words.input].concat()
    }
}
