//! What one image's own headers say.

use serde::Serialize;

use super::code_object::{FIRST_WITH_OPEN_FEATURES, Identity};
use super::container::Format;
use super::error::{Error, Result};
use super::headers::Headers;
use super::metadata::{self, Kernel};
use super::region::Region;

pub(super) const SPIRV_MAGIC: &[u8] = b"\x03\x02\x23\x07";

/// Version 2 describes its kernels in YAML, which is not read.
const FIRST_WITH_MESSAGEPACK: u32 = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Depth {
    CountKernels,
    ListKernels,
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
    /// How many of those are in notes that the runtime drops.
    pub dropped_kernels: u64,
    /// Empty unless they were asked for.
    pub kernels: Vec<Kernel>,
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
        Self::of_code_object(&headers, depth)
    }

    pub(super) fn opaque(format: CodeFormat) -> Self {
        Self {
            format,
            version: None,
            own_target: None,
            kernel_count: None,
            dropped_kernels: 0,
            kernels: Vec::new(),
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
        if depth == Depth::ListKernels {
            code.kernels = metadata::kernels(headers)?;
            code.kernel_count = Some(code.kernels.len() as u64);
        } else {
            code.kernel_count = Some(metadata::kernel_count(headers)?);
        }
        Ok(code)
    }
}
