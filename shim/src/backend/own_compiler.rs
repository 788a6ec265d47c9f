//! Tells hipshim's compilers from other programs of the same name, by their location.

use bstr::ByteSlice;
use serde::Deserialize;

use crate::backend::invoked_as::InvokedAs;
use crate::base::{Path, text};
use crate::hip::own_overlay::is_overlay;
use crate::machine::{Machine, overlay};

/// In earlier overlays, a program with one of clang's names is plain clang.
const FIRST_FORMAT_WITH_CLANG: u64 = 2;
const CLANG_NAMES: [&str; 4] = ["clang", "clang++", "amdclang", "amdclang++"];
/// As in `lib/llvm/bin/clang`.
const MAX_DEPTH_IN_OVERLAY: usize = 4;
const READ_LIMIT: usize = 64 << 20;

/// A compiler of any hipshim, not only of the running one.
pub(crate) struct OwnCompiler {
    pub invoked_as: InvokedAs,
    /// Its `hipcc` or `hipcxx`, with links resolved. Detection starts from there.
    pub program: Path,
}

/// The one field of an overlay's manifest that every format has.
#[derive(Deserialize)]
struct Manifest {
    format: u64,
}

impl OwnCompiler {
    pub(crate) fn at(machine: &dyn Machine, path: &Path) -> Option<Self> {
        let os = machine.os();
        let resolved = machine.resolve(path)?;
        let is_named = |name: &str| resolved.name() == os.program(name).as_bytes().as_bstr();
        let program = if CLANG_NAMES.into_iter().any(is_named) {
            let root = overlay_with_clang_around(machine, &resolved)?;
            root.join("bin").join(os.program(InvokedAs::Hipcxx.name()))
        } else {
            resolved.clone()
        };
        if !machine.is_program(&program.parent().join(os.program("hipshim"))) {
            return None;
        }
        let invoked_as = match program.name().split_str(".").next()? {
            b"hipcc" => InvokedAs::Hipcc,
            b"hipcxx" => InvokedAs::of_hipcxx(path),
            _ => return None,
        };
        Some(Self {
            invoked_as,
            program,
        })
    }
}

fn overlay_with_clang_around(machine: &dyn Machine, program: &Path) -> Option<Path> {
    let dirs = std::iter::successors(Some(program.parent()), |it| Some(it.parent()));
    let mut dirs = dirs.take(MAX_DEPTH_IN_OVERLAY);
    let root = dirs.find(|dir| is_overlay(machine, dir))?;
    let bytes = machine.read_start(&root.join(overlay::MANIFEST), READ_LIMIT)?;
    let manifest: Manifest = serde_json::from_slice(&text::decode(&bytes)?).ok()?;
    (manifest.format >= FIRST_FORMAT_WITH_CLANG).then_some(root)
}
