//! Which relocatable device code a link's input holds. Only headers are read.

use bstr::BString;

use super::contents::{Bundle, Driver};
use super::error::Result;
use super::file::Input;
use super::region::Region;
use super::walk::{Fault, Visitor, walk};
use crate::base::path::Path;

/// The device code of one `-fgpu-rdc` object.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Relocatable {
    /// Its name, if it is in an archive.
    pub member: Option<BString>,
    pub driver: Driver,
    /// As they are written, sorted, and each once. After a partial link, those of all its parts.
    pub targets: Vec<String>,
    /// Why some of the code cannot be read, and so may be for other targets.
    pub fault: Option<String>,
}

/// One value for each object or member that has such code. Any other file gives none, and so does
/// a folder, pipe or device, which is not opened.
pub fn relocatable_code(path: &Path) -> Result<Vec<Relocatable>> {
    match Input::open(path)? {
        Some(input) => relocatable_code_in(input.region(), Some(path)),
        None => Ok(Vec::new()),
    }
}

pub fn relocatable_code_in(file: Region, path: Option<&Path>) -> Result<Vec<Relocatable>> {
    let mut collector = Collector(Vec::new());
    walk(file, path, &mut collector)?;
    let Collector(mut found) = collector;
    for code in &mut found {
        code.targets.sort();
        code.targets.dedup();
    }
    Ok(found)
}

struct Collector(Vec<Relocatable>);

impl Visitor for Collector {
    type Detail = ();
    const WANTS_LINKED: bool = false;

    fn examine(&mut self, _: Region) -> Result<()> {
        Ok(())
    }

    fn unlinked(&mut self) {}

    fn take(&mut self, bundle: Bundle<()>) {
        let Some(driver) = bundle.relocatable else {
            return;
        };
        let targets = bundle.images.into_iter().map(|image| image.target);
        match self.0.last_mut() {
            Some(last) if last.member == bundle.member && last.driver == driver => {
                last.targets.extend(targets);
            }
            _ => self.0.push(Relocatable {
                member: bundle.member,
                driver,
                targets: targets.collect(),
                fault: None,
            }),
        }
    }

    /// A member that is no readable object is left to the linker, and hides none of the others.
    fn fault(&mut self, fault: Fault) -> Result<()> {
        self.0.extend(fault.driver.map(|driver| Relocatable {
            member: fault.member,
            driver,
            targets: Vec::new(),
            fault: Some(fault.error.to_string()),
        }));
        Ok(())
    }
}
