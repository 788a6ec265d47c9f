//! What a code object's ELF header says: its version, and the target that it was built for.

use object::LittleEndian;
use object::read::elf::{FileHeader, ProgramHeader};

use super::container::Elf;
use super::error::Result;
use super::headers::Headers;
use crate::gpu::processor::Processor;

/// From this version on, a target feature may be "any". In earlier versions each is either on or off.
pub(super) const FIRST_WITH_OPEN_FEATURES: u32 = 4;

pub(super) struct Identity {
    /// The code object version, from 2.
    pub version: u32,
    flags: u32,
}

/// Detects a truncated code object. Its section table comes last, so other reads may not notice the loss.
pub(super) fn require_whole(headers: &Headers) -> Result<()> {
    let header = headers.check(Elf::parse(headers))?;
    headers.check(header.section_headers(LittleEndian, headers))?;
    for segment in headers.check(header.program_headers(LittleEndian, headers))? {
        let (offset, size) = segment.file_range(LittleEndian);
        headers.region().slice("the code object", offset, size)?;
    }
    Ok(())
}

impl Identity {
    pub(super) fn read(headers: &Headers) -> Result<Self> {
        let header = headers.check(Elf::parse(headers))?;
        Ok(Self {
            version: u32::from(header.e_ident.abi_version) + 2,
            flags: header.e_flags(LittleEndian).0,
        })
    }

    /// A link of no device code at all writes a header with no processor and no version.
    pub(super) fn is_blank(&self) -> bool {
        self.processor_number() == 0
    }

    pub(super) fn has_known_processor(&self) -> bool {
        Processor::numbered(self.processor_number()).is_some()
    }

    /// The target ID. A processor that is newer than our table is shown by its number.
    pub(super) fn target(&self) -> String {
        let number = self.processor_number();
        let Some(processor) = Processor::numbered(number) else {
            return format!("unknown-{number:#x}");
        };
        let mut target = processor.name.to_owned();
        for feature in processor.features {
            if let Some(sign) = self.sign_of(feature) {
                target += &format!(":{feature}{sign}");
            }
        }
        target
    }

    fn processor_number(&self) -> u8 {
        self.flags.to_le_bytes()[0]
    }

    /// The features follow the processor's byte, xnack first.
    fn sign_of(&self, feature: &str) -> Option<char> {
        let index = u32::from(feature != "xnack");
        if self.version < FIRST_WITH_OPEN_FEATURES {
            let is_on = self.flags >> (8 + index) & 1 == 1;
            return Some(if is_on { '+' } else { '-' });
        }
        match self.flags >> (8 + 2 * index) & 3 {
            2 => Some('-'),
            3 => Some('+'),
            _ => None,
        }
    }
}
