//! A compressed offload bundle: a header of version 1, 2 or 3, then one zlib or zstd stream.
//!
//! It is unpacked as it is read, and only the part in use is kept.

use std::cell::RefCell;
use std::io::{self, BufReader, Read};

use flate2::bufread::ZlibDecoder;
use ruzstd::decoding::{FrameDecoder, StreamingDecoder};

use super::contents::{Compression, Method};
use super::error::{Error, Result, require_within};
use super::region::{Fields, READ_LIMIT, Region, Source};

pub const MAGIC: &[u8] = b"CCOB";

const LONGEST_HEADER: u64 = 32;
const PART: &str = "a compressed bundle";

/// What any file may unpack to, and how much more for each of its own bytes.
const BASE_ALLOWANCE: u64 = 256 << 20;
const ALLOWANCE_PER_BYTE: u64 = 500;

/// How much one file's bundles may unpack to, together. It bounds the time that a bomb can take.
pub struct Allowance {
    limit: u64,
    used: u64,
}

impl Allowance {
    pub fn new() -> Self {
        Self {
            limit: BASE_ALLOWANCE,
            used: 0,
        }
    }

    /// Raises it for a file or an archive member of this size.
    pub fn earn(&mut self, size: u64) {
        let earned = size.saturating_mul(ALLOWANCE_PER_BYTE);
        self.limit = self.limit.saturating_add(earned);
    }

    fn spend(&mut self, size: u64) -> Result<()> {
        self.used = self.used.saturating_add(size);
        require_within("the unpacked device code", self.used, self.limit)
    }
}

struct Header {
    compression: Compression,
    size: u64,
    /// With the header. Version 1 does not state it.
    packed_size: Option<u64>,
    unpacked_size: u64,
}

impl Header {
    fn read(region: Region) -> Result<Self> {
        let bytes = region.read_start(LONGEST_HEADER)?;
        let mut fields = Fields::new(PART, &bytes);
        let _magic = fields.u32()?;
        let header_version = fields.u16()?;
        let method = fields.u16()?;
        let (packed_size, unpacked_size) = match header_version {
            1 => (None, fields.u32()?.into()),
            2 => (Some(fields.u32()?.into()), fields.u32()?.into()),
            3 => (Some(fields.u64()?), fields.u64()?),
            other => {
                return Err(Error::UnknownVersion {
                    format: PART,
                    version: other.into(),
                });
            }
        };
        let _hash = fields.u64()?;
        let method = match method {
            0 => Method::Zlib,
            1 => Method::Zstd,
            other => return Err(Error::damaged(format!("{other} is no compression method"))),
        };
        Ok(Self {
            compression: Compression {
                method,
                header_version,
            },
            size: (bytes.len() - fields.remaining()) as u64,
            packed_size,
            unpacked_size,
        })
    }
}

/// The plain bundle inside a compressed one. It must be read from front to back.
pub struct Unpacked<'a> {
    header: Header,
    stream: RefCell<Stream<'a>>,
}

impl<'a> Unpacked<'a> {
    /// Opens the compressed bundle at the start of the region.
    pub fn open(region: Region<'a>, allowance: &mut Allowance) -> Result<Self> {
        let header = Header::read(region)?;
        let packed = region.slice(PART, 0, header.packed_size.unwrap_or(region.size()))?;
        allowance.spend(header.unpacked_size)?;
        let stream = Stream {
            decoder: Decoder::new(header.compression.method, packed.after(header.size))?,
            kept: Vec::new(),
            kept_from: 0,
        };
        let stream = RefCell::new(stream);
        Ok(Self { header, stream })
    }

    pub fn compression(&self) -> Compression {
        self.header.compression
    }

    pub fn region(&self) -> Region<'_> {
        Region::whole(self, self.header.unpacked_size)
    }

    /// Checks that the stream is as long as it was said to be. Gives the size in the file.
    pub fn finish(self) -> Result<u64> {
        self.release_before(self.header.unpacked_size)?;
        let mut decoder = self.stream.into_inner().decoder;
        if decoder.copy(1, &mut io::sink())? != 0 {
            return Err(Error::damaged(format!("{PART} holds more than it says")));
        }
        let consumed = self.header.size + decoder.consumed();
        Ok(self.header.packed_size.unwrap_or(consumed))
    }
}

impl Source for Unpacked<'_> {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        let stream = &mut *self.stream.borrow_mut();
        let Some(start) = offset.checked_sub(stream.kept_from) else {
            return Err(Error::damaged("a bundle's entry lies inside its table"));
        };
        let end = start + buffer.len() as u64;
        require_within("the headers of a compressed image", end, READ_LIMIT)?;
        let missing = end.saturating_sub(stream.kept.len() as u64);
        stream.decoder.copy_exactly(missing, &mut stream.kept)?;
        stream.kept.read_at(start, buffer)
    }

    fn release_before(&self, offset: u64) -> Result<()> {
        let stream = &mut *self.stream.borrow_mut();
        let distance = offset.saturating_sub(stream.kept_from);
        let dropped = distance.min(stream.kept.len() as u64);
        stream.kept.drain(..dropped as usize);
        stream.kept_from += distance;
        let unseen = distance - dropped;
        stream.decoder.copy_exactly(unseen, &mut io::sink())
    }
}

struct Stream<'a> {
    decoder: Decoder<'a>,
    /// The latest output, and its offset.
    kept: Vec<u8>,
    kept_from: u64,
}

enum Decoder<'a> {
    Zlib(ZlibDecoder<BufReader<Packed<'a>>>),
    Zstd(Box<StreamingDecoder<BufReader<Packed<'a>>, FrameDecoder>>),
}

impl<'a> Decoder<'a> {
    fn new(method: Method, packed: Region<'a>) -> Result<Self> {
        let input = BufReader::new(Packed(packed));
        Ok(match method {
            Method::Zlib => Self::Zlib(ZlibDecoder::new(input)),
            Method::Zstd => Self::Zstd(Box::new(StreamingDecoder::new(input).map_err(broken)?)),
        })
    }

    /// Unpacks up to `count` bytes, and says how many there were.
    fn copy(&mut self, count: u64, output: &mut dyn io::Write) -> Result<u64> {
        let reader: &mut dyn Read = match self {
            Self::Zlib(decoder) => decoder,
            Self::Zstd(decoder) => decoder,
        };
        io::copy(&mut reader.take(count), output).map_err(broken)
    }

    fn copy_exactly(&mut self, count: u64, output: &mut dyn io::Write) -> Result<()> {
        if self.copy(count, output)? < count {
            return Err(Error::Truncated(PART));
        }
        Ok(())
    }

    fn consumed(&self) -> u64 {
        match self {
            Self::Zlib(decoder) => decoder.total_in(),
            Self::Zstd(stream) => stream.decoder.bytes_read_from_source(),
        }
    }
}

fn broken(cause: impl std::fmt::Display) -> Error {
    Error::damaged(format!("{PART} does not unpack ({cause})"))
}

/// The input that a decoder has yet to take.
struct Packed<'a>(Region<'a>);

impl Read for Packed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.size().min(buffer.len() as u64);
        let filled = self.0.fill(PART, &mut buffer[..count as usize]);
        filled.map_err(|error| io::Error::other(error.to_string()))?;
        self.0 = self.0.after(count);
        Ok(count as usize)
    }
}
