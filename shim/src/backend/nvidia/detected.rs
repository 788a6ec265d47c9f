//! One command for `HIP_PLATFORM=nvidia`, with the install that was found for it.

use super::install::Install;
use super::invocation::Invocation;
use crate::backend::detected::Detected;

pub(crate) type Nvidia<'a> = Detected<'a, Invocation, Install>;
