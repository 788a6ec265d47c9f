//! What we ask of LLVM's bitcode.
#![cfg_attr(
    windows,
    expect(dead_code, reason = "only the speed-ups ask some of it")
)]

use bstr::ByteSlice;
use object::read::archive::ArchiveFile;

use super::bitstream::{Record, search};
use super::error::Result;
use super::headers::Headers;
use crate::base::text;

pub(crate) use super::bitstream::MAGIC;

/// A file names its producer well within this many bytes.
pub(crate) const HEADER_BYTES: usize = 256;

// Block ids.
const MODULE: u64 = 8;
const CONSTANTS: u64 = 11;
const FUNCTION: u64 = 12;
const IDENTIFICATION: u64 = 13;
const STRING_TABLE: u64 = 23;

/// A record code in the module block.
const SOURCE_NAME: u64 = 16;
// Record codes in the constants block. `C_STRING` omits its final NUL.
const STRING: u64 = 8;
const C_STRING: u64 = 9;
const NUMBERS: u64 = 22;

/// The major version of the LLVM that wrote the bitcode.
pub(crate) fn llvm_major(header: &[u8]) -> Option<u32> {
    text::leading_number(first_record(header, IDENTIFICATION)?.strip_prefix(b"LLVM")?)
}

/// All symbol names, joined with no separator.
pub(crate) fn symbol_names(bitcode: &[u8]) -> Option<Vec<u8>> {
    first_record(bitcode, STRING_TABLE)
}

/// Whether inline assembly may have `.incbin` or `.include`, in bitcode or an archive of it. LLVM keeps
/// adding record kinds for assembly, so every record is searched unless it is known to hold something else.
pub(crate) fn may_read_files(file: &[u8]) -> bool {
    let Ok(archive) = ArchiveFile::parse(file) else {
        return has_file_directive(file);
    };
    let mut contents = archive.members().map(|it| it?.data(file));
    archive.is_thin() || contents.any(|it| it.map_or(true, has_file_directive))
}

fn has_file_directive(bitcode: &[u8]) -> bool {
    let mut has_directive = |record: Record| {
        let is_other_text = matches!(
            (record.block, record.code),
            (FUNCTION, _) | (MODULE, SOURCE_NAME) | (CONSTANTS, STRING | C_STRING | NUMBERS)
        );
        (!is_other_text && record.bytes.to_ascii_lowercase().contains_str(".inc")).then_some(())
    };
    let outcome = search(bitcode, &[MODULE, FUNCTION, CONSTANTS], &mut has_directive);
    bitcode.starts_with(MAGIC) && outcome.is_none_or(|it| it.is_break())
}

/// Whether the new driver put relocatable code in the host's bitcode. The file ends with the names of
/// the last globals' sections, and clang adds this global last.
pub(super) fn has_offloading_section(headers: &Headers) -> Result<bool> {
    Ok(headers.tail()?.contains_str(".llvm.offloading"))
}

/// The first constant that starts with one of `magics`. With `-flto`, device code is still a constant array.
pub(crate) fn constant_starting_with(bitcode: &[u8], magics: &[&[u8]]) -> Option<Vec<u8>> {
    let mut matching = |Record {
                            block,
                            code,
                            mut bytes,
                        }| {
        bytes.extend((code == C_STRING).then_some(0));
        let is_array = block == CONSTANTS && matches!(code, STRING | C_STRING);
        (is_array && magics.iter().any(|it| bytes.starts_with(it))).then_some(bytes)
    };
    search(bitcode, &[MODULE, CONSTANTS], &mut matching)?.break_value()
}

fn first_record(bitcode: &[u8], block: u64) -> Option<Vec<u8>> {
    search(bitcode, &[block], &mut |record| Some(record.bytes))?.break_value()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fatbin::tests::bitcode_with_constant;
    use crate::testing::tree::bitcode_header;

    #[test]
    fn the_producer_is_read_in_both_encodings_and_not_from_a_cut_header() {
        for (producer, major) in [
            ("LLVM15.0.5", 15),
            ("LLVM19.0.0git", 19),
            ("LLVM20.1.0-rc1", 20),
        ] {
            let header = bitcode_header(producer);
            assert_eq!(llvm_major(&header), Some(major));
            assert!((0..header.len() - 1).all(|end| llvm_major(&header[..end]).is_none()));
        }
        assert_eq!(llvm_major(&bitcode_header("APPLE_1_1300")), None);
    }

    #[test]
    fn a_directive_counts_in_any_record_but_a_string_and_so_does_damage() {
        let unknown_code = 31;
        let assembly = bitcode_with_constant(unknown_code, b"s_nop 0\n.INCBIN \"a\"");
        assert!(may_read_files(&assembly));
        assert!(!may_read_files(&bitcode_with_constant(STRING, b".incbin")));
        let harmless = bitcode_with_constant(unknown_code, b"s_nop 0");
        assert!(!may_read_files(&harmless));
        assert!(may_read_files(&harmless[..harmless.len() - 8]));
    }
}
