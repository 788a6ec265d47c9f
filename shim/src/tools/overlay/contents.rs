//! What goes into an overlay.

use bstr::BString;

use super::tree::{Contents, Placed, Prefix, Tree, utf8_names};
use crate::base::{Diagnostic, Path, Result};
use crate::clang::program::Clang;
use crate::hip::root::{OLD_VERSION_FILE, VERSION_FILE};
use crate::hip::runtime::SHARED_LIBRARY;
use crate::hip::share::{Share, is_system_dir};
use crate::hip::version::Version;
use crate::machine::overlay::{COMPILER_FRONT, COMPILER_PREFIX, SCANNER};
use crate::machine::{Machine, pattern};
use crate::tools::toolchain::Toolchain;

const PROGRAMS: [&str; 4] = ["hipcc", "hipcxx", "hipconfig", "hipshim"];

pub(super) const LIBRARY_DIRS: [&str; 2] = ["lib64", "lib"];

/// FindHIP needs it, and not every install has it.
const LINKER_HELPER: &str = "bin/hipcc_cmake_linker_helper";

/// CMake looks for these beside the compiler.
pub(super) const LLVM_TOOLS: [&str; 6] = [
    "llvm-ar",
    "llvm-ranlib",
    "llvm-rc",
    "clang-scan-deps",
    "amdgpu-arch",
    "offload-arch",
];

/// A compiler's config file or AMD's own hipcc in `bin` would bypass us.
const FOREIGN_DRIVERS: [&str; 4] = ["hipcc.", "hipconfig.", "clang", "lld"];

/// Name prefixes that pick out LLVM's programs in a directory that they share with the rest of the system.
const LLVM_NAMES: [&str; 8] = [
    "clang",
    "llvm-",
    "lld",
    "ld.lld",
    "llc",
    "opt",
    "amdgpu-arch",
    "offload-arch",
];

/// The names under which projects call ROCm's compiler. `hipcxx` stands in for each.
const ROCM_COMPILERS: [&str; 2] = ["amdclang", "amdclang++"];
const PLAIN_COMPILERS: [&str; 2] = ["clang", "clang++"];

/// Adds the install to `contents`. The first entry for a path wins, so the chosen parts are added
/// before whole prefixes.
pub(super) fn gather(
    machine: &dyn Machine,
    toolchain: &dyn Toolchain,
    prefixes: &[Path],
    contents: Contents,
) -> Result<Contents> {
    let install = toolchain.install();
    let hip = install.hip()?;
    let parts = toolchain.overlay_parts()?;
    let mut tree = Tree::new(machine, contents);
    add_our_programs(&mut tree)?;
    if let Some(version) = &hip.version {
        for place in [VERSION_FILE, OLD_VERSION_FILE] {
            tree.add(place, Placed::Text(version_file(version)));
        }
    }
    for (place, target) in &parts.links {
        tree.link(place, target);
    }
    for (place, text) in &parts.texts {
        tree.add(place, Placed::Text(text.as_str().into()));
    }
    if let Some(clang) = toolchain.clang()? {
        add_compiler(&mut tree, clang);
    }

    let roots = [&hip.root.path, &install.root()?.path].map(|it| Prefix::root(machine, it));
    if let Some(runtime) = toolchain.runtime()? {
        add_libraries(&mut tree, &runtime.dir, &roots[0]);
        if let Some(file) = &runtime.numbered_file {
            tree.link(&format!("lib/{SHARED_LIBRARY}"), file);
        }
    } else {
        // A distribution keeps HIP's CMake package in the multiarch directory.
        let libraries = hip.root.path.join("lib").join(pattern::triplet());
        add_libraries(&mut tree, &libraries, &roots[0]);
    }
    for root in &roots {
        add_prefix(&mut tree, root);
    }
    for path in prefixes {
        // ROCm 5 repeats each package in a subdirectory of the root, and those copies must not
        // count as clashes.
        let is_gathered = !roots
            .iter()
            .any(|it| machine.same_file(&it.path, &path.parent()));
        add_prefix(
            &mut tree,
            &Prefix {
                is_gathered,
                ..Prefix::root(machine, path)
            },
        );
    }
    for (place, target) in &parts.fallback_links {
        tree.link(place, target);
    }
    tree.finish()
}

fn version_file(version: &Version) -> BString {
    let Version { major, minor, .. } = version;
    let patch = version.patch.unwrap_or(0);
    let hash = version.hash.as_deref().unwrap_or_default();
    format!(
        "HIP_VERSION_MAJOR={major}\nHIP_VERSION_MINOR={minor}\n\
         HIP_VERSION_PATCH={patch}\nHIP_VERSION_GITHASH={hash}\n"
    )
    .into()
}

fn is_plain_for_cmake(text: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.+/".contains(&byte);
    text.bytes().all(is_plain)
}

fn is_wanted(place: &str, name: &str, share: Share) -> bool {
    let is_rocms = share.includes(name.as_bytes());
    let is_foreign_driver = place == "bin" && FOREIGN_DRIVERS.iter().any(|it| name.starts_with(it));

    let is_another_overlays = place == "share" && name == "hipshim";
    // The entries of `cmake` are linked one by one.
    is_rocms && !is_foreign_driver && !is_another_overlays && name != "cmake"
}

fn link_entries(tree: &mut Tree, place: &str, dir: &Path, prefix: &Prefix) {
    for name in utf8_names(tree.machine, dir) {
        if is_wanted(place, &name, prefix.share) {
            tree.offer(&format!("{place}/{name}"), &dir.join(name), prefix);
        }
    }
}

fn add_our_programs(tree: &mut Tree) -> Result<()> {
    let dir = tree.machine.own_dir()?;
    for file in PROGRAMS.map(|name| tree.machine.os().program(name)) {
        let source = dir.join(&file);
        if !tree.machine.is_file(&source) {
            let message = format!("cannot find '{file}' beside hipshim in '{dir}'");
            return Err(Diagnostic::new(message));
        }
        tree.add(&format!("bin/{file}"), Placed::Copy(source));
    }
    if !tree.machine.os().is_windows() {
        tree.add(
            LINKER_HELPER,
            Placed::Script(include_str!("linker_helper.sh")),
        );
    }
    Ok(())
}

fn add_compiler(tree: &mut Tree, clang: &Clang) {
    let os = tree.machine.os();
    let hipcxx = || Placed::Alias(format!("bin/{}", os.program("hipcxx")));
    for name in PLAIN_COMPILERS.into_iter().chain(ROCM_COMPILERS) {
        tree.add(&format!("{COMPILER_FRONT}/{}", os.program(name)), hipcxx());
    }
    for name in ROCM_COMPILERS {
        tree.add(&format!("bin/{}", os.program(name)), hipcxx());
    }
    // CMake prefers a `clang-scan-deps-N` on PATH to the `clang-scan-deps` beside the compiler.
    let numbered = clang.major.map(|major| format!("{SCANNER}-{major}"));
    for name in numbered.as_deref().into_iter().chain([SCANNER]) {
        tree.add(&format!("bin/{}", os.program(name)), hipcxx());
    }
    tree.add("llvm", Placed::Alias("lib/llvm".to_owned()));
    add_llvm(tree, &clang.tool_dir(tree.machine));

    // HIP's CMake package looks for the builtins library in <compiler's directory>/../lib/clang.
    if let Some(resources) = clang.resource_dir(tree.machine) {
        tree.link(&format!("lib/clang/{}", resources.name()), &resources);
    }
    for name in LLVM_TOOLS {
        if let Some(tool) = clang.tool(tree.machine, name) {
            tree.link(&format!("bin/{}", os.program(name)), &tool);
        }
    }
}

/// Links the real compiler's prefix, and mirrors it in `lib/llvm`, where `hipcxx` stands in for clang.
fn add_llvm(tree: &mut Tree, tools: &Path) {
    let prefix = tools.parent();
    let share = Share::of(tree.machine, &prefix);
    for name in utf8_names(tree.machine, tools) {
        let is_llvms =
            share == Share::Everything || LLVM_NAMES.iter().any(|it| name.starts_with(it));
        // Config files are read from beside the real compiler.
        if is_llvms && !name.ends_with(".cfg") {
            tree.link(&format!("{COMPILER_FRONT}/{name}"), &tools.join(name));
        }
    }
    if tools.name() != "bin" {
        return tree.link(&format!("{COMPILER_PREFIX}/bin"), tools);
    }
    tree.link(COMPILER_PREFIX, &prefix);
    for name in utf8_names(tree.machine, &prefix) {
        if share == Share::Everything || ["include", "lib", "lib64"].contains(&name.as_str()) {
            tree.link(&format!("lib/llvm/{name}"), &prefix.join(name));
        }
    }
}

/// CMake packages find their libraries by a relative path, so the directory's name is kept too.
fn add_libraries(tree: &mut Tree, dir: &Path, prefix: &Prefix) {
    let packages = dir.join("cmake");
    let triplet = pattern::triplet();
    if dir.name() == triplet {
        link_entries(tree, &format!("lib/{triplet}/cmake"), &packages, prefix);
        link_entries(tree, &format!("lib/{triplet}"), dir, prefix);
        forward_packages(tree, &packages, &triplet, prefix.share);
    } else if dir.name() == "lib64" {
        link_entries(tree, "lib64/cmake", &packages, prefix);
        link_entries(tree, "lib64", dir, prefix);
    }
    link_entries(tree, "lib/cmake", &packages, prefix);
    link_entries(tree, "lib", dir, prefix);
    if prefix.share == Share::RocmNames && !is_system_dir(dir) {
        add_dependencies(tree, dir);
    }
}

/// A library loaded through our link looks for its dependencies beside that link. Only versioned
/// names are linked, so that no linker picks them by mistake. `libstdc++.so` is the exception: the
/// linker must use the same C++ library as the loader.
fn add_dependencies(tree: &mut Tree, dir: &Path) {
    for name in utf8_names(tree.machine, dir) {
        if name.contains(".so.") || name == "libstdc++.so" {
            tree.link(&format!("lib/{name}"), &dir.join(name));
        }
    }
}

/// A multiarch package finds its prefix four directories up, which from `lib/cmake` is above the
/// overlay. So each of its files in `lib/cmake` just includes the real file at the multiarch depth.
fn forward_packages(tree: &mut Tree, packages: &Path, triplet: &str, share: Share) {
    for package in utf8_names(tree.machine, packages) {
        let dir = packages.join(&package);
        if !is_wanted("lib/cmake", &package, share) {
            continue;
        }
        for file in utf8_names(tree.machine, &dir) {
            let place = format!("lib/cmake/{package}/{file}");
            if file.ends_with(".cmake") && is_plain_for_cmake(&place) {
                let real = format!("../../{triplet}/cmake/{package}/{file}");
                let text = format!("include(\"${{CMAKE_CURRENT_LIST_DIR}}/{real}\")\n");
                tree.add(&place, Placed::Text(text.into()));
            } else {
                tree.link(&place, &dir.join(file));
            }
        }
    }
}

fn add_prefix(tree: &mut Tree, prefix: &Prefix) {
    for library in LIBRARY_DIRS {
        add_libraries(tree, &prefix.path.join(library), prefix);
    }
    for part in ["share/cmake", "include", "bin", "libexec", "share"] {
        link_entries(tree, part, &prefix.path.join(part), prefix);
    }
    // `.kpack` holds the libraries' device code, which they find by a path relative to themselves.
    for part in [".info", ".kpack"] {
        tree.link(part, &prefix.path.join(part));
    }
}
