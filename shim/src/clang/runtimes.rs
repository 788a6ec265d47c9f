//! The libraries of compiler-rt in a clang's resource directory.

use std::env::consts::ARCH;

use bstr::ByteSlice;

use super::program::Clang;
use super::triple;
use crate::base::Path;
use crate::machine::Machine;

/// The archive of a name such as `profile`, for this machine's CPU.
pub(crate) fn for_host(machine: &dyn Machine, clang: &Clang, name: &str) -> Option<Path> {
    find(machine, clang, name, ARCH, |it| it.starts_with_str(ARCH))
}

/// The same for AMD's GPUs. Only some builds of clang have any.
pub(crate) fn for_gpu(machine: &dyn Machine, clang: &Clang, name: &str) -> Option<Path> {
    find(machine, clang, name, "amdgcn", triple::is_amdgpu)
}

/// A build of clang has either a directory for each triple, or the architecture in each library's name.
fn find(
    machine: &dyn Machine,
    clang: &Clang,
    name: &str,
    architecture: &str,
    is_triple: fn(&[u8]) -> bool,
) -> Option<Path> {
    let libraries = clang.resource_dir(machine)?.join("lib");
    let mut triples = machine.sorted_list(&libraries);
    triples.retain(|it| is_triple(it));
    let by_triple = triples
        .iter()
        .map(|it| libraries.join(it).join(format!("libclang_rt.{name}.a")));
    let by_name = libraries.join(format!("linux/libclang_rt.{name}-{architecture}.a"));
    by_triple
        .chain([by_name])
        .find(|file| machine.is_file(file))
}
