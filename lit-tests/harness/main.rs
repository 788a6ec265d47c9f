//! Runs the `.test` files of `lit-tests/` and the oracle tests. `CONTRIBUTING.md` is the guide.
//!
//! Started under the name `check` or `json`, this program is that tool of the RUN lines.
#![allow(clippy::disallowed_methods)]

mod checker;
mod directive;
mod jobs;
mod json;
mod lit;
mod needs;
mod oracle_cache;
mod oracle_clang;
mod oracle_config;
mod oracle_fast;
mod oracle_hipcc;
mod oracle_math;
mod programs;
mod random;
mod sandbox;
mod self_tests;
mod suite;
mod test_file;
#[allow(dead_code)]
#[path = "../../shim/src/testing/tree.rs"]
mod tree;

use std::env;
use std::path::PathBuf;
use std::process::ExitCode;

/// The result of a tool or a test. The error is for a person to read.
type Outcome<T = ()> = Result<T, String>;

fn main() -> ExitCode {
    let program = PathBuf::from(env::args_os().next().unwrap_or_default());
    let arguments: Vec<String> = env::args().skip(1).collect();
    let outcome = match program.file_name().and_then(|name| name.to_str()) {
        Some("check") => checker::main(&arguments),
        Some("json") => json::main(&arguments),
        _ => run_tests(),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("{message}");
            ExitCode::FAILURE
        }
    }
}

fn run_tests() -> Outcome {
    let mut tests = self_tests::tests();
    tests.extend(lit::tests());
    tests.extend(oracle_cache::tests());
    tests.extend(oracle_clang::tests());
    tests.extend(oracle_config::tests());
    tests.extend(oracle_fast::tests());
    tests.extend(oracle_hipcc::tests());
    tests.extend(oracle_math::tests());
    suite::run(tests)
}
