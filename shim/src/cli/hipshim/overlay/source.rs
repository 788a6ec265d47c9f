//! The install that an overlay is made from, and how a refresh finds it again.

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use crate::backend::amd::install::Install;
use crate::backend::amd::install::request::Request;
use crate::backend::persona::Persona;
use crate::base::diagnostic::Result;
use crate::base::machine::Machine;
use crate::base::origin::{Guess, Sourced};
use crate::base::path::Path;
use crate::cli::stages;

/// The fewest folders that lead detection to the install. What can be found from the root is left
/// out, so that it is found afresh after an upgrade has moved it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Source {
    pub rocm: Option<StoredPath>,
    pub hip: Option<StoredPath>,
    pub library: Option<StoredPath>,
    pub clang: Option<StoredPath>,
    pub bitcode: Option<StoredPath>,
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
) -> Result<(Install, Vec<Path>)> {
    let mut prefixes = machine.settings().dependency_prefixes.clone();
    prefixes.retain(|prefix| !is_own_part(prefix));
    let Some(remembered) = remembered else {
        return Ok((stages::default_install(machine)?, prefixes));
    };

    let mut named = Request::read(machine, &stages::parse(machine, Persona::Hipcc, &[])?)?;
    named.ignores_own_overlay = true;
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
            return Ok((install, prefixes));
        }
    }

    let mut request = remembered.request(machine);
    request.library = named.library.or(request.library);
    request.clang = named.clang.or(request.clang);
    request.bitcode = named.bitcode.or(request.bitcode);
    for prefix in remembered.prefixes.iter().map(|it| it.to_path(machine)) {
        if !prefixes.contains(&prefix) {
            prefixes.push(prefix);
        }
    }
    Ok((Install::detect(machine, request)?, prefixes))
}

impl Source {
    pub fn of(machine: &dyn Machine, install: &Install, prefixes: Vec<Path>) -> Result<Self> {
        let store = |path: &Path| StoredPath::from(&machine.absolute(path));
        let parts = parts_of(machine, install)?;
        let [hip, library, clang, bitcode] = parts.each_ref().map(|it| Some(store(it)));
        let mut source = Self {
            rocm: Some(store(&install.root()?.path)),
            hip,
            library,
            clang,
            bitcode,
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
        let named = |part: &Option<StoredPath>| {
            let path = part.as_ref()?.to_path(machine);
            Some(Sourced::guess(path, Guess::OverlaySource))
        };
        Request {
            rocm: named(&self.rocm),
            hip: named(&self.hip),
            library: named(&self.library),
            clang: named(&self.clang),
            bitcode: named(&self.bitcode),
            ignores_own_overlay: true,
            ..Request::default()
        }
    }
}

/// The folders of HIP, the runtime, the compiler and the device libraries.
fn parts_of(machine: &dyn Machine, install: &Install) -> Result<[Path; 4]> {
    Ok([
        install.hip()?.root.path.clone(),
        install.runtime(machine)?.folder.path,
        install.clang()?.tool_folder(machine),
        install.bitcode()?.folder.path.clone(),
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
