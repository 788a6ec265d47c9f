//! HIP's version, from the files that state it.

use std::fmt;

use bstr::ByteSlice;

use crate::base::{Path, text};
use crate::machine::Machine;

/// Real version files are under 1 KiB.
const READ_LIMIT: usize = 16 << 10;

/// What a version file says.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Version {
    pub major: u32,
    pub minor: u32,
    /// A build number, not ROCm's patch level.
    pub patch: Option<u64>,
    pub hash: Option<String>,
}

impl Version {
    /// Reads `KEY=value` lines, or the `#define KEY value` lines of `hip_version.h`.
    pub(crate) fn parse_file(bytes: &[u8]) -> Option<Self> {
        let content = text::decode(bytes)?;
        let field = |key: &str| {
            let lines = content.split(|byte| b"\r\n".contains(byte));
            lines.rev().find_map(|line| value_of(line, key))
        };
        let patch = field("HIP_VERSION_PATCH").and_then(text::leading_number);
        let hash = field("HIP_VERSION_GITHASH").filter(|hash| !hash.is_empty());
        Some(Self {
            major: text::parse(field("HIP_VERSION_MAJOR")?)?,
            minor: text::parse(field("HIP_VERSION_MINOR")?)?,
            patch: patch.map(u64::from),
            hash: hash.map(|hash| hash.to_str_lossy().into_owned()),
        })
    }

    /// Reads `major[.minor[.patch]]`, as `--hip-version` takes it.
    pub(crate) fn parse_dotted(dotted: &[u8]) -> Option<Self> {
        let mut fields = dotted.split_str(".");
        Some(Self {
            major: text::parse(fields.next()?)?,
            minor: fields.next().map_or(Some(0), text::parse)?,
            patch: fields.next().and_then(text::leading_number).map(u64::from),
            hash: None,
        })
    }

    pub(super) fn read(machine: &dyn Machine, file: &Path) -> Option<Self> {
        Self::parse_file(&machine.read_start(file, READ_LIMIT)?)
    }

    /// Major and minor, which are also the ROCm release's, except in TheRock.
    pub(crate) fn release(&self) -> (u32, u32) {
        (self.major, self.minor)
    }

    pub(crate) fn starts_with(&self, wanted: &[u64]) -> bool {
        [
            self.major.into(),
            self.minor.into(),
            self.patch.unwrap_or(0),
        ]
        .starts_with(wanted)
    }

    /// The form that hipcc and hipconfig print, where a missing field is 9999.
    pub(crate) fn long(&self) -> String {
        let patch = self.patch.unwrap_or(9999);
        let hash = self.hash.as_deref().unwrap_or("9999");
        format!("{}.{}.{patch}-{hash}", self.major, self.minor)
    }
}

/// The value that a line gives a key, without its comment and its quotes.
fn value_of<'a>(line: &'a [u8], key: &str) -> Option<&'a [u8]> {
    let line = line.trim_ascii();
    let rest = match line.strip_prefix(b"#define ") {
        Some(definition) => definition
            .strip_prefix(key.as_bytes())?
            .strip_prefix(b" ")?,
        None => {
            let after_key = line.strip_prefix(key.as_bytes())?;
            after_key.trim_ascii_start().strip_prefix(b"=")?
        }
    };
    let value = rest.split_str("#").next()?.trim_ascii();
    Some(value.trim_with(|character| character == '"'))
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "{}.{}.{}",
            self.major,
            self.minor,
            self.patch.unwrap_or(0)
        )
    }
}

#[cfg(test)]
mod tests {
    use super::Version;

    const PLAIN: &str = "HIP_VERSION_MAJOR=6\nHIP_VERSION_MINOR=2\n\
                         HIP_VERSION_PATCH=41134\nHIP_VERSION_GITHASH=65d1\n";

    #[test]
    fn files_as_they_really_come() {
        let utf16: Vec<u8> = format!("\u{feff}{PLAIN}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        for file in [
            PLAIN.into(),
            PLAIN.replace('\n', "\r\n").into(),
            PLAIN.replace('\n', "\n\n").into(),
            PLAIN.replace('=', " \t= ").into(),
            PLAIN.replace('\n', " # set by cmake\n").into(),
            PLAIN
                .replace("HIP_", "#define HIP_")
                .replace('=', " ")
                .replace("65d1", "\"65d1\"")
                .into(),
            format!("\u{feff}{PLAIN}# HIP_VERSION_MAJOR=9\nHIP_VERSION_MAJORS=9").into(),
            utf16,
        ] {
            assert_eq!(
                Version::parse_file(&file).unwrap().long(),
                "6.2.41134-65d1",
                "{file:?}"
            );
        }
    }

    #[test]
    fn only_major_and_minor_are_required() {
        let read =
            |file: String| Version::parse_file(file.as_bytes()).map(|version| version.long());
        assert_eq!(read(PLAIN.replace("65d1", "")).unwrap(), "6.2.41134-9999");
        assert_eq!(read(PLAIN.replace("PATCH", "X")).unwrap(), "6.2.9999-65d1");
        assert_eq!(read(PLAIN.replace("MINOR=2", "MINOR=two")), None);
    }
}
