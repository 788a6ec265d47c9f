//! The processes that the speed-ups start for themselves. Each is the running program under another name.

use std::ffi::OsStr;
use std::path::Path;

use super::{Program, called_as};
use crate::run::jobs::device_link::stand_in;

pub(super) fn called_for(path: &OsStr) -> Option<Program> {
    match Path::new(path).file_name()?.to_str()? {
        stand_in::NAME => Some(|machine, typed| stand_in::run(machine, &called_as(), typed)),
        _ => None,
    }
}
