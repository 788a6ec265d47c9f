//! How a compile recognises overlays. A program of ours inside an overlay takes that overlay as its root.

use super::candidates::own_root;
use super::root::has_same_headers;
use crate::base::Path;
use crate::machine::origin::Source;
use crate::machine::{Machine, Origin, Sourced, overlay};

pub(crate) fn find(machine: &dyn Machine) -> Option<Path> {
    own_root(machine).filter(|root| is_overlay(machine, root))
}

pub(crate) fn is_overlay(machine: &dyn Machine, root: &Path) -> bool {
    machine.is_file(&root.join(overlay::MANIFEST))
}

/// The root of the HIP that an overlay's links lead to.
pub(crate) fn source_root(machine: &dyn Machine, root: &Path) -> Option<Path> {
    let headers = is_overlay(machine, root).then(|| root.join("include/hip"))?;
    Some(machine.resolve(&headers)?.parent().parent())
}

/// Where a library really is, if `dir` is an overlay's and has it.
pub(crate) fn real_dir(machine: &dyn Machine, dir: &Path, library: &[u8]) -> Option<Path> {
    // The root is two levels up from a multiarch directory.
    let roots = [dir.parent(), dir.parent().parent()];
    roots.iter().find(|root| is_overlay(machine, root))?;
    Some(machine.resolve(&dir.join(library))?.parent())
}

/// Whether a variable names the root that the overlay was made from. The overlay then replaces that
/// root, so that a loaded Spack module does not send the build back to Spack's separate prefixes.
pub(crate) fn supersedes(machine: &dyn Machine, overlay: &Path, named: &Sourced) -> bool {
    let is_typed = matches!(
        named.origin,
        Origin::Flag(
            _,
            Source::CommandLine | Source::ResponseFile(_) | Source::ConfigFile { .. }
        )
    );
    !is_typed && has_same_headers(machine, &named.path, overlay)
}
