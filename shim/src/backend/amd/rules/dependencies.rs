//! Says that the dependencies will be completed. The plan's steps do that.

use bstr::BString;

use super::context::Context;
use crate::base::diagnostic::Result;
use crate::cmdline::edit::{Edit, Place};

pub fn note(context: &Context) -> Result<Vec<Edit>> {
    let why = "clang lists only what the host pass reads, so the device passes' headers are added";
    let note = |_| Place::Back.put::<BString>([], why).repair();
    Ok(context.survey.dependency_listing.iter().map(note).collect())
}
