//! The parts of an install, each with its origin and version.

use std::fmt;

use indexmap::IndexSet;
use serde::{Serialize, Serializer};

use crate::backend::install::HipInstall;
use crate::base::{Diagnostic, Path, Result};
use crate::hip::layout;
use crate::hip::root::has_headers;
use crate::hip::runtime::SHARED_LIBRARY;
use crate::machine::{Machine, Origin, Sourced};

pub(super) const HOST_COMPILER: &str = "host_compiler";

/// The `parts` of `explain` and `doctor`.
pub(crate) struct Parts(Vec<Row>);

/// A key for JSON, a label for people, and the part.
type Row = (&'static str, &'static str, Part);

#[derive(Serialize)]
#[serde(untagged)]
enum Part {
    Found(Found),
    Missing {
        /// Always null.
        path: (),
        error: Diagnostic,
    },
}

/// A part that is there.
#[derive(Serialize)]
pub(super) struct Found {
    path: Path,
    version: Option<String>,
    origin: Origin,
    /// Set only for a root.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub layout: Option<&'static str>,
    /// Set only for HIP.
    #[serde(skip_serializing_if = "Option::is_none")]
    has_headers: Option<bool>,
    /// What the text shows after the path.
    #[serde(skip)]
    pub remark: Option<String>,
}

impl Parts {
    /// ROCm and HIP.
    pub(super) fn of(machine: &dyn Machine, install: &HipInstall) -> Self {
        Self(Vec::new())
            .and("rocm", "ROCm root", rocm(machine, install))
            .and("hip", "HIP", hip(machine, install))
    }

    pub(super) fn and(
        mut self,
        key: &'static str,
        label: &'static str,
        part: Result<Found>,
    ) -> Self {
        let part = part.map_or_else(|error| Part::Missing { path: (), error }, Part::Found);
        self.0.push((key, label, part));
        self
    }

    /// Describes each part that `other` has in a different place. The ROCm root is skipped, since
    /// it only holds the other parts.
    pub(crate) fn differences(&self, machine: &dyn Machine, other: &Self) -> Vec<String> {
        let real = |key: &str, found: &Found| match key {
            "hip" => machine.resolved_or_same(&found.path.join("include/hip")),
            "runtime" => machine.resolved_or_same(&found.path.join(SHARED_LIBRARY)),
            _ => machine.resolved_or_same(&found.path),
        };
        let difference = |((key, label, own), (_, _, theirs)): (&Row, &Row)| match (own, theirs) {
            _ if ["rocm", HOST_COMPILER].contains(key) => None,
            (Part::Found(own), Part::Found(theirs)) if real(key, own) == real(key, theirs) => None,
            (_, Part::Found(Found { path, origin, .. })) => {
                Some(format!("{label} would be '{path}' ({origin})"))
            }
            (Part::Found(_), Part::Missing { error, .. }) => Some(error.message.clone()),
            (Part::Missing { .. }, Part::Missing { .. }) => None,
        };
        let rows = self.0.iter().zip(&other.0);
        Vec::from_iter(rows.filter_map(difference).collect::<IndexSet<_>>())
    }

    pub(crate) fn has_host_compiler(&self) -> bool {
        self.0.iter().any(|(key, ..)| *key == HOST_COMPILER)
    }
}

fn rocm(machine: &dyn Machine, install: &HipInstall) -> Result<Found> {
    let mut found = Found::new(install.root()?, None::<u32>);
    let layout = layout::name_of(machine, &found.path);
    found.layout = Some(layout);
    found.remark = Some(format!("{layout} layout"));
    Ok(found)
}

fn hip(machine: &dyn Machine, install: &HipInstall) -> Result<Found> {
    let mut found = Found::new(&install.hip()?.root, install.version());
    found.has_headers = Some(has_headers(machine, &found.path));
    if let Some(version) = &install.request.declared_version {
        found.remark = Some(format!("{version}, from --hip-version"));
    }
    Ok(found)
}

impl Found {
    pub(super) fn new(part: &Sourced, version: Option<impl ToString>) -> Self {
        let version = version.map(|version| version.to_string());
        Self {
            path: part.path.clone(),
            remark: version.clone(),
            version,
            origin: part.origin.clone(),
            layout: None,
            has_headers: None,
        }
    }
}

impl Serialize for Parts {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, _, part)| (key, part)))
    }
}

impl fmt::Display for Parts {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (_, label, part) in &self.0 {
            write!(out, "  {label:10} ")?;
            match part {
                Part::Missing { error, .. } => writeln!(out, "none: {}", error.message)?,
                Part::Found(found) => {
                    write!(out, "{}", found.path)?;
                    if let Some(remark) = &found.remark {
                        write!(out, "  [{remark}]")?;
                    }
                    writeln!(out, "\n{:15}{}", "", found.origin)?;
                }
            }
        }
        Ok(())
    }
}
