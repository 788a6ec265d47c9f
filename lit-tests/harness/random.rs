//! Seeded values for the tests that generate their inputs.

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;

pub fn sample<S: Strategy>(runner: &mut TestRunner, strategy: S) -> S::Value {
    strategy.new_tree(runner).unwrap().current()
}
