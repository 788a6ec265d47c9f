//! Spack's `packages.yaml`, which names an overlay as the external ROCm.

mod targets;

use bstr::{BString, ByteSlice};

use super::escape;
use super::format::{TITLE, fill};
use super::pins::Pins;
use crate::base::{Diagnostic, Path, Result, text};
use crate::hip::own_overlay::{self, is_overlay};
use crate::hip::{packages, release};
use crate::machine::{Machine, Probe};
use crate::tools::toolchain::Toolchain;
use targets::Libraries;

const COMPILER: &str = "llvm-amdgpu";
const COMPILERS: [(&str, &str); 3] = [
    ("c", "bin/amdclang"),
    ("cxx", "bin/amdclang++"),
    ("fortran", "bin/amdflang"),
];

/// What Spack is told of an overlay.
pub(crate) struct Externals {
    /// `major.minor.patch`, as Spack's packages require.
    release: String,
    /// The version of the GCC whose C++ library clang takes.
    gcc: Option<String>,
    /// Each language, and its compiler.
    compilers: Vec<(&'static str, Path)>,
    /// Each library's Spack package, with its values of `amdgpu_target`.
    libraries: Vec<(&'static str, Vec<&'static str>)>,
    pub warnings: Vec<Diagnostic>,
}

impl Externals {
    pub(super) fn of(
        machine: &dyn Machine,
        probe: &dyn Probe,
        toolchain: &dyn Toolchain,
        pins: &Pins,
    ) -> Result<Self> {
        let root = &pins.root;
        check_is_own(machine, root)?;
        check_suits_spack(machine, pins)?;
        let mut warnings = Vec::from_iter(dollar_warning(root));

        let release = release::name(machine, toolchain.install().hip()?, &[]);
        let mut release = release.ok_or_else(|| refusal(root, "it states no version"))?;
        if text::numbers(release.as_bytes()).len() < 3 {
            release += ".0";
            let message = format!("the install states no patch level, so Spack is told {release}");
            warnings.push(Diagnostic::new(message).fix("if you know better, edit the file"));
        }

        let mut reader = Libraries::in_root(machine, root);
        let mut libraries = Vec::new();
        for name in packages::held_by(machine, root) {
            let targets = reader.targets_of(name);
            warnings.extend(targets.clone().err());
            libraries.push((name, targets.unwrap_or_default()));
        }

        let compilers =
            COMPILERS.map(|(language, place)| (language, root.join("llvm").join(place)));
        Ok(Self {
            release,
            gcc: toolchain.host_gcc(probe),
            compilers: Vec::from_iter(compilers.into_iter().filter(|it| machine.is_file(&it.1))),
            libraries,
            warnings,
        })
    }

    pub(super) fn packages(&self, root: &Path) -> Vec<BString> {
        let quoted = |path: &Path| escape::yaml(path.text());
        let entry = |name: &str, variants: &str, prefix: &Path| -> [BString; 5] {
            [
                format!("  {name}:").into(),
                "    buildable: false".into(),
                // With one colon, Spack would keep a site's own external beside ours, and might pick that.
                "    externals::".into(),
                format!("    - spec: {name}@{}{variants}", self.release).into(),
                fill("      prefix: VALUE", "", &quoted(prefix)),
            ]
        };
        let mut lines: Vec<BString> = vec![format!("# {TITLE}").into()];
        let needs = |it| format!("# Spack must know gcc@{it} too: spack compiler find").into();
        lines.extend(self.gcc.iter().map(needs));
        lines.push("packages:".into());

        // Spack's `hip` package tells clang which GCC to use only if the spec has `%gcc`.
        let built_with = self.gcc.as_ref().map(|it| format!(" %gcc@{it}"));
        lines.extend(entry(
            "hip",
            &format!(" +rocm{}", built_with.unwrap_or_default()),
            root,
        ));
        lines.extend(entry("hipcc", "", root));
        lines.extend(entry("hsa-rocr-dev", "", root));
        lines.extend(entry(COMPILER, "", &root.join("llvm")));
        lines.push("      extra_attributes:\n        compilers:".into());
        for (language, program) in &self.compilers {
            lines.push(fill("          NAME: VALUE", language, &quoted(program)));
        }
        for (name, targets) in &self.libraries {
            let variant = match targets.as_slice() {
                [] => String::new(),
                targets => format!(" amdgpu_target={}", targets.join(",")),
            };
            lines.extend(entry(name, &variant, root));
        }
        lines
    }
}

/// An overlay's `hipshim` is meant to describe that overlay, so this fails if another install is active.
fn check_is_own(machine: &dyn Machine, root: &Path) -> Result<()> {
    let own = own_overlay::find(machine).filter(|it| !machine.same_file(it, root));
    match own {
        Some(own) if machine.settings().is_pinned => {
            let message = format!("this hipshim is of '{own}', but '{root}' is active");
            Err(Diagnostic::new(message).fix("unload that module, or open a new shell"))
        }
        _ => Ok(()),
    }
}

/// YAML leaves a `$` alone, but Spack then expands its own variables in the path.
fn dollar_warning(root: &Path) -> Option<Diagnostic> {
    let message = format!("Spack may take the '$' in '{root}' for a variable");
    let has_dollar = root.text().contains_str("$");
    has_dollar.then(|| Diagnostic::new(message).fix("make the overlay under a plainer name"))
}

fn check_suits_spack(machine: &dyn Machine, pins: &Pins) -> Result<()> {
    let root = &pins.root;
    if !pins.platform.has_rocm_compiler {
        let cause = format!("it is for {}, and has no {COMPILER}", pins.platform.name);
        return Err(refusal(root, &cause));
    }
    if !is_overlay(machine, root) || !machine.same_file(root, &pins.hip) {
        let fix = "make one, and ask its own hipshim: hipshim overlay DIR && DIR/bin/hipshim env --format spack";
        return Err(refusal(root, "it is no overlay, so Spack would not run hipshim").fix(fix));
    }
    if root.name() == "hip" {
        let cause = "Spack takes a prefix of that name for a subdirectory of the root";
        return Err(refusal(root, cause).fix("make the overlay under another name"));
    }
    Ok(())
}

fn refusal(root: &Path, cause: &str) -> Diagnostic {
    Diagnostic::cannot("give Spack the root", root, cause)
}
