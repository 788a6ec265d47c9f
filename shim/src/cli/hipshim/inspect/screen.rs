//! The report as text. Whatever came from a file passes through `printable`.

use anstyle::Style;
use bytesize::ByteSize;

use crate::base::demangle::demangle;
use crate::base::{Diagnostic, Result};
use crate::cli::hipshim::kernel_table;
use crate::cli::style::{BAD, GOOD, HEADING, NOTABLE, counted};
use crate::fatbin::code::{Code, CodeFormat, Depth};
use crate::fatbin::contents::{Bundle, Image};
use crate::fatbin::metadata::Kernel;
use crate::gpu::target::Target;
use crate::machine::vars::HSA_OVERRIDE_GFX_VERSION;
use crate::process::streams::print_styled;
use crate::tools::inspect::gpu::Gpu;
use crate::tools::inspect::inventory::target_of;
use crate::tools::inspect::loader::Need;
use crate::tools::inspect::matching::is_meant_for;
use crate::tools::inspect::printable::printable;
use crate::tools::inspect::progress::Progress;
use crate::tools::inspect::report::{FileReport, Status, SubjectKind, TargetRow, Totals};
use crate::tools::inspect::subjects::Subjects;
use crate::tools::inspect::verdict::{Outcome, Verdict};

pub(super) fn print(
    subjects: Subjects,
    gpus: &[Gpu],
    lists_kernels: bool,
    progress: &Progress,
) -> Result<Totals> {
    let show = |text: &str| progress.suspend(|| print_styled(text));
    let mut totals = Totals::default();
    for mut report in subjects {
        show(&contents(&report))?;
        if lists_kernels && report.bundle_count > 0 {
            print_kernels(&mut report, gpus, &show)?;
        }
        show(&findings(&report))?;
        totals.count(report.status);
    }
    show(&conclusion(totals, gpus))?;
    Ok(totals)
}

fn contents(report: &FileReport) -> String {
    let path = format!("{HEADING}{}{HEADING:#}", printable(&report.path));
    let kind = match report.kind {
        SubjectKind::Other if report.status == Status::Unreadable => return path + "\n",
        SubjectKind::Other if report.has_cuda_code => "device code",
        SubjectKind::Link => return path + ": link\n",
        SubjectKind::Program => "program",
        SubjectKind::SharedLibrary => "shared library",
        SubjectKind::Object => "object",
        SubjectKind::Archive => "archive",
        SubjectKind::Bundle => "offload bundle",
        SubjectKind::CodeObject => "code object",
        SubjectKind::KpackArchive => "kpack archive",
        SubjectKind::Collection => &format!("{} files of device code", report.sources.len()),
        SubjectKind::Other => "not a 64-bit program, library or object",
    };
    let heading = format!("{path}: {kind}, {}", ByteSize(report.size));
    match report.bundle_count {
        0 if report.has_cuda_code => format!("{heading}, CUDA code\n"),
        0 => format!("{heading}, no HIP device code\n"),
        count => format!(
            "{heading}, {}{}\n{}",
            counted(count, "bundle"),
            kpack_clause(report),
            table(&report.targets)
        ),
    }
}

fn kpack_clause(report: &FileReport) -> String {
    if report.kpack.is_none() {
        return String::new();
    }
    let found = counted(report.kpack_archives.len() as u64, "kpack archive");
    format!(", {found} found")
}

fn table(rows: &[TargetRow]) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let width = rows
        .iter()
        .map(|row| row.target.len())
        .fold("target".len(), usize::max);
    let line = |[target, code, bundles, size, kernels]: [&str; 5]| {
        format!("  {target:width$}  {code:11}  {bundles:>7}  {size:>10}  {kernels:>7}\n")
    };
    let mut text = line(["target", "code object", "bundles", "size", "kernels"]);
    for row in rows {
        let totals = &row.totals;
        text += &line([
            &row.target,
            &code_column(row),
            &totals.bundles.to_string(),
            &ByteSize(totals.size).to_string(),
            &totals.kernels.map_or("?".to_owned(), |it| it.to_string()),
        ]);
    }
    text
}

fn code_column(row: &TargetRow) -> String {
    let versions = row.totals.code_object_versions.iter();
    let mut words: Vec<String> = versions.map(|version| format!("v{version}")).collect();
    for format in &row.totals.formats {
        match format {
            CodeFormat::CodeObject => {}
            CodeFormat::Spirv => words.push("SPIR-V".to_owned()),
            CodeFormat::Bitcode => words.push("relocatable".to_owned()),
        }
    }
    if words.is_empty() {
        return "none".to_owned();
    }
    words.join(", ")
}

fn print_kernels(
    report: &mut FileReport,
    gpus: &[Gpu],
    show: &dyn Fn(&str) -> Result<()>,
) -> Result<()> {
    // Every target has the same kernels, so list only the targets that suit a GPU, or all if none does.
    let suits = |target: &Target| gpus.iter().any(|gpu| is_meant_for(target, &gpu.target));
    let has_suitable = report
        .targets
        .iter()
        .any(|row| row.totals.kernels.is_some() && suits(&Target::new(&row.target)));

    let mut shown = Ok(());
    let read = report.for_each_bundle(Depth::MeasureKernels, &mut |bundle| {
        for image in &bundle.images {
            let is_wanted = !has_suitable || suits(&target_of(image));
            if is_wanted && !image.detail.kernels.is_empty() && shown.is_ok() {
                shown = show(&table_of_image(&bundle, image));
            }
        }
    });
    if let Err(problem) = read {
        report.fail_to_read(problem);
    }
    shown.and_then(|()| show("\n"))
}

fn table_of_image(bundle: &Bundle<Code>, image: &Image<Code>) -> String {
    let place = bundle
        .member
        .as_ref()
        .map(|it| format!(" in {}", printable(it)));
    let mut text = format!(
        "\n {}kernel for {}{}\n",
        kernel_table::headings(),
        target_of(image),
        place.unwrap_or_default()
    );
    text.extend(image.detail.kernels.iter().map(kernel_line));
    text
}

fn kernel_line(kernel: &Kernel) -> String {
    let name = printable(demangle(&kernel.symbol));
    format!(" {}{name}\n", kernel_table::figures(kernel))
}

fn findings(report: &FileReport) -> String {
    let mut text: String = report.runtimes.iter().map(runtime_line).collect();
    for library in report
        .libraries
        .iter()
        .filter(|it| it.status == Status::Runs)
    {
        text += &format!(
            "  needs {}, whose device code runs\n",
            printable(&library.path)
        );
    }
    for remark in &report.remarks {
        text += &paragraph(NOTABLE, "note:", remark);
    }
    text.extend(report.verdicts.iter().map(verdict_paragraph));
    for problem in &report.problems {
        text += &paragraph(BAD, "problem:", problem);
    }
    text + "\n"
}

fn runtime_line(need: &Need) -> String {
    let through = need.needed_by.as_ref().map(|it| format!(" through {it}"));
    let place = match &need.found {
        Some(found) => format!("{} ({})", found.path, found.source),
        None if need.is_missing() => "not found".to_owned(),
        None => "not looked for, since the file is for another system".to_owned(),
    };
    let line = format!(
        "needs {}{}: {place}",
        need.name,
        through.unwrap_or_default()
    );
    format!("  {}\n", printable(line))
}

fn verdict_paragraph(verdict: &Verdict) -> String {
    let (style, words) = match verdict.outcome {
        Outcome::Runs => (GOOD, "runs on"),
        Outcome::Partly => (BAD, "runs only in part on"),
        Outcome::Fails => (BAD, "will not run on"),
    };
    paragraph(
        style,
        &format!("{words} {}:", verdict.gpu),
        &verdict.explanation,
    )
}

fn paragraph(style: Style, label: &str, diagnostic: &Diagnostic) -> String {
    let mut text = format!(
        "  {style}{label}{style:#} {}\n",
        printable(&diagnostic.message)
    );
    for note in &diagnostic.notes {
        text += &format!("      {}\n", printable(note));
    }
    if let Some(fix) = &diagnostic.fix {
        text += &format!("      {GOOD}fix:{GOOD:#} {}\n", printable(fix));
    }
    text
}

fn conclusion(totals: Totals, gpus: &[Gpu]) -> String {
    let mut text = String::new();
    for gpu in gpus.iter().filter(|gpu| gpu.is_overridden()) {
        let (real, pretended) = (&gpu.hardware.processor, &gpu.target.processor);
        let note = format!("{HSA_OVERRIDE_GFX_VERSION} makes the {real} count as a {pretended}");
        text += &format!("{NOTABLE}note:{NOTABLE:#} {note}\n");
    }
    let (style, label) = match totals.status() {
        Status::Runs => (GOOD, "OK:"),
        Status::Fails => (BAD, "FAILED:"),
        Status::Unreadable => (BAD, "INCOMPLETE:"),
        Status::Unjudged => (NOTABLE, "NO VERDICT:"),
    };
    text + &format!("{style}{label}{style:#} {}\n", tally(totals, gpus))
}

fn tally(totals: Totals, gpus: &[Gpu]) -> String {
    let mut clauses = Vec::new();
    for (count, words) in [
        (totals.fails, "will not run"),
        (totals.unreadable, "cannot be read"),
        (totals.runs, "will run"),
    ] {
        if count > 0 {
            clauses.push(format!("{} {words}", counted(count, "file")));
        }
    }
    if gpus.is_empty() {
        clauses
            .push("this machine has no AMD GPU; name one with --gpu, such as --gpu gfx1100".into());
    } else if clauses.is_empty() {
        clauses.push("no HIP kernel was found".into());
    }
    clauses.join(", ")
}
