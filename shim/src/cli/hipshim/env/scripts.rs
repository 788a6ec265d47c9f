//! Shell scripts and module files, which differ only in their spelling.

use bstr::BString;

use super::escape;
use super::format::{TITLE, fill};
use super::pins::Pins;
use crate::base::vars;

/// One language's templates.
pub struct Script {
    header: &'static str,
    quote: fn(&[u8]) -> Vec<u8>,
    set: &'static str,
    prepend: &'static str,
}

// No `prepend` adds a separator to an empty list: an empty entry would mean the current folder.

pub const SH: Script = Script {
    header: "# TITLE",
    quote: escape::sh,
    set: "export NAME=VALUE",
    prepend: r#"export NAME=VALUE"${NAME:+:$NAME}""#,
};

pub const FISH: Script = Script {
    header: "# TITLE",
    quote: escape::fish,
    set: "set -gx NAME VALUE",
    prepend: "set -gx NAME VALUE (string match -rv '^$' -- $NAME)",
};

pub const POWERSHELL: Script = Script {
    header: "# TITLE",
    quote: escape::powershell,
    set: "$env:NAME = VALUE",
    prepend: "$env:NAME = @(VALUE, $env:NAME).Where({ $_ }) -join [IO.Path]::PathSeparator",
};

pub const LMOD: Script = Script {
    header: "-- TITLE\nfamily(\"hipshim\")",
    quote: escape::lua,
    set: r#"setenv("NAME", VALUE)"#,
    prepend: r#"prepend_path("NAME", VALUE)"#,
};

pub const TCL: Script = Script {
    header: "#%Module1.0\n# TITLE",
    quote: escape::tcl,
    set: "setenv NAME VALUE",
    prepend: "prepend-path NAME VALUE",
};

impl Script {
    pub fn write(&self, pins: &Pins) -> Vec<BString> {
        let mut lines = vec![self.header.replace("TITLE", TITLE).into()];
        lines.push(fill(self.set, vars::HIP_PLATFORM, &(self.quote)(b"amd")));
        for (name, path) in &pins.variables {
            lines.push(fill(self.set, name, &(self.quote)(path.text())));
        }
        for (name, path) in &pins.prepended {
            lines.push(fill(self.prepend, name, &(self.quote)(path.text())));
        }
        lines
    }
}
