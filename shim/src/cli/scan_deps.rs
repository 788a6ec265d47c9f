//! `clang-scan-deps` in an overlay.
//!
//! The real scanner reads a command without running its compiler, so it would miss the options that we add.

use bstr::BString;

use crate::backend::own_compiler::OwnCompiler;
use crate::backend::vendor::Command;
use crate::base::{Diagnostic, Path, Result};
use crate::machine::Machine;
use crate::machine::overlay::SCANNER;
use crate::process::capture::RealProbe;
use crate::process::launch::{Run, exit_code, run_last};
use crate::process::program::{Program, check_for_loop};
use crate::tools::toolchain::Toolchain;
use crate::tools::toolchain::vendor::default_toolchain;

pub(crate) fn is_called_for(called_as: &Path) -> bool {
    called_as.name().starts_with(SCANNER.as_bytes())
}

pub(crate) fn run(machine: &dyn Machine, typed: &[BString]) -> Result<i32> {
    let command_start = typed
        .iter()
        .position(|word| word == "--")
        .map_or(typed.len(), |at| at + 1);
    let (options, command) = typed.split_at(command_start);
    let Some((compiler, arguments)) = own_command(machine, command) else {
        return launch(machine, &*default_toolchain(machine)?, typed, Vec::new());
    };

    let probe = &RealProbe(machine.settings());
    let detect =
        |words: &[BString]| Command::parse(machine, compiler.invoked_as, words)?.toolchain(machine);
    let mut arguments = without_cmakes_language(arguments);
    let toolchain = &*detect(&arguments)?;
    let mut command = toolchain.clang_command(probe)?;
    // The scanner accepts only one pass, and only the host pass has C++ modules.
    if !command.gpu_sources.is_empty() {
        arguments.push("--cuda-host-only".into());
        command = detect(&arguments)?.clang_command(probe)?;
    }
    let words = [options, &[command.program.to_word()], &command.arguments].concat();
    launch(machine, toolchain, &words, command.environment)
}

fn own_command<'a>(
    machine: &dyn Machine,
    command: &'a [BString],
) -> Option<(OwnCompiler, &'a [BString])> {
    let (program, arguments) = command.split_first()?;
    let file = machine
        .find_program(program)
        .unwrap_or_else(|| machine.path(program));
    Some((OwnCompiler::at(machine, &file)?, arguments))
}

/// CMake adds `-x c++` to a scan but not to the real compile, which may therefore treat the source as HIP.
fn without_cmakes_language(arguments: &[BString]) -> Vec<BString> {
    let mut arguments = arguments.to_vec();
    if let Some(at) = arguments.windows(2).rposition(|pair| pair == ["-x", "c++"]) {
        arguments.drain(at..at + 2);
    }
    arguments
}

fn launch(
    machine: &dyn Machine,
    toolchain: &dyn Toolchain,
    arguments: &[BString],
    environment: Vec<(&'static str, BString)>,
) -> Result<i32> {
    let Some(clang) = toolchain.clang()? else {
        let name = toolchain.platform().name;
        return Err(Diagnostic::new(format!(
            "{SCANNER} needs clang, and HIP_PLATFORM is {name}"
        )));
    };
    let Some(scanner) = clang.tool(machine, SCANNER) else {
        let fix = "install it (Debian: clang-tools), or set CMAKE_CXX_SCAN_FOR_MODULES=OFF";
        return Err(
            Diagnostic::new(format!("there is no {SCANNER} beside {}", clang.program)).fix(fix),
        );
    };
    check_for_loop(machine, Some(&scanner))?;
    let program = Program::new(machine.settings(), vec![scanner.to_word()], environment);
    let run = Run {
        program: &program,
        arguments,
        overflow: None,
    };
    run_last(&run).map(exit_code)
}
