//! A kpack archive: code objects, plain or each in a zstd frame, and then a table of them.

use indexmap::IndexMap;
use serde::Deserialize;

use crate::fatbin::code::{Code, Reading};
use crate::fatbin::container::KPACK_MAGIC;
use crate::fatbin::contents::{Bundle, Image, Method};
use crate::fatbin::error::{Error, Result, require_within};
use crate::fatbin::messagepack;
use crate::fatbin::region::{Fields, Region};
use crate::fatbin::triple::checked_target;
use crate::fatbin::unpacked::{UnpackBudget, Unpacked};

const PART: &str = "a kpack archive";
const TABLE: &str = "a kpack archive's table";
const VERSION: u32 = 1;
const HEADER_SIZE: u64 = 16;

/// Room for a hundred thousand code objects.
const TABLE_LIMIT: u64 = 8 << 20;

#[derive(Deserialize)]
struct Table {
    compression_scheme: String,
    /// By bundle, and then by target.
    toc: IndexMap<String, IndexMap<String, ImageRecord>>,
    #[serde(default)]
    blobs: Vec<Extent>,
    #[serde(default)]
    zstd_offset: u64,
    #[serde(default)]
    zstd_size: u64,
}

#[derive(Deserialize)]
struct ImageRecord {
    ordinal: usize,
    #[serde(default)]
    original_size: u64,
}

/// Where a code object is in the file.
#[derive(Deserialize)]
struct Extent {
    offset: u64,
    size: u64,
}

/// An archive's table of contents. The caller keeps the file and passes it to each method, since a
/// library has many archives open at once.
pub(crate) struct Archive {
    bundles: IndexMap<String, IndexMap<String, ImageRecord>>,
    /// By ordinal.
    extents: Vec<Extent>,
    is_compressed: bool,
    budget: UnpackBudget,
}

impl Archive {
    pub(crate) fn read(file: Region) -> Result<Self> {
        let table = read_table(file)?;
        let (extents, is_compressed) = match table.compression_scheme.as_str() {
            "none" => (table.blobs, false),
            "zstd-per-kernel" => (frames(file, table.zstd_offset, table.zstd_size)?, true),
            other => return Err(Error::unknown("the compression scheme", other.as_bytes())),
        };
        let mut budget = UnpackBudget::new();
        budget.earn(file.size());
        Ok(Self {
            bundles: table.toc,
            extents,
            is_compressed,
            budget,
        })
    }

    pub(crate) fn is_one(file: Region) -> Result<bool> {
        file.starts_with(KPACK_MAGIC)
    }

    /// Calls `take` with each bundle of each library. The bundle's key serves as its member name.
    pub(crate) fn scan(
        &mut self,
        file: Region,
        reading: Reading,
        take: &mut dyn FnMut(Bundle<Code>),
    ) -> Result<()> {
        let keys: Vec<String> = self.bundles.keys().cloned().collect();
        for key in keys.into_iter().filter(|_| reading.claims(0)) {
            let images = self.images(file, &key, reading)?;
            take(Bundle::linked(Some(key.into()), images));
        }
        Ok(())
    }

    /// The archive's images for one bundle.
    pub(crate) fn images(
        &mut self,
        file: Region,
        key: &str,
        reading: Reading,
    ) -> Result<Vec<Image<Code>>> {
        let mut images = Vec::new();
        for (target, entry) in self.bundles.get(key).into_iter().flatten() {
            let target = checked_target(target.as_bytes())?;
            if !reading.wants(&target) {
                continue;
            }
            let extent = self
                .extents
                .get(entry.ordinal)
                .ok_or(Error::Truncated(TABLE))?;
            let stored = file.slice(PART, extent.offset, extent.size)?;
            // Many entries may name one code object, so even an uncompressed one counts against the budget.
            self.budget.spend(stored.size())?;
            let (size, detail) = if self.is_compressed {
                let size = entry.original_size;
                let unpacked = Unpacked::open(Method::Zstd, stored, size, &mut self.budget)?;
                let detail = Code::read(unpacked.region(), reading.depth)?;
                unpacked.finish()?;
                (size, detail)
            } else {
                (stored.size(), Code::read(stored, reading.depth)?)
            };
            images.push(Image {
                target,
                size,
                stored_size: stored.size(),
                detail,
            });
        }
        Ok(images)
    }
}

fn read_table(file: Region) -> Result<Table> {
    let header = file.read_start(HEADER_SIZE)?;
    let mut fields = Fields::new(PART, &header);
    if fields.bytes(KPACK_MAGIC.len() as u64)? != KPACK_MAGIC {
        return Err(Error::damaged(format!("{PART} lacks its magic number")));
    }
    let version = fields.u32()?;
    if version != VERSION {
        let format = PART;
        return Err(Error::UnknownVersion { format, version });
    }
    let table = file.after(fields.u64()?);
    if table.size() == 0 {
        return Err(Error::Truncated(PART));
    }
    require_within(TABLE, table.size(), TABLE_LIMIT)?;
    messagepack::parse(TABLE, &table.read(TABLE, 0, table.size())?)
}

/// Locates the zstd frames. The area holds a 32-bit count, then a 32-bit size and the data of each frame.
fn frames(file: Region, offset: u64, size: u64) -> Result<Vec<Extent>> {
    let area = file.slice(PART, offset, size)?;
    let number_at = |at: u64| -> Result<u64> {
        let bytes = area.read(PART, at, 4)?;
        Ok(Fields::new(PART, &bytes).u32()?.into())
    };
    let count = number_at(0)?;
    // Each frame has an entry of more than sixteen bytes in the table.
    require_within(TABLE, count * 16, TABLE_LIMIT)?;

    let mut extents = Vec::new();
    let mut next = 4;
    for _ in 0..count {
        let size = number_at(next)?;
        extents.push(Extent {
            offset: offset + next + 4,
            size,
        });
        next += 4 + size;
    }
    Ok(extents)
}
