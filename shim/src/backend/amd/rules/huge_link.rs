//! Moves gigabytes of device code out from between the host's code and its data, which must stay
//! within 2 GiB of each other.

use super::context::Context;
use crate::base::Result;
use crate::cmdline::{Edit, Place};

pub(super) fn edits(context: &Context) -> Result<Vec<Edit>> {
    let Some(script) = context.facts.linker_script.clone().transpose()? else {
        return Ok(Vec::new());
    };
    let why = "with this much device code before the host's data, relocations would overflow";
    Ok(vec![
        Place::Back.repair(["-T".into(), script.to_word()], why),
    ])
}
