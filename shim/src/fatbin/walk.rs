//! Goes through a file, and hands over its bundles one at a time.

use bstr::{BString, ByteSlice};

use super::bundle::{self, BundleEntry, Table};
use super::code::Scope;
use super::code_object::{self, Identity};
use super::container::{self, Format, Section};
use super::contents::{Bundle, Compression, Driver, FileKind, Image};
use super::error::{Error, Result};
use super::headers::Headers;
use super::offload_binary::{self, UnpackExtent};
use super::region::Region;
use super::unpacked::UnpackBudget;
use super::{archive, bitcode, compressed};
use crate::base::Path;

/// Decides how much of a file is read, and takes what is found.
pub(super) trait Visitor {
    /// What is kept of each image.
    type Detail;

    /// If false, linked device code is skipped unread.
    const WANTS_LINKED: bool;

    fn scope(&self) -> Option<&dyn Scope> {
        None
    }

    /// Reads one image of linked code.
    fn examine(&mut self, code: Region) -> Result<Self::Detail>;

    /// The detail of an image that is not linked yet.
    fn unlinked(&mut self) -> Self::Detail;

    fn take(&mut self, bundle: Bundle<Self::Detail>);

    /// Called with the size of each fat binary that is skipped.
    fn pass_over(&mut self, _size: u64) {}

    /// Called for each part that cannot be read. The walk goes on unless this returns an error.
    fn fault(&mut self, fault: Fault) -> Result<()> {
        Err(fault.error)
    }
}

/// A part of a file that cannot be read.
pub(super) struct Fault {
    pub member: Option<BString>,
    /// Set if the part is one in which this driver puts relocatable code.
    pub driver: Option<Driver>,
    pub error: Error,
}

/// `path` is where the file is, which only a thin archive needs.
pub(super) fn walk<V: Visitor>(
    file: Region,
    path: Option<&Path>,
    visitor: &mut V,
) -> Result<FileKind> {
    let mut walk = Walk {
        visitor,
        member: None,
        budget: UnpackBudget::new(),
    };
    let headers = Headers::read(file)?;
    let format = Format::of(&headers)?;
    if format == Format::Archive {
        if V::WANTS_LINKED {
            archive::require_whole(&headers)?;
        }
        archive::for_each_member(&headers, path, &mut |name, file| walk.member(name, file))?;
    } else {
        walk.file(&headers, format)?;
    }
    Ok(kind_of(format))
}

fn kind_of(format: Format) -> FileKind {
    match format {
        Format::Archive => FileKind::Archive,
        Format::ElfObject | Format::Coff | Format::BigCoff | Format::Bitcode => FileKind::Object,
        Format::ElfLinked | Format::Pe => FileKind::Linked,
        Format::Bundle | Format::OffloadBinary => FileKind::Bundle,
        Format::CodeObject => FileKind::CodeObject,
        Format::KpackArchive => FileKind::KpackArchive,
        Format::Other => FileKind::Other,
    }
}

struct Walk<'v, V> {
    visitor: &'v mut V,
    member: Option<BString>,
    budget: UnpackBudget,
}

impl<V: Visitor> Walk<'_, V> {
    fn member(&mut self, name: &[u8], file: Region) -> Result<()> {
        self.member = Some(name.into());
        self.attempt(None, |walk| {
            let headers = Headers::read(file)?;
            walk.file(&headers, Format::of(&headers)?)
        })
    }

    fn attempt(
        &mut self,
        driver: Option<Driver>,
        read: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let Err(error) = read(self) else {
            return Ok(());
        };
        self.visitor.fault(Fault {
            member: self.member.clone(),
            driver,
            error,
        })
    }

    fn file(&mut self, headers: &Headers, format: Format) -> Result<()> {
        self.budget.earn(headers.region().size());
        match format {
            Format::Bundle => self.attempt(Some(Driver::Old), |it| it.bundles(headers.region())),
            Format::OffloadBinary => self.attempt(Some(Driver::New), |it| {
                it.offloading_section(headers.region())
            }),
            Format::Bitcode => self.bitcode(headers),
            Format::ElfObject | Format::Coff | Format::BigCoff => self.object(headers, format),
            Format::ElfLinked | Format::Pe if V::WANTS_LINKED => self.linked(headers, format),
            Format::CodeObject if V::WANTS_LINKED => self.code_object(headers),
            _ => Ok(()),
        }
    }

    fn code_object(&mut self, headers: &Headers) -> Result<()> {
        code_object::require_whole(headers)?;
        let entry = BundleEntry {
            target: Identity::read(headers)?.target(),
            code: headers.region(),
        };
        if self.claims(entry.code) {
            let images = self.examine(vec![entry])?;
            self.hand_over(None, None, images);
        }
        Ok(())
    }

    fn claims(&self, bundle: Region) -> bool {
        let scope = self.visitor.scope();
        scope.is_none_or(|it| it.claims(bundle.start()))
    }

    /// Reads the entries whose targets are wanted.
    fn examine(&mut self, mut entries: Vec<BundleEntry>) -> Result<Vec<Image<V::Detail>>> {
        if let Some(scope) = self.visitor.scope() {
            entries.retain(|it| scope.wants(&it.target));
        }
        let mut images = Vec::new();
        for BundleEntry { target, code } in entries {
            code.release_earlier()?;
            images.push(Image {
                target,
                size: code.size(),
                stored_size: code.size(),
                detail: self.visitor.examine(code)?,
            });
        }
        Ok(images)
    }

    fn object(&mut self, headers: &Headers, format: Format) -> Result<()> {
        let mut by_old_driver = Vec::new();
        for section in container::device_sections(headers, format)? {
            match section {
                Section::Relocatable { entry_id, code } => by_old_driver.push((entry_id, code)),
                Section::Offloading(binaries) => {
                    self.attempt(Some(Driver::New), |it| it.offloading_section(binaries))?;
                }
                Section::FatBinary(bundles) if V::WANTS_LINKED => self.bundles(bundles)?,
                Section::FatBinary(bundles) => self.visitor.pass_over(bundles.size()),
                _ => {}
            }
        }
        self.attempt(Some(Driver::Old), |it| it.entry_sections(&by_old_driver))
    }

    /// The old driver gives each entry of an object's bundle a section, with its id in the name.
    fn entry_sections(&mut self, sections: &[(Vec<u8>, Region)]) -> Result<()> {
        let mut images = Vec::new();
        for (entry_id, code) in sections {
            images.extend(bundle::hip_target(entry_id)?.map(|target| (target, code.size())));
        }
        self.relocatable(Driver::Old, None, images);
        Ok(())
    }

    /// Relocatable code that a linker left in its output is of no use to anything.
    fn linked(&mut self, headers: &Headers, format: Format) -> Result<()> {
        let sections = container::device_sections(headers, format)?;
        let has = |test: fn(&Section) -> bool| sections.iter().any(test);
        if has(|it| matches!(it, Section::KpackReference(_))) {
            return Err(Error::Kpack);
        }
        let registers_code = has(|it| matches!(it, Section::Registration(_)));
        if registers_code && !has(|it| matches!(it, Section::FatBinary(_))) {
            return Err(Error::Hidden);
        }
        for section in sections {
            if let Section::FatBinary(bundles) = section {
                self.bundles(bundles)?;
            }
        }
        Ok(())
    }

    fn bitcode(&mut self, headers: &Headers) -> Result<()> {
        let file = headers.region();
        let read = || file.read("the bitcode", 0, file.size());
        if bitcode::has_offloading_section(headers)? {
            return self.attempt(Some(Driver::New), |walk| {
                let found = bitcode::constant_starting_with(&read()?, &[offload_binary::MAGIC]);
                let binaries = found.ok_or(Error::Hidden)?;
                walk.offload_binaries(Region::of_bytes(&binaries)).map(drop)
            });
        }
        if !V::WANTS_LINKED {
            return Ok(());
        }
        let bytes = read()?;
        if bytes.contains_str(".hip_fatbin")
            && let Some(found) =
                bitcode::constant_starting_with(&bytes, &[bundle::MAGIC, compressed::MAGIC])
        {
            self.bundle(Region::of_bytes(&found))?;
        }
        Ok(())
    }

    fn offloading_section(&mut self, section: Region) -> Result<()> {
        let rest = self.offload_binaries(section)?;
        if rest.size() > 0 {
            return Err(Error::damaged("an offload binary lacks its magic number"));
        }
        Ok(())
    }

    /// Reads offload binaries for as long as one follows another, and gives what is left.
    fn offload_binaries<'a>(&mut self, mut rest: Region<'a>) -> Result<Region<'a>> {
        let extent = if V::WANTS_LINKED {
            UnpackExtent::End
        } else {
            UnpackExtent::Tables
        };
        let mut images: Vec<(String, u64)> = Vec::new();
        let mut compression = None;
        while rest.starts_with(offload_binary::MAGIC)? {
            let listing = offload_binary::read(rest, extent, &mut self.budget)?;
            for image in listing.images {
                // After a partial link, a target that comes again starts the next source's code.
                if images.iter().any(|(seen, _)| *seen == image.0) {
                    self.relocatable(Driver::New, compression, std::mem::take(&mut images));
                }
                images.push(image);
                compression = listing.compression;
            }
            rest = rest.after(listing.size).without_padding()?;
        }
        self.relocatable(Driver::New, compression, images);
        Ok(rest)
    }

    fn bundles(&mut self, section: Region) -> Result<()> {
        let mut rest = section.without_padding()?;
        while rest.size() > 0 {
            let size = self.bundle(rest)?;
            rest = rest.after(size).without_padding()?;
        }
        Ok(())
    }

    /// Reads the bundle at the start of the region, and gives its size.
    fn bundle(&mut self, region: Region) -> Result<u64> {
        let is_claimed = self.claims(region);
        if !region.starts_with(compressed::MAGIC)? {
            let Table { entries, size } = Table::read(region)?;
            if is_claimed && let Some(images) = self.linked_images(entries, None)? {
                self.hand_over(None, None, images);
            }
            return Ok(size);
        }
        let header = compressed::Header::read(region)?;
        // Only a reading of the whole file checks the end of each stream.
        let trusted_size = header
            .stated_size()
            .filter(|_| self.visitor.scope().is_some());
        if let Some(size) = trusted_size.filter(|_| !is_claimed) {
            return Ok(size);
        }
        let compression = Some(header.compression);
        let unpacked = match trusted_size {
            Some(_) => {
                let end = self.end_of_wanted(&header, region)?;
                header.unpack_start(region, end, &mut self.budget)?
            }
            None => header.unpack(region, &mut self.budget)?,
        };
        let entries = Table::read(unpacked.region())?.entries;
        let images = match is_claimed {
            true => self.linked_images(entries, compression)?,
            false => None,
        };
        let size = match trusted_size {
            Some(size) => size,
            None => header.total_size(unpacked.finish()?),
        };
        if let Some(mut images) = images {
            for image in &mut images {
                image.stored_size = header.share_of(size, image.size);
            }
            self.hand_over(None, compression, images);
        }
        Ok(size)
    }

    /// How far a compressed bundle has to be unpacked. The start of its first image tells its kind.
    fn end_of_wanted(&mut self, header: &compressed::Header, region: Region) -> Result<u64> {
        let start = header.unpack_start(region, bundle::TABLE_LIMIT, &mut self.budget)?;
        let entries = Table::read(start.region())?.entries;
        let is_wanted = |it: &&BundleEntry| {
            self.visitor
                .scope()
                .is_none_or(|scope| scope.wants(&it.target))
        };
        let last = entries
            .iter()
            .rfind(is_wanted)
            .map_or(0, |it| it.code.end());
        let first = entries.first().map_or(0, |it| it.code.start());
        Ok(last.max(first + bundle::TABLE_LIMIT))
    }

    /// Reads a bundle's linked images. `None` if it has none, or they are not wanted. Relocatable
    /// images go straight to the visitor.
    fn linked_images(
        &mut self,
        entries: Vec<BundleEntry>,
        compression: Option<Compression>,
    ) -> Result<Option<Vec<Image<V::Detail>>>> {
        let Some(first) = entries.first() else {
            return Ok(None);
        };
        first.code.release_earlier()?;
        if first.code.starts_with(bitcode::MAGIC)? {
            let images = entries.into_iter().map(|it| (it.target, it.code.size()));
            self.relocatable(Driver::Old, compression, images.collect());
            return Ok(None);
        }
        V::WANTS_LINKED.then(|| self.examine(entries)).transpose()
    }

    fn relocatable(
        &mut self,
        driver: Driver,
        compression: Option<Compression>,
        targets_and_sizes: Vec<(String, u64)>,
    ) {
        if targets_and_sizes.is_empty() {
            return;
        }
        let unlinked = |(target, size)| Image {
            target,
            size,
            stored_size: size,
            detail: self.visitor.unlinked(),
        };
        let images = targets_and_sizes.into_iter().map(unlinked).collect();
        self.hand_over(Some(driver), compression, images);
    }

    fn hand_over(
        &mut self,
        relocatable: Option<Driver>,
        compression: Option<Compression>,
        images: Vec<Image<V::Detail>>,
    ) {
        self.visitor.take(Bundle {
            member: self.member.clone(),
            relocatable,
            compression,
            images,
        });
    }
}
