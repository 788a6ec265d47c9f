//! The overlay that holds the running program, which that program takes as its root.

use super::candidates::own_root;
use crate::base::origin::Source;
use crate::base::{Machine, Origin, Path, Sourced, overlay};

pub fn find(machine: &dyn Machine) -> Option<Path> {
    own_root(machine).filter(|root| machine.is_file(&root.join(overlay::MANIFEST)))
}

/// Whether a variable names the root that the overlay was made from. The overlay then takes its
/// place, so that a loaded Spack module does not split it up again.
pub fn supersedes(machine: &dyn Machine, overlay: &Path, named: &Sourced) -> bool {
    let is_typed = matches!(
        named.origin,
        Origin::Flag(
            _,
            Source::CommandLine | Source::ResponseFile(_) | Source::ConfigFile { .. }
        )
    );
    let headers = |root: &Path| root.join("include/hip");
    !is_typed && machine.same_file(&headers(&named.path), &headers(overlay))
}
