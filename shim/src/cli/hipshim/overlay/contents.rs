//! What goes into an overlay.

use std::collections::BTreeMap;

use bstr::ByteSlice;

use crate::backend::amd::install::{Install, release};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::path::Path;
use crate::base::pattern;
use crate::clang::program::Clang;
use crate::cli::hipshim::files::own_folder;
use crate::hip::root::{OLD_VERSION_FILE, VERSION_FILE};
use crate::hip::version::Version;

const PROGRAMS: [&str; 4] = ["hipcc", "hipcxx", "hipconfig", "hipshim"];

/// CMake looks for these beside the compiler.
const LLVM_TOOLS: [&str; 6] = [
    "llvm-ar",
    "llvm-ranlib",
    "llvm-rc",
    "clang-scan-deps",
    "amdgpu-arch",
    "offload-arch",
];

/// How ROCm's own names start, for a prefix that also holds the rest of the system.
const ROCM_NAMES: [&str; 10] = [
    "hip",
    "hsa",
    "roc",
    "amd_",
    "amdhip",
    "amddevicelibs",
    "amdocl",
    "rccl",
    "miopen",
    "thrust",
];

/// A compiler's config file or AMD's own hipcc in `bin` would bypass us.
const FOREIGN_DRIVERS: [&str; 4] = ["hipcc.", "hipconfig.", "clang", "lld"];

/// Entries by their place in the overlay, written with `/`.
pub type Contents = BTreeMap<String, Entry>;

pub enum Entry {
    Link(Path),
    /// Our programs are copied: tools that resolve `hipcc` must arrive in the overlay.
    Copy(Path),
    Text(String),
}

/// How much of a prefix's folders belongs to ROCm.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Share {
    Everything,
    /// A system or conda prefix. Linking all of it would put a second C library on search paths.
    RocmNames,
}

struct Gatherer<'a> {
    machine: &'a dyn Machine,
    contents: Contents,
}

/// The first to claim a place keeps it, so the chosen parts come before whole prefixes.
pub fn gather(machine: &dyn Machine, install: &Install) -> Result<Contents> {
    let hip = install.hip()?;
    let clang = install.clang()?;
    let bitcode = install.bitcode()?;
    let runtime = install.runtime(machine)?;
    let contents = Contents::new();
    let mut gatherer = Gatherer { machine, contents };

    gatherer.add_our_programs()?;
    if let Some(version) = &hip.version {
        gatherer.add(VERSION_FILE, Entry::Text(version_file(version)));
        gatherer.add(OLD_VERSION_FILE, Entry::Text(version_file(version)));
    }
    gatherer.link("amdgcn/bitcode", &bitcode.folder.path);
    gatherer.add_compiler(clang);
    gatherer.add_libraries(&runtime.folder.path, share_of(machine, &hip.root.path));
    if let Some(file) = runtime.numbered_file() {
        gatherer.link("lib/libamdhip64.so", file);
    }

    gatherer.add_prefix(&hip.root.path);
    gatherer.add_prefix(&install.root()?.path);
    for prefix in &machine.settings().dependency_prefixes {
        gatherer.add_prefix(prefix);
    }
    for prefix in release::roots_around(clang) {
        let package = "lib/cmake/AMDDeviceLibs";
        gatherer.link(package, &prefix.join(package));
    }
    Ok(gatherer.contents)
}

/// The folders above a place, from the outermost.
pub fn ancestors(place: &str) -> impl DoubleEndedIterator<Item = &str> {
    place.match_indices('/').map(|(end, _)| &place[..end])
}

fn version_file(version: &Version) -> String {
    let Version { major, minor, .. } = version;
    let patch = version.patch.unwrap_or(0);
    let hash = version.hash.as_deref().unwrap_or_default();
    format!(
        "HIP_VERSION_MAJOR={major}\nHIP_VERSION_MINOR={minor}\n\
         HIP_VERSION_PATCH={patch}\nHIP_VERSION_GITHASH={hash}\n"
    )
}

fn share_of(machine: &dyn Machine, prefix: &Path) -> Share {
    let marks = ["include/stdio.h", "conda-meta"];
    let has_mark = marks.iter().any(|mark| machine.exists(&prefix.join(mark)));
    if prefix.is_system_prefix() || prefix.name() == "usr" || has_mark {
        Share::RocmNames
    } else {
        Share::Everything
    }
}

fn is_wanted(place: &str, name: &str, share: Share) -> bool {
    let stem = name.strip_prefix("lib").unwrap_or(name).to_lowercase();
    let is_rocms = share == Share::Everything || ROCM_NAMES.iter().any(|it| stem.starts_with(it));
    let is_foreign_driver = place == "bin" && FOREIGN_DRIVERS.iter().any(|it| name.starts_with(it));
    // The entries of `cmake` are linked one by one.
    is_rocms && !is_foreign_driver && name != "cmake"
}

impl Gatherer<'_> {
    /// Nothing is placed inside a link, since that would write into the install itself.
    fn add(&mut self, place: &str, entry: Entry) {
        let is_under_entry = ancestors(place).any(|outer| self.contents.contains_key(outer));
        let inside = format!("{place}/");
        let next = self.contents.range(inside.clone()..).next();
        let is_over_entry = next.is_some_and(|(other, _)| other.starts_with(&inside));
        if !is_under_entry && !is_over_entry {
            self.contents.entry(place.to_owned()).or_insert(entry);
        }
    }

    fn link(&mut self, place: &str, target: &Path) {
        if self.machine.exists(target) {
            self.add(place, Entry::Link(self.machine.absolute(target)));
        }
    }

    fn link_entries(&mut self, place: &str, folder: &Path, share: Share) {
        for name in self.machine.list(folder) {
            if let Ok(name) = name.to_str()
                && is_wanted(place, name, share)
            {
                self.link(&format!("{place}/{name}"), &folder.join(name));
            }
        }
    }

    fn add_our_programs(&mut self) -> Result<()> {
        let folder = own_folder(self.machine)?;
        for file in PROGRAMS.map(|name| self.machine.os().program(name)) {
            let source = folder.join(&file);
            if !self.machine.is_file(&source) {
                let message = format!("cannot find '{file}' beside hipshim in '{folder}'");
                return Err(Diagnostic::new(message));
            }
            self.add(&format!("bin/{file}"), Entry::Copy(source));
        }
        Ok(())
    }

    fn add_compiler(&mut self, clang: &Clang) {
        let tools = clang.tool_folder(self.machine);
        for place in ["lib/llvm", "llvm"] {
            if tools.name() == "bin" {
                self.link(place, &tools.parent());
            } else {
                self.link(&format!("{place}/bin"), &tools);
            }
        }
        // HIP's CMake package looks for the builtins library in <compiler's folder>/../lib/clang.
        if let Some(resources) = clang.resource_folder(self.machine) {
            self.link(&format!("lib/clang/{}", resources.name()), &resources);
        }
        for name in LLVM_TOOLS {
            if let Some(tool) = clang.tool(self.machine, name) {
                self.link(&format!("bin/{}", self.machine.os().program(name)), &tool);
            }
        }
    }

    /// CMake packages find their libraries by a relative path, so the folder's name is kept too.
    fn add_libraries(&mut self, folder: &Path, share: Share) {
        let triplet = pattern::triplet();
        let mut places = Vec::new();
        if folder.name() == "lib64" {
            places.push("lib64".to_owned());
        } else if folder.name() == triplet {
            places.push(format!("lib/{triplet}"));
        }
        places.push("lib".to_owned());
        for place in places {
            self.link_entries(&format!("{place}/cmake"), &folder.join("cmake"), share);
            self.link_entries(&place, folder, share);
        }
    }

    fn add_prefix(&mut self, prefix: &Path) {
        let share = share_of(self.machine, prefix);
        for library in ["lib64", "lib"] {
            self.add_libraries(&prefix.join(library), share);
        }
        for part in ["share/cmake", "include", "bin", "libexec", "share"] {
            self.link_entries(part, &prefix.join(part), share);
        }
        self.link(".info", &prefix.join(".info"));
    }
}
