//! The parts that have changed since a CMake build was configured.

use bstr::ByteSlice;

use crate::backend::nvidia::Nvidia;
use crate::backend::nvidia::host_compiler::HostCompiler;
use crate::backend::nvidia::toolkit::{Toolkit, VERSION_HEADER};
use crate::base::{Path, Result, text};
use crate::clang::opt;
use crate::cmdline::Query;
use crate::machine::{Machine, vars};
use crate::tools::toolchain::record::{Change, Record};

pub(super) fn changes(nvidia: &Nvidia, record: &Record) -> Result<Vec<Change>> {
    let (machine, call, install) = nvidia.unpack();
    let (hip, cuda) = (install.hip()?, install.cuda()?);
    let named_by = |name| call.args.paths(machine, name);
    let include_dirs: Vec<Path> = named_by(opt::I).chain(named_by(opt::isystem)).collect();
    let changes = [
        record.other_headers(machine, hip, &include_dirs),
        other_toolkit(machine, cuda, record, &include_dirs),
        other_host_compiler(&HostCompiler::find(machine, call, cuda)?, record),
    ];
    Ok(changes.into_iter().flatten().collect())
}

/// Under `-v`, nvcc prints each command that it runs after `#$`.
pub(super) fn include_dirs_in_log(
    machine: &dyn Machine,
    log: &[u8],
    source: &str,
) -> Option<Vec<Path>> {
    let mut commands = log
        .lines()
        .filter_map(|line| line.trim_ascii().strip_prefix(b"#$ "));
    let command = commands.rfind(|it| it.contains_str(source) && it.contains_str(" -isystem "))?;
    let words = machine.os().split_shell_words(command)?;
    let named = words.windows(2).filter(|pair| pair[0] == "-isystem");
    Some(named.map(|pair| machine.path(&pair[1])).collect())
}

/// CMake records the host compiler's version, except where it knows that the compiler is nvcc.
fn other_host_compiler(host: &HostCompiler, record: &Record) -> Option<Change> {
    let then = record
        .compiler_version
        .as_ref()
        .filter(|_| record.names_host_compiler)?;
    let now = host.major()?;
    (text::leading_number(then) != Some(now)).then(|| Change {
        note: format!(
            "then a host compiler of version {then}; now {now}, {}",
            host.program
        ),
        remedy: None,
    })
}

fn other_toolkit(
    machine: &dyn Machine,
    cuda: &Toolkit,
    record: &Record,
    users: &[Path],
) -> Option<Change> {
    let now = cuda.include_dir.as_ref()?.join(VERSION_HEADER);
    let then = record.other_include_dir(machine, VERSION_HEADER, &now, users)?;
    // The headers are at most three levels below the root, as in conda's `targets/x86_64-linux/include`.
    // There, a link to nvcc in `targets/x86_64-linux/bin` leads to the real root.
    let mut above = std::iter::successors(Some(then.parent()), |it| Some(it.parent())).take(3);
    let old = above.find_map(|dir| Toolkit::at(machine, &cuda.root.with_path(dir)));
    Some(Change {
        note: format!(
            "then the CUDA in '{then}'; now {} in {}",
            cuda.title(),
            cuda.root
        ),
        remedy: old.map(|it| {
            machine
                .os()
                .set_command(vars::CUDA_PATH, it.root.path.text())
        }),
    })
}
