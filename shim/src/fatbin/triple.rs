//! Whose device code an entry is, by its triple, and for which target.

use bstr::ByteSlice;

use super::error::{Error, Result};

const LONGEST_TARGET: usize = 128;

/// Prefixes of the other vendors' architectures for which clang also compiles HIP.
const FOREIGN_ARCHITECTURES: [&str; 2] = ["nvptx", "spirv"];

/// What follows AMD's triple, whatever its architecture: `amdgcn`, `amdgpu9.0a` or `spirv64`.
/// `None` for another vendor's. A triple that is neither may well be AMD's next, so it is an error.
pub(super) fn after_amd_triple(text: &[u8]) -> Result<Option<&[u8]>> {
    let (architecture, rest) = text.split_once_str("-").unwrap_or((text, b""));
    if let Some(rest) = rest.strip_prefix(b"amd-amdhsa") {
        return Ok(Some(rest));
    }
    let is_foreign = |start: &&str| architecture.starts_with_str(start);
    if FOREIGN_ARCHITECTURES.iter().any(is_foreign) {
        return Ok(None);
    }
    Err(Error::unknown("device code for", text))
}

/// The target in `amdgcn-amd-amdhsa--gfx90a:xnack+`. `None` for another vendor's triple.
pub(super) fn target_after_triple(text: &[u8]) -> Result<Option<String>> {
    let Some(rest) = after_amd_triple(text)? else {
        return Ok(None);
    };
    // The triple's fourth part may be empty, "unknown", or left out with its dash.
    let separators: [&[u8]; 3] = [b"--", b"-unknown-", b"-"];
    let target = separators.iter().find_map(|it| rest.strip_prefix(*it));
    checked_target(target.unwrap_or_default()).map(Some)
}

/// A target goes on to command lines and screens, so it must be a plain word.
pub(crate) fn checked_target(text: &[u8]) -> Result<String> {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b":+-_".contains(byte);
    if text.is_empty() || text.len() > LONGEST_TARGET || !text.iter().all(is_plain) {
        return Err(Error::damaged("device code has no readable target"));
    }
    Ok(text.to_str_lossy().into_owned())
}
