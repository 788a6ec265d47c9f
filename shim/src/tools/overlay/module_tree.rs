//! An overlay's module in a site's own tree, named for its release.
//!
//! The module is a link to a file in the overlay. So a refresh updates it, and module systems
//! ignore it once the overlay is gone.

use std::fs;

use super::item::{self, Item};
use crate::base::{Diagnostic, Path, Result};
use crate::machine::Machine;

pub(super) const MODULE_NAME: &str = "hipshim";

/// One module in a tree.
pub(super) struct Module {
    pub tree: Path,
    pub release: String,
    /// The module file in the overlay.
    pub file: Path,
}

impl Module {
    /// Fails if a file that is not this overlay's has the module's name.
    pub(super) fn check(&self, machine: &dyn Machine, overlay: &Path) -> Result<()> {
        let dir = self.tree.join(MODULE_NAME);
        if self.tree == self.file.parent() {
            let error =
                Diagnostic::new("--module-tree names the overlay's own directory of modules");
            return Err(error.fix("leave the option out"));
        }
        let names = [self.release.clone(), format!("{}.lua", self.release)];
        let mut rivals = names.map(|name| dir.join(name)).to_vec();
        rivals.retain(|it| machine.exists(it) && !leads_into(machine, it, overlay));
        rivals.extend(
            [&self.tree, &dir]
                .into_iter()
                .filter(|it| machine.is_file(it))
                .cloned(),
        );
        let Some(rival) = rivals.first() else {
            return Ok(());
        };
        let owner =
            fs::read_link(rival.to_native()).map(|it| format!("it leads to '{}'", it.display()));
        Err(Diagnostic::new(format!(
            "'{rival}' is in the way of the module {}",
            self.name()
        ))
        .notes(owner)
        .note("nothing was changed")
        .fix("remove it, or name another tree"))
    }

    pub(super) fn name(&self) -> String {
        format!("{MODULE_NAME}/{}", self.release)
    }

    pub(super) fn write(&self) -> Result<()> {
        Item::Link(self.file.clone()).write_if_changed(&self.link())
    }

    fn link(&self) -> Path {
        let extension = if self.file.name().ends_with(b".lua") {
            ".lua"
        } else {
            ""
        };
        self.tree.join(self.name() + extension)
    }
}

/// Removes an overlay's modules from a tree, except `kept`.
pub(super) fn remove_others(
    machine: &dyn Machine,
    tree: &Path,
    overlay: &Path,
    kept: Option<&Module>,
) -> Result<()> {
    let dir = tree.join(MODULE_NAME);
    for link in machine.list(&dir).iter().map(|name| dir.join(name)) {
        if leads_into(machine, &link, overlay) && kept.is_none_or(|it| it.link() != link) {
            item::remove(&link)?;
        }
    }
    Ok(())
}

fn leads_into(machine: &dyn Machine, link: &Path, overlay: &Path) -> bool {
    let target = fs::read_link(link.to_native()).map(Path::from_native);
    target.is_ok_and(|it| it.is_absolute() && machine.same_file(&it.parent().parent(), overlay))
}
