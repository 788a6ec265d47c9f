//! The report of `kernels` as text. Whatever came from a file passes through `printable`.

use std::collections::HashMap;

use bstr::ByteSlice;
use bytesize::ByteSize;

use crate::base::Result;
use crate::cli::hipshim::kernel_table;
use crate::cli::style::{counted, terminal_width};
use crate::process::streams::print;
use crate::tools::inspect::kernels::changes::Change;
use crate::tools::inspect::kernels::column::{FIGURES, Figure};
use crate::tools::inspect::kernels::names::cut;
use crate::tools::inspect::kernels::reading::Found;
use crate::tools::inspect::kernels::survey::{Row, Survey};
use crate::tools::inspect::printable::printable;

/// How much of each list a terminal shows.
const TOP_KERNELS: usize = 20;
const TOP_TEMPLATES: usize = 5;
/// Names are never cut shorter than this, even if a narrow terminal then wraps the line.
const SHORTEST_NAME: usize = 40;
const ROWS_AT_ONCE: usize = 256;

pub(super) struct Screen {
    /// `None` for a pipe, which gets everything.
    width: Option<usize>,
    names_files: bool,
    target_width: usize,
}

impl Screen {
    pub(super) fn for_survey(survey: &Survey) -> Self {
        let targets = survey
            .targets()
            .into_iter()
            .map(|it| it.target.to_string().len());
        Self {
            width: terminal_width(),
            names_files: survey.has_several_files(),
            target_width: targets.fold("target".len(), usize::max),
        }
    }

    pub(super) fn list(&self, survey: &Survey, rows: &[Row]) -> Result<()> {
        let width = self.target_width;
        print(format!(
            "{}{:width$}  kernel\n",
            kernel_table::headings(),
            "target"
        ))?;
        self.print_top(rows, TOP_KERNELS, |row| {
            self.line(kernel_table::figures(row.kernel), row)
        })?;

        let mut text = format!(
            "\n{:width$}  code objects  kernels     on disk    unpacked\n",
            "target"
        );
        for sum in survey.targets() {
            let (target, count, kernels) = (sum.target.to_string(), sum.code_objects, sum.kernels);
            let (stored, size) = (ByteSize(sum.size_on_disk), ByteSize(sum.size_unpacked));
            text +=
                &format!("{target:width$}  {count:12}  {kernels:7}  {stored:>10}  {size:>10}\n");
        }
        print(text)?;
        self.templates(survey)?;
        let advice = |size| {
            format!(
                "\n{} of this is not compressed. Build with --offload-compress to shrink it.\n",
                ByteSize(size)
            )
        };
        print(survey.compressible_size().map(advice).unwrap_or_default())
    }

    fn templates(&self, survey: &Survey) -> Result<()> {
        let templates = survey.templates();
        if templates.is_empty() {
            return Ok(());
        }
        print("\n      size  instances  template\n")?;
        self.print_top(&templates, TOP_TEMPLATES, |it| {
            let start = format!("{:>10}  {:9}  ", ByteSize(it.code_size), it.instances);
            let name = cut(&it.name, self.room_after(start.len()).unwrap_or(usize::MAX));
            start + &printable(name)
        })
    }

    pub(super) fn changes(
        &self,
        old: &Survey,
        new: &Survey,
        changes: &[Change],
        shows_sizes: bool,
    ) -> Result<()> {
        // On a terminal the name needs all of its line.
        let gap = if self.width.is_some() {
            "\n         "
        } else {
            "  "
        };
        self.print_top(changes, TOP_KERNELS, |it| {
            let start = format!("{:9}", it.kind());
            format!("{}{gap}{}", self.line(start, &it.row), differences(it))
        })?;
        let count = |kind: &str| changes.iter().filter(|it| it.kind() == kind).count();
        let worse = changes.iter().filter(|it| it.is_worse()).count();
        let mut text = match changes {
            [] => "No kernel's figures have changed.\n".to_owned(),
            _ => format!(
                "\n{} changed, {} new, {} gone; {worse} with worse spills, scratch or occupancy.\n",
                counted(count("changed") as u64, "kernel"),
                count("new"),
                count("gone")
            ),
        };
        let old_targets = old.targets();
        for sum in new.targets().iter().filter(|_| shows_sizes) {
            let before = old_targets.iter().find(|it| it.target == sum.target);
            let (then, now) = (before.map_or(0, |it| it.size_unpacked), sum.size_unpacked);
            if then != now {
                text += &format!(
                    "{}: {} -> {} unpacked\n",
                    sum.target,
                    ByteSize(then),
                    ByteSize(now)
                );
            }
        }
        print(text)
    }

    fn print_top<T>(&self, items: &[T], top: usize, line: impl Fn(&T) -> String) -> Result<()> {
        let shown = self.width.map_or(items.len(), |_| items.len().min(top));
        for some in items[..shown].chunks(ROWS_AT_ONCE) {
            print(String::from_iter(some.iter().map(|it| line(it) + "\n")))?;
        }
        match items.len() - shown {
            0 => Ok(()),
            rest => print(format!(
                "… and {rest} more. To see all, with whole names, add: | less -S\n"
            )),
        }
    }

    /// Appends the target and the kernel's name, and also the file if there are several files.
    fn line(&self, start: String, row: &Row) -> String {
        let (place, width) = (row.place, self.target_width);
        let start = format!("{start}{:width$}  ", place.target.to_string());
        let file = match self.width {
            Some(_) => place.file.name(),
            None => place.file.to_word(),
        };
        let end = match (self.names_files, &place.member) {
            (true, Some(member)) => format!("  in {file}({member})"),
            (true, None) => format!("  in {file}"),
            (false, Some(member)) => format!("  in {member}"),
            (false, None) => String::new(),
        };
        let name = match self.room_after(start.len() + end.len()) {
            Some(room) => printable(row.name.shortened(room)),
            None => printable(row.name.text()),
        };
        start + &name + &printable(end)
    }

    fn room_after(&self, taken: usize) -> Option<usize> {
        Some(self.width?.saturating_sub(taken).max(SHORTEST_NAME))
    }
}

/// The figures that differ. For a kernel that is new or gone, the figures that are not zero.
fn differences(change: &Change) -> String {
    let difference = |figure: Figure| {
        let value = |row: Option<Row>| row.map(|it| kernel_table::value(figure, it.kernel));
        match (value(change.old), value(change.new)) {
            (Some(old), Some(new)) => (old != new).then(|| format!("{} {old} -> {new}", figure.0)),
            (old, new) => old
                .or(new)
                .filter(|it| it != "0")
                .map(|it| format!("{} {it}", figure.0)),
        }
    };
    Vec::from_iter(FIGURES.into_iter().filter_map(difference)).join(", ")
}

/// Puts each kernel's demangled name in a comment before its label.
pub(super) fn assembly(found: &Found, listing: &[u8]) -> String {
    let member = found.member.as_ref().map(|it| format!("({it})"));
    let place = format!("{}{}", found.file, member.unwrap_or_default());
    let mut text = format!("; {} in {}\n", found.target, printable(place));
    let names: HashMap<&str, &str> = found
        .kernels
        .iter()
        .map(|(it, _)| (&*it.symbol, it.text()))
        .collect();
    for line in listing.lines().map(|it| it.to_str_lossy()) {
        let label = line.strip_suffix(">:").and_then(|it| it.split_once(" <"));
        if let Some(name) = label.and_then(|(_, symbol)| names.get(symbol)) {
            text += &format!("; {}\n", printable(name));
        }
        text += &Vec::from_iter(line.split('\t').map(printable)).join("\t");
        text.push('\n');
    }
    text + "\n"
}
