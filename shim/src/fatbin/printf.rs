//! Tells which kind of printf relocatable device code was compiled for. All objects of a link must agree.

use bstr::ByteSlice;

use super::error::Result;
use super::file::Input;
use crate::base::Path;

/// A flag that every module has. Bitcode stores it as plain bytes, with the value straight after the name.
const FLAG: &[u8] = b"amdgpu_printf_kind";
const UNBUFFERED: &[u8] = b"hostcall";

const PIECE_SIZE: u64 = 1 << 16;

/// False if the flag cannot be seen, as in compressed code.
pub(crate) fn is_surely_unbuffered(path: &Path) -> Result<bool> {
    let Some(input) = Input::open(path)? else {
        return Ok(false);
    };
    let overlap = (FLAG.len() + UNBUFFERED.len()) as u64;
    let mut rest = input.region();
    while rest.size() > 0 {
        let piece = rest.read_start(PIECE_SIZE + overlap)?;
        if let Some(start) = piece.find(FLAG).filter(|at| (*at as u64) < PIECE_SIZE) {
            return Ok(piece[start + FLAG.len()..].starts_with(UNBUFFERED));
        }
        rest = rest.after(PIECE_SIZE);
    }
    Ok(false)
}
