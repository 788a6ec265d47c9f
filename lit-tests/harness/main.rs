//! Runs the `.test` files of `lit-tests/` and the oracle tests.
#![allow(clippy::disallowed_methods)]

mod jobs;
mod needs;
mod old_lit;
mod oracle_clang;
mod oracle_hipcc;
mod sandbox;
mod suite;
#[allow(dead_code)]
#[path = "../../shim/src/testing/tree.rs"]
mod tree;

/// What a tool or a test comes to. The error is for a person to read.
type Outcome<T = ()> = Result<T, String>;

fn main() -> Outcome {
    let mut tests = old_lit::tests();
    tests.extend(oracle_clang::tests());
    tests.extend(oracle_hipcc::tests());
    suite::run(tests)
}
