//! Which relocatable device code a link's input holds. Only headers are read.

use bstr::BString;

use super::contents::{Bundle, Driver};
use super::error::Result;
use super::file::Input;
use super::region::Region;
use super::walk::{Fault, Visitor, walk};
use crate::base::Path;

/// The device code of one `-fgpu-rdc` object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Relocatable {
    /// The object's name, if it is in an archive.
    pub member: Option<BString>,
    pub driver: Driver,
    /// The targets as written, sorted and without duplicates. After a partial link, the targets of all parts.
    pub targets: Vec<String>,
    /// Why some of the code cannot be read, and so may be for other targets.
    pub fault: Option<String>,
}

/// What a link has to know of one input.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Findings {
    /// One value for each object or member that has such code.
    pub relocatable: Vec<Relocatable>,
    /// The total size of the fat binaries in the input's objects.
    pub linked_size: u64,
}

/// A directory, pipe or device is not opened, and has nothing.
pub(crate) fn relocatable_code(path: &Path) -> Result<Findings> {
    match Input::open(path)? {
        Some(input) => relocatable_code_in(input.region(), Some(path)),
        None => Ok(Findings::default()),
    }
}

pub(crate) fn relocatable_code_in(file: Region, path: Option<&Path>) -> Result<Findings> {
    let mut found = Findings::default();
    walk(file, path, &mut found)?;
    for code in &mut found.relocatable {
        code.targets.sort();
        code.targets.dedup();
    }
    Ok(found)
}

impl Visitor for Findings {
    type Detail = ();
    const WANTS_LINKED: bool = false;

    fn examine(&mut self, _: Region) -> Result<()> {
        Ok(())
    }

    fn unlinked(&mut self) {}

    fn pass_over(&mut self, size: u64) {
        self.linked_size += size;
    }

    fn take(&mut self, bundle: Bundle<()>) {
        let Some(driver) = bundle.relocatable else {
            return;
        };
        let targets = bundle.images.into_iter().map(|image| image.target);
        match self.relocatable.last_mut() {
            Some(last) if last.member == bundle.member && last.driver == driver => {
                last.targets.extend(targets);
            }
            _ => self.relocatable.push(Relocatable {
                member: bundle.member,
                driver,
                targets: targets.collect(),
                fault: None,
            }),
        }
    }

    /// A member that is no readable object is left to the linker, and hides none of the others.
    fn fault(&mut self, fault: Fault) -> Result<()> {
        self.relocatable
            .extend(fault.driver.map(|driver| Relocatable {
                member: fault.member,
                driver,
                targets: Vec::new(),
                fault: Some(fault.error.to_string()),
            }));
        Ok(())
    }
}
