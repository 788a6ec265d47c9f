//! The install that an overlay is made from, and how a refresh finds it again.

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use crate::backend::amd::install::Install;
use crate::backend::install::Request;
use crate::backend::interface::Backend;
use crate::backend::invoked_as::InvokedAs;
use crate::backend::nvidia::{self, Nvidia};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::origin::{Guess, Sourced};
use crate::base::path::Path;
use crate::base::vars;
use crate::cli::stages::{self, AnyInstall};
use crate::plan::vendor::Vendor;

/// The fewest directories that lead detection to the install. What can be found from the root is left
/// out, so that it is found afresh after an upgrade has moved it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Source {
    pub rocm: Option<StoredPath>,
    pub hip: Option<StoredPath>,
    pub library: Option<StoredPath>,
    pub clang: Option<StoredPath>,
    pub bitcode: Option<StoredPath>,
    /// Present exactly when the overlay is for NVIDIA.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cuda: Option<StoredPath>,
    /// Further prefixes that are linked in, such as Spack's for HIP's dependencies.
    pub prefixes: Vec<StoredPath>,
}

/// A path in JSON, with no byte lost.
#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged)]
pub enum StoredPath {
    Text(String),
    Bytes(Vec<u8>),
}

/// The install to make an overlay from, and the further prefixes to link in.
///
/// A root that the settings name wins over the remembered one. Settings that lead into the overlay
/// itself, as those of its own module do, say nothing about its source.
pub fn detect(
    machine: &dyn Machine,
    remembered: Option<Source>,
    is_own_part: &dyn Fn(&Path) -> bool,
) -> Result<(AnyInstall, Vec<Path>)> {
    let mut prefixes = machine.settings().dependency_prefixes.clone();
    prefixes.retain(|prefix| !is_own_part(prefix));
    let Some(remembered) = remembered else {
        return Ok((AnyInstall::by_default(machine)?, prefixes));
    };
    let vendor = Vendor::choose(machine)?;
    remembered.require_vendor(machine, vendor)?;

    let (install, is_remembered) = match vendor {
        Vendor::Amd => for_amd(machine, &remembered, is_own_part)?,
        Vendor::Nvidia => for_nvidia(machine, &remembered, is_own_part)?,
    };
    for prefix in remembered.prefixes.iter().map(|it| it.to_path(machine)) {
        if is_remembered && !prefixes.contains(&prefix) {
            prefixes.push(prefix);
        }
    }
    Ok((install, prefixes))
}

/// The install, and whether it is the remembered one.
fn for_amd(
    machine: &dyn Machine,
    remembered: &Source,
    is_own_part: &dyn Fn(&Path) -> bool,
) -> Result<(AnyInstall, bool)> {
    let mut named = crate::backend::amd::install::request::read(
        machine,
        &stages::parse(machine, InvokedAs::Hipcc, &[])?,
    )?;
    named.own_overlay = None;
    for part in [
        &mut named.rocm,
        &mut named.hip,
        &mut named.library,
        &mut named.clang,
        &mut named.bitcode,
    ] {
        part.take_if(|part| is_own_part(&part.path));
    }
    if named.rocm.is_some() || named.hip.is_some() || named.wanted_version.is_some() {
        let install = Install::detect(machine, named.clone())?;
        if !is_own_part(&install.root()?.path) {
            return Ok((AnyInstall::Amd(install.into()), false));
        }
    }

    let mut request = remembered.request(machine);
    request.library = named.library.or(request.library);
    request.clang = named.clang.or(request.clang);
    request.bitcode = named.bitcode.or(request.bitcode);
    Ok((
        AnyInstall::Amd(Install::detect(machine, request)?.into()),
        true,
    ))
}

fn for_nvidia(
    machine: &dyn Machine,
    remembered: &Source,
    is_own_part: &dyn Fn(&Path) -> bool,
) -> Result<(AnyInstall, bool)> {
    let call = Nvidia::parse(machine, InvokedAs::Hipcc, &[])?;
    let mut request = nvidia::install::request(machine, &call)?;
    request.own_overlay = None;
    for part in [&mut request.rocm, &mut request.hip, &mut request.cuda] {
        part.take_if(|part| is_own_part(&part.path));
    }
    request.cuda = request.cuda.or(sourced(machine, &remembered.cuda));

    let wants_version = machine.settings().wanted_version.clone()?.is_some();
    let is_remembered = request.rocm.is_none() && request.hip.is_none() && !wants_version;
    if is_remembered {
        request.rocm = sourced(machine, &remembered.rocm);
        request.hip = sourced(machine, &remembered.hip);
    }
    let install = nvidia::install::Install::detect(machine, request)?;
    Ok((AnyInstall::Nvidia(install.into()), is_remembered))
}

fn sourced(machine: &dyn Machine, part: &Option<StoredPath>) -> Option<Sourced> {
    let path = part.as_ref()?.to_path(machine);
    Some(Sourced::guess(path, Guess::OverlaySource))
}

impl Source {
    pub fn of(machine: &dyn Machine, install: &AnyInstall, prefixes: Vec<Path>) -> Result<Self> {
        let nvidia = match install {
            AnyInstall::Amd(install) => return Self::of_amd(machine, install, prefixes),
            AnyInstall::Nvidia(install) => install,
        };
        let store = |path: &Path| StoredPath::from(&machine.absolute(path));
        Ok(Self {
            rocm: Some(store(&nvidia.root()?.path)),
            hip: Some(store(&nvidia.hip()?.root.path)),
            cuda: Some(store(&nvidia.cuda()?.root.path)),
            prefixes: prefixes.iter().map(store).collect(),
            ..Self::default()
        })
    }

    /// A refresh in the wrong shell must not turn a team's overlay into the other vendor's.
    fn require_vendor(&self, machine: &dyn Machine, chosen: Vendor) -> Result<()> {
        let own = self.cuda.as_ref().map_or(Vendor::Amd, |_| Vendor::Nvidia);
        if own == chosen {
            return Ok(());
        }
        let (own, chosen) = (own.name(), chosen.name());
        let switch = machine.os().set_command(vars::HIP_PLATFORM, own.as_bytes());
        let message = format!("that overlay is for {own}, and HIP_PLATFORM is {chosen}");
        Err(Diagnostic::new(message).fix(format!("name a new directory, or {switch}")))
    }

    fn of_amd(machine: &dyn Machine, install: &Install, prefixes: Vec<Path>) -> Result<Self> {
        let store = |path: &Path| StoredPath::from(&machine.absolute(path));
        let parts = parts_of(machine, install)?;
        let [hip, library, clang, bitcode] = parts.each_ref().map(|it| Some(store(it)));
        let mut source = Self {
            rocm: Some(store(&install.root()?.path)),
            hip,
            library,
            clang,
            bitcode,
            cuda: None,
            prefixes: prefixes.iter().map(store).collect(),
        };

        let omissions: [fn(&mut Self); 4] = [
            |source| source.library = None,
            |source| source.bitcode = None,
            |source| source.clang = None,
            |source| source.hip = None,
        ];
        for omit in omissions {
            let mut shorter = source.clone();
            omit(&mut shorter);
            if shorter.leads_to(machine, &parts) {
                source = shorter;
            }
        }
        Ok(source)
    }

    fn leads_to(&self, machine: &dyn Machine, parts: &[Path; 4]) -> bool {
        let Ok(install) = Install::detect(machine, self.request(machine)) else {
            return false;
        };
        let (Ok(found), Ok(clang)) = (parts_of(machine, &install), &install.clang) else {
            return false;
        };
        let is_same = |(found, wanted): (&Path, &Path)| machine.same_file(found, wanted);
        // The next refresh may have another `PATH`.
        !clang.program.origin.is(Guess::SearchPath) && found.iter().zip(parts).all(is_same)
    }

    fn request(&self, machine: &dyn Machine) -> Request {
        let named = |part: &Option<StoredPath>| sourced(machine, part);
        Request {
            rocm: named(&self.rocm),
            hip: named(&self.hip),
            library: named(&self.library),
            clang: named(&self.clang),
            bitcode: named(&self.bitcode),
            ..Request::default()
        }
    }
}

/// The directories of HIP, the runtime, the compiler and the device libraries.
fn parts_of(machine: &dyn Machine, install: &Install) -> Result<[Path; 4]> {
    Ok([
        install.hip()?.root.path.clone(),
        install.runtime(machine)?.dir.path,
        install.clang()?.tool_dir(machine),
        install.bitcode()?.dir.path.clone(),
    ])
}

impl StoredPath {
    fn to_path(&self, machine: &dyn Machine) -> Path {
        match self {
            Self::Text(text) => machine.path(text),
            Self::Bytes(bytes) => machine.path(bytes),
        }
    }
}

impl From<&Path> for StoredPath {
    fn from(path: &Path) -> Self {
        match path.text().to_str() {
            Ok(text) => Self::Text(text.to_owned()),
            Err(_) => Self::Bytes(path.text().to_vec()),
        }
    }
}
