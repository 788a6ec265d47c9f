//! `-std`, `-O` and `-g`. nvcc takes only some values of each, and warns when it gets two.

use bstr::{BString, ByteSlice};

use super::context::{Context, no_equivalent};
use crate::backend::nvidia::escape::for_host;
use crate::backend::nvidia::options::value_of;
use crate::base::{Os, Result, text};
use crate::clang::opt;
use crate::cmdline::{Arg, Edit, Name};

pub(super) const STANDARD: &[Name] = &[opt::std_EQ];
pub(super) const LEVELS: &[Name] = &[opt::O, opt::O0, opt::O4, opt::Ofast];

const LOWER_DEBUG_LEVELS: [&str; 4] = ["-g0", "-g1", "-gline-tables-only", "-gmlt"];

/// Each C++ standard's year, gcc's other name for it, and the first major version of CUDA that may
/// take it. For C++23 and later, CUDA 13 is left to decide.
const STANDARDS: &[(&str, &str, u32)] = &[
    ("03", "98", 0),
    ("11", "0x", 0),
    ("14", "1y", 0),
    ("17", "1z", 11),
    ("20", "2a", 12),
    ("23", "2b", 13),
    ("26", "2c", 13),
];

pub(super) fn standard(context: &Context) -> Result<Vec<Edit>> {
    translate_last(context, STANDARD, standard_words)
}

pub(super) fn optimisation(context: &Context) -> Result<Vec<Edit>> {
    translate_last(context, LEVELS, level_words)
}

/// Removes a `-g` that a later option lowers. nvcc passes `-g` to the host's compiler after the
/// other flags, where it would overrule the lower level.
pub(super) fn debug_level(context: &Context) -> Result<Vec<Edit>> {
    let lowering = context.indices(|arg| LOWER_DEBUG_LEVELS.iter().any(|it| arg.text() == *it));
    let mut overruled = context.indices(|arg| arg.text() == "-g");
    overruled.retain(|index| lowering.last().is_some_and(|last| index < last));
    let remove = |index| Edit::remove(index, "a later option lowers the level");
    Ok(overruled.into_iter().map(remove).collect())
}

/// nvcc's words for an option, and the reason.
type Translation = (Vec<BString>, &'static str);

fn translate_last(
    context: &Context,
    names: &[Name],
    translate: fn(&Context, &Arg) -> Result<Translation>,
) -> Result<Vec<Edit>> {
    let indices = context.indices(|arg| arg.is_any(names));
    let Some(last) = indices.last() else {
        return Ok(Vec::new());
    };
    let (words, why) = translate(context, &context.call.args[*last])?;
    Ok(context.keep_last(&indices, words, why))
}

fn standard_words(context: &Context, arg: &Arg) -> Result<Translation> {
    let name = value_of(arg);
    let for_host_alone = || match context.os() {
        Os::Linux => for_host([text::joined("-std=", name)]),
        Os::Windows => for_host([text::joined("/std:", name.replace("gnu", "c"))]),
    };
    let Some((family, typed_year)) = name.split_once_str("++") else {
        return Ok((
            vec![for_host_alone()],
            "C is compiled by the host's compiler",
        ));
    };
    let is_typed = |year: &str| year.as_bytes() == typed_year;
    let known = STANDARDS
        .iter()
        .find(|(year, other, _)| is_typed(year) || is_typed(other));
    let has_it = |first: u32| context.cuda.release.is_none_or(|it| it.major >= first);
    match known {
        Some((year, _, first)) if has_it(*first) => {
            let mut words = vec![format!("-std=c++{year}").into()];
            if family == b"gnu" && context.os() == Os::Linux {
                words.push(for_host_alone());
            }
            Ok((
                words,
                "nvcc takes the standard, and only the host's compiler a dialect",
            ))
        }
        _ if context.call.compiles_cuda() => {
            let note = format!("{} does not have that standard", context.cuda.title());
            Err(no_equivalent(arg)
                .note(note)
                .fix("use an earlier standard, or a newer CUDA"))
        }
        _ => Ok((vec![for_host_alone()], "only the host's compiler runs")),
    }
}

fn level_words(context: &Context, arg: &Arg) -> Result<Translation> {
    let level = arg.text().strip_prefix(b"-O").unwrap_or(b"?");
    let for_windows = match level {
        b"" => return Ok((vec!["-O1".into()], "nvcc needs the number")),
        [b'0'..=b'9', ..] => return Ok((arg.texts(), "")),
        b"s" | b"z" => "/O1",
        b"g" => "/Od",
        b"fast" => "/O2 /fp:fast",
        _ => return Err(no_equivalent(arg)),
    };
    let word = match context.os() {
        Os::Linux => for_host([arg.text()]),
        Os::Windows => for_host(for_windows.split(' ')),
    };
    Ok((
        vec![word],
        "nvcc's -O is only for the host too, but takes just numbers",
    ))
}
