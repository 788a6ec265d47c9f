//! Makes clang's own detection agree with ours, on every version of clang.

use bstr::BString;

use super::context::Context;
use crate::backend::amd::device_code::code_object;
use crate::backend::amd::install::bitcode::Bitcode;
use crate::backend::install::{is_of_earlier_module, named_by};
use crate::base::Result;
use crate::clang::opt;
use crate::clang::summary::Phase;
use crate::clang::table::quietly;
use crate::cmdline::{Arg, Edit, Name, Place, Query};
use crate::hip::root::{Hip, OLD_VERSION_FILE};
use crate::hip::spack;
use crate::machine::origin::Source;

const INSTALL_FLAGS: &[Name] = &[
    opt::rocm_path_EQ,
    opt::hip_path_EQ,
    opt::rocm_device_lib_path_EQ,
    opt::hip_version_EQ,
];

pub(super) fn edits(context: &Context) -> Result<Vec<Edit>> {
    let mut edits = of_earlier_module(context);
    let mut others = for_this_install(context)?;
    others.retain(|edit| !edits.iter().any(|it| it.place == edit.place));
    edits.extend(others);
    Ok(edits)
}

/// Removes the flags that Spack's module for another install appends: its root, and the directory
/// of `rocm_version.h`.
fn of_earlier_module(context: &Context) -> Vec<Edit> {
    let (machine, call) = (context.machine, context.call);
    let is_its_root = |arg: &Arg| {
        arg.is(opt::rocm_path_EQ)
            && is_of_earlier_module(machine, &named_by(machine, opt::rocm_path_EQ, arg))
    };
    if !call.args.iter().any(is_its_root) {
        return Vec::new();
    }
    let is_its_headers = |arg: &Arg| {
        let prefix = machine.path(arg.value()).parent();
        arg.is(opt::isystem)
            && matches!(arg.source(), Source::Variable(_))
            && spack::version(&prefix, spack::CORE).is_some()
    };
    let why = "it is of another install, whose module was loaded before hipshim's";
    let is_its = |arg: &Arg| is_its_root(arg) || is_its_headers(arg);
    Edit::remove_all(&call.args, is_its, why)
}

fn for_this_install(context: &Context) -> Result<Vec<Edit>> {
    let call = context.call;
    if call.offloads_otherwise_to_amd() && !call.compiles_hip() {
        return Ok(vec![for_other_offloading(context)]);
    }
    // With -v, clang reports the install, and CMake reads the ROCm root from that.
    if call.compiles_hip() || call.is_hip_link() || call.seen().has(opt::v) {
        return Ok(name_hip(context));
    }

    let is_compile = !matches!(call.phase(), Phase::Query | Phase::Link);
    if !call.is_hipcc() || !is_compile || call.offloads_otherwise() {
        return Ok(Vec::new());
    }
    let why = "it chose the install; clang would warn that it is unused";
    let is_install_flag = |arg: &Arg| arg.is_any(INSTALL_FLAGS);
    Ok(Edit::remove_all(&call.args, is_install_flag, why))
}

/// Passes all the install flags, with no warning for unused ones. Which of them clang uses depends
/// on the language, the phase and clang's version.
fn for_other_offloading(context: &Context) -> Edit {
    let edits = name_hip(context).into_iter();
    let mut words: Vec<BString> = edits.flat_map(|edit| edit.words).collect();
    if let Ok(bitcode) = &context.install.bitcode {
        words.push(bitcode.flag());
        let version = older_code_object(context, bitcode);
        words.extend(version.map(|it| format!("-mcode-object-version={it}").into()));
    }
    let why = "the install, for GPU code that is not HIP's";
    Place::Back.put(quietly(words), why)
}

/// A version that the bitcode has, if it lacks clang's default.
fn older_code_object(context: &Context, bitcode: &Bitcode) -> Option<u32> {
    let (machine, clang) = (context.machine, context.clang);
    let lacks_default = code_object::lacks_default(machine, clang, bitcode);
    if !lacks_default || context.call.seen().has(opt::mcode_object_version_EQ) {
        return None;
    }
    let hip = context.install.installed_version();
    code_object::choose(machine, clang, bitcode, hip, &[])
}

fn name_hip(context: &Context) -> Vec<Edit> {
    let Ok(hip) = &context.install.hip else {
        return Vec::new();
    };
    let edits = [name_root(context, hip), name_version(context)];
    edits.into_iter().flatten().collect()
}

/// An old clang accepts `--hip-path` only for a root with `bin/.hipVersion`, but any root as
/// `--rocm-path`. A new clang lets `HIP_PATH` override `--rocm-path`.
fn name_root(context: &Context, hip: &Hip) -> Option<Edit> {
    let (machine, root) = (context.machine, &hip.root.path);
    let given = context.call.seen().nonempty_value(opt::hip_path_EQ);
    let why = format!("HIP's root ({})", hip.root.origin);

    // Both kinds of clang obey --rocm-path, as long as nothing beats it.
    let beats_rocm_path = machine.settings().defines_hip_path || given.is_some();
    let takes_any_root = context.clang.capabilities.takes_any_hip_path;
    let uses_hip_path =
        takes_any_root.unwrap_or(beats_rocm_path) || machine.is_file(&root.join(OLD_VERSION_FILE));
    if uses_hip_path {
        let is_named = given.is_some_and(|given| machine.path(given) == *root);
        return (!is_named).then(|| Place::Back.put([root.after("--hip-path=")], why));
    }

    let mut words: Vec<BString> = Vec::new();
    if given.is_some() {
        words.push("--hip-path=".into());
    }
    words.push(root.after("--rocm-path="));
    Some(Place::Back.put(words, why))
}

fn name_version(context: &Context) -> Option<Edit> {
    if context.call.seen().has(opt::hip_version_EQ) {
        return None;
    }
    let flag = format!("--hip-version={}", context.install.version()?);
    Some(Place::Back.put([flag], "not every clang reads every version file"))
}
