//! The device libraries that a plan would link.

use bstr::ByteSlice;
use indexmap::IndexMap;

use crate::backend::amd::Amd;
use crate::backend::amd::device_code::lists::Picker;
use crate::backend::amd::device_code::{DeviceCode, Mode, may_sanitize};
use crate::clang::listing::{self, Listing};
use crate::gpu::target::Target;
use crate::machine::Probe;
use crate::plan::Plan;
use crate::tools::toolchain::libraries::{DeviceLibraries, ListSource};

pub(super) fn of(amd: &Amd, probe: &dyn Probe, plan: &Plan) -> Option<DeviceLibraries> {
    let (machine, call, install) = amd.unpack();
    let (clang, bitcode) = (install.clang().ok()?, install.bitcode().ok()?);
    let ids = &plan.targets.as_ref()?.ids;
    let targets: Vec<Target> = ids.iter().map(|it| Target::new(it)).collect();
    let device_code = DeviceCode::decide(amd, Some(&targets)).ok()?;
    let entry = |target: &Target, files: &[String]| {
        let paths = files
            .iter()
            .map(|file| bitcode.dir.path.join(file).to_string());
        (target.to_string(), paths.collect())
    };
    let picker = Picker {
        machine,
        args: call.seen(),
        clang,
        bitcode,
        code_object: device_code.code_object,
        may_sanitize: may_sanitize(call, &targets),
    };
    let predict = |target| entry(target, &picker.files(target).unwrap_or_default());
    let predicted = || (ListSource::Predicted, targets.iter().map(predict).collect());

    let (mode, why, (source, files)) = match device_code.mode {
        Mode::Unused => return None,
        Mode::Explicit { why, lists } => {
            let files = lists.iter().map(|list| entry(&list.target, &list.files));
            ("explicit", why, (ListSource::Hipshim, files.collect()))
        }
        Mode::ClangPicks { why } => {
            let answer = ask_clang(probe, plan).map(|files| (ListSource::Clang, files));
            ("clang", why, answer.unwrap_or_else(predicted))
        }
    };
    Some(DeviceLibraries {
        mode,
        why,
        source,
        files,
    })
}

/// Only clang knows its own defaults, and `-###` compiles nothing.
fn ask_clang(probe: &dyn Probe, plan: &Plan) -> Option<IndexMap<String, Vec<String>>> {
    let arguments = listing::arguments_for(plan.arguments.compact());
    let answer = probe.ask(&plan.compiler, &arguments)?;
    let mut lists = IndexMap::new();
    for job in Listing::parse(&answer.stderr).jobs {
        let files = job.values("-mlink-builtin-bitcode");
        let files: Vec<String> = files.map(|file| file.as_bstr().to_string()).collect();
        if let Some(target) = job.target.filter(|_| !files.is_empty()) {
            lists.entry(target).or_insert(files);
        }
    }
    (!lists.is_empty()).then_some(lists)
}
