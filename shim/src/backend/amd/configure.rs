//! Detection, with clang's config files taken into account.
//!
//! Config files belong to a compiler, and may name the other parts of the install. So the compiler is found
//! first, and the other parts are detected again if its config files ask for different ones.

use super::install::{Install, request};
use super::invocation::Invocation;
use super::options::Options;
use crate::backend::install::Request;
use crate::backend::invoked_as::InvokedAs;
use crate::base::Result;
use crate::clang::config::Config;
use crate::machine::{Machine, Sourced};

pub(crate) fn detect(machine: &dyn Machine, mut call: Invocation) -> Result<(Invocation, Install)> {
    let mut install = Install::detect(machine, request::read(machine, &call)?)?;
    let Ok(clang) = &mut install.clang else {
        return Ok((call, install));
    };
    let is_cxx = call.invoked_as != InvokedAs::Clang;
    if !is_cxx && let Some(c_driver) = clang.as_c_driver(machine) {
        *clang = c_driver;
    }
    if call.bypasses_driver {
        return Ok((call, install));
    }

    let table = Options(call.invoked_as);
    call.configure(Config::read(machine, clang, &table, &call.args, is_cxx));
    if !call.is_configured() {
        return Ok((call, install));
    }
    let settled_clang = Some(clang.clone());
    let mut request = request::read(machine, &call)?;
    request.add_defaults_of_config(machine, &call, &install.request);
    if is_met(machine, &request, &install) {
        return Ok((call, install));
    }
    request.settled_clang = settled_clang;
    Ok((call, Install::detect(machine, request)?))
}

/// Whether `install` already meets `request`, as when a config file names the install that it is in.
fn is_met(machine: &dyn Machine, request: &Request, install: &Install) -> bool {
    let first = &install.request;
    let is_same = |wanted: &Option<Sourced>, found: Option<&Sourced>| match (wanted, found) {
        (Some(wanted), Some(found)) => {
            wanted.path == found.path || machine.same_file(&wanted.path, &found.path)
        }
        (wanted, _) => wanted.is_none(),
    };
    is_same(&request.rocm, install.root().ok())
        && is_same(&request.hip, install.hip().ok().map(|hip| &hip.root))
        && is_same(&request.bitcode, install.bitcode().ok().map(|it| &it.dir))
        && request.declared_version == first.declared_version
        && request.sysroot == first.sysroot
}
