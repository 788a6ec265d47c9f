//! Every HIP and every CUDA toolkit. For NVIDIA, the two are chosen apart.

use crate::backend::nvidia::headers::has_nvidia_part;
use crate::backend::nvidia::install::{self, Install};
use crate::backend::nvidia::invocation::Invocation;
use crate::backend::nvidia::layout;
use crate::backend::nvidia::toolkit::Toolkit;
use crate::base::Result;
use crate::hip::inventory::FoundHip;
use crate::machine::Machine;
use crate::tools::toolchain::inventory::{Inventory, Row, Table};

pub(crate) fn gather(machine: &dyn Machine, call: &Invocation) -> Result<Inventory> {
    let request = install::request(machine, call)?;
    let (hip, cuda) = match Install::detect(machine, request.clone()) {
        Ok(install) => (install.hip.clone(), install.cuda),
        Err(error) => (Err(error.clone()), Err(error)),
    };
    let hip_row = |entry: &FoundHip| {
        let mut row = Row::of_hip(machine, entry, hip.as_ref().ok());
        row.facts.push(has_nvidia_part(machine, &entry.hip).into());
        row
    };
    let toolkit_row = |toolkit: &Toolkit| Row {
        root: toolkit.root.clone(),
        is_active: cuda
            .iter()
            .any(|it| machine.same_file(&it.nvcc, &toolkit.nvcc)),
        layout: layout::name_of(machine, &toolkit.root.path),
        facts: vec![toolkit.release.map(|it| it.to_string()).into()],
    };
    let installs = Table {
        key: "installs",
        columns: &[("HIP", "hip_version"), ("NVIDIA", "has_nvidia_headers")],
        rows: install::hips(machine, &request)
            .iter()
            .map(hip_row)
            .collect(),
    };
    let toolkits = Table {
        key: "toolkits",
        columns: &[("CUDA", "cuda_version")],
        rows: install::toolkits(machine, &request)
            .iter()
            .map(toolkit_row)
            .collect(),
    };
    Ok(Inventory {
        tables: vec![installs, toolkits],
        error: hip.err().or(cuda.err()),
    })
}
