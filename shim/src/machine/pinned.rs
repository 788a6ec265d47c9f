//! Distinguishes the variables set by a file from `hipshim env` or `setup` from those set by anything else.
//!
//! Such a file repeats each path in `HIPSHIM_PINNED_<NAME>`. An environment module that is loaded later
//! replaces only the variables that it knows, and our remaining variables would then mix two installs.

use super::environment::Environment;
use super::vars;

/// The variables that name a part of a ROCm root.
pub(crate) const PARTS: [&str; 5] = [
    vars::HIP_PATH,
    vars::HIP_LIB_PATH,
    vars::HIP_CLANG_PATH,
    vars::HIP_DEVICE_LIB_PATH,
    vars::HSA_PATH,
];

/// What has become of a variable since it was pinned.
#[derive(PartialEq)]
enum State {
    /// The variable was never pinned, or is unset.
    NotPinned,
    Kept,
    Replaced,
}

/// The name of the variable that records the pinned value of `name`.
pub(crate) fn record_of(name: &str) -> String {
    format!("HIPSHIM_PINNED_{name}")
}

/// Whether nobody has named another root since our file was read.
pub(super) fn is_in_force(environment: &dyn Environment) -> bool {
    // An environment module sets no `HIP_PATH`, so an unset one is fine.
    let has_other_hip = environment
        .get(vars::HIP_PATH)
        .is_some_and(|it| !it.is_empty())
        && state(environment, vars::HIP_PATH) != State::Kept;
    state(environment, vars::ROCM_PATH) == State::Kept && !has_other_hip
}

/// Whether the variable still has its pinned value, although the root that it belongs to has been replaced.
pub(super) fn is_left_over(environment: &dyn Environment, name: &str) -> bool {
    let is_replaced = |root: &str| state(environment, root) == State::Replaced;
    PARTS.contains(&name)
        && state(environment, name) == State::Kept
        && (is_replaced(vars::ROCM_PATH)
            || (name == vars::HIP_LIB_PATH && is_replaced(vars::HIP_PATH)))
}

fn state(environment: &dyn Environment, name: &str) -> State {
    let read = |name: &str| environment.get(name).filter(|value| !value.is_empty());
    let Some(value) = read(name) else {
        return State::NotPinned;
    };
    match read(&record_of(name)) {
        None => State::NotPinned,
        Some(pinned) if pinned == value => State::Kept,
        Some(_) => State::Replaced,
    }
}
