//! Reads which LLVM wrote a bitcode file, from the identification block at its start.

use crate::base::text;

/// The block fits well within this.
pub const HEADER_BYTES: usize = 256;

const IDENTIFICATION_BLOCK: u64 = 13;
const PRODUCER_RECORD: u64 = 1;
const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

pub fn llvm_major(header: &[u8]) -> Option<u32> {
    let record = first_record(&mut Bits {
        bytes: header.strip_prefix(b"BC\xC0\xDE")?,
        position: 0,
    })?;
    let [PRODUCER_RECORD, characters @ ..] = record.as_slice() else {
        return None;
    };
    let producer: Vec<u8> = characters
        .iter()
        .map(|&character| character as u8)
        .collect();
    text::leading_number(producer.strip_prefix(b"LLVM")?)
}

fn first_record(bits: &mut Bits) -> Option<Vec<u64>> {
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
            PLAIN_RECORD => {
                let code = bits.variable(6);
                return [code]
                    .into_iter()
                    .chain((0..bits.variable(6)?).map(|_| bits.variable(6)))
                    .collect();
            }
            FIRST_ABBREVIATION if is_char6 => {
                let characters =
                    (0..bits.variable(6)?).map(|_| Some(CHAR6[bits.fixed(6)? as usize].into()));
                return [Some(PRODUCER_RECORD)]
                    .into_iter()
                    .chain(characters)
                    .collect();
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
        (0..width).try_fold(0, |value, place| {
            let bit = self.bytes.get(self.position / 8)? >> (self.position % 8) & 1;
            self.position += 1;
            Some(value | u64::from(bit) << place)
        })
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
        Some(
            (operands, code, self.fixed(4)?, self.fixed(4)?)
                == (3, (1, PRODUCER_RECORD), ARRAY, CHARACTER),
        )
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
