//! The records of one file, in a compact form.

use bstr::ByteSlice;
use indexmap::IndexSet;

use crate::base::{Diagnostic, Path, Result, text};
use crate::machine::Machine;
use crate::run::timings::{Record, Served, Speedup};

/// Room for several million records.
const SIZE_LIMIT: usize = 2 << 30;
/// No time in a record comes near this many seconds.
const TIME_LIMIT: f64 = 1e11;
const RECORD_START: &str = r#"{"source":"#;

pub(crate) struct Build {
    /// In the order of their starts. There is at least one.
    pub(super) steps: Vec<Step>,
    names: IndexSet<String>,
    /// Says which lines were skipped as damaged.
    pub note: Option<Diagnostic>,
}

/// An index into `Build::names`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Name(u32);

/// A [`Record`], with its strings interned.
pub(super) struct Step {
    pub source: Name,
    pub pass: Name,
    pub target: Option<Name>,
    pub start: f64,
    pub wall: f64,
    pub cpu: f64,
    pub memory: u64,
    pub served: Served,
    pub is_killed: bool,
    pub command: u64,
    /// One bit for each `Speedup`.
    speedups: u8,
}

impl Build {
    pub(crate) fn read(machine: &dyn Machine, file: &Path) -> Result<Self> {
        let cannot_read = |cause: &dyn std::fmt::Display| Diagnostic::cannot("read", file, cause);
        let bytes = machine
            .read_stream(file, SIZE_LIMIT + 1)
            .map_err(|it| cannot_read(&it))?;
        if bytes.len() > SIZE_LIMIT {
            return Err(cannot_read(&"it is larger than 2 GiB"));
        }
        let text = text::decode(&bytes).unwrap_or_default();
        let mut build = Self {
            steps: Vec::new(),
            names: IndexSet::new(),
            note: None,
        };
        let (mut first_skipped, mut skipped) = (None, 0);
        for (line, number) in text
            .lines()
            .zip(1..)
            .filter(|it| !it.0.trim_ascii().is_empty())
        {
            if build.add_line(line).is_none() {
                first_skipped.get_or_insert(number);
                skipped += 1;
                // After a truncated record, the next command's record may follow on the same line.
                line.rfind(RECORD_START)
                    .and_then(|start| build.add_line(&line[start..]));
            }
        }
        if build.steps.is_empty() {
            let fix = "build with HIPSHIM_TIMINGS set to the absolute path of a new file";
            return Err(cannot_read(&"it has no record of HIPSHIM_TIMINGS").fix(fix));
        }
        build
            .steps
            .sort_by(|first, second| first.start.total_cmp(&second.start));
        build.note = first_skipped.map(|first: u64| {
            Diagnostic::new(match skipped {
                1 => format!("line {first} is cut or damaged, and was skipped"),
                _ => format!("{skipped} lines are cut or damaged, and were skipped; the first is line {first}"),
            })
        });
        Ok(build)
    }

    /// `None` if it is no record.
    fn add_line(&mut self, line: &[u8]) -> Option<()> {
        let record: Record = serde_json::from_slice(line).ok().filter(is_possible)?;
        let mut name = |text: &str| {
            let known = self.names.get_index_of(text);
            Name(known.unwrap_or_else(|| self.names.insert_full(text.to_owned()).0) as u32)
        };
        let step = Step {
            source: name(&record.source),
            pass: name(&record.pass),
            target: record.target.as_deref().map(name),
            start: record.start,
            wall: record.wall,
            cpu: record.cpu,
            memory: record.memory,
            served: record.served,
            is_killed: record.killed,
            command: record.command,
            speedups: record
                .speedups
                .iter()
                .fold(0, |bits, it| bits | 1 << *it as u8),
        };
        self.steps.push(step);
        Some(())
    }

    pub(super) fn text(&self, name: Name) -> &str {
        &self.names[name.0 as usize]
    }

    /// The time during which any step ran, so that pauses between builds do not count.
    pub(super) fn elapsed(&self) -> f64 {
        let (mut total, mut covered_until) = (0.0, 0.0_f64);
        for step in &self.steps {
            total += (step.end() - step.start.max(covered_until)).max(0.0);
            covered_until = covered_until.max(step.end());
        }
        total
    }
}

impl Step {
    pub(super) fn end(&self) -> f64 {
        self.start + self.wall
    }

    pub(super) fn has(&self, speedup: Speedup) -> bool {
        self.speedups & 1 << speedup as u8 != 0
    }
}

fn is_possible(record: &Record) -> bool {
    let times = [record.start, record.wall, record.cpu];
    times.iter().all(|it| (0.0..TIME_LIMIT).contains(it))
}
