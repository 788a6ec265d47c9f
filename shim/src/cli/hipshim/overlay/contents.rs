//! What goes into an overlay.

use bstr::ByteSlice;

use super::{Contents, Entry};
use crate::backend::amd::install::Install;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::machine::Machine;
use crate::base::path::Path;
use crate::base::pattern;
use crate::clang::program::Clang;
use crate::hip::root::OLD_VERSION_FILE;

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

struct Gatherer<'a> {
    machine: &'a dyn Machine,
    contents: Contents,
}

pub fn gather(machine: &dyn Machine, install: &Install) -> Result<Contents> {
    let (hip, clang, bitcode) = (install.hip()?, install.clang()?, install.bitcode()?);
    let runtime = install.runtime(machine)?;
    let mut gatherer = Gatherer {
        machine,
        contents: Contents::new(),
    };

    let programs = crate::cli::hipshim::files::own_folder(machine)?;
    for file in PROGRAMS.map(|name| machine.os().program(name)) {
        if !machine.is_file(&programs.join(&file)) {
            return Err(Diagnostic::new(format!(
                "cannot find '{file}' beside hipshim in '{programs}'"
            )));
        }
        gatherer.add(format!("bin/{file}"), Entry::Copy(programs.join(&file)));
    }
    if let Some(version) = &hip.version {
        let fields = [
            ("MAJOR", version.major.to_string()),
            ("MINOR", version.minor.to_string()),
            ("PATCH", version.patch.unwrap_or(0).to_string()),
            ("GITHASH", version.hash.clone().unwrap_or_default()),
        ];
        let text: String = fields
            .iter()
            .map(|(key, value)| format!("HIP_VERSION_{key}={value}\n"))
            .collect();
        gatherer.add("share/hip/version", Entry::Text(text.clone()));
        gatherer.add(OLD_VERSION_FILE, Entry::Text(text));
    }
    gatherer.link("amdgcn/bitcode", &bitcode.folder.path);
    gatherer.add_compiler(clang);

    // The first to claim a name keeps it, so the chosen runtime and headers come first.
    gatherer.add_libraries(&runtime.folder.path, is_shared(machine, &hip.root.path));
    if let Some(file) = runtime
        .file
        .as_ref()
        .filter(|_| runtime.numbered_file().is_some())
    {
        gatherer.link("lib/libamdhip64.so", file);
    }
    let named = machine.settings().dependency_prefixes.clone();
    let prefixes = [hip.root.path.clone(), install.root()?.path.clone()]
        .into_iter()
        .chain(named);
    prefixes.for_each(|prefix| gatherer.add_prefix(&prefix));
    for prefix in crate::backend::amd::install::release::roots_around(clang) {
        gatherer.link(
            "lib/cmake/AMDDeviceLibs",
            &prefix.join("lib/cmake/AMDDeviceLibs"),
        );
    }
    Ok(gatherer.contents)
}

/// A system or conda prefix. Linking all of it would put a second C library on search paths.
fn is_shared(machine: &dyn Machine, prefix: &Path) -> bool {
    prefix.is_system_prefix()
        || prefix.name() == "usr"
        || ["include/stdio.h", "conda-meta"]
            .iter()
            .any(|it| machine.kind(&prefix.join(it)).is_some())
}

impl Gatherer<'_> {
    /// Nothing is placed inside a link, since that would write into the install itself.
    fn add(&mut self, place: impl Into<String>, entry: Entry) {
        let place = place.into();
        let inside = format!("{place}/");
        let is_under_entry = place
            .match_indices('/')
            .any(|(end, _)| self.contents.contains_key(&place[..end]));
        let is_over_entry = self
            .contents
            .range(inside.clone()..)
            .next()
            .is_some_and(|(other, _)| other.starts_with(&inside));
        if !is_under_entry && !is_over_entry {
            self.contents.entry(place).or_insert(entry);
        }
    }

    fn link(&mut self, place: impl Into<String>, target: &Path) {
        if self.machine.kind(target).is_some() {
            self.add(place, Entry::Link(self.machine.absolute(target)));
        }
    }

    fn link_entries(&mut self, place: &str, folder: &Path, only_rocm: bool) {
        for name in self
            .machine
            .list(folder)
            .iter()
            .filter_map(|name| name.to_str().ok())
        {
            let stem = name.strip_prefix("lib").unwrap_or(name).to_lowercase();
            // A compiler's configuration file or AMD's own hipcc would bypass us.
            let is_foreign_driver = place == "bin"
                && ["hipcc.", "hipconfig.", "clang", "lld"]
                    .iter()
                    .any(|start| name.starts_with(start));
            if name != "cmake"
                && !is_foreign_driver
                && (!only_rocm || ROCM_NAMES.iter().any(|start| stem.starts_with(start)))
            {
                self.link(format!("{place}/{name}"), &folder.join(name));
            }
        }
    }

    fn add_compiler(&mut self, clang: &Clang) {
        let tools = clang.tool_folder(self.machine);
        for place in ["lib/llvm", "llvm"] {
            match tools.name() == "bin" {
                true => self.link(place, &tools.parent()),
                false => self.link(format!("{place}/bin"), &tools),
            }
        }
        // HIP's CMake package looks for the builtins library in <compiler's folder>/../lib/clang.
        if let Some(resources) = clang.resource_folder(self.machine) {
            self.link(format!("lib/clang/{}", resources.name()), &resources);
        }
        for name in LLVM_TOOLS {
            if let Some(tool) = clang.tool(self.machine, name) {
                self.link(format!("bin/{}", self.machine.os().program(name)), &tool);
            }
        }
    }

    /// CMake packages find their libraries by a relative path, so the folder's own name is kept too.
    fn add_libraries(&mut self, folder: &Path, only_rocm: bool) {
        let triplet = pattern::triplet();
        let own_name = match folder.name() {
            name if name == "lib64" => Some("lib64".to_owned()),
            name => (name == triplet).then(|| format!("lib/{triplet}")),
        };
        for place in own_name.into_iter().chain(["lib".to_owned()]) {
            self.link_entries(&format!("{place}/cmake"), &folder.join("cmake"), only_rocm);
            self.link_entries(&place, folder, only_rocm);
        }
    }

    fn add_prefix(&mut self, prefix: &Path) {
        let only_rocm = is_shared(self.machine, prefix);
        for library in ["lib64", "lib"] {
            self.add_libraries(&prefix.join(library), only_rocm);
        }
        self.link_entries("share/cmake", &prefix.join("share/cmake"), only_rocm);
        for part in ["include", "bin", "libexec", "share"] {
            self.link_entries(part, &prefix.join(part), only_rocm);
        }
        self.link(".info", &prefix.join(".info"));
    }
}
