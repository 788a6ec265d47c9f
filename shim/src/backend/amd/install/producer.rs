//! Reads which LLVM wrote a bitcode file, from the identification block at its start.

use crate::base::text;

/// The block fits well within this.
pub const HEADER_BYTES: usize = 256;

const IDENTIFICATION_BLOCK: u64 = 13;
const PRODUCER_RECORD: u64 = 1;
const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

pub fn llvm_major(header: &[u8]) -> Option<u32> {
    let bytes = header.strip_prefix(b"BC\xC0\xDE")?;
    let producer = producer_name(&mut Bits { bytes, position: 0 })?;
    text::leading_number(producer.strip_prefix(b"LLVM")?)
}

/// The text of the first record, if that is the producer's.
fn producer_name(bits: &mut Bits) -> Option<Vec<u8>> {
    const ENTER_BLOCK: u64 = 1;
    const DEFINE_ABBREVIATION: u64 = 2;
    const PLAIN_RECORD: u64 = 3;
    const FIRST_ABBREVIATION: u64 = 4;

    if bits.fixed(2)? != ENTER_BLOCK || bits.variable(8)? != IDENTIFICATION_BLOCK {
        return None;
    }
    let width = bits.variable(4)?;
    // The block's length follows, in a word of its own.
    bits.position = bits.position.next_multiple_of(32) + 32;
    let mut is_char6 = false;
    loop {
        match bits.fixed(width)? {
            DEFINE_ABBREVIATION => is_char6 = bits.is_char6_record()?,
            PLAIN_RECORD if bits.variable(6)? == PRODUCER_RECORD => {
                return bits.text(|bits| Some(bits.variable(6)? as u8));
            }
            FIRST_ABBREVIATION if is_char6 => {
                return bits.text(|bits| Some(CHAR6[bits.fixed(6)? as usize]));
            }
            _ => return None,
        }
    }
}

struct Bits<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl Bits<'_> {
    fn fixed(&mut self, width: u64) -> Option<u64> {
        if !(1..=32).contains(&width) {
            return None;
        }
        let mut value = 0;
        for place in 0..width {
            let byte = self.bytes.get(self.position / 8)?;
            let bit = (byte >> (self.position % 8)) & 1;
            value |= u64::from(bit) << place;
            self.position += 1;
        }
        Some(value)
    }

    /// A length, and that many characters.
    fn text(&mut self, character: fn(&mut Self) -> Option<u8>) -> Option<Vec<u8>> {
        let length = self.variable(6)?;
        (0..length).map(|_| character(self)).collect()
    }

    /// A number in chunks, each with a top bit that says whether another follows.
    fn variable(&mut self, width: u64) -> Option<u64> {
        let more = 1 << (width - 1);
        let mut value = 0;
        for shift in (0..32).step_by(width as usize - 1) {
            let chunk = self.fixed(width)?;
            value |= (chunk & (more - 1)) << shift;
            if chunk & more == 0 {
                return Some(value);
            }
        }
        None
    }

    /// Reads an abbreviation. LLVM only writes one here: the record's code, then an array of char6.
    fn is_char6_record(&mut self) -> Option<bool> {
        const ARRAY: u64 = 3 << 1;
        const CHARACTER: u64 = 4 << 1;
        let operands = self.variable(5)?;
        let code = (self.fixed(1)?, self.variable(8)?);
        let rest = (self.fixed(4)?, self.fixed(4)?);
        Some(operands == 3 && code == (1, PRODUCER_RECORD) && rest == (ARRAY, CHARACTER))
    }
}

#[cfg(test)]
mod tests {
    use super::llvm_major;
    use crate::testing::tree::bitcode_header;

    #[test]
    fn reads_both_encodings_and_survives_truncation() {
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
}
