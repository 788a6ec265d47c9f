//! What users of PyTorch, CuPy and ROCm's wheels should know about their set-up.

use crate::backend::amd::install::Install;
use crate::base::Diagnostic;
use crate::hip::candidates::is_hipshim;
use crate::hip::root::{has_headers, own_version};
use crate::hip::wheels;
use crate::machine::Machine;

/// PyTorch and CuPy take the directory two above the real `hipcc` on `PATH` for the ROCm root.
pub(super) fn misleading_hipcc(machine: &dyn Machine) -> Option<Diagnostic> {
    let hipcc = machine.resolve(&machine.find_program(b"hipcc")?)?;
    let root = hipcc.parent().parent();
    if !is_hipshim(machine, &hipcc) || has_headers(machine, &root) {
        return None;
    }
    let message = format!("PyTorch and CuPy will take '{root}' for the ROCm root, and it is none");
    let note =
        format!("the first hipcc on PATH is '{hipcc}'; CuPy goes by that whatever ROCM_PATH says");
    let fix = "run hipshim setup DIR, and activate the file that it names";
    Some(Diagnostic::new(message).note(note).fix(fix))
}

pub(super) fn unexpanded_devel(machine: &dyn Machine, install: &Install) -> Option<Diagnostic> {
    let root = &install.root().ok()?.path;
    if !wheels::has_unexpanded_devel(machine, root) {
        return None;
    }
    let remark = Diagnostic::new(
        "rocm[devel] is installed but not expanded, so only the core wheel is used",
    )
    .note("its libraries' headers and CMake packages cannot be found until then");
    Some(remark.fix("rocm-sdk init"))
}

/// Finds a `hipcc` of another release on `PATH`, as after loading a module that changes only `PATH`.
pub(super) fn hipcc_of_other_release(
    machine: &dyn Machine,
    install: &Install,
) -> Option<Diagnostic> {
    let hipcc = machine.resolve(&machine.find_program(b"hipcc")?)?;
    let theirs = own_version(machine, &hipcc.parent().parent())?;
    let named = machine.settings().rocm_path.as_ref()?;
    if is_hipshim(machine, &hipcc) || theirs.release() == install.installed_version()?.release() {
        return None;
    }
    let message =
        format!("the first hipcc on PATH is of HIP {theirs}, and ROCM_PATH names another release");
    let note = format!(
        "'{hipcc}' would mix its own parts with those of '{}'",
        named.path
    );
    let fix = "unload the module of one of them, or put hipshim first on PATH";
    Some(Diagnostic::new(message).note(note).fix(fix))
}
