//! What a compiler prints by itself, which each backend words in its own way.

use bstr::BString;

use crate::backend::interface::Backend;
use crate::base::diagnostic::Result;
use crate::base::machine::Machine;
use crate::base::probe::Probe;
use crate::plan::Plan;

/// Whether anything is left for the real compiler to do.
#[derive(PartialEq, Eq)]
pub enum Answered {
    Fully,
    NotYet,
}

pub trait Answers: Backend {
    /// Prints our options if they are asked for. That needs no install.
    fn offer_help(call: &Self::Call) -> Result<()>;

    /// Answers the questions that need an install but no plan.
    fn answer(
        machine: &dyn Machine,
        probe: &dyn Probe,
        call: &Self::Call,
        install: &Self::Install,
    ) -> Result<Answered>;

    /// Prints what goes before the real compiler's output.
    fn announce(
        machine: &dyn Machine,
        call: &Self::Call,
        install: &Self::Install,
        plan: &Plan,
        typed: &[BString],
    ) -> Result<()>;
}
