//! Every install that can be found, for `hipshim list`.

use serde_json::Value;

use crate::base::Diagnostic;
use crate::hip::inventory::FoundHip;
use crate::hip::layout;
use crate::hip::root::Hip;
use crate::machine::{Machine, Sourced};

/// HIP's table, and one for each part that is chosen apart from HIP.
pub(crate) struct Inventory {
    pub tables: Vec<Table>,
    /// Why no install is active.
    pub error: Option<Diagnostic>,
}

/// The installs of one kind.
pub(crate) struct Table {
    /// Its name in JSON.
    pub key: &'static str,
    /// The title and the JSON key of each of a row's facts.
    pub columns: &'static [(&'static str, &'static str)],
    pub rows: Vec<Row>,
}

/// One install.
pub(crate) struct Row {
    pub root: Sourced,
    pub is_active: bool,
    pub layout: &'static str,
    /// One value for each column, or null if it is not known.
    pub facts: Vec<Value>,
}

impl Row {
    /// Its first fact is HIP's version.
    pub(super) fn of_hip(machine: &dyn Machine, entry: &FoundHip, active: Option<&Hip>) -> Self {
        Self {
            root: entry.root.clone(),
            is_active: active.is_some_and(|it| it.identity(machine) == entry.hip.identity(machine)),
            layout: layout::name_of(machine, &entry.root.path),
            facts: vec![entry.hip.version.as_ref().map(ToString::to_string).into()],
        }
    }
}
