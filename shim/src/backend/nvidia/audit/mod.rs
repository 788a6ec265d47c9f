//! Fails a compile whose code nvcc would silently change. We read what nvcc's front end has kept.

mod built_in;
mod contraction;
mod device_code;
mod host_use;
mod search;
mod tokens;
mod virtual_calls;

use bstr::ByteSlice;

use crate::base::{Diagnostic, Path, Result, text};
use crate::machine::Machine;
use crate::plan::Audited;
use search::Kept;

// The ends of the files that nvcc keeps for each source and target.
const DEVICE_CODE: &str = ".cudafe1.gpu";
const HOST_VARIABLES: &str = ".cudafe1.c";
const PREPROCESSED_FOR_GPU: &str = ".cpp1.ii";
// The end of the file that it keeps for each source.
const PREPROCESSED_FOR_HOST: &str = ".cpp4.ii";

/// Checks the files that the last run has kept in the directory.
pub(super) fn examine(machine: &dyn Machine, dir: &Path, checks_pragmas: bool) -> Audited {
    let names = machine.sorted_list(dir);
    let with_end = |end: &str| {
        let matching = names.iter().filter(|it| it.ends_with_str(end));
        matching.map(|it| dir.join(it)).collect::<Vec<Path>>()
    };
    let device_codes = with_end(DEVICE_CODE);
    let mut passes = with_end(PREPROCESSED_FOR_GPU);
    let is_blind = device_codes.is_empty() && !passes.is_empty();
    passes.extend(with_end(PREPROCESSED_FOR_HOST));

    let check_all = || {
        for file in &device_codes {
            host_use::check(&read_kept(machine, file)?)?;
        }
        for file in passes.iter().filter(|_| checks_pragmas) {
            contraction::check(&read(machine, file)?)?;
        }
        Ok(())
    };
    let message = "this nvcc has kept no device code, so calls of host functions are not found";
    Audited {
        warning: is_blind.then(|| Diagnostic::new(message)),
        verdict: check_all(),
        files: [device_codes, passes].concat(),
    }
}

fn read_kept(machine: &dyn Machine, file: &Path) -> Result<Kept> {
    let stem = &file.text()[..file.text().len() - DEVICE_CODE.len()];
    let read_end = |end: &str| read(machine, &machine.path(text::joined(stem, end)));
    Ok(Kept {
        preprocessed: read_end(PREPROCESSED_FOR_GPU)?,
        device_code: read_end(DEVICE_CODE)?,
        host_variables: read_end(HOST_VARIABLES)?,
    })
}

fn read(machine: &dyn Machine, file: &Path) -> Result<Vec<u8>> {
    let contents = machine.read_stream(file, usize::MAX);
    contents.map_err(|error| Diagnostic::cannot("read", file, error))
}
