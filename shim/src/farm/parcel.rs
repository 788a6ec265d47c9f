//! One job, with every file that it reads.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};

use bstr::BString;
use serde::{Deserialize, Serialize};

use super::envelope::{CONTENT_LIMIT, Mark, Reader, Writer, damaged, too_large};

const MARK: &Mark = b"hipshim parcel\n\0";

/// The largest size of a parcel file, after compression.
pub(crate) const SIZE_LIMIT: u64 = 512 << 20;
const FILE_LIMIT: usize = 50_000;

/// The header of a parcel.
#[derive(Serialize, Deserialize)]
pub(crate) struct Order {
    /// The sender's version.
    pub hipshim: String,
    /// Makes every parcel unique, so that a server's cache cannot replay a worker's fault.
    pub salt: u64,
    /// The program's path on the sender.
    pub program: BString,
    /// The program's [`super::identity`].
    pub identity: String,
    pub arguments: Vec<Argument>,
    pub files: Vec<Packed>,
}

/// An argument of the job. For every kind but `Text`, the worker fills in a path of its own.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Argument {
    Text(BString),
    /// An option, which may be empty, with the path of a file joined to it.
    File(BString, usize),
    Output,
    DependencyFile,
    /// The virtual file system map that gives each file the names that it has on the sender.
    NameMap,
}

/// A file of a parcel.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Packed {
    /// The file's names, as the job spells them. They are never used as paths on the worker's disk.
    pub names: Vec<String>,
    pub size: u64,
}

impl Order {
    /// `sources` has the path of each of its files.
    pub(crate) fn pack(&self, sources: &[PathBuf], out: impl Write) -> io::Result<()> {
        self.check()?;
        let mut writer = Writer::start(out, MARK, self)?;
        for (file, source) in self.files.iter().zip(sources) {
            writer.add(File::open(source)?, file.size)?;
        }
        writer.finish()
    }

    /// `create` opens the destination of the file with a given index.
    pub(crate) fn unpack<W: Write>(
        input: impl Read,
        mut create: impl FnMut(usize) -> io::Result<W>,
    ) -> io::Result<Self> {
        let (mut reader, order) = Reader::start::<Self>(input, MARK)?;
        order.check()?;
        for (number, file) in order.files.iter().enumerate() {
            reader.copy(file.size, create(number)?)?;
        }
        reader.finish().map(|()| order)
    }

    fn check(&self) -> io::Result<()> {
        let size = self
            .files
            .iter()
            .fold(0, |sum: u64, file| sum.saturating_add(file.size));
        let is_dangling =
            |it: &Argument| matches!(it, Argument::File(_, number) if *number >= self.files.len());
        if size > CONTENT_LIMIT {
            Err(too_large("its content", CONTENT_LIMIT))
        } else if self.files.len() > FILE_LIMIT {
            Err(damaged(format!("it has more than {FILE_LIMIT} files")))
        } else if self.arguments.iter().any(is_dangling) {
            Err(damaged("an argument names a file that it lacks"))
        } else {
            Ok(())
        }
    }
}

/// Resolves a name as clang's virtual file system does: `..` removes the previous component, even a symlink.
pub(crate) fn by_its_text(name: &str, current_dir: &Path) -> PathBuf {
    let mut path = PathBuf::new();
    for component in current_dir.join(name).components() {
        match component {
            Component::ParentDir => drop(path.pop()),
            other => path.push(other),
        }
    }
    path
}

#[cfg(test)]
mod tests {
    use super::*;

    fn order(size: u64) -> Order {
        Order {
            hipshim: "1".into(),
            salt: 0,
            program: "clang".into(),
            identity: "id".into(),
            arguments: vec![Argument::File("".into(), 0), Argument::Output],
            files: vec![Packed {
                names: vec!["../k.hip".into()],
                size,
            }],
        }
    }

    fn packed(order: &Order, content: &[u8]) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut writer = Writer::start(&mut bytes, MARK, order).unwrap();
        writer.add(content, content.len() as u64).unwrap();
        writer.finish().unwrap();
        bytes
    }

    fn content_of(parcel: &[u8]) -> io::Result<Vec<u8>> {
        let file = tempfile::NamedTempFile::new()?;
        Order::unpack(parcel, |_| file.reopen())?;
        std::fs::read(file)
    }

    #[test]
    fn no_cut_or_flipped_bit_gives_other_content() {
        let whole = packed(&order(6), b"kernel");
        assert_eq!(content_of(&whole).unwrap(), b"kernel");
        for place in 0..whole.len() {
            assert!(content_of(&whole[..place]).is_err(), "cut at {place}");
            let mut flipped = whole.clone();
            flipped[place] ^= 1 << (place % 8);
            // gzip's own header has fields that mean nothing to us.
            assert!(
                content_of(&flipped).ok().is_none_or(|it| it == b"kernel"),
                "byte {place}"
            );
        }
    }

    #[test]
    fn a_header_that_does_not_fit_is_refused_before_any_file_is_made() {
        let mut dangling = order(6);
        dangling.arguments.push(Argument::File("".into(), 1));
        for (order, cause) in [
            (order(u64::MAX), "larger than 2048 MiB"),
            (dangling, "a file that it lacks"),
        ] {
            let refusal = Order::unpack::<Vec<u8>>(&*packed(&order, b"kernel"), |_| unreachable!());
            assert!(refusal.err().unwrap().to_string().contains(cause));
        }
        assert!(content_of(&packed(&order(5), b"kernel")).is_err());
    }
}
