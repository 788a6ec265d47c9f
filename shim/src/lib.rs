//! A drop-in `hipcc` that finds ROCm, rewrites the command for clang, and says why.
//!
//! The product is four programs. This library holds their `main` functions and nothing else that
//! is public; scripts should use `hipshim explain --json`.

mod backend;
mod base;
#[cfg(unix)]
mod cache;
mod clang;
mod cli;
mod cmdline;
mod execute;
mod hip;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;
mod plan;
mod process;
#[cfg(test)]
mod testing;

use backend::persona::Persona;

// With the unwinder linked in, libgcc_s need not be loaded at every start.
#[cfg(all(
    target_os = "linux",
    target_env = "gnu",
    not(target_feature = "crt-static")
))]
#[link(name = "gcc_eh", kind = "static", modifiers = "-bundle")]
unsafe extern "C" {}

/// Runs `hipcc` with this process's arguments, and exits.
pub fn hipcc() -> ! {
    cli::main("hipcc", |machine, arguments| {
        cli::compiler::run(machine, Persona::Hipcc, &arguments)
    })
}

/// Runs `hipcxx` with this process's arguments, and exits.
pub fn hipcxx() -> ! {
    cli::main("hipcxx", |machine, arguments| {
        cli::compiler::run(machine, Persona::Hipcxx, &arguments)
    })
}

/// Runs `hipconfig` with this process's arguments, and exits.
pub fn hipconfig() -> ! {
    cli::main("hipconfig", |machine, arguments| {
        cli::hipconfig::run(machine, &arguments)
    })
}

/// Runs `hipshim` with this process's arguments, and exits.
pub fn hipshim() -> ! {
    cli::main("hipshim", |machine, arguments| {
        cli::hipshim::run(machine, &arguments)
    })
}
