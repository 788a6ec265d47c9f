//! A drop-in `hipcc` that finds ROCm, rewrites the command for clang, and says why.
//!
//! The product is four programs. This library holds their `main` functions and nothing else that
//! is public; scripts should use `hipshim explain --json`.
#![warn(unreachable_pub)]

// The layers. Each imports only from earlier ones, as `CONTRIBUTING.md` shows.
mod base;

mod machine;

mod gpu;

#[cfg(unix)]
mod cache;
mod cmdline;
mod fatbin;
mod process;

mod clang;
mod hip;

mod plan;

mod backend;

#[cfg(unix)]
mod farm;

mod run;

mod fast;

mod tools;

mod cli;

#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;
#[cfg(test)]
mod testing;

use backend::invoked_as::InvokedAs;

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
    cli::main("hipcc", |machine, typed| {
        cli::compiler::run(machine, InvokedAs::Hipcc, typed)
    })
}

/// Runs `hipcxx` with this process's arguments, and exits.
pub fn hipcxx() -> ! {
    cli::main("hipcxx", |machine, typed| {
        let called_as = cli::called_as();
        if cli::scan_deps::is_called_for(&called_as) {
            return cli::scan_deps::run(machine, typed);
        }
        cli::compiler::run(machine, InvokedAs::of_hipcxx(&called_as), typed)
    })
}

/// Runs `hipconfig` with this process's arguments, and exits.
pub fn hipconfig() -> ! {
    cli::main("hipconfig", |machine, typed| {
        cli::hipconfig::run(machine, typed)
    })
}

/// Runs `hipshim` with this process's arguments, and exits.
pub fn hipshim() -> ! {
    cli::main("hipshim", cli::hipshim::run)
}
