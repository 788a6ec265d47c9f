//! Runs the `.test` files of `lit-tests/`, and the tests that use another compiler as their oracle.
#![allow(clippy::disallowed_methods)]

mod lit;
mod oracle_clang;
mod oracle_hipcc;
mod sandbox;
#[allow(dead_code)]
#[path = "../../shim/src/testing/tree.rs"]
mod tree;

use libtest_mimic::{Arguments, Trial};

fn main() {
    let trials = [
        lit::trials(),
        oracle_clang::trials(),
        oracle_hipcc::trials(),
    ]
    .into_iter()
    .flatten()
    .collect();
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

/// A test that shows as ignored when a tool is missing, unless `HIPSHIM_TEST_STRICT` makes that a failure.
fn trial(
    name: &str,
    needs: &[&str],
    test: impl FnOnce() -> Result<(), String> + Send + 'static,
) -> Trial {
    let missing: Vec<&str> = needs
        .iter()
        .copied()
        .filter(|tool| !sandbox::has_tool(tool))
        .collect();
    if missing.is_empty() {
        return Trial::test(name, move || Ok(test()?));
    }
    let reason = format!("needs {}", missing.join(", "));
    let is_strict = std::env::var_os("HIPSHIM_TEST_STRICT").is_some();
    let name = format!("{name} ({reason})");
    Trial::test(name, move || {
        Err(format!("{reason}; run lit-tests/setup/install.sh").into())
    })
    .with_ignored_flag(!is_strict)
}
