//! Finds a library's kpack archives as the runtime would, for every GPU at once.

use bstr::ByteSlice;

use super::formats::kpack::archive::Archive;
use super::formats::kpack::reference::Reference;
use super::matching::is_meant_for;
use crate::base::{Diagnostic, Path};
use crate::fatbin::code::{Code, Reading};
use crate::fatbin::contents::{Bundle, Image};
use crate::fatbin::error::{Error, Result};
use crate::fatbin::file::Input;
use crate::gpu::target::Target;
use crate::machine::{Machine, vars};

const PLACEHOLDER: &str = "@GFXARCH@";

/// Where the device code of one library is.
pub(crate) struct Kpack {
    reference: Reference,
    places: Vec<Place>,
    /// The variable that replaces the library's own paths.
    overridden_by: Option<&'static str>,
}

/// One search path, and what is there.
struct Place {
    path: Path,
    found: Vec<Found>,
}

struct Found {
    path: Path,
    /// The target that replaces `@GFXARCH@` in the path. GPUs of other targets never open this archive.
    named_for: Option<Target>,
}

impl Kpack {
    pub(super) fn find(machine: &dyn Machine, library: &Path, reference: Reference) -> Self {
        let settings = machine.settings();
        let as_written = |path: &Path| Place::plain(machine, path.clone());
        let mut places: Vec<Place> = settings.kpack_path.iter().map(as_written).collect();
        let overridden_by = (!places.is_empty()).then_some(vars::ROCM_KPACK_PATH);
        if places.is_empty() {
            let directory = machine.resolved_or_same(library).parent();
            let own = |path: &String| Place::search(machine, machine.path(path).within(&directory));
            places.extend(settings.kpack_path_prefix.iter().map(as_written));
            places.extend(reference.search_paths.iter().map(own));
        }
        Self {
            reference,
            places,
            overridden_by,
        }
    }

    pub(super) fn archives(&self) -> Vec<Path> {
        self.found().map(|found| found.path.clone()).collect()
    }

    fn found(&self) -> impl Iterator<Item = &Found> {
        self.places.iter().flat_map(|place| &place.found)
    }

    /// Hands over each bundle that the library asks for, even if no archive has it.
    pub(super) fn scan<'a>(
        &self,
        reading: impl Into<Reading<'a>>,
        take: &mut dyn FnMut(Bundle<Code>),
    ) -> Result<()> {
        let reading = reading.into();
        let mut archives: Vec<OpenArchive> =
            self.found().map(OpenArchive::new).collect::<Result<_>>()?;
        for &index in self.reference.bundles.iter().filter(|_| reading.claims(0)) {
            let key = self.reference.key(index);
            let mut images: Vec<Image<Code>> = Vec::new();
            for archive in &mut archives {
                let mut offered = archive.images(&key, reading)?;
                // The first archive that has the code wins.
                offered.retain(|image| images.iter().all(|it| it.target != image.target));
                images.extend(offered);
            }
            take(Bundle::linked(None, images));
        }
        Ok(())
    }

    /// Says which archives the GPU would open and not find, if there are such.
    pub(super) fn missing_for(&self, gpu: &Target) -> Option<Diagnostic> {
        let suits = |found: &Found| {
            found
                .named_for
                .as_ref()
                .is_none_or(|it| is_meant_for(it, gpu))
        };
        let bare = self
            .places
            .iter()
            .filter(|place| !place.found.iter().any(suits));
        let wanted = |place: &Place| place.path.to_string().replace(PLACEHOLDER, &gpu.processor);
        let paths: Vec<String> = bare.map(wanted).collect();
        let message = format!("its kpack archive for {} is missing", gpu.processor);
        (!paths.is_empty()).then(|| self.explain(message, paths))
    }

    /// Says so if there is no archive for any GPU.
    pub(super) fn all_missing(&self) -> Option<Diagnostic> {
        let paths = self.places.iter().map(|place| place.path.to_string());
        let message = "its device code is in kpack archives, and all are missing".to_owned();
        let has_none = self.found().next().is_none();
        has_none.then(|| self.explain(message, paths.collect()))
    }

    fn explain(&self, message: String, paths: Vec<String>) -> Diagnostic {
        let notes = paths.iter().map(|path| format!("looked for {path}"));
        Diagnostic::new(message)
            .notes(notes)
            .fix(match self.overridden_by {
                Some(variable) => format!("add the archive to {variable}, or unset that"),
                None => {
                    "install the library's package for the GPU, or copy the archive there".into()
                }
            })
    }
}

impl Place {
    fn plain(machine: &dyn Machine, path: Path) -> Self {
        let found = machine.is_file(&path).then(|| Found {
            path: path.clone(),
            named_for: None,
        });
        let found = Vec::from_iter(found);
        Self { path, found }
    }

    fn search(machine: &dyn Machine, path: Path) -> Self {
        let Some((before, after)) = path.text().split_once_str(PLACEHOLDER) else {
            return Self::plain(machine, path);
        };
        // The placeholder may be in the name of a directory, too.
        let is_separator = |byte: &u8| machine.os().is_separator(*byte);
        let name_start = before.iter().rposition(is_separator).map_or(0, |at| at + 1);
        let (directory, prefix) = before.split_at(name_start);
        let suffix = after.split(is_separator).next().unwrap_or_default();

        let mut found = Vec::new();
        for name in machine.sorted_list(&machine.path(directory)) {
            let Some(id) = name
                .strip_prefix(prefix)
                .and_then(|it| it.strip_suffix(suffix))
            else {
                continue;
            };
            let target = Target::new(&id.to_str_lossy());
            let path = machine.path([before, id, after].concat());
            if (target.is_well_formed() || target.is_spirv()) && machine.is_file(&path) {
                let named_for = Some(target);
                found.push(Found { path, named_for });
            }
        }
        Self { path, found }
    }
}

struct OpenArchive<'a> {
    found: &'a Found,
    input: Input,
    archive: Archive,
}

impl<'a> OpenArchive<'a> {
    fn new(found: &'a Found) -> Result<Self> {
        let open = || {
            let input = Input::open(&found.path)?.ok_or(Error::Truncated("the file"))?;
            let archive = Archive::read(input.region())?;
            Ok(Self {
                found,
                input,
                archive,
            })
        };
        open().map_err(|error| found.blame(error))
    }

    /// The archive's images of one bundle. Each image's target is narrowed to the GPUs that open
    /// this archive.
    fn images(&mut self, key: &str, reading: Reading) -> Result<Vec<Image<Code>>> {
        let read = self.archive.images(self.input.region(), key, reading);
        let mut images = read.map_err(|error| self.found.blame(error))?;
        let Some(named_for) = &self.found.named_for else {
            return Ok(images);
        };
        images.retain_mut(|image| {
            let served = Target::new(&image.target).narrowed_to(named_for);
            served
                .map(|target| image.target = target.to_string())
                .is_some()
        });
        Ok(images)
    }
}

impl Found {
    fn blame(&self, error: Error) -> Error {
        Error::InFile(self.path.to_word(), error.into())
    }
}
