//! Appends the `log` crate's records to the file that `HIPSHIM_LOG` names.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Once;

use log::{LevelFilter, Log, Metadata, Record};

use crate::base::Diagnostic;
use crate::machine::settings::Settings;
use crate::process::streams::print_error;

struct LogFile {
    path: PathBuf,
    warning: Once,
}

pub(super) fn start(settings: &Settings) {
    let Some(path) = &settings.log_file else {
        return;
    };
    let sink = LogFile {
        path: path.to_native(),
        warning: Once::new(),
    };
    if log::set_boxed_logger(Box::new(sink)).is_ok() {
        log::set_max_level(LevelFilter::Info);
    }
}

impl LogFile {
    /// Opened for each line and written at once, since a whole build may share the file.
    fn append(&self, line: &str) -> io::Result<()> {
        let mut file = File::options().append(true).create(true).open(&self.path)?;
        file.write_all(line.as_bytes())
    }
}

impl Log for LogFile {
    fn enabled(&self, _: &Metadata) -> bool {
        true
    }

    fn log(&self, record: &Record) {
        let line = format!("[{}] {}\n", std::process::id(), record.args());
        if let Err(error) = self.append(&line) {
            let warning = Diagnostic::cannot("write HIPSHIM_LOG", self.path.display(), error);
            self.warning
                .call_once(|| print_error(warning.render("hipshim", "warning")));
        }
    }

    fn flush(&self) {}
}
