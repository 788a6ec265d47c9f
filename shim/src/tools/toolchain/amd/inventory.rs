//! Every install for AMD, with its compiler and device libraries.

use crate::backend::amd::configure;
use crate::backend::amd::install::{Install, request};
use crate::backend::amd::invocation::Invocation;
use crate::base::Result;
use crate::hip::inventory::FoundHip;
use crate::machine::Machine;
use crate::tools::toolchain::inventory::{Inventory, Row, Table};

pub(crate) fn gather(machine: &dyn Machine, call: Invocation) -> Result<Inventory> {
    let request = request::read(machine, &call)?;
    let active = configure::detect(machine, call).map(|(_, install)| install);
    let hip = active
        .as_ref()
        .map_err(Clone::clone)
        .and_then(|it| it.hip());
    let row = |entry: &FoundHip| {
        let mut row = Row::of_hip(machine, entry, hip.as_deref().ok());
        // Another install is shown as it would be if it alone were named.
        let other =
            (!row.is_active).then(|| Install::detect(machine, request.for_root_alone(&entry.root)));
        let install = other.as_ref().unwrap_or(&active).as_ref().ok();
        row.facts
            .push(install.and_then(|it| it.clang().ok()?.major).into());
        row.facts
            .push(install.and_then(|it| it.bitcode().ok()?.llvm).into());
        row
    };
    let installs = Table {
        key: "installs",
        columns: &[
            ("HIP", "hip_version"),
            ("clang", "clang_major"),
            ("bitcode", "bitcode_llvm_major"),
        ],
        rows: request::inventory(machine, &request)
            .iter()
            .map(row)
            .collect(),
    };
    Ok(Inventory {
        tables: vec![installs],
        error: hip.err(),
    })
}
