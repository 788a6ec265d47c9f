//! Finds the device passes whose result is thrown away.
//!
//! Clang embeds the fat binary only if the host pass registers a kernel or a variable. The host pass
//! runs early with a stand-in, so its output shows whether the real fat binary is needed.

use std::fs;
use std::ops::Range;

use super::context::Pass;
use super::late_fat_binary::{self, STAND_IN};
use crate::clang::graph::Graph;
use crate::clang::job::{Job, JobKind};
use crate::clang::job_options::Speedup;
use crate::fatbin::bitcode;

/// The jobs that make the fat binary for the host pass at `index`. Empty if that job is no host pass,
/// or if they have to run anyway.
pub(super) fn candidates(graph: &Graph, index: usize) -> Range<usize> {
    let host = &graph.jobs[index];
    let runs_early = matches!(late_fat_binary::awaited_by(host), Ok(Some(_)));
    let leads_to_host = |job: &&Job| {
        let mut readers = std::iter::successors(Some(*job), |it| graph.reader_of(it));
        job.kind != JobKind::HostPass && readers.any(|it| std::ptr::eq(it, host))
    };
    let count = graph.jobs[..index]
        .iter()
        .rev()
        .take_while(leads_to_host)
        .count();
    let earlier = index - count..index;
    let is_safe = runs_early && !graph.jobs[earlier.clone()].iter().any(may_do_more);
    if is_safe { earlier } else { index..index }
}

/// Whether a pass may be wanted for something besides its output.
fn may_do_more(job: &Job) -> bool {
    let is_unusual = |speedup| job.obstacle_to(speedup).is_some();
    job.is_pass() && (is_unusual(Speedup::Header) || is_unusual(Speedup::Halves))
}

/// Decides from the host's IR whether the device passes are needed, without waiting for code generation.
pub(super) fn judge_by_ir(pass: &Pass) {
    let worker = pass.worker;
    if !worker.maybe_dead.is_empty()
        && let Ok(ir) = fs::read(worker.path("bc"))
    {
        worker.needs_inputs(bitcode::constant_starting_with(&ir, &[STAND_IN]).is_some());
    }
}
