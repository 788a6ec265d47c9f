//! The table of kernels that `kernels` and `inspect --kernels` print.

use std::fmt::Write;

use crate::fatbin::metadata::Kernel;
use crate::tools::inspect::kernels::column::{FIGURES, Figure, SCRATCH};

const WIDTHS: [usize; FIGURES.len()] = [5, 5, 5, 8, 8, 6, 7, 9, 7];

/// The line ends with the gap before the next column, as in [`figures`].
pub(super) fn headings() -> String {
    line(FIGURES.map(|(heading, _)| heading.to_owned()))
}

pub(super) fn figures(kernel: &Kernel) -> String {
    line(FIGURES.map(|figure| value(figure, kernel)))
}

pub(super) fn value((heading, of): Figure, kernel: &Kernel) -> String {
    match of(kernel) {
        Some(value) if heading == SCRATCH && kernel.dynamic_stack => format!("{value}+"),
        Some(value) => value.to_string(),
        None => "?".to_owned(),
    }
}

fn line(cells: [String; FIGURES.len()]) -> String {
    let mut text = String::with_capacity(80);
    for (cell, width) in cells.iter().zip(WIDTHS) {
        let _ = write!(text, " {cell:>width$}");
    }
    text + "  "
}
