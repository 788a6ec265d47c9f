//! Shell scripts and module files.
//!
//! A shell script sets every variable. A module file leaves out the variables that follow from
//! `ROCM_PATH`, since they would still name this install after a later module has changed
//! `ROCM_PATH`. It refuses to load if such a variable already names another install.

use bstr::{BString, ByteSlice};

use super::escape;
use super::format::{TITLE, fill};
use super::pins::Pins;
use crate::machine::{pinned, vars};

/// One language's templates.
pub(super) struct Language {
    header: &'static str,
    module: Option<Module>,
    /// Writes the help text, whose first line is its summary.
    help: fn(&[String]) -> Vec<BString>,
    quote: fn(&[u8]) -> Vec<u8>,
    set: &'static str,
    prepend: &'static str,
}

/// The templates that only module files need.
struct Module {
    /// Declares an empty list of the install's directories.
    own_dirs: &'static str,
    own_dir: &'static str,
    rivals: &'static str,
    /// Code that checks the variables in `rivals` against `own_dirs`, and defines the function `pin`.
    logic: &'static str,
    /// Keeps ROCm's own modules out, as far as the module system can.
    conflict: &'static str,
}

/// Variables besides `pinned::PARTS` that could name another install.
const FURTHER_RIVALS: [&str; 3] = [
    vars::DEVICE_LIB_PATH,
    vars::ROCM_HOME,
    vars::HIPSHIM_PINNED_ROCM_PATH,
];

// No `prepend` adds a separator to an empty list: an empty entry would mean the current directory.

pub(super) const SH: Language = Language {
    header: "# TITLE",
    module: None,
    help: as_comments,
    quote: escape::sh,
    set: "export NAME=VALUE",
    prepend: r#"export NAME=VALUE"${NAME:+:$NAME}""#,
};

pub(super) const FISH: Language = Language {
    header: "# TITLE",
    module: None,
    help: as_comments,
    quote: escape::fish,
    set: "set -gx NAME VALUE",
    prepend: "set -gx NAME VALUE (string match -rv '^$' -- $NAME)",
};

pub(super) const POWERSHELL: Language = Language {
    header: "# TITLE",
    module: None,
    help: as_comments,
    quote: escape::powershell,
    set: "$env:NAME = VALUE",
    prepend: "$env:NAME = @(VALUE, $env:NAME).Where({ $_ }) -join [IO.Path]::PathSeparator",
};

pub(super) const LMOD: Language = Language {
    header: "-- TITLE",
    module: Some(Module {
        own_dirs: "local own_dirs = {}",
        own_dir: "own_dirs[VALUE] = true",
        rivals: "local rivals = VALUE\n",
        logic: include_str!("module.lua"),
        conflict: r#"conflict("hip", "rocm")"#,
    }),
    help: lua_help,
    quote: escape::lua,
    set: r#"pin("NAME", VALUE)"#,
    prepend: r#"prepend_path("NAME", VALUE)"#,
};

pub(super) const TCL: Language = Language {
    header: "#%Module1.0\n# TITLE",
    module: Some(Module {
        own_dirs: "set own_dirs {}",
        own_dir: "lappend own_dirs VALUE",
        rivals: "set rivals VALUE\n",
        logic: include_str!("module.tcl"),
        conflict: "if {[has conflict]} {conflict hip rocm}",
    }),
    help: tcl_help,
    quote: escape::tcl,
    set: "pin NAME VALUE",
    prepend: "prepend-path NAME VALUE",
};

impl Language {
    pub(super) fn write(&self, pins: &Pins) -> Vec<BString> {
        let mut lines = vec![self.header.replace("TITLE", TITLE).into()];
        let is_set = |name: &str| self.module.is_none() || !pins.implied.contains(&name);
        if let Some(module) = &self.module {
            lines.extend(self.module_logic(module, pins));
        }
        if !pins.help.is_empty() {
            lines.extend((self.help)(&pins.help));
        }
        let platform = (self.quote)(pins.platform.name.as_bytes());
        lines.push(fill(self.set, vars::HIP_PLATFORM, &platform));
        for (name, path) in pins.variables.iter().filter(|it| is_set(it.0)) {
            let path = (self.quote)(path.text());
            lines.push(fill(self.set, name, &path));
            if pinned::PARTS.contains(name) {
                lines.push(fill(self.set, &pinned::record_of(name), &path));
            }
        }
        for (name, value) in pins.values.iter().filter(|it| is_set(it.0)) {
            lines.push(fill(self.set, name, &(self.quote)(value)));
        }
        for (name, path) in &pins.prepended {
            lines.push(fill(self.prepend, name, &(self.quote)(path.text())));
        }
        lines
    }

    fn module_logic(&self, module: &Module, pins: &Pins) -> Vec<BString> {
        let with = |template: &str, value: &[u8]| fill(template, "", &(self.quote)(value));
        let mut lines = vec![module.own_dirs.into()];
        let dirs = pins.own_dirs.iter();
        let is_writable = |it: &&BString| it.is_utf8() && !it.iter().any(u8::is_ascii_control);
        lines.extend(dirs.filter(is_writable).map(|it| with(module.own_dir, it)));
        let rivals = [pinned::PARTS.as_slice(), &FURTHER_RIVALS].concat();
        lines.push(with(module.rivals, rivals.join(" ").as_bytes()));
        lines.push(module.logic.into());
        let names_a_part =
            |name: &&str| pinned::PARTS.contains(name) && !pins.implied.contains(name);
        if pins.variables.iter().any(|it| names_a_part(&it.0)) {
            lines.push(module.conflict.into());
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
