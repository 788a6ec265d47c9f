//! Reads MessagePack, in which code objects and kpack archives describe themselves.

use serde::de::DeserializeOwned;

use super::error::{Error, Result};

/// Those formats nest five deep.
const DEPTH_LIMIT: usize = 32;

/// `part` names the bytes, for the error. What follows the first value is ignored.
pub(crate) fn parse<T: DeserializeOwned>(part: &str, bytes: &[u8]) -> Result<T> {
    let mut deserializer = rmp_serde::Deserializer::from_read_ref(bytes);
    deserializer.set_max_depth(DEPTH_LIMIT);
    let parsed = T::deserialize(&mut deserializer);
    parsed.map_err(|error| Error::damaged(format!("{part} cannot be read ({error})")))
}
