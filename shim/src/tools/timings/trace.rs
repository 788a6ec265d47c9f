//! The steps as a timeline, in the trace-event format that Perfetto opens.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fs::File;
use std::io::{self, BufWriter, Write};

use serde::Serialize;

use super::build::Build;
use crate::base::Path;
use crate::run::timings::Served;

/// A complete event. Its times are in microseconds.
#[derive(Serialize)]
struct Event<'a> {
    name: String,
    cat: &'a str,
    ph: &'static str,
    ts: u64,
    dur: u64,
    pid: u32,
    /// The lane. Events in one lane must not overlap.
    tid: usize,
    args: Details<'a>,
}

#[derive(Serialize)]
struct Details<'a> {
    source: &'a str,
    target: Option<&'a str>,
    cpu: f64,
    memory: u64,
    served: Served,
}

pub(crate) fn write(build: &Build, file: &Path) -> io::Result<()> {
    let mut output = BufWriter::new(File::create(file.to_native())?);
    let micros = |seconds: f64| (seconds * 1e6).round() as u64;
    // Each lane, by when it is free again.
    let mut lanes: BinaryHeap<Reverse<(u64, usize)>> = BinaryHeap::new();
    let mut separator = "{\"traceEvents\":[\n";
    for step in &build.steps {
        let (ts, dur) = (micros(step.start - build.steps[0].start), micros(step.wall));
        let has_free_lane = lanes.peek().is_some_and(|Reverse((end, _))| *end <= ts);
        let free = has_free_lane.then(|| lanes.pop()).flatten();
        let tid = free.map_or(lanes.len() + 1, |Reverse((_, lane))| lane);
        lanes.push(Reverse((ts + dur, tid)));

        let (source, pass) = (build.text(step.source), build.text(step.pass));
        let target = step.target.map(|it| build.text(it));
        let file_name = source.rsplit(['/', '\\']).next().unwrap_or(source);
        let event = Event {
            name: format!("{file_name}: {pass} {}", target.unwrap_or_default())
                .trim_end()
                .to_owned(),
            cat: pass,
            ph: "X",
            ts,
            dur,
            pid: 1,
            tid,
            args: Details {
                source,
                target,
                cpu: step.cpu,
                memory: step.memory,
                served: step.served,
            },
        };
        output.write_all(std::mem::replace(&mut separator, ",\n").as_bytes())?;
        serde_json::to_writer(&mut output, &event)?;
    }
    output.write_all(b"\n]}\n")?;
    output.flush()
}
