//! Verdicts on made-up bundles. The lit tests judge real files.

use super::gpu::Gpu;
use super::inventory::Inventory;
use super::matching::Release;
use super::verdict::{Case, Outcome, Verdict};
use crate::base::Os;
use crate::fatbin::code::{Code, CodeFormat};
use crate::fatbin::contents::{Bundle, Compression, Image, Method};
use crate::gpu::target::Target;

/// Parses a target with optional suffixes: `/v6` for code object version 6 instead of 4, `/empty`
/// and `/zstd`.
fn image(text: &str) -> Image<Code> {
    let target = text.split('/').next().unwrap();
    let is_spirv = target == "amdgcnspirv";
    let version = text
        .split_once("/v")
        .map_or(4, |(_, it)| it[..1].parse().unwrap());
    Image {
        target: target.to_owned(),
        size: 1,
        stored_size: 0,
        detail: Code {
            bytes: Vec::new(),
            dropped_kernels: 0,
            format: if is_spirv {
                CodeFormat::Spirv
            } else {
                CodeFormat::CodeObject
            },
            version: (!is_spirv).then_some(version),
            own_target: None,
            kernel_count: (!is_spirv).then_some(u64::from(!text.contains("/empty"))),
            kernels: Vec::new(),
        },
    }
}

/// `|` separates the bundles, and a space their images.
fn inventory(bundles: &str) -> Inventory {
    let mut inventory = Inventory::default();
    for bundle in bundles.split('|') {
        inventory.add(Bundle {
            member: None,
            relocatable: None,
            compression: bundle.contains("/zstd").then_some(Compression {
                method: Method::Zstd,
                header_version: 2,
            }),
            images: bundle.split_whitespace().map(image).collect(),
        });
    }
    inventory
}

fn gpu(hardware: &str) -> Gpu {
    Gpu::new(&Target::new(hardware), None, false)
}

fn judge(bundles: &str, gpu: &Gpu, runtime: Option<Release>) -> Verdict {
    let case = Case {
        inventory: &inventory(bundles),
        runtime,
        kpack: None,
        needs_only_one: false,
        os: Os::Linux,
    };
    case.judge(gpu)
}

#[test]
fn the_runtime_prefers_exact_code_then_generic_code_then_spirv() {
    let all = "amdgcnspirv gfx11-generic/v6 gfx1100";
    for (bundles, hardware, loaded) in [
        (all, "gfx1100", "gfx1100"),
        (all, "gfx1151", "gfx11-generic"),
        (all, "gfx1201", "amdgcnspirv"),
        ("gfx906:xnack+ gfx9-generic/v6", "gfx906", "gfx9-generic"),
        ("gfx90a:xnack+ gfx90a:xnack-", "gfx90a", "gfx90a:xnack-"),
        ("gfx90a", "gfx90a:sramecc+:xnack+", "gfx90a"),
        ("gfx1300", "gfx1300", "gfx1300"),
        ("gfx906/empty | gfx906", "gfx906", "gfx906"),
    ] {
        let verdict = judge(bundles, &gpu(hardware), None);
        assert_eq!(verdict.outcome, Outcome::Runs, "{bundles}");
        assert_eq!(Vec::from_iter(verdict.loads), [loaded], "{bundles}");
    }
}

#[test]
fn each_failure_has_its_cause_and_its_fix() {
    for (bundles, hardware, cause, fix) in [
        (
            "gfx908",
            "gfx90a",
            "no code for gfx90a",
            "--offload-arch=gfx90a",
        ),
        ("gfx9-generic/v6", "gfx90a", "no code for", "=gfx90a"),
        ("gfx1030", "gfx1100", "no code for", "=gfx1100"),
        ("gfx1100", "gfx1150", "no code for", "=gfx1150"),
        (
            "gfx1030",
            "gfx1032",
            "no code for",
            "=10.3.0, which AMD does not support",
        ),
        ("gfx90a:xnack+", "gfx90a", "needs xnack+", "HSA_XNACK=1"),
        (
            "gfx90a:sramecc-:xnack+",
            "gfx90a:sramecc+",
            "needs sramecc-",
            "=gfx90a",
        ),
        (
            "gfx11-generic/v5",
            "gfx1100",
            "older than code object v6",
            "version=6",
        ),
        (
            "gfx906/empty gfx908",
            "gfx906",
            "has no kernels",
            "and link again",
        ),
    ] {
        let verdict = judge(bundles, &gpu(hardware), None);
        assert_eq!(verdict.outcome, Outcome::Fails, "{bundles}");
        assert!(verdict.explanation.message.contains(cause), "{verdict:?}");
        assert!(
            verdict.explanation.fix.as_ref().unwrap().ends_with(fix),
            "{verdict:?}"
        );
    }
}

#[test]
fn a_bundle_without_the_gpu_is_counted_and_described() {
    let verdict = judge("gfx906 | gfx908 gfx90a | gfx906", &gpu("gfx906"), None);
    assert_eq!(verdict.outcome, Outcome::Partly);
    assert!(
        verdict
            .explanation
            .message
            .starts_with("only 2 of its 3 bundles")
    );
    assert_eq!(
        verdict.explanation.notes,
        ["one of those is built for gfx908, gfx90a"]
    );
}

#[test]
fn a_feature_whose_state_is_unknown_gets_a_note() {
    let notes = |hardware| {
        judge("gfx906:sramecc+", &gpu(hardware), None)
            .explanation
            .notes
    };
    assert!(notes("gfx906")[0].starts_with("that code needs sramecc+"));
    assert_eq!(notes("gfx906:sramecc+"), [""; 0]);
}

#[test]
fn an_override_can_be_the_cure_or_the_cause() {
    let pretending = Gpu::new(
        &Target::new("gfx1031"),
        Some(&Target::new("gfx1030")),
        false,
    );
    assert_eq!(judge("gfx1030", &pretending, None).outcome, Outcome::Runs);
    let fix = judge("gfx1031", &pretending, None).explanation.fix;
    assert_eq!(fix.unwrap(), "unset HSA_OVERRIDE_GFX_VERSION");
}

#[test]
fn a_runtime_is_too_old_only_where_that_is_certain() {
    for (bundles, major, minor, outcome) in [
        ("gfx1100/zstd", 5, None, Outcome::Fails),
        ("gfx1100/v6", 5, Some(7), Outcome::Fails),
        ("gfx1100/v6/zstd", 6, None, Outcome::Runs),
        ("gfx11-generic/v6", 6, Some(3), Outcome::Fails),
        ("gfx11-generic/v6", 6, Some(4), Outcome::Runs),
        ("amdgcnspirv", 6, Some(3), Outcome::Fails),
        ("amdgcnspirv", 6, None, Outcome::Runs),
        ("amdgcnspirv", 7, Some(0), Outcome::Runs),
        ("amdgcnspirv gfx1100", 5, None, Outcome::Runs),
    ] {
        let verdict = judge(bundles, &gpu("gfx1100"), Some(Release { major, minor }));
        assert_eq!(verdict.outcome, outcome, "{bundles} on {major}.{minor:?}");
    }
}
