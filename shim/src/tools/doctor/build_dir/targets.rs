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
    let given = Vec::from_iter(options.iter().flat_map(|it| capabilities(it)));
    if capabilities(wanted).all(|it| given.contains(&it)) {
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

/// The `80` and `90a` of a text such as `sm_80;90a-real`.
fn capabilities(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let words = text.fields_with(|it| !it.is_ascii_alphanumeric());
    words.filter(|it| it[0].is_ascii_digit())
}
