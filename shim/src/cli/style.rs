//! The colours of reports. They are left out on the way to anything but a terminal.

use anstyle::{AnsiColor, Style};

pub(super) const BAD: Style = AnsiColor::Red.on_default().bold();
pub(super) const GOOD: Style = AnsiColor::Green.on_default().bold();
pub(super) const NOTABLE: Style = AnsiColor::Yellow.on_default().bold();
