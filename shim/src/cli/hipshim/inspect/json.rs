//! The report as JSON. It is written while the files are read, since it can be very large.

use std::cell::{Cell, RefCell};
use std::io::{self, Write};

use serde::ser::{SerializeMap, SerializeSeq};
use serde::{Serialize, Serializer};

use crate::base::demangle::demangle;
use crate::base::diagnostic::{self, Diagnostic};
use crate::cli::json::SCHEMA_VERSION;
use crate::cli::output::Output;
use crate::fatbin::code::{Code, CodeFormat, Depth};
use crate::fatbin::contents::{Bundle, Compression, Driver, Image};
use crate::fatbin::metadata::Kernel;
use crate::tools::inspect::gpu::Gpu;
use crate::tools::inspect::inventory::target_of;
use crate::tools::inspect::report::{FileReport, Totals};
use crate::tools::inspect::subjects::Subjects;

struct Files<'a> {
    subjects: RefCell<Subjects<'a>>,
    depth: Depth,
    /// Set once all files are written.
    totals: Cell<Totals>,
}

/// The bundles come first, since reading their kernels can find a problem for the report.
#[derive(Serialize)]
struct File<'a> {
    bundles: Bundles<'a>,
    #[serde(flatten)]
    report: &'a RefCell<FileReport>,
}

struct Bundles<'a> {
    report: &'a RefCell<FileReport>,
    depth: Depth,
}

#[derive(Serialize)]
struct BundleReport<'a> {
    member: Option<String>,
    relocatable: Option<Driver>,
    compression: Option<Compression>,
    images: Vec<ImageReport<'a>>,
}

#[derive(Serialize)]
struct ImageReport<'a> {
    target: String,
    format: CodeFormat,
    code_object_version: Option<u32>,
    size: u64,
    kernel_count: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    kernels: Option<Kernels<'a>>,
}

struct Kernels<'a>(&'a [Kernel]);

#[derive(Serialize)]
struct KernelReport<'a> {
    name: String,
    #[serde(flatten)]
    kernel: &'a Kernel,
}

pub(super) fn print(subjects: Subjects, gpus: &[Gpu], depth: Depth) -> diagnostic::Result<Totals> {
    let files = Files {
        subjects: RefCell::new(subjects),
        depth,
        totals: Cell::default(),
    };
    write(gpus, &files).map_err(|error| Diagnostic::new(error.to_string()))?;
    Ok(files.totals.get())
}

fn write(gpus: &[Gpu], files: &Files) -> io::Result<()> {
    let mut output = Output::default();
    let mut serializer = serde_json::Serializer::pretty(&mut output);
    let mut document = serializer.serialize_map(None)?;
    document.serialize_entry("schema_version", &SCHEMA_VERSION)?;
    document.serialize_entry("gpus", gpus)?;
    document.serialize_entry("files", files)?;
    document.serialize_entry("totals", &files.totals)?;
    document.serialize_entry("status", &files.totals.get().status())?;
    SerializeMap::end(document)?;
    output.write_all(b"\n")?;
    output.flush()
}

impl Serialize for Files<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(None)?;
        let mut totals = Totals::default();
        for report in &mut *self.subjects.borrow_mut() {
            let report = &RefCell::new(report);
            let depth = self.depth;
            let bundles = Bundles { report, depth };
            list.serialize_element(&File { bundles, report })?;
            totals.count(report.borrow().status);
        }
        self.totals.set(totals);
        list.end()
    }
}

impl Serialize for Bundles<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(None)?;
        let mut written = Ok(());
        let mut report = self.report.borrow_mut();
        let read = report.for_each_bundle(self.depth, &mut |bundle| {
            if written.is_ok() {
                written = list.serialize_element(&BundleReport::of(&bundle, self.depth));
            }
        });
        written?;
        if let Err(problem) = read {
            report.fail_to_read(problem);
        }
        list.end()
    }
}

impl<'a> BundleReport<'a> {
    fn of(bundle: &'a Bundle<Code>, depth: Depth) -> Self {
        let image_report = |image: &'a Image<Code>| ImageReport {
            target: target_of(image).to_string(),
            format: image.detail.format,
            code_object_version: image.detail.version,
            size: image.size,
            kernel_count: image.detail.kernel_count,
            kernels: (depth == Depth::ListKernels).then_some(Kernels(&image.detail.kernels)),
        };
        Self {
            member: bundle.member.as_ref().map(ToString::to_string),
            relocatable: bundle.relocatable,
            compression: bundle.compression,
            images: bundle.images.iter().map(image_report).collect(),
        }
    }
}

impl Serialize for Kernels<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(|kernel| KernelReport {
            name: demangle(&kernel.symbol),
            kernel,
        }))
    }
}
