//! The form that parcels and answers share: a mark, a format number, and one gzip stream. The stream
//! holds the length of a header, the header in MessagePack, and the files whose sizes the header gives.

use std::io::{self, BufReader, BufWriter, Read, Write};

use flate2::Compression;
use flate2::bufread::GzDecoder;
use flate2::write::GzEncoder;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Raise this with every change to a header's fields.
const FORMAT: u32 = 2;

const HEADER_LIMIT: usize = 4 << 20;
/// The largest total size of one envelope's files, unpacked.
pub(super) const CONTENT_LIMIT: u64 = 2 << 30;

pub(super) type Mark = [u8; 16];

pub(super) struct Writer<W: Write>(GzEncoder<BufWriter<W>>);

pub(super) struct Reader<R: Read> {
    stream: GzDecoder<BufReader<R>>,
    room: u64,
}

impl<W: Write> Writer<W> {
    pub(super) fn start(out: W, mark: &Mark, header: &impl Serialize) -> io::Result<Self> {
        let mut out = BufWriter::new(out);
        out.write_all(mark)?;
        out.write_all(&FORMAT.to_le_bytes())?;
        let header = rmp_serde::to_vec(header).map_err(io::Error::other)?;
        if header.len() > HEADER_LIMIT {
            return Err(too_large("its header", HEADER_LIMIT as u64));
        }
        let mut stream = GzEncoder::new(out, Compression::fast());
        stream.write_all(&(header.len() as u32).to_le_bytes())?;
        stream.write_all(&header)?;
        Ok(Self(stream))
    }

    /// Fails unless the file has the size that the header has given.
    pub(super) fn add(&mut self, file: impl Read, size: u64) -> io::Result<()> {
        let mut file = BufReader::with_capacity(1 << 16, file.take(size + 1));
        if io::copy(&mut file, &mut self.0)? != size {
            return Err(io::Error::other("a file changed while it was packed"));
        }
        Ok(())
    }

    pub(super) fn finish(self) -> io::Result<()> {
        self.0.finish()?.flush()
    }
}

impl<R: Read> Reader<R> {
    /// Another format gives an error of the kind `Unsupported`.
    pub(super) fn start<H: DeserializeOwned>(input: R, mark: &Mark) -> io::Result<(Self, H)> {
        let mut input = BufReader::new(input);
        if read_array(&mut input).ok() != Some(*mark) {
            return Err(damaged("it does not start with hipshim's mark"));
        }
        let format = u32::from_le_bytes(read_array(&mut input)?);
        if format != FORMAT {
            let cause = format!("its format is {format}, and ours is {FORMAT}");
            return Err(io::Error::new(io::ErrorKind::Unsupported, cause));
        }
        let mut stream = GzDecoder::new(input);
        let length = u32::from_le_bytes(read_array(&mut stream)?) as usize;
        if length > HEADER_LIMIT {
            return Err(too_large("its header", HEADER_LIMIT as u64));
        }
        let mut header = vec![0; length];
        stream.read_exact(&mut header)?;
        let header = rmp_serde::from_slice(&header).map_err(damaged)?;
        Ok((
            Self {
                stream,
                room: CONTENT_LIMIT,
            },
            header,
        ))
    }

    pub(super) fn copy(&mut self, size: u64, mut out: impl Write) -> io::Result<()> {
        let room = self.room.checked_sub(size);
        self.room = room.ok_or_else(|| too_large("its content", CONTENT_LIMIT))?;
        if io::copy(&mut (&mut self.stream).take(size), &mut out)? != size {
            return Err(damaged("it is cut short"));
        }
        Ok(())
    }

    /// gzip's checksum is verified only here, so nothing that was read may be used until this succeeds.
    pub(super) fn finish(mut self) -> io::Result<()> {
        let in_stream = self.stream.read(&mut [0])?;
        match in_stream + self.stream.get_mut().read(&mut [0])? {
            0 => Ok(()),
            _ => Err(damaged("it holds more than its header lists")),
        }
    }
}

pub(super) fn too_large(what: &str, limit: u64) -> io::Error {
    damaged(format!("{what} is larger than {} MiB", limit >> 20))
}

pub(super) fn damaged(cause: impl ToString) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, cause.to_string())
}

fn read_array<const N: usize>(input: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    input.read_exact(&mut bytes).map(|()| bytes)
}
