//! Brings an overlay folder up to date, touching only what its manifest says that we made.
#![allow(clippy::disallowed_methods)]

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self};
use std::{fs, path};

use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_128;

use super::{Contents, Entry};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::path::Path;
use crate::hip::layout::OVERLAY_MANIFEST;

const FORMAT: u64 = 1;

/// For each place, the states in which it is ours: `link:<target>` or `file:<digest>`. There are two
/// while an update is under way, so that an interrupted one can be repeated.
type Manifest = BTreeMap<String, BTreeSet<String>>;

enum Item {
    Link(Path),
    File {
        content: Vec<u8>,
        permissions: Option<fs::Permissions>,
    },
}

/// Returns the number of entries. Every conflict is found before anything is changed.
pub fn update(machine: &dyn Machine, folder: &Path, contents: Contents) -> Result<usize> {
    let old = read_manifest(machine, folder)?;
    let mut wanted = BTreeMap::new();
    for (place, entry) in contents
        .into_iter()
        .filter(|(place, _)| !place.starts_with("share/hipshim"))
    {
        wanted.extend(load(machine, folder, entry)?.map(|item| (place, item)));
    }
    let is_ours = |place: &str| {
        state_on_disk(&folder.join(place))
            .is_some_and(|state| old.get(place).is_some_and(|ours| ours.contains(&state)))
    };
    for place in wanted.keys().map(String::as_str).chain([OVERLAY_MANIFEST]) {
        let is_foreign = |place: &str| {
            fs::symlink_metadata(folder.join(place).to_native())
                .ok()
                .filter(|_| !is_ours(place))
        };
        let blocked_folder =
            ancestors(place).find(|outer| is_foreign(outer).is_some_and(|it| !it.is_dir()));
        let is_behind_our_link = ancestors(place).any(is_ours);
        let blocked = blocked_folder.or(Some(place).filter(|it| {
            *it != OVERLAY_MANIFEST && !is_behind_our_link && is_foreign(it).is_some()
        }));
        if let Some(blocked) = blocked {
            return Err(Diagnostic::new(format!(
                "'{}' is in the way, and hipshim did not make it",
                folder.join(blocked)
            ))
            .note("nothing was changed")
            .fix("move it away, or name a new folder"));
        }
    }

    fs::create_dir_all(folder.to_native())
        .map_err(|error| Diagnostic::cannot("make", folder, error))?;
    check_links_work(folder)?;
    let new: Manifest = wanted
        .iter()
        .map(|(place, item)| (place.clone(), [item.state()].into()))
        .collect();
    let mut both = old.clone();
    new.iter().for_each(|(place, states)| {
        both.entry(place.clone())
            .or_default()
            .extend(states.clone())
    });
    write_manifest(folder, &both)?;

    let is_reached_directly =
        |place: &str| ancestors(place).all(|outer| !folder.join(outer).to_native().is_symlink());
    for place in old.keys().filter(|place| {
        !wanted.contains_key(*place) && is_reached_directly(place) && is_ours(place)
    }) {
        remove(&folder.join(place).to_native())
            .map_err(|error| Diagnostic::cannot("remove", folder.join(place), error))?;
        // Fails, as it should, on a folder that still holds something.
        ancestors(place)
            .rev()
            .for_each(|outer| drop(fs::remove_dir(folder.join(outer).to_native())));
    }
    for (place, item) in &wanted {
        let path = folder.join(place);
        if state_on_disk(&path) != Some(item.state()) {
            item.write(&path)
                .map_err(|error| Diagnostic::cannot("write", &path, error))?;
        }
    }
    write_manifest(folder, &new)?;
    Ok(wanted.len())
}

fn ancestors(place: &str) -> impl DoubleEndedIterator<Item = &str> {
    place.match_indices('/').map(|(end, _)| &place[..end])
}

/// `None` for a link to something that lives in the overlay itself.
fn load(machine: &dyn Machine, folder: &Path, entry: Entry) -> Result<Option<Item>> {
    Ok(match entry {
        Entry::Text(text) => Some(Item::File {
            content: text.into(),
            permissions: None,
        }),
        Entry::Copy(source) => {
            let read = || {
                Ok((
                    fs::read(source.to_native())?,
                    fs::metadata(source.to_native())?.permissions(),
                ))
            };
            let (content, permissions) =
                read().map_err(|error: io::Error| Diagnostic::cannot("read", &source, error))?;
            Some(Item::File {
                content,
                permissions: Some(permissions),
            })
        }
        Entry::Link(target) => leave_overlay(machine, folder, target).map(Item::Link),
    })
}

/// An overlay that is refreshed by its own programs has detected itself. Its links lead to the real parts.
fn leave_overlay(machine: &dyn Machine, folder: &Path, target: Path) -> Option<Path> {
    let native = target.to_native();
    let Some(root) = native
        .ancestors()
        .find(|outer| machine.same_file(&Path::from_native(outer), folder))
    else {
        return Some(target);
    };
    let link = native
        .ancestors()
        .take_while(|inner| *inner != root)
        .filter(|inner| inner.is_symlink())
        .last()?;
    Some(Path::from_native(
        fs::read_link(link)
            .ok()?
            .join(native.strip_prefix(link).ok()?),
    ))
}

fn file_state(content: &[u8]) -> String {
    format!("file:{:032x}", xxh3_128(content))
}

fn state_on_disk(path: &Path) -> Option<String> {
    let native = path.to_native();
    match fs::read_link(&native) {
        Ok(target) => Some(Item::Link(Path::from_native(target)).state()),
        Err(_) => native
            .is_file()
            .then(|| fs::read(native).ok())
            .flatten()
            .map(|content| file_state(&content)),
    }
}

impl Item {
    fn state(&self) -> String {
        match self {
            Self::Link(target) => format!("link:{target}"),
            Self::File { content, .. } => file_state(content),
        }
    }

    fn write(&self, path: &Path) -> io::Result<()> {
        fs::create_dir_all(path.parent().to_native())?;
        match self {
            Self::Link(target) => {
                let _ = remove(&path.to_native());
                symlink(&target.to_native(), &path.to_native())
            }
            // By a rename, which also works while a build is running the old program.
            Self::File {
                content,
                permissions,
            } => crate::cli::hipshim::files::replace(path, content, permissions.clone()),
        }
    }
}

/// Windows removes a link to a folder as a folder.
fn remove(path: &path::Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|error| {
        if path.is_symlink() {
            fs::remove_dir(path)
        } else {
            Err(error)
        }
    })
}

#[cfg(unix)]
fn symlink(target: &path::Path, link: &path::Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

#[cfg(windows)]
fn symlink(target: &path::Path, link: &path::Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    if target.is_dir() {
        symlink_dir(target, link)
    } else {
        symlink_file(target, link)
    }
}

fn check_links_work(folder: &Path) -> Result<()> {
    let trial = tempfile::tempdir_in(folder.to_native())
        .map_err(|error| Diagnostic::cannot("write in", folder, error))?;
    let link = trial.path().join("link");
    // Some systems report success and make nothing.
    let outcome = symlink(&folder.to_native(), &link).and_then(|()| fs::read_link(&link));
    let _ = remove(&link);
    outcome.map(drop).map_err(|error| {
        let fix = if cfg!(windows) {
            "turn on Developer Mode in Windows' settings, or run as administrator"
        } else {
            "choose another file system"
        };
        Diagnostic::cannot("make symbolic links in", folder, error)
            .note("an overlay is made of links, so that it follows the install; copies would go stale unnoticed")
            .fix(format!("{fix}; or pin the install without links, by hipshim env"))
    })
}

fn read_manifest(machine: &dyn Machine, folder: &Path) -> Result<Manifest> {
    let file = folder.join(OVERLAY_MANIFEST);
    if fs::symlink_metadata(file.to_native()).is_err() {
        return Ok(Manifest::new());
    }
    let refuse = |cause: &str| {
        Diagnostic::cannot("read overlay manifest", &file, cause).fix("name a new folder")
    };
    let bytes = machine
        .read_start(&file, 64 << 20)
        .ok_or_else(|| refuse("it is not a readable file"))?;
    let content = crate::base::text::decode(&bytes).unwrap_or_default();
    let mut record: Value =
        serde_json::from_slice(&content).map_err(|error| refuse(&error.to_string()))?;
    if record["format"] != FORMAT {
        return Err(refuse(&format!(
            "its format is {}, and this hipshim knows {FORMAT}",
            record["format"]
        )));
    }
    let manifest: Manifest = serde_json::from_value(record["entries"].take())
        .map_err(|error| refuse(&error.to_string()))?;
    let is_inside = |place: &String| {
        path::Path::new(place)
            .components()
            .all(|part| matches!(part, path::Component::Normal(_)))
    };
    if manifest.keys().all(is_inside) {
        Ok(manifest)
    } else {
        Err(refuse("it lists a place outside the overlay"))
    }
}

fn write_manifest(folder: &Path, manifest: &Manifest) -> Result<()> {
    let file = folder.join(OVERLAY_MANIFEST);
    let content = format!("{:#}\n", json!({"format": FORMAT, "entries": manifest})).into_bytes();
    Item::File {
        content,
        permissions: None,
    }
    .write(&file)
    .map_err(|error| Diagnostic::cannot("write", &file, error))
}
