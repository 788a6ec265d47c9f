//! Why a file could not be read.

use std::{fmt, io};

use bstr::BString;
use bytesize::ByteSize;

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Its text is a cause, to follow words such as "cannot read 'FILE': ".
#[derive(Debug)]
pub(crate) enum Error {
    Io(io::Error),
    /// The named part reaches past the end of what holds it.
    Truncated(&'static str),
    Damaged(String),
    /// The named part is over one of our limits.
    TooLarge {
        part: &'static str,
        size: u64,
        limit: u64,
    },
    UnknownVersion {
        format: &'static str,
        version: u32,
    },
    /// An unknown name, perhaps from a later toolchain. `what` says what kind of thing it names.
    UnknownName {
        what: &'static str,
        name: String,
    },
    /// The host's code shows that there is device code, but that is nowhere to be found.
    Hidden,
    /// AMD's kpack tool moved the device code to archives of its own.
    Kpack,
    InMember(BString, Box<Error>),
    /// In another file, which this one refers to.
    InFile(BString, Box<Error>),
}

const LONGEST_NAME_SHOWN: usize = 100;

impl Error {
    pub(crate) fn unknown(what: &'static str, name: &[u8]) -> Self {
        let shown = &name[..name.len().min(LONGEST_NAME_SHOWN)];
        let name = shown.escape_ascii().to_string();
        Self::UnknownName { what, name }
    }

    pub(crate) fn damaged(cause: impl fmt::Display) -> Self {
        Self::Damaged(cause.to_string())
    }
}

/// Fails unless `size` is within the limit.
pub(crate) fn require_within(part: &'static str, size: u64, limit: u64) -> Result<()> {
    if size > limit {
        return Err(Error::TooLarge { part, size, limit });
    }
    Ok(())
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io(error) => error.fmt(formatter),
            Self::Truncated(part) => {
                write!(formatter, "{part} is cut short, or its size is wrong")
            }
            Self::Damaged(cause) => write!(formatter, "it is damaged: {cause}"),
            Self::TooLarge { part, size, limit } => {
                let (size, limit) = (ByteSize(*size), ByteSize(*limit));
                write!(formatter, "{part} takes {size}, over the limit of {limit}")
            }
            Self::UnknownVersion { format, version } => write!(
                formatter,
                "it has {format} of version {version}, which this hipshim does not know"
            ),
            Self::UnknownName { what, name } => write!(
                formatter,
                "it has {what} '{name}', which this hipshim does not know"
            ),
            Self::Hidden => formatter
                .write_str("it has device code in a place or form that this hipshim does not know"),
            Self::Kpack => formatter.write_str("its device code is in kpack archives"),
            Self::InFile(name, error) => write!(formatter, "in '{name}', {error}"),
            Self::InMember(name, error) => write!(formatter, "in member '{name}', {error}"),
        }
    }
}
