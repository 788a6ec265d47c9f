//! Keeps flags that are meant for a CPU, such as a distribution's hardening, from the device pass.
//!
//! None of them changes a type's layout, which both sides share.

use std::collections::HashSet;

use bstr::ByteSlice;

use super::context::Context;
use crate::base::Result;
use crate::clang::capabilities::Capabilities;
use crate::clang::opt;
use crate::clang::table::forwarded;
use crate::cmdline::{Arg, Edit, Name, Place, Query};

/// `lit-tests/kernels/host-flags.test` and `more-host-flags.test` have a case for each flag.
const TABLE: &[Row] = &[
    Row {
        flags: Flags::Options(&[
            opt::fbasic_block_address_map,
            opt::fbasic_block_sections_EQ,
            opt::fcf_protection_EQ,
            opt::fdevirtualize_speculatively,
            opt::fextend_arguments_EQ,
            opt::fno_basic_block_address_map,
            opt::fpartition_static_data_sections,
            opt::fpatchable_function_entry_EQ,
            opt::fprotect_parens,
            opt::fsplit_machine_functions,
            opt::fveclib_EQ,
            opt::fvirtual_function_elimination,
            opt::fwhole_program_vtables,
            opt::fzero_call_used_regs_EQ,
            opt::mfpmath_EQ,
            opt::mfunction_return_EQ,
            opt::mlong_double_80,
            opt::moutline,
            opt::mstack_protector_guard_EQ,
            opt::mstack_protector_guard_offset_EQ,
            opt::mstack_protector_guard_reg_EQ,
        ]),
        is_needed: |_| true,
        repair: Repair::Confine,
        why: "the device pass would reject the next flag",
    },
    Row {
        flags: Flags::Options(&[opt::fxray_instrument]),
        is_needed: |clang| clang.confines_xray,
        repair: Repair::Confine,
        why: "the device pass would reject the next flag",
    },
    Row {
        flags: Flags::Options(&[
            opt::fcopyprof,
            opt::fmemory_profile,
            opt::fmemory_profile_EQ,
            opt::fopenmp_simd,
            opt::fsplit_stack,
            opt::fsanitize_coverage_EQ,
            opt::fno_sanitize_coverage_EQ,
            opt::fsanitize_coverage_stack_depth_callback_min_EQ,
            opt::finstrument_function_entry_bare,
            opt::finstrument_functions,
            opt::finstrument_functions_after_inlining,
        ]),
        is_needed: |_| true,
        repair: Repair::Confine,
        why: "the next flag needs a library that the GPU lacks",
    },
    Row {
        flags: Flags::Options(&[opt::coverage, opt::fprofile_arcs]),
        is_needed: |clang| clang.instruments_device_for_gcov,
        repair: Repair::Confine,
        why: "the next flag needs a library that the GPU lacks",
    },
    Row {
        flags: Flags::Options(&[
            opt::fstack_protector,
            opt::fstack_protector_all,
            opt::fstack_protector_strong,
        ]),
        is_needed: |clang| clang.protects_device_stack,
        repair: Repair::Undo("-fno-stack-protector"),
        why: "this clang crashes on a stack protector in a kernel",
    },
    Row {
        flags: Flags::Options(&[opt::fmath_errno]),
        is_needed: |_| true,
        repair: Repair::Undo("-fno-math-errno"),
        why: "the GPU has no errno, and no C library to call for it",
    },
    Row {
        flags: Flags::Switch([opt::fprotect_parens, opt::fno_protect_parens]),
        is_needed: |_| true,
        repair: Repair::Undo("-fno-associative-math"),
        why: "the GPU cannot protect parentheses, except by reordering nothing",
    },
    Row {
        flags: Flags::Options(&[
            opt::ffp_exception_behavior_EQ,
            opt::ffp_model_EQ,
            opt::frounding_math,
            opt::ftrapping_math,
        ]),
        is_needed: |_| true,
        repair: Repair::Undo("-Wno-unsupported-floating-point-opt"),
        why: "a kernel cannot ask for exceptions or set a rounding mode, and clang would warn of that",
    },
    Row {
        flags: Flags::Macro("_GLIBCXX_ASSERTIONS"),
        is_needed: |clang| !clang.has_device_glibcxx_assertions,
        // Behind -Wp, the -U comes after the definition however that is spelt.
        repair: Repair::Undo("-Wp,-U_GLIBCXX_ASSERTIONS"),
        why: "libstdc++'s assertions call a host function",
    },
];

/// These hold for a link of relocatable device code as well, which build systems give the same flags.
const ALSO_FOR_LINKS: &[Row] = &[
    Row {
        flags: Flags::Options(&[opt::mtls_dialect_EQ]),
        is_needed: |_| true,
        repair: Repair::Confine,
        why: "the GPU's side would reject the next flag",
    },
    Row {
        flags: Flags::Options(&[
            opt::fsanitize_coverage_EQ,
            opt::fno_sanitize_coverage_EQ,
            opt::fsanitize_coverage_stack_depth_callback_min_EQ,
        ]),
        is_needed: |_| true,
        repair: Repair::Silence("-Wno-option-ignored"),
        why: "a device link sees the host's flags, and would warn of this one",
    },
];

struct Row {
    flags: Flags,
    is_needed: fn(&Capabilities) -> bool,
    repair: Repair,
    why: &'static str,
}

enum Flags {
    Options(&'static [Name]),
    /// The first option, unless the second takes it back.
    Switch([Name; 2]),
    /// A definition of this macro.
    Macro(&'static str),
}

enum Repair {
    /// Each flag goes behind `-Xarch_host`.
    Confine,
    /// The device pass gets this flag last. Unlike `Confine`, this also works against a flag in a
    /// config file.
    Undo(&'static str),
    /// The whole command gets this flag first.
    Silence(&'static str),
}

pub(super) fn edits(context: &Context) -> Result<Vec<Edit>> {
    let call = context.call;
    let for_passes = TABLE.iter().filter(|_| call.builds_device());
    let for_links = ALSO_FOR_LINKS.iter().filter(|_| call.has_targets());
    let mut edits = Vec::new();
    for row in for_passes.chain(for_links) {
        if !(row.is_needed)(&context.clang.capabilities) {
            continue;
        }
        match row.repair {
            Repair::Confine => edits.extend(confine_all(context, row)),
            Repair::Undo(flag) => edits.extend(undo(context, row, flag)),
            Repair::Silence(flag) if call.seen().iter().any(|arg| row.flags.include(arg)) => {
                edits.push(Place::Front.repair([flag], row.why));
            }
            Repair::Silence(_) => {}
        }
    }
    Ok(edits)
}

/// Keeps one argument to the host pass.
pub(super) fn confine(context: &Context, index: usize, why: &str) -> Edit {
    let edit = if context.call.builds_host() {
        Place::Before(index).put(["-Xarch_host"], why)
    } else {
        Edit::remove(index, "it is for the host pass, and there is none")
    };
    edit.repair()
}

/// Clang's time grows with the square of the number of `-Xarch_` options, so only the last of a
/// repeated flag is kept.
fn confine_all(context: &Context, row: &Row) -> Vec<Edit> {
    let mut seen = HashSet::new();
    let mut edits = Vec::new();
    for (index, arg) in context.call.args.iter().enumerate().rev() {
        if !row.flags.include(arg) {
            continue;
        }
        edits.push(if seen.insert(arg.text()) {
            confine(context, index, row.why)
        } else {
            Edit::remove(index, "it comes again later")
        });
    }
    edits
}

fn undo(context: &Context, row: &Row, flag: &str) -> Option<Edit> {
    let call = context.call;
    let mut all_args = call.seen().iter().chain(&call.config.doubtful);
    if !all_args.any(|arg| row.flags.include(arg)) {
        return None;
    }
    if let Flags::Switch([on, off]) = row.flags
        && call.seen().switch(on, off) == Some(false)
    {
        return None;
    }
    let not_for_host = call.seen().iter().filter(|arg| !arg.is(opt::Xarch_host));
    let mut for_device = not_for_host.filter_map(forwarded);
    let is_meant_for_device = for_device.any(|arg| row.flags.include(&arg));
    (!is_meant_for_device).then(|| Place::Back.repair(["-Xarch_device", flag], row.why))
}

impl Flags {
    fn include(&self, arg: &Arg) -> bool {
        match self {
            Self::Options(names) => arg.is_any(names),
            Self::Switch([on, _]) => arg.is(*on),
            Self::Macro(name) => defines(arg, name),
        }
    }
}

fn defines(arg: &Arg, name: &str) -> bool {
    let is_of_name = |definition: &[u8]| definition.split_str("=").next() == Some(name.as_bytes());
    match arg.name() {
        Some(opt::D) => is_of_name(arg.value()),
        Some(opt::Wp_COMMA) => {
            let words = arg.value().split_str(",");
            words
                .filter_map(|word| word.strip_prefix(b"-D"))
                .any(is_of_name)
        }
        _ => false,
    }
}
