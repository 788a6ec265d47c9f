//! Spack's `packages.yaml`, which names an overlay as the external ROCm.

use bstr::{BString, ByteSlice};

use super::escape;
use super::format::{TITLE, fill};
use super::pins::{Externals, Pins};
use crate::base::{Diagnostic, Path, Result};
use crate::hip::own_overlay;
use crate::machine::Machine;

/// What every ROCm package of Spack's depends on, besides the compiler.
const CORE: [(&str, &str); 3] = [("hip", " +rocm"), ("hipcc", ""), ("hsa-rocr-dev", "")];
const COMPILER: &str = "llvm-amdgpu";

pub(super) fn packages(pins: &Pins) -> Result<Vec<BString>> {
    let (release, libraries) = check(pins)?;
    let quoted = |path: &Path| escape::yaml(path.text());
    let entry = |name: &str, variants: &str, prefix: &Path| -> [BString; 5] {
        [
            format!("  {name}:").into(),
            "    buildable: false".into(),
            "    externals:".into(),
            format!("    - spec: {name}@{release}{variants}").into(),
            fill("      prefix: VALUE", "", &quoted(prefix)),
        ]
    };
    let mut lines: Vec<BString> = vec![format!("# {TITLE}").into(), "packages:".into()];
    for (name, variants) in CORE {
        lines.extend(entry(name, variants, &pins.root));
    }
    let llvm = pins.root.join("llvm");
    lines.extend(entry(COMPILER, "", &llvm));
    lines.extend([
        "      extra_attributes:".into(),
        "        compilers:".into(),
    ]);
    for (language, program) in [("c", "bin/amdclang"), ("cxx", "bin/amdclang++")] {
        lines.push(fill(
            "          NAME: VALUE",
            language,
            &quoted(&llvm.join(program)),
        ));
    }
    for name in libraries {
        lines.extend(entry(name, "", &pins.root));
    }
    Ok(lines)
}

/// An overlay's own program is asked about that overlay, whatever module is loaded.
pub(super) fn check_is_own(machine: &dyn Machine, pins: &Pins) -> Result<()> {
    let own = own_overlay::find(machine).filter(|it| !machine.same_file(it, &pins.root));
    match own {
        Some(own) if machine.settings().is_pinned => {
            let message = format!("this hipshim is of '{own}', but '{}' is active", pins.root);
            Err(Diagnostic::new(message).fix("unload that module, or open a new shell"))
        }
        _ => Ok(()),
    }
}

/// YAML keeps it as text, but Spack then looks for its own variables in it.
pub(super) fn warning(pins: &Pins) -> Option<Diagnostic> {
    let message = format!("Spack may take the '$' in '{}' for a variable", pins.root);
    let has_dollar = pins.root.text().contains_str("$");
    has_dollar.then(|| Diagnostic::new(message).fix("make the overlay under a plainer name"))
}

fn check(pins: &Pins) -> Result<(&str, &[&'static str])> {
    let root = &pins.root;
    let refuse = |cause: &str| Diagnostic::cannot("give Spack the root", root, cause);
    if !pins.platform.has_rocm_compiler {
        return Err(refuse(&format!(
            "it is for {}, and has no {COMPILER}",
            pins.platform.name
        )));
    }
    let Some(Externals { release, libraries }) = &pins.externals else {
        let fix = "make one, and ask its own hipshim: hipshim overlay DIR && DIR/bin/hipshim env --format spack";
        return Err(refuse("it is no overlay, so Spack would not run hipshim").fix(fix));
    };
    if root.name() == "hip" {
        let cause = "Spack takes a prefix of that name for a subdirectory of the root";
        return Err(refuse(cause).fix("make the overlay under another name"));
    }
    let release = release
        .as_ref()
        .ok_or_else(|| refuse("it states no version"))?;
    Ok((release, libraries))
}
