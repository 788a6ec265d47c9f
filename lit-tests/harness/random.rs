//! Seeded values for the tests that generate their inputs.

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;

pub fn sample<S: Strategy>(runner: &mut TestRunner, strategy: S) -> S::Value {
    strategy.new_tree(runner).unwrap().current()
}

/// How many cases a test runs. `HIPSHIM_TEST_CASES` asks for a longer run than the usual few.
pub fn case_count(usual: usize) -> usize {
    std::env::var("HIPSHIM_TEST_CASES").map_or(usual, |count| count.parse().unwrap())
}
