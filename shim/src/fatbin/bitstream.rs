//! The container of LLVM's bitcode: nested blocks of records, whose fields start at any bit.
//!
//! The `llvm-bitcode` crate allocates whatever length a file states, so a damaged one would abort us.

use std::collections::HashMap;
use std::ops::ControlFlow::{self, Break, Continue};

pub(crate) const MAGIC: &[u8] = b"BC\xC0\xDE";

// The ids that say what comes next in a block. From `FIRST_ABBREVIATION` on, an id selects the
// abbreviation of a record.
const END_BLOCK: u64 = 0;
const ENTER_BLOCK: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
const PLAIN_RECORD: u64 = 3;
const FIRST_ABBREVIATION: u64 = 4;

/// The block that defines abbreviations for other blocks, and the record in it that selects such a block.
const BLOCK_INFO: u64 = 0;
const DESCRIBE_BLOCK: u64 = 1;

// LLVM's own files stay far below these.
const DEPTH_LIMIT: usize = 16;
const FIELD_LIMIT: u64 = 64;

const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

pub(super) struct Record {
    pub block: u64,
    pub code: u64,
    /// The low byte of each operand, which for a text is all of it.
    pub bytes: Vec<u8>,
}

/// How an abbreviation writes one field.
#[derive(Clone, Copy)]
enum Encoding {
    Literal(u64),
    Fixed(u64),
    Variable(u64),
    Char6,
    /// Its elements have the encoding that follows.
    Array,
    Blob,
}

type Abbreviation = Vec<Encoding>;
type Visit<'v, T> = &'v mut dyn FnMut(Record) -> Option<T>;

struct Reader<'a> {
    bytes: &'a [u8],
    position: u64,
    /// The ids of the blocks to read. All others are skipped.
    wanted: &'a [u64],
    /// The abbreviations that `BLOCK_INFO` defines, by block id.
    shared: HashMap<u64, Vec<Abbreviation>>,
}

/// Shows the records of the wanted blocks to `visit`, until it breaks off with a value. `None` if
/// the file is damaged before that.
pub(super) fn search<T>(file: &[u8], wanted: &[u64], visit: Visit<T>) -> Option<ControlFlow<T>> {
    let mut reader = Reader {
        bytes: file.strip_prefix(MAGIC)?,
        position: 0,
        wanted,
        shared: HashMap::new(),
    };
    // Padding may follow the last block.
    while reader.bits_left() >= 64 && reader.fixed(2)? == ENTER_BLOCK {
        if let Break(found) = reader.block(0, visit)? {
            return Some(Break(found));
        }
    }
    Some(Continue(()))
}

impl Reader<'_> {
    fn block<T>(&mut self, depth: usize, visit: Visit<T>) -> Option<ControlFlow<T>> {
        let (block, width) = (self.variable(8)?, self.variable(4)?);
        self.align();
        let word_count = self.fixed(32)?;
        if block != BLOCK_INFO && !self.wanted.contains(&block) {
            return self.take(word_count * 4).map(|_| Continue(()));
        }
        let mut own: Vec<Abbreviation> = Vec::new();
        let mut described = BLOCK_INFO;
        loop {
            let (code, bytes) = match self.fixed(width)? {
                END_BLOCK => break,
                ENTER_BLOCK if depth == DEPTH_LIMIT => return None,
                ENTER_BLOCK => match self.block(depth + 1, visit)? {
                    Continue(()) => continue,
                    found => return Some(found),
                },
                DEFINE_ABBREVIATION => {
                    let abbreviation = self.abbreviation()?;
                    match block {
                        BLOCK_INFO => self.shared.entry(described).or_default().push(abbreviation),
                        _ => own.push(abbreviation),
                    }
                    continue;
                }
                PLAIN_RECORD => self.record(&[
                    Encoding::Variable(6),
                    Encoding::Array,
                    Encoding::Variable(6),
                ])?,
                number => {
                    let mut all = self.shared.get(&block).into_iter().flatten().chain(&own);
                    let abbreviation = all.nth((number - FIRST_ABBREVIATION) as usize)?.clone();
                    self.record(&abbreviation)?
                }
            };
            if block == BLOCK_INFO && code == DESCRIBE_BLOCK {
                described = bytes.first().copied()?.into();
            } else if let Some(found) = visit(Record { block, code, bytes }) {
                return Some(Break(found));
            }
        }
        self.align();
        Some(Continue(()))
    }

    fn abbreviation(&mut self) -> Option<Abbreviation> {
        let count = self.variable(5).filter(|it| *it <= FIELD_LIMIT)?;
        (0..count).map(|_| self.encoding()).collect()
    }

    fn encoding(&mut self) -> Option<Encoding> {
        if self.fixed(1)? == 1 {
            return self.variable(8).map(Encoding::Literal);
        }
        match self.fixed(3)? {
            1 => self.variable(5).map(Encoding::Fixed),
            2 => self.variable(5).map(Encoding::Variable),
            3 => Some(Encoding::Array),
            4 => Some(Encoding::Char6),
            5 => Some(Encoding::Blob),
            _ => None,
        }
    }

    /// Reads a record, and returns its code and its other fields.
    fn record(&mut self, abbreviation: &[Encoding]) -> Option<(u64, Vec<u8>)> {
        let mut encodings = abbreviation.iter().copied();
        let code = self.scalar(encodings.next()?)?;
        let mut bytes = Vec::new();
        while let Some(encoding) = encodings.next() {
            match encoding {
                Encoding::Array => {
                    let (length, element) = (self.variable(6)?, encodings.next()?);
                    let start = self.position;
                    for index in 0..length {
                        // Elements of no width would let a few bits stand for any amount of work.
                        if index > self.position - start + FIELD_LIMIT {
                            break;
                        }
                        bytes.push(self.scalar(element)? as u8);
                    }
                }
                Encoding::Blob => {
                    let length = self.variable(6)?;
                    self.align();
                    bytes.extend(self.take(length)?);
                    self.align();
                }
                scalar => bytes.push(self.scalar(scalar)? as u8),
            }
        }
        Some((code, bytes))
    }

    fn scalar(&mut self, encoding: Encoding) -> Option<u64> {
        match encoding {
            Encoding::Literal(value) => Some(value),
            Encoding::Fixed(width) => self.fixed(width),
            Encoding::Variable(width) => self.variable(width),
            Encoding::Char6 => Some(CHAR6[self.fixed(6)? as usize].into()),
            Encoding::Array | Encoding::Blob => None,
        }
    }

    fn fixed(&mut self, width: u64) -> Option<u64> {
        if width > self.bits_left().min(32) {
            return None;
        }
        let rest = self.bytes.get((self.position / 8) as usize..)?;
        // Thirty-two bits lie in five bytes at most.
        let window = rest
            .iter()
            .take(5)
            .rfold(0, |all, byte| all << 8 | u64::from(*byte));
        let value = window >> (self.position % 8);
        self.position += width;
        Some(value & ((1 << width) - 1))
    }

    /// A number in chunks, each with a top bit that says whether another follows.
    fn variable(&mut self, width: u64) -> Option<u64> {
        if width < 2 {
            return self.fixed(width);
        }
        let mut value = 0;
        for shift in (0..64).step_by(width as usize - 1) {
            let chunk = self.fixed(width)?;
            let more = 1 << (width - 1);
            value |= (chunk & (more - 1)) << shift;
            if chunk & more == 0 {
                return Some(value);
            }
        }
        None
    }

    /// Whole bytes, after [`Self::align`].
    fn take(&mut self, count: u64) -> Option<&[u8]> {
        let rest = self.bytes.get((self.position / 8) as usize..)?;
        let taken = rest.get(..usize::try_from(count).ok()?)?;
        self.position += count * 8;
        Some(taken)
    }

    fn align(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }

    fn bits_left(&self) -> u64 {
        (self.bytes.len() as u64 * 8).saturating_sub(self.position)
    }
}
