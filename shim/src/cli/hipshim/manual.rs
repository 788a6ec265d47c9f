//! `hipshim man`: manual pages, made from the same texts as `--help`.

use clap::{Command, ValueEnum};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use crate::backend::persona::Persona;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::cli::{compiler_queries, hipconfig};

#[derive(Clone, Copy, ValueEnum)]
pub enum Page {
    Hipshim,
    Hipcc,
    Hipcxx,
    Hipconfig,
}

pub fn render(page: Page, mut hipshim: Command) -> Result<Vec<u8>> {
    let (name, about, body) = match page {
        Page::Hipshim => {
            hipshim = hipshim.disable_help_subcommand(true);
            hipshim.build();
            let help: Vec<String> = hipshim
                .get_subcommands_mut()
                .map(|command| command.render_help().to_string())
                .collect();
            (
                "hipshim",
                "show, check and pin the ROCm install that hipcc uses",
                help.join("\n\n"),
            )
        }
        Page::Hipcc => (
            "hipcc",
            "compile and link HIP programs",
            compiler_queries::options(Persona::Hipcc),
        ),
        Page::Hipcxx => (
            "hipcxx",
            "clang++ with hipshim's detection of ROCm",
            compiler_queries::options(Persona::Hipcxx),
        ),
        Page::Hipconfig => (
            "hipconfig",
            "print facts about the HIP install",
            hipconfig::usage(),
        ),
    };
    let man = Man::new(
        Command::new(name)
            .about(about)
            .version(env!("CARGO_PKG_VERSION")),
    )
    .source("hipshim");
    let mut description = Roff::new();
    description
        .control("SH", ["DESCRIPTION"])
        .control("nf", [])
        .text([roman(body)])
        .control("fi", []);
    let mut page = Vec::new();
    man.render_title(&mut page)
        .and_then(|()| man.render_name_section(&mut page))
        .and_then(|()| description.to_writer(&mut page))
        .map_err(|error| Diagnostic::cannot("write the manual of", name, error))?;
    Ok(page)
}
