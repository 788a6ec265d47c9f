//! The chosen kernels' assembly, from the install's `llvm-objdump`.
#![allow(clippy::disallowed_methods)]

use std::fs;

use bstr::{BString, ByteSlice};

use super::reading::{Found, Notes, Reader};
use crate::base::{Diagnostic, Path, Result};
use crate::fatbin::code::Depth;
use crate::fatbin::region::Region;
use crate::fatbin::symbols::has_source_lines;
use crate::machine::Machine;
use crate::process::launch::{self, Output, Overflow, Run};
use crate::process::program::Program;
use crate::process::scratch;
use crate::tools::toolchain::vendor::default_toolchain;

const OBJDUMP: &str = "llvm-objdump";

struct Disassembler {
    path: Path,
    program: Program,
    llvm_major: Option<u32>,
}

/// `show` gets each code object with its assembly.
pub(crate) fn print(
    reader: &Reader,
    paths: &[Path],
    show: &(dyn Fn(&Found, &[u8]) -> Result<()> + Sync),
) -> Result<Notes> {
    // A missing disassembler is reported only once there is a kernel to show.
    let disassembler = Disassembler::find(reader.machine);
    reader.read(paths, Depth::KeepBytes, &|found| {
        if found.kernels.is_empty() {
            return Ok(());
        }
        let text = disassembler.as_ref().map_err(Clone::clone)?.run(&found)?;
        // The lines before the first section only name our temporary file.
        let start = text.find("Disassembly of section").unwrap_or(0);
        show(&found, &text[start..])
    })
}

impl Disassembler {
    fn find(machine: &dyn Machine) -> Result<Self> {
        let missing = |cause: String| {
            Diagnostic::new(format!("--asm needs {OBJDUMP}, and {cause}")).fix(
                "install LLVM's tools there (Debian: llvm-N), or name others with HIP_CLANG_PATH",
            )
        };
        let no_install =
            |error: Diagnostic| missing(format!("there is no install: {}", error.message));
        let toolchain = default_toolchain(machine).map_err(no_install)?;
        let clang = toolchain.clang().map_err(no_install)?;
        let clang = clang.ok_or_else(|| missing("this platform has no LLVM".to_owned()))?;
        // Only the `llvm-objdump` beside clang is used, since another version may crash or misread the code.
        let path = clang.tool_dir(machine).join(machine.os().program(OBJDUMP));
        let path = Some(path).filter(|it| machine.is_program(it));
        let path =
            path.ok_or_else(|| missing(format!("it is not in '{}'", clang.tool_dir(machine))))?;
        Ok(Self {
            program: Program::new(machine.settings(), vec![path.to_word()], Vec::new()),
            path,
            llvm_major: clang.major,
        })
    }

    fn run(&self, found: &Found) -> Result<Vec<u8>> {
        let target = &found.target;
        if let Some((processor, major)) = target.known().zip(self.llvm_major)
            && !processor.is_in(major)
        {
            let error = Diagnostic::new(format!(
                "'{}' is of LLVM {major}, which lacks {target}",
                self.path
            ));
            return Err(
                error.fix("choose another target with --gpu, or another LLVM with HIP_CLANG_PATH")
            );
        }
        let _deferral = launch::defer_signals()?;
        let cannot_write =
            |error| Diagnostic::cannot("write in", scratch::parent().display(), error);
        let dir = scratch::dir().map_err(cannot_write)?;
        let file = dir.path().join("code-object");
        fs::write(&file, &found.bytes).map_err(cannot_write)?;

        let symbols = found.kernels.iter().map(|(name, _)| &name.symbol);
        let choices = symbols.map(|it| format!("--disassemble-symbols={it}"));
        let mut arguments = Vec::from_iter(choices.map(BString::from));
        if has_source_lines(Region::of_bytes(&found.bytes)).unwrap_or(false) {
            arguments.extend(["--source".into(), "--line-numbers".into()]);
        }
        arguments.push(Path::from_native(file).to_word());
        let run = Run {
            program: &self.program,
            arguments: &arguments,
            overflow: Some(Overflow::ResponseFile(&|| arguments.clone())),
        };
        match launch::run(&run, Output::Captured)? {
            (status, text) if status.success() => Ok(text),
            (status, _) => Err(Diagnostic::cannot("disassemble with", &self.path, status)),
        }
    }
}
