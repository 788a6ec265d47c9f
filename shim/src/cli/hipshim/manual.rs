//! `hipshim man`: manual pages, made from the same texts as `--help`.

use std::io;

use clap::{Command, ValueEnum};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use crate::backend::invoked_as::InvokedAs;
use crate::backend::vendor::DEFAULT_PLATFORM;
use crate::base::{Diagnostic, Result};
use crate::cli::hipconfig;

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Page {
    Hipshim,
    Hipcc,
    Hipcxx,
    Hipconfig,
}

pub(super) fn render(page: Page, hipshim: Command) -> Result<Vec<u8>> {
    let (name, about) = match page {
        Page::Hipshim => (
            "hipshim",
            "show, check and pin the ROCm install that hipcc uses",
        ),
        Page::Hipcc => ("hipcc", "compile and link HIP programs"),
        Page::Hipcxx => ("hipcxx", "clang++ with hipshim's detection of ROCm"),
        Page::Hipconfig => ("hipconfig", "print facts about the HIP install"),
    };
    let body = match page {
        Page::Hipshim => subcommand_help(hipshim),
        Page::Hipcc => (DEFAULT_PLATFORM.options)(InvokedAs::Hipcc),
        Page::Hipcxx => (DEFAULT_PLATFORM.options)(InvokedAs::Hipcxx),
        Page::Hipconfig => hipconfig::usage(),
    };
    let command = Command::new(name)
        .about(about)
        .version(env!("CARGO_PKG_VERSION"));
    typeset(command, body).map_err(|error| Diagnostic::cannot("write the manual of", name, error))
}

fn subcommand_help(hipshim: Command) -> String {
    let mut hipshim = hipshim.disable_help_subcommand(true);
    hipshim.build();
    let help_of = |command: &mut Command| command.render_help().to_string();
    let texts: Vec<String> = hipshim.get_subcommands_mut().map(help_of).collect();
    texts.join("\n\n")
}

fn typeset(command: Command, body: String) -> io::Result<Vec<u8>> {
    let mut description = Roff::new();
    description.control("SH", ["DESCRIPTION"]);
    // The body keeps its own line breaks.
    description.control("nf", []);
    description.text([roman(body)]);
    description.control("fi", []);

    let man = Man::new(command).source("hipshim");
    let mut page = Vec::new();
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    description.to_writer(&mut page)?;
    Ok(page)
}
