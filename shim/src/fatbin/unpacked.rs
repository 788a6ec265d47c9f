//! One zlib or zstd stream. It is unpacked as it is read, and only the part in use is kept.

use std::cell::RefCell;
use std::io::{self, BufReader, Read};

use flate2::bufread::ZlibDecoder;
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder, StreamingDecoder};

use super::contents::Method;
use super::error::{Error, Result, require_within};
use super::region::{READ_LIMIT, Region, Source};

const PART: &str = "compressed device code";

/// The size that any file may unpack to, and the extra allowance for each byte of the file.
const BASE_ALLOWANCE: u64 = 256 << 20;
const ALLOWANCE_PER_BYTE: u64 = 500;

/// zstd's decoder gives out nothing until it has filled its window, which may be this large.
const LARGEST_WINDOW: u64 = 128 << 20;
/// An empty block that is marked as a frame's last, and room for the frame's checksum.
const END_OF_FRAME: [u8; 7] = [1, 0, 0, 0, 0, 0, 0];

/// How many bytes one file's contents may unpack to in total. It bounds the time of a decompression bomb.
pub(crate) struct UnpackBudget {
    limit: u64,
    used: u64,
}

impl UnpackBudget {
    pub(crate) fn new() -> Self {
        Self {
            limit: BASE_ALLOWANCE,
            used: 0,
        }
    }

    /// Raises the limit for a file or an archive member of this size.
    pub(crate) fn earn(&mut self, size: u64) {
        let earned = size.saturating_mul(ALLOWANCE_PER_BYTE);
        self.limit = self.limit.saturating_add(earned);
    }

    pub(crate) fn spend(&mut self, size: u64) -> Result<()> {
        self.used = self.used.saturating_add(size);
        require_within("the unpacked device code", self.used, self.limit)
    }
}

/// The unpacked contents of a stream. They must be read from front to back.
pub(crate) struct Unpacked<'a> {
    size: u64,
    stream: RefCell<Stream<'a>>,
}

impl<'a> Unpacked<'a> {
    /// `size` is what the stream is said to unpack to.
    pub(crate) fn open(
        method: Method,
        packed: Region<'a>,
        size: u64,
        budget: &mut UnpackBudget,
    ) -> Result<Self> {
        budget.spend(size)?;
        Ok(Self::with(Decoder::new(method, packed)?, size))
    }

    /// Like `open`, for a reader that goes no further than `end` and does not finish the stream.
    pub(super) fn open_start(
        method: Method,
        packed: Region<'a>,
        (size, end): (u64, u64),
        budget: &mut UnpackBudget,
    ) -> Result<Self> {
        budget.spend(end.min(size))?;
        let decoder = match method {
            Method::Zstd if end <= LARGEST_WINDOW => Decoder::for_start(packed, end)?,
            _ => Decoder::new(method, packed)?,
        };
        Ok(Self::with(decoder, size))
    }

    fn with(decoder: Decoder<'a>, size: u64) -> Self {
        let stream = RefCell::new(Stream {
            decoder,
            kept: Vec::new(),
            kept_from: 0,
        });
        Self { size, stream }
    }

    pub(crate) fn region(&self) -> Region<'_> {
        Region::whole(self, self.size)
    }

    /// Checks that the stream is as long as it was said to be. Gives its packed size.
    pub(crate) fn finish(self) -> Result<u64> {
        self.release_before(self.size)?;
        let mut decoder = self.stream.into_inner().decoder;
        if decoder.copy(1, &mut io::sink())? != 0 {
            return Err(Error::damaged(format!("{PART} holds more than it says")));
        }
        Ok(decoder.consumed())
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
    Zlib(Box<ZlibDecoder<BufReader<Packed<'a>>>>),
    Zstd(Box<StreamingDecoder<BufReader<Packed<'a>>, FrameDecoder>>),
    /// A decoder from `for_start`, which has already unpacked all that will be read.
    ZstdStart(Box<FrameDecoder>),
}

impl<'a> Decoder<'a> {
    fn new(method: Method, packed: Region<'a>) -> Result<Self> {
        let input = BufReader::new(Packed(packed));
        Ok(match method {
            Method::Zlib => Self::Zlib(Box::new(ZlibDecoder::new(input))),
            Method::Zstd => Self::Zstd(Box::new(StreamingDecoder::new(input).map_err(broken)?)),
        })
    }

    /// Ends the frame early, so that the decoder gives out its window.
    fn for_start(packed: Region<'a>, end: u64) -> Result<Self> {
        let mut input = BufReader::new(Packed(packed));
        let mut decoder = Box::new(FrameDecoder::new());
        decoder.init(&mut input).map_err(broken)?;
        let enough = BlockDecodingStrategy::UptoBytes(end as usize);
        let is_whole = decoder.decode_blocks(&mut input, enough).map_err(broken)?;
        if !is_whole {
            let all = BlockDecodingStrategy::All;
            decoder
                .decode_blocks(END_OF_FRAME.as_slice(), all)
                .map_err(broken)?;
        }
        Ok(Self::ZstdStart(decoder))
    }

    /// Unpacks up to `count` bytes, and says how many there were.
    fn copy(&mut self, count: u64, output: &mut dyn io::Write) -> Result<u64> {
        let reader: &mut dyn Read = match self {
            Self::Zlib(decoder) => decoder,
            Self::Zstd(decoder) => decoder,
            Self::ZstdStart(decoder) => decoder,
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
            Self::ZstdStart(decoder) => decoder.bytes_read_from_source(),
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
