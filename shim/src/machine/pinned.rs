//! Tells the variables that a file of `hipshim env` or `setup` has set from those that others have.
//!
//! Such a file repeats each path in `HIPSHIM_PINNED_<NAME>`. A module that is loaded later replaces
//! only the variables that it knows, and the rest of ours would mix two installs.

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
    /// Or it is not set.
    NotPinned,
    Kept,
    Replaced,
}

/// The variable that repeats this one.
pub(crate) fn record_of(name: &str) -> String {
    format!("HIPSHIM_PINNED_{name}")
}

/// Whether nobody has named another root since our file was read.
pub(super) fn is_in_force(environment: &dyn Environment) -> bool {
    // A module sets no `HIP_PATH`.
    let has_other_hip = environment
        .get(vars::HIP_PATH)
        .is_some_and(|it| !it.is_empty())
        && state(environment, vars::HIP_PATH) != State::Kept;
    state(environment, vars::ROCM_PATH) == State::Kept && !has_other_hip
}

/// Whether the variable is still ours, while the root that it is a part of has been replaced.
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
