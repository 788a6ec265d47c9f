//! Changes to a command, each with its reason, and the command that they give.

use std::rc::Rc;

use bstr::{BString, ByteSlice};

use super::arg::{Arg, Meaning, Shorthand};
use super::query::Query;
use crate::base::text;

/// Where an edit goes. An index is that of one of the user's arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    /// Before all of the user's arguments, so that theirs override it.
    Front,
    Before(usize),
    Instead(usize),
    Back,
}

/// Words to add, or to put in the place of an argument.
#[derive(Clone, Debug)]
pub(crate) struct Edit {
    pub place: Place,
    pub words: Vec<BString>,
    pub why: String,
    /// Whether the edit works around a fault or a mismatch in the compiler or the install.
    pub is_repair: bool,
}

/// An edit, and the rule that asked for it.
#[derive(Clone, Debug)]
pub(crate) struct Change {
    pub rule: &'static str,
    pub edit: Edit,
}

/// The user's arguments with the changes made.
pub(crate) struct Edited {
    words: Vec<EditedWord>,
    /// In the order of the command.
    pub changes: Vec<Change>,
}

struct EditedWord {
    text: BString,
    shorthand: Option<Rc<Shorthand>>,
}

impl Place {
    pub(crate) fn put<W: Into<BString>>(
        self,
        words: impl IntoIterator<Item = W>,
        why: impl Into<String>,
    ) -> Edit {
        Edit {
            place: self,
            words: words.into_iter().map(Into::into).collect(),
            why: why.into(),
            is_repair: false,
        }
    }

    /// An edit that works around a fault or a mismatch in the compiler or the install.
    pub(crate) fn repair<W: Into<BString>>(
        self,
        words: impl IntoIterator<Item = W>,
        why: impl Into<String>,
    ) -> Edit {
        self.put(words, why).repair()
    }

    /// An edit with no words, which only records the reason for a repair that is made elsewhere.
    pub(crate) fn note(self, why: impl Into<String>) -> Edit {
        self.repair::<BString>([], why)
    }

    /// The argument that it is at, and its rank among the edits there.
    fn order(self) -> (usize, u8) {
        match self {
            Self::Front => (0, 0),
            Self::Before(index) => (index, 1),
            Self::Instead(index) => (index, 2),
            Self::Back => (usize::MAX, 0),
        }
    }
}

impl Edit {
    pub(crate) fn remove(index: usize, why: &str) -> Self {
        Place::Instead(index).put::<BString>([], why)
    }

    /// Removes each argument that passes a test.
    pub(crate) fn remove_all(args: &[Arg], test: impl Fn(&Arg) -> bool, why: &str) -> Vec<Self> {
        let indices = args.indices(test).into_iter();
        indices.map(|index| Self::remove(index, why)).collect()
    }

    pub(crate) fn repair(mut self) -> Self {
        self.is_repair = true;
        self
    }

    pub(crate) fn by(self, rule: &'static str) -> Change {
        Change { rule, edit: self }
    }
}

impl Edited {
    /// Changes to one place keep their order.
    pub(crate) fn new(args: &[Arg], mut changes: Vec<Change>) -> Self {
        let for_separator = dissolve_separator(args, &changes);
        changes.extend(for_separator.into_iter().map(|edit| edit.by("separator")));
        changes.sort_by_key(|change| change.edit.place.order());
        let words = merge(args, &changes);
        Self { words, changes }
    }

    /// The words of a related command: without some of the user's options, and with more at the end.
    pub(crate) fn variant(
        args: &[Arg],
        changes: &[Change],
        left_out: impl Fn(&Arg) -> bool,
        added: &[&str],
    ) -> Vec<BString> {
        let mut changes = changes.to_vec();
        leave_out(args, &mut changes, left_out, "", "");
        changes.push(Place::Back.put(added.iter().copied(), "").by(""));
        Self::new(args, changes).expanded()
    }

    /// The arguments, with every response file written out.
    pub(crate) fn expanded(&self) -> Vec<BString> {
        self.words.iter().map(|word| word.text.clone()).collect()
    }

    /// The arguments. A response file that no change touched stays a file.
    pub(crate) fn compact(&self) -> Vec<BString> {
        let file_of = |word: &EditedWord| word.shorthand.as_ref().map(Rc::as_ptr);
        let mut arguments = Vec::new();
        for run in self.words.chunk_by(|a, b| file_of(a) == file_of(b)) {
            match &run[0].shorthand {
                Some(file) if file.length == run.len() => arguments.push(file.text.clone()),
                _ => arguments.extend(run.iter().map(|word| word.text.clone())),
            }
        }
        arguments
    }
}

/// Removes the arguments that pass a test, with what other rules have put in their place.
pub(crate) fn leave_out(
    args: &[Arg],
    changes: &mut Vec<Change>,
    test: impl Fn(&Arg) -> bool,
    rule: &'static str,
    why: &str,
) {
    changes.retain(|it| !matches!(it.edit.place, Place::Instead(index) if test(&args[index])));
    let removals = Edit::remove_all(args, test, why);
    changes.extend(removals.into_iter().map(|edit| edit.by(rule)));
}

/// Everything after `--` is an input, so `--` is removed when an option must follow it.
fn dissolve_separator(args: &[Arg], changes: &[Change]) -> Vec<Edit> {
    let is_separator = |arg: &Arg| arg.meaning == Meaning::EndOfOptions;
    let Some(separator) = args.iter().position(is_separator) else {
        return Vec::new();
    };
    let separator_order = Place::Instead(separator).order();
    let is_after = |change: &Change| change.edit.place.order() > separator_order;
    if !changes.iter().any(is_after) && args[separator + 1..].iter().all(Arg::is_input) {
        return Vec::new();
    }

    let mut edits = vec![Edit::remove(separator, "options have to follow the inputs")];
    for (index, arg) in args.iter().enumerate().skip(separator + 1) {
        let looks_like_option = arg.text().starts_with_str("-") && arg.text() != "-";
        if arg.is_input() && looks_like_option {
            let as_path = text::joined("./", arg.text());
            edits.push(Place::Instead(index).put([as_path], "still an input without --"));
        }
    }
    edits
}

/// `changes` are sorted by place.
fn merge(args: &[Arg], changes: &[Change]) -> Vec<EditedWord> {
    let mut edits = changes.iter().map(|change| &change.edit).peekable();
    let mut words = Vec::new();
    for (index, arg) in args.iter().enumerate() {
        let mut is_replaced = false;
        while let Some(edit) = edits.next_if(|edit| edit.place.order().0 == index) {
            is_replaced |= edit.place == Place::Instead(index);
            words.extend(added_words(edit));
        }
        if !is_replaced {
            words.extend(arg.words.iter().map(|word| EditedWord {
                text: word.text.clone(),
                shorthand: word.shorthand.clone(),
            }));
        }
    }
    words.extend(edits.flat_map(added_words));
    words
}

fn added_words(edit: &Edit) -> impl Iterator<Item = EditedWord> {
    edit.words.iter().map(|text| EditedWord {
        text: text.clone(),
        shorthand: None,
    })
}
