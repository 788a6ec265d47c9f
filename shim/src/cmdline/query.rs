//! Questions about a parsed command line. As in a compiler, the last of a repeated option wins.

use bstr::BStr;

use super::arg::Arg;
use super::table::Name;
use crate::base::Path;
use crate::machine::Machine;

pub(crate) trait Query {
    fn all(&self, name: Name) -> impl DoubleEndedIterator<Item = &Arg>;
    fn last_of(&self, names: &[Name]) -> Option<&Arg>;
    /// The places of the arguments that pass a test.
    fn indices(&self, test: impl Fn(&Arg) -> bool) -> Vec<usize>;

    /// The value of each occurrence of the option, as a path.
    fn paths(&self, machine: &dyn Machine, name: Name) -> impl Iterator<Item = Path> {
        self.all(name).map(move |arg| machine.path(arg.value()))
    }

    fn has(&self, name: Name) -> bool {
        self.has_any(&[name])
    }

    fn has_any(&self, names: &[Name]) -> bool {
        self.last_of(names).is_some()
    }

    fn value(&self, name: Name) -> Option<&BStr> {
        self.last_of(&[name]).map(Arg::value)
    }

    /// The value, where an empty one counts as none.
    fn nonempty_value(&self, name: Name) -> Option<&BStr> {
        self.value(name).filter(|value| !value.is_empty())
    }

    /// The last of an option and its negation.
    fn switch(&self, on: Name, off: Name) -> Option<bool> {
        self.last_of(&[on, off]).map(|arg| arg.is(on))
    }
}

impl Query for [Arg] {
    fn all(&self, name: Name) -> impl DoubleEndedIterator<Item = &Arg> {
        self.iter().filter(move |arg| arg.is(name))
    }

    fn last_of(&self, names: &[Name]) -> Option<&Arg> {
        self.iter().rfind(|arg| arg.is_any(names))
    }

    fn indices(&self, test: impl Fn(&Arg) -> bool) -> Vec<usize> {
        (0..self.len()).filter(|at| test(&self[*at])).collect()
    }
}
