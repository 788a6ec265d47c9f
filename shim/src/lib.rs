//! A drop-in `hipcc` that finds ROCm, rewrites the command for clang, and says why.
//!
//! The product is four programs. This library holds their `main` functions and nothing else that
//! is public; scripts should use `hipshim explain --json`.

mod args;
mod error;
mod gpu;
mod host;
mod install;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;
mod invocation;
mod launch;
mod origin;
mod path;
mod plan;
mod platform;
mod programs;
mod report;
mod rules;
mod speedup;
#[cfg(test)]
mod testing;
mod text;
mod vars;

use args::parse::Persona;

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
    programs::main("hipcc", |host, arguments| {
        programs::compiler::run(host, Persona::Hipcc, &arguments)
    })
}

/// Runs `hipcxx` with this process's arguments, and exits.
pub fn hipcxx() -> ! {
    programs::main("hipcxx", |host, arguments| {
        programs::compiler::run(host, Persona::Hipcxx, &arguments)
    })
}

/// Runs `hipconfig` with this process's arguments, and exits.
pub fn hipconfig() -> ! {
    programs::main("hipconfig", |host, arguments| {
        programs::hipconfig::run(host, &arguments)
    })
}

/// Runs `hipshim` with this process's arguments, and exits.
pub fn hipshim() -> ! {
    programs::main("hipshim", |host, arguments| {
        programs::hipshim::run(host, &arguments)
    })
}
