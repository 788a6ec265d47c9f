//! The relocatable device code on a link line. Clang links only the targets that its flags name,
//! and treats a file that lacks a target as empty. So the flags must be derived from the files.

pub(super) mod adopt;
pub(super) mod audit;
pub(super) mod check;
mod conflicts;
mod expose;
pub(super) mod placement;
mod scan;

use std::fmt;

use bstr::BString;

use crate::base::{Diagnostic, Path};
use crate::fatbin::contents::Driver;
use crate::gpu::target::Target;
use crate::machine::{Guess, Origin, Sourced};

/// An object, or a member of an archive, that was compiled with `-fgpu-rdc`.
pub(crate) struct RdcObject {
    pub file: Path,
    pub member: Option<BString>,
    pub driver: Driver,
    pub targets: Vec<Target>,
    /// Why its code cannot be read. It may then be for any target.
    pub fault: Option<String>,
}

/// All the relocatable objects of one link, in its order.
#[derive(Default)]
pub(crate) struct LinkInputs {
    pub rdc_objects: Vec<RdcObject>,
    /// The files that the command named only to the linker, and now names to clang.
    pub exposed: Vec<Path>,
    /// Inputs that have been through the device link of a clang before 19. They all define the same symbol.
    pub old_products: Vec<Path>,
    /// How many bytes of the inputs are device code that is linked already.
    pub linked_size: u64,
    pub may_buffer_printf: bool,
    /// Whether the linker is told to drop the sections that nothing refers to.
    pub collects_garbage: bool,
    /// Why the device code of some archives is left out.
    pub passed_over: Option<Diagnostic>,
}

impl LinkInputs {
    /// Whether any relocatable code is in an object file, and so certain to be linked, unlike an archive's.
    pub(super) fn has_objects(&self) -> bool {
        self.rdc_objects.iter().any(RdcObject::is_object)
    }

    pub(super) fn first_unreadable(&self) -> Option<(&RdcObject, &str)> {
        let mut rdc_objects = self.rdc_objects.iter();
        rdc_objects.find_map(|rdc_object| Some((rdc_object, rdc_object.fault.as_deref()?)))
    }

    /// The inputs that decide the link's targets: the object files, or the archives' members if
    /// there are none. A library may be built for many more GPUs than the program.
    pub(super) fn leading(&self) -> impl Iterator<Item = &RdcObject> {
        let has_objects = self.has_objects();
        let is_leading = move |rdc_object: &&RdcObject| rdc_object.is_object() || !has_objects;
        self.rdc_objects.iter().filter(is_leading)
    }

    /// The targets of the [`Self::leading`] inputs, with the first of their files as the origin.
    pub(super) fn targets(&self) -> Option<(Origin, Vec<Target>)> {
        let first = Sourced::guess(self.leading().next()?.file.clone(), Guess::LinkInput);
        let mut all: Vec<&Target> = self.leading().flat_map(|it| &it.targets).collect();
        all.sort();
        all.dedup();

        // Clang refuses gfx90a beside gfx90a:xnack+. Keep the specific target, which the general
        // code serves too.
        let is_superseded = |general: &Target| {
            all.iter()
                .any(|specific| *specific != general && general.serves(specific))
        };
        let kept = all.iter().copied().filter(|target| !is_superseded(target));
        Some((Origin::Inside(first.into()), kept.cloned().collect()))
    }

    pub(super) fn has_archive_of(&self, driver: Driver) -> bool {
        let mut members = self
            .rdc_objects
            .iter()
            .filter(|rdc_object| rdc_object.member.is_some());
        members.any(|rdc_object| rdc_object.driver == driver)
    }

    /// A target that every relocatable object has code for.
    pub(super) fn common_target(&self) -> Option<&Target> {
        let mut targets = self.rdc_objects.first()?.targets.iter();
        targets.find(|target| self.all_serve(target))
    }

    pub(super) fn all_serve(&self, wanted: &Target) -> bool {
        let serves = |rdc_object: &RdcObject| rdc_object.targets.iter().any(|it| it.serves(wanted));
        self.rdc_objects.iter().all(serves)
    }
}

impl RdcObject {
    /// Whether this is a file of its own, and not a member of an archive.
    pub(super) fn is_object(&self) -> bool {
        self.member.is_none()
    }
}

impl fmt::Display for RdcObject {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.member {
            Some(member) => write!(formatter, "'{}({})'", self.file, member.escape_ascii()),
            None => write!(formatter, "'{}'", self.file),
        }
    }
}
