//! Finds a `GPU_TARGETS` that does not reach the compiler. For NVIDIA, HIP's CMake package ignores it.

use bstr::ByteSlice;

use super::compiler::{Compiler, Role};
use super::dir::BuildDir;
use crate::base::Diagnostic;
use crate::machine::overlay;

pub(super) fn check(build: &BuildDir, compiler: &Compiler) -> Option<Diagnostic> {
    let wanted = build
        .cache
        .text("GPU_TARGETS")
        .filter(|it| !it.contains_str("gfx"))?;
    let toolchain = compiler.present.as_ref()?.toolchain().ok()?;
    toolchain.conventions().cmake_targets?;

    let mut options = Vec::from_iter(toolchain.args().iter().flat_map(|arg| arg.texts()));
    options.retain(|it| it.contains_str("arch="));
    let mut numbers = wanted.fields_with(|it| !it.is_ascii_digit());
    if numbers.all(|number| options.iter().any(|it| it.contains_str(number))) {
        return None;
    }
    let problem = |cause: &str| Diagnostic::new(format!("GPU_TARGETS is '{wanted}', but {cause}"));
    if compiler.role == Role::Hip {
        return Some(
            problem("CMake's HIP language ignores it")
                .fix("set CMAKE_HIP_ARCHITECTURES, as in 80;90"),
        );
    }
    // The overlay's package adds the options only to some sources, and only one source's flags were read.
    let package = build
        .cache
        .path("hip_DIR")
        .filter(|it| it.name() != overlay::OWN_PACKAGE)?;
    let fix = format!(
        "activate an overlay from hipshim setup; then {}",
        build.afresh(&[])
    );
    Some(problem(&format!("the package in '{package}' ignores it")).fix(fix))
}
