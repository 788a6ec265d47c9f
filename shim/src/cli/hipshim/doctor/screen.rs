//! The doctor's text. Its colours are left out on the way to anything but a terminal.

use anstyle::{AnsiColor, Style};

use crate::backend::toolchain::findings::Findings;
use crate::backend::toolchain::parts::Parts;
use crate::base::diagnostic::Diagnostic;

pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const NOTABLE: Style = AnsiColor::Yellow.on_default().bold();

pub fn render(parts: Option<&Parts>, findings: &Findings, built_for: Option<&[String]>) -> String {
    let mut text = String::new();
    if let Some(parts) = parts {
        let gpus = match findings.gpus.as_slice() {
            [] => "none".to_owned(),
            gpus => gpus.join(", "),
        };
        text += &format!("{parts}  GPUs       {gpus}\n");
        if !parts.has_host_compiler() {
            let library = findings.host_library.as_deref().unwrap_or("not found");
            text += &format!("  host C++   {library}\n");
        }
    }
    for remark in &findings.remarks {
        text += &paragraph(NOTABLE, "note:", remark);
    }
    for problem in &findings.problems {
        text += &paragraph(BAD, "problem:", problem);
    }
    text += &match built_for {
        Some(targets) => {
            let targets = targets.join(", ");
            format!("\n{GOOD}OK:{GOOD:#} a kernel compiles and links for {targets}\n")
        }
        None => format!("\n{BAD}FAILED:{BAD:#} a HIP program cannot be built\n"),
    };
    text
}

pub fn paragraph(style: Style, label: &str, diagnostic: &Diagnostic) -> String {
    let mut text = format!("\n{style}{label}{style:#} {}\n", diagnostic.message);
    for note in &diagnostic.notes {
        text += &format!("    {note}\n");
    }
    if let Some(fix) = &diagnostic.fix {
        text += &format!("    {GOOD}fix:{GOOD:#} {fix}\n");
    }
    text
}
