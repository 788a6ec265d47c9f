//! What one image's own headers say.

use serde::Serialize;

use super::code_object::{FIRST_WITH_OPEN_FEATURES, Identity};
use super::container::Format;
use super::error::{Error, Result};
use super::headers::Headers;
use super::metadata::{self, Kernel};
use super::region::Region;
use super::symbols;
use crate::gpu::target::Target;

pub(super) const SPIRV_MAGIC: &[u8] = b"\x03\x02\x23\x07";

/// Version 2 describes its kernels in YAML, which is not read.
const FIRST_WITH_MESSAGEPACK: u32 = 3;

/// How much of an image is read. Each level includes the levels before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd)]
pub(crate) enum Depth {
    CountKernels,
    ListKernels,
    /// With their sizes and occupancy. All of a compressed image is then held at once.
    MeasureKernels,
    KeepBytes,
}

/// Narrows a reading to a part of a file.
pub(crate) trait Scope {
    /// Whether this reader is to handle the next bundle. `offset` is roughly how far the walk has come.
    fn claims(&self, offset: u64) -> bool;
    fn wants(&self, target: &str) -> bool;
}

/// What is read of a file.
#[derive(Clone, Copy)]
pub(crate) struct Reading<'a> {
    pub depth: Depth,
    /// With no scope, the whole file is read and checked.
    pub scope: Option<&'a dyn Scope>,
}

impl Reading<'_> {
    pub(crate) fn claims(&self, offset: u64) -> bool {
        self.scope.is_none_or(|it| it.claims(offset))
    }

    pub(crate) fn wants(&self, target: &str) -> bool {
        self.scope.is_none_or(|it| it.wants(target))
    }
}

impl From<Depth> for Reading<'_> {
    fn from(depth: Depth) -> Self {
        Self { depth, scope: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum CodeFormat {
    /// Machine code.
    CodeObject,
    /// The runtime compiles it for the GPU at hand.
    Spirv,
    /// Relocatable code, which the link compiles.
    Bitcode,
}

/// What an image holds.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Code {
    pub format: CodeFormat,
    /// The code object version.
    pub version: Option<u32>,
    /// Overrules the image's target: the runtime ignores an old version's entry ID, and only the
    /// metadata can name a processor that is newer than our table.
    pub own_target: Option<String>,
    /// `None` where the image does not say.
    pub kernel_count: Option<u64>,
    /// How many of the kernels are in notes that the runtime drops.
    pub dropped_kernels: u64,
    /// Empty unless they were asked for.
    pub kernels: Vec<Kernel>,
    /// The image itself. Empty unless it was asked for.
    pub bytes: Vec<u8>,
}

impl Code {
    /// Reads one image of linked code.
    pub(crate) fn read(image: Region, depth: Depth) -> Result<Self> {
        let headers = Headers::read(image)?;
        if headers.head().starts_with(SPIRV_MAGIC) {
            return Ok(Self::opaque(CodeFormat::Spirv));
        }
        if Format::of(&headers)? != Format::CodeObject {
            return Err(Error::damaged("a bundle's entry is no code object"));
        }
        let mut code = Self::of_code_object(&headers, depth)?;
        if depth == Depth::KeepBytes {
            code.bytes = image.read("a code object", 0, image.size())?;
        }
        Ok(code)
    }

    pub(super) fn opaque(format: CodeFormat) -> Self {
        Self {
            format,
            version: None,
            own_target: None,
            kernel_count: None,
            dropped_kernels: 0,
            kernels: Vec::new(),
            bytes: Vec::new(),
        }
    }

    fn of_code_object(headers: &Headers, depth: Depth) -> Result<Self> {
        let identity = Identity::read(headers)?;
        let mut code = Self::opaque(CodeFormat::CodeObject);
        if identity.is_blank() {
            code.kernel_count = Some(0);
            return Ok(code);
        }
        code.version = Some(identity.version);
        if identity.version < FIRST_WITH_OPEN_FEATURES {
            code.own_target = Some(identity.target());
        } else if !identity.has_known_processor() {
            code.own_target = metadata::target(headers)?;
        }
        if identity.version < FIRST_WITH_MESSAGEPACK {
            return Ok(code);
        }
        code.dropped_kernels = metadata::dropped_kernel_count(headers)?;
        if depth >= Depth::ListKernels {
            code.kernels = metadata::kernels(headers)?;
            code.kernel_count = Some(code.kernels.len() as u64);
        } else {
            code.kernel_count = Some(metadata::kernel_count(headers)?);
        }
        if depth >= Depth::MeasureKernels {
            let target = Target::new(&identity.target());
            symbols::measure(headers, &target, &mut code.kernels)?;
        }
        Ok(code)
    }
}
