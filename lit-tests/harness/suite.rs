//! Chooses the tests to run, puts the long ones first, and hands them to the test runner.

use std::cmp::Reverse;
use std::env;

use libtest_mimic::{Arguments, Trial};

use crate::Outcome;
use crate::needs::{Need, Tier};

/// Names the tiers to run, such as `stub,distro`. In those, a missing tool is a failure.
const TIERS_VARIABLE: &str = "HIPSHIM_TEST_TIERS";

pub struct Test {
    name: String,
    needs: Vec<Need>,
    /// Roughly how many seconds it takes.
    cost: u32,
    body: Box<dyn FnOnce() -> Outcome + Send>,
}

impl Test {
    pub fn new(name: impl Into<String>, body: impl FnOnce() -> Outcome + Send + 'static) -> Self {
        Self {
            name: name.into(),
            needs: Vec::new(),
            cost: 0,
            body: Box::new(body),
        }
    }

    pub fn needing(self, needs: Vec<Need>) -> Self {
        Self { needs, ..self }
    }

    pub fn costing(self, cost: u32) -> Self {
        Self { cost, ..self }
    }

    /// The first tier that has everything this test needs.
    fn tier(&self) -> Tier {
        let tiers = self.needs.iter().map(|need| need.tier);
        tiers.max().unwrap_or(Tier::Stub)
    }

    fn into_trial(self, may_skip: bool) -> Trial {
        let tier = self.tier();
        let missing = self.needs.iter().filter(|need| !need.is_met());
        let missing: Vec<&str> = missing.map(|need| need.name.as_str()).collect();
        let trial = if missing.is_empty() {
            Trial::test(self.name, move || Ok((self.body)()?))
        } else {
            let reason = format!("needs {}", missing.join(", "));
            let name = format!("{} ({reason})", self.name);
            let message = format!("{reason}; {}", tier.advice());
            Trial::test(name, move || Err(message.into())).with_ignored_flag(may_skip)
        };
        trial.with_kind(tier.name())
    }
}

pub fn run(mut tests: Vec<Test>) -> Outcome {
    let chosen = chosen_tiers()?;
    if let Some(tiers) = &chosen {
        tests.retain(|test| tiers.contains(&test.tier()));
    }
    // A long test that started last would leave the other cores idle.
    tests.sort_by_key(|test| Reverse(test.cost));

    let may_skip = chosen.is_none();
    let trials = tests.into_iter().map(|test| test.into_trial(may_skip));
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit()
}

fn chosen_tiers() -> Outcome<Option<Vec<Tier>>> {
    let list = env::var(TIERS_VARIABLE).unwrap_or_default();
    if list.is_empty() {
        return Ok(None);
    }
    let mut tiers = Vec::new();
    for name in list.split(',') {
        let unknown = || format!("{TIERS_VARIABLE} has '{name}'; use stub, distro or matrix");
        tiers.push(Tier::named(name).ok_or_else(unknown)?);
    }
    Ok(Some(tiers))
}
