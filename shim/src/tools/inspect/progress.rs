//! A progress bar on standard error, shown only on a terminal.

use std::io::{self, IsTerminal};

use indicatif::{ProgressBar, ProgressStyle};

use super::printable::printable;
use crate::base::Path;

const WHILE_LISTING: &str = "looking for files: {len}";
const WHILE_READING: &str = "[{bar:24}] {pos}/{len} {wide_msg}";

pub(crate) struct Progress(ProgressBar);

impl Progress {
    /// JSON is written in pieces that end within a line, so it cannot share a screen with the bar.
    pub(crate) fn start(prints_json: bool) -> Self {
        if prints_json && io::stdout().is_terminal() {
            return Self(ProgressBar::hidden());
        }
        Self(ProgressBar::new(0).with_style(style(WHILE_LISTING)))
    }

    pub(super) fn found_one(&self) {
        self.0.inc_length(1);
    }

    pub(super) fn begin_reading(&self) {
        self.0.set_style(style(WHILE_READING));
    }

    pub(super) fn reading(&self, file: &Path) {
        if !self.0.is_hidden() {
            self.0.set_message(printable(file));
            self.0.inc(1);
        }
    }

    /// Shows the progress within one file, since a large file takes long to read.
    pub(super) fn within(&self, file: &Path, offset: u64, size: u64) {
        if !self.0.is_hidden() {
            let percent = (offset as f64 / size as f64 * 100.0).min(100.0);
            self.0
                .set_message(format!("{percent:.0}% of {}", printable(file)));
        }
    }

    /// Takes the bar off the screen while something is printed.
    pub(crate) fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        self.0.suspend(print)
    }

    pub(super) fn finish(&self) {
        self.0.finish_and_clear();
    }
}

fn style(template: &str) -> ProgressStyle {
    let style = ProgressStyle::with_template(template);
    style
        .unwrap_or_else(|_| ProgressStyle::default_bar())
        .progress_chars("=> ")
}
