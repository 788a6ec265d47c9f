//! What it takes to share distcc with a team's other compilers.

use std::fs;
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path as NativePath, PathBuf};
use std::process::Command;
use std::time::Duration;

use bstr::{BString, ByteSlice};

use crate::base::path::to_os_string;
use crate::base::{Diagnostic, Path, Result};
use crate::machine::settings::Farm;
use crate::machine::{Machine, vars};
use crate::process::capture::capture;
use crate::process::program::command_of;

const LISTING_TIME: Duration = Duration::from_secs(30);

/// Whether the engine is distcc, also behind a program such as `env`.
pub(super) fn is_engine(farm: &Farm) -> bool {
    let names_it = |word: &BString| {
        let name = word.rsplit_str("/").next().unwrap_or_default();
        !word.contains(&b'=') && name.contains_str("distcc")
    };
    farm.command.iter().any(names_it)
}

/// These are set for every engine, since a script of any name may run distcc.
pub(super) fn set_variables(command: &mut Command, farm: &Farm) {
    // Otherwise distcc would run the job locally after a failure.
    command.env("DISTCC_FALLBACK", "0");
    // A distcc in front of hipcc sets this variable, which would make our distcc report recursion.
    command.env_remove(vars::_DISTCC_SAFEGUARD);
    command.env(vars::HIPSHIM_SENDER, "1");
    if !farm.has_io_timeout {
        command.env(vars::DISTCC_IO_TIMEOUT, farm.timeout.as_secs().to_string());
    }
    if farm.has_no_backoff {
        command.env_remove(vars::DISTCC_BACKOFF_PERIOD);
    }
}

/// Chooses the hosts, and lets distcc find us when it picks `localhost`.
pub(super) fn prepare(
    command: &mut Command,
    machine: &dyn Machine,
    farm: &Farm,
    own_dir: &Path,
    scratch: &NativePath,
) -> io::Result<()> {
    let users_path = machine.settings().search_path_text.clone();
    let search_path = [own_dir.to_word()].into_iter().chain(users_path);
    command.env(vars::PATH, to_os_string(&bstr::join(":", search_path)));
    if let Some(dir) = &farm.distcc_dir {
        let cannot_write = |error: io::Error| {
            io::Error::other(format!(
                "cannot write in '{dir}', so set DISTCC_DIR: {error}"
            ))
        };
        let own = own_state(&machine.absolute(dir).to_native()).map_err(cannot_write)?;
        command.env(vars::DISTCC_DIR, own);
    }
    if let Some(hosts) = &farm.trial_hosts {
        // A fresh directory records no earlier failure, so a worker that was just repaired is tried.
        command.env(vars::DISTCC_DIR, scratch);
        command.env("DISTCC_HOSTS", to_os_string(hosts));
    }
    Ok(())
}

/// Makes a `DISTCC_DIR` of our own, where distcc keeps its locks and the hosts to avoid. If we shared
/// the user's, a worker that refuses us would be lost to gcc too, and we could wait for ever for a lock
/// that is held by a distcc in front of hipcc.
fn own_state(users: &NativePath) -> io::Result<PathBuf> {
    let own = users.join("hipshim");
    fs::create_dir_all(&own)?;
    fs::create_dir_all(users.join("state"))?;
    // `state` is shared because distcc's monitors read it.
    for shared in ["hosts", "state"] {
        match symlink(NativePath::new("..").join(shared), own.join(shared)) {
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error),
            _ => {}
        }
    }
    Ok(own)
}

/// The same farm without `localhost`, which would pass any trial.
pub(crate) fn for_trial(farm: &Farm) -> Result<Farm> {
    let mut listing = command_of(&farm.command);
    listing.arg("--show-hosts");
    let answer = is_engine(farm).then(|| capture(listing, LISTING_TIME));
    let Some(answer) = answer.flatten().filter(|it| it.success) else {
        return Ok(farm.clone());
    };
    let is_worker = |host: &&[u8]| *host != b"localhost" && !host.starts_with(b"localhost/");
    let workers = bstr::join(" ", answer.stdout.lines().filter(is_worker));
    if workers.is_empty() {
        let error = Diagnostic::new("the farm has no worker: distcc lists no host but this one");
        return Err(error.fix("name the workers in DISTCC_HOSTS"));
    }
    Ok(Farm {
        trial_hosts: Some(workers.into()),
        ..farm.clone()
    })
}
