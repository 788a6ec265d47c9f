//! Takes the place of lld under the linker wrapper.
//!
//! If a link's result is already known, the wrapper gets it. Otherwise the stand-in puts the link aside
//! and fails. The wrapper then tries its other targets, and ends without writing anything.

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use bstr::BString;
use serde::{Deserialize, Serialize};

use super::step::step_of;
use crate::base::path::{self, to_os_string};
use crate::base::{Diagnostic, Result};
use crate::cache::store::Store;
use crate::machine::Machine;
use crate::plan::step::{Step, StepArg};
use crate::process::mailbox::{read, write};
use crate::process::program::command_of;
use crate::process::streams::{print, print_error};
use crate::run::jobs::chain::{self, Kept, Record};

/// The name that clang looks for.
pub(crate) const NAME: &str = "ld.lld";

// Files in the stand-in's directory. Each link has a subdirectory of `LINKS`, named after the link's key.
pub(super) const BRIEF: &str = "brief";
pub(super) const LINKS: &str = "links";
pub(super) const REPORT: &str = "report";
pub(super) const RESULT: &str = "result";

/// What the stand-in is told.
#[derive(Serialize, Deserialize)]
pub(super) struct Brief {
    /// The real lld.
    pub linker: BString,
    pub key_of_linker: String,
    pub store: Option<BString>,
    /// After the wrapper's first run, nothing is put aside.
    pub may_put_aside: bool,
}

/// What has become of one link.
#[derive(Serialize, Deserialize)]
pub(super) enum Report {
    /// Served from the cache. Holds the time that the original link took.
    Cached(Duration),
    /// Holds the link's command, rewritten to use files that outlive the wrapper.
    PutAside(Vec<BString>),
    /// The real linker has run, for this reason.
    PassedOn(String),
}

/// How a link that was put aside has ended.
#[derive(Serialize, Deserialize)]
pub(super) struct LinkResult {
    /// `None` if it has failed.
    pub output: Option<BString>,
    pub record: Record,
}

/// `called_as` is the stand-in's path, whose directory holds `BRIEF` and `LINKS`.
pub(crate) fn run(machine: &dyn Machine, called_as: &path::Path, typed: &[BString]) -> Result<i32> {
    link(machine, &called_as.parent().to_native(), typed)
        .map_err(|error| Diagnostic::cannot("stand in for", NAME, error))
}

fn link(machine: &dyn Machine, dir: &Path, typed: &[BString]) -> io::Result<i32> {
    let brief: Brief = read(&dir.join(BRIEF))?;
    let words = [std::slice::from_ref(&brief.linker), typed].concat();
    let pass_on = |why: String| {
        report(&dir.join(LINKS).join("others"), &Report::PassedOn(why))?;
        Err(command_of(&words).exec())
    };
    let steps = match step_of(&words) {
        Ok(step) => [step],
        Err(why) => return pass_on(why),
    };
    let (_, key) = chain::keys(&steps, |_| Ok(brief.key_of_linker.clone()))?;
    let [step] = steps;
    let own_dir = dir.join(LINKS).join(&key);
    let output = to_os_string(step.output().ok_or(io::ErrorKind::InvalidInput)?);

    if let Ok(result) = read::<LinkResult>(&own_dir.join(RESULT)) {
        repeat(&result.record);
        return match result.output {
            Some(made) => fs::copy(to_os_string(&made), output).map(|_| 0),
            None => Ok(1),
        };
    }
    let store = brief
        .store
        .as_ref()
        .map(|it| Store::for_reading(to_os_string(it).into()));
    if let Some(kept) = store.and_then(|it| Kept::find(machine, &it, &key)) {
        fs::write(output, &kept.content)?;
        report(&own_dir, &Report::Cached(kept.record.time))?;
        repeat(&kept.record);
        return Ok(0);
    }
    if !brief.may_put_aside {
        return pass_on("inputs that change".to_owned());
    }
    let lasting = with_lasting_files(step, &own_dir)?;
    report(&own_dir, &Report::PutAside(lasting.words()))?;
    Ok(1)
}

/// Points a step at files in `dir`, with its inputs copied there, since the wrapper removes its
/// temporary files when it ends. The files keep their names, which appear in messages.
fn with_lasting_files(mut step: Step, dir: &Path) -> io::Result<Step> {
    for (number, arg) in step.args.iter_mut().enumerate() {
        let is_input = matches!(arg, StepArg::Input(..));
        let (StepArg::Input(_, file) | StepArg::Output(file)) = arg else {
            continue;
        };
        let original = PathBuf::from(to_os_string(file));
        let place = dir.join(number.to_string());
        let lasting = place.join(original.file_name().unwrap_or_default());
        fs::create_dir_all(place)?;
        if is_input {
            fs::copy(&original, &lasting)?;
        }
        *file = path::Path::from_native(lasting).to_word();
    }
    Ok(step)
}

fn repeat(record: &Record) {
    let _ = print(&record.stdout);
    print_error(&record.stderr);
}

fn report(dir: &Path, report: &Report) -> io::Result<()> {
    fs::create_dir_all(dir)?;
    write(&dir.join(REPORT), report)
}
