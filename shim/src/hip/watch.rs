//! Notices that the install behind an overlay has changed.
//!
//! The overlay lists the few paths where a change would show. A directory costs one `stat`, and is
//! read only if its modification time has changed.

use std::time::{Duration, SystemTime};

use bstr::{BString, ByteSlice};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::own_overlay::{is_overlay, source_root};
use super::root::{Hip, own_version};
use super::share::Share;
use crate::base::{Diagnostic, Path, Result, text};
use crate::machine::stored_path::StoredPath;
use crate::machine::{Machine, overlay};

const READ_LIMIT: usize = 1 << 20;

/// One place of the install, as it was when the overlay was made.
#[derive(Serialize, Deserialize)]
pub(crate) struct Watched {
    path: StoredPath,
    aspect: Aspect,
    /// `None` where the modification time cannot be trusted to show a change.
    modified: Option<SystemTime>,
    digest: u64,
}

/// What is compared to notice a change at a path.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Aspect {
    /// The bytes of a small file. Its modification time may be the same in two releases.
    Content,
    /// The names in a directory.
    Names(Share),
    /// Which of these names exist in a directory.
    Entries(Vec<StoredPath>),
}

impl Watched {
    pub(crate) fn now(machine: &dyn Machine, path: &Path, aspect: Aspect) -> Self {
        let modified = machine
            .modified(path)
            .filter(|_| !matches!(aspect, Aspect::Content));
        Self {
            path: path.into(),
            modified: modified.filter(|time| !may_hide_a_change(*time)),
            digest: aspect.digest(machine, path),
            aspect,
        }
    }

    /// Says how, if it has changed.
    fn change(&self, machine: &dyn Machine) -> Option<String> {
        let path = self.path.to_path(machine);
        let is_untouched = self.modified.is_some() && self.modified == machine.modified(&path);
        if is_untouched || self.digest == self.aspect.digest(machine, &path) {
            return None;
        }
        let mut parts = vec![path.clone()];
        if let Aspect::Entries(names) = &self.aspect {
            parts.extend(
                names
                    .iter()
                    .map(|name| path.join(name.to_path(machine).text())),
            );
        }
        if let Some(gone) = parts.iter().find(|it| !machine.exists(it)) {
            return Some(format!("'{gone}' is gone"));
        }
        Some(match self.aspect {
            Aspect::Content => format!("'{path}' states another version"),
            _ => format!("'{path}' has gained or lost an entry"),
        })
    }
}

impl Aspect {
    fn digest(&self, machine: &dyn Machine, path: &Path) -> u64 {
        let names: Vec<BString> = match self {
            Self::Content => {
                return xxh3_64(&machine.read_start(path, READ_LIMIT).unwrap_or_default());
            }
            Self::Names(share) => {
                let names = machine.sorted_list(path).into_iter();
                // NFS and editors leave such files for a while.
                let is_passing = |name: &BString| name.starts_with(b".") || name.ends_with_str("~");
                names
                    .filter(|it| share.includes(it) && !is_passing(it))
                    .collect()
            }
            Self::Entries(names) => {
                let names = names.iter().map(|name| name.to_path(machine).to_word());
                names
                    .filter(|name| machine.exists(&path.join(name)))
                    .collect()
            }
        };
        xxh3_64(&bstr::join("/", names))
    }
}

/// On a file system with whole-second times, a second change within the same second keeps the same time.
fn may_hide_a_change(time: SystemTime) -> bool {
    let is_whole = time
        .duration_since(SystemTime::UNIX_EPOCH)
        .is_ok_and(|it| it.subsec_nanos() == 0);
    is_whole && time.elapsed().unwrap_or_default() < Duration::from_secs(2)
}

/// `None` unless the root is an overlay with a list that can be read.
pub(crate) fn list_of(machine: &dyn Machine, root: &Path) -> Option<Vec<Watched>> {
    let bytes = machine.read_start(&root.join(overlay::WATCH_LIST), READ_LIMIT)?;
    serde_json::from_slice(&text::decode(&bytes)?).ok()
}

/// Fails for an overlay that no longer matches its install.
pub(crate) fn check(machine: &dyn Machine, root: &Path) -> Result<()> {
    if !is_overlay(machine, root) {
        return Ok(());
    }
    let change = match list_of(machine, root) {
        Some(list) => list.iter().find_map(|it| it.change(machine)),
        None => other_version(machine, root),
    };
    let Some(change) = change else {
        return Ok(());
    };
    let moved = "if the install has moved, name its new place with ROCM_PATH for that command";
    let is_lost = source_root(machine, root).is_none();
    Err(out_of_date(machine, root)
        .note(change)
        .notes(is_lost.then(|| moved.to_owned())))
}

/// For an overlay with no watch list: compares the version that it states with that of the linked headers.
fn other_version(machine: &dyn Machine, root: &Path) -> Option<String> {
    let Some(source) = source_root(machine, root) else {
        return Some("its link to HIP's headers leads nowhere".to_owned());
    };
    let then = own_version(machine, root)?;
    let now = Hip::version_in(machine, &source)?;
    let is_same =
        then.release() == now.release() && then.patch.unwrap_or(0) == now.patch.unwrap_or(0);
    (!is_same).then(|| format!("it states HIP {then}, and has the headers of HIP {now}"))
}

pub(crate) fn out_of_date(machine: &dyn Machine, root: &Path) -> Diagnostic {
    let root = machine.absolute(root);
    let name = machine.os().program("hipshim");
    let beside_us = machine.own_dir().ok().map(|dir| dir.join(&name));
    let program = beside_us.filter(|it| machine.is_program(it));
    let program = program.unwrap_or_else(|| root.join("bin").join(name));
    let command = [program.to_word(), "overlay".into(), root.to_word()];
    Diagnostic::new(format!(
        "the overlay '{root}' is out of date, since its install has changed"
    ))
    .fix(format!(
        "as its owner, run: {}",
        machine.os().shell_line(&command)
    ))
}
