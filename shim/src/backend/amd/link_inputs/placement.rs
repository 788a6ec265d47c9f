//! Whether a link has so much device code that it must come last in the program.

use bstr::ByteSlice;

use crate::backend::amd::invocation::Invocation;
use crate::clang::opt;
use crate::cmdline::{Arg, Query};
use crate::machine::Machine;
use crate::machine::probe::SupportFile;

/// Half of what a relocation can span. The rest is left to the host's own code and data.
const HUGE: u64 = 1 << 30;

pub(crate) const LINKER_SCRIPT: SupportFile = SupportFile {
    purpose: "fat-binary-last",
    name: "fat-binary-last.ld",
    text: "SECTIONS { .hip_fatbin : ALIGN(CONSTANT(MAXPAGESIZE)) { *(.hip_fatbin) } } INSERT AFTER .bss;\n",
};

pub(crate) fn needs_script(machine: &dyn Machine, call: &Invocation) -> bool {
    let args = call.seen();
    let is_final = !call.summary.is_partial_link && !args.has(opt::emit_static_lib);
    call.link_inputs.linked_size >= HUGE
        && is_final
        && !machine.os().is_windows()
        && !args.iter().any(rules_out_script)
}

/// Gold and mold have no `INSERT`, and a script of the user's own has the last word.
fn rules_out_script(arg: &Arg) -> bool {
    let is_script_option = |word: &[u8]| word.starts_with(b"-T") || word.starts_with(b"--script");
    match arg.name() {
        Some(opt::T) => true,
        Some(opt::fuse_ld_EQ | opt::ld_path_EQ) => {
            arg.value().ends_with(b"gold") || arg.value().ends_with(b"mold")
        }
        Some(opt::Wl_COMMA | opt::Xlinker) => arg.value().split_str(",").any(is_script_option),
        _ => false,
    }
}
