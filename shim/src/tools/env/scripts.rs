//! Shell scripts and module files, which differ only in their spelling.

use bstr::BString;

use super::escape;
use super::format::{TITLE, fill};
use super::pins::Pins;
use crate::machine::{pinned, vars};

/// One language's templates.
pub(super) struct Language {
    header: &'static str,
    /// Writes the help text, whose first line is its summary.
    help: fn(&[String]) -> Vec<BString>,
    quote: fn(&[u8]) -> Vec<u8>,
    set: &'static str,
    prepend: &'static str,
}

// No `prepend` adds a separator to an empty list: an empty entry would mean the current directory.

pub(super) const SH: Language = Language {
    header: "# TITLE",
    help: as_comments,
    quote: escape::sh,
    set: "export NAME=VALUE",
    prepend: r#"export NAME=VALUE"${NAME:+:$NAME}""#,
};

pub(super) const FISH: Language = Language {
    header: "# TITLE",
    help: as_comments,
    quote: escape::fish,
    set: "set -gx NAME VALUE",
    prepend: "set -gx NAME VALUE (string match -rv '^$' -- $NAME)",
};

pub(super) const POWERSHELL: Language = Language {
    header: "# TITLE",
    help: as_comments,
    quote: escape::powershell,
    set: "$env:NAME = VALUE",
    prepend: "$env:NAME = @(VALUE, $env:NAME).Where({ $_ }) -join [IO.Path]::PathSeparator",
};

pub(super) const LMOD: Language = Language {
    header: include_str!("module.lua"),
    help: lua_help,
    quote: escape::lua,
    set: r#"pin("NAME", VALUE)"#,
    prepend: r#"prepend_path("NAME", VALUE)"#,
};

pub(super) const TCL: Language = Language {
    header: include_str!("module.tcl"),
    help: tcl_help,
    quote: escape::tcl,
    set: "pin NAME VALUE",
    prepend: "prepend-path NAME VALUE",
};

impl Language {
    pub(super) fn write(&self, pins: &Pins) -> Vec<BString> {
        let mut lines = vec![self.header.replace("TITLE", TITLE).into()];
        if !pins.help.is_empty() {
            lines.extend((self.help)(&pins.help));
        }
        let platform = (self.quote)(pins.platform.name.as_bytes());
        lines.push(fill(self.set, vars::HIP_PLATFORM, &platform));
        for (name, path) in &pins.variables {
            let path = (self.quote)(path.text());
            lines.push(fill(self.set, name, &path));
            if pinned::PARTS.contains(name) {
                lines.push(fill(self.set, &pinned::record_of(name), &path));
            }
        }
        for (name, value) in &pins.values {
            lines.push(fill(self.set, name, &(self.quote)(value)));
        }
        for (name, path) in &pins.prepended {
            lines.push(fill(self.prepend, name, &(self.quote)(path.text())));
        }
        lines
    }
}

fn as_comments(help: &[String]) -> Vec<BString> {
    help.iter().map(|line| format!("# {line}").into()).collect()
}

fn lua_help(help: &[String]) -> Vec<BString> {
    let call = |function: &str, line: &String| {
        fill("NAME(VALUE)", function, &escape::lua(line.as_bytes()))
    };
    let mut lines = vec![call("whatis", &help[0])];
    lines.extend(help.iter().map(|line| call("help", line)));
    lines
}

fn tcl_help(help: &[String]) -> Vec<BString> {
    let call =
        |command: &str, line: &String| fill("NAME VALUE", command, &escape::tcl(line.as_bytes()));
    let mut lines = vec![
        call("module-whatis", &help[0]),
        "proc ModulesHelp {} {".into(),
    ];
    lines.extend(help.iter().map(|line| call("    puts stderr", line)));
    lines.push("}".into());
    lines
}
