//! Each target's `-mlink-builtin-bitcode` files, for `explain`.

use bstr::{BString, ByteSlice};
use serde_json::{Value, json};

use crate::backend::amd::device_code::Mode;
use crate::backend::amd::device_code::lists::Picker;
use crate::backend::amd::install::Install;
use crate::backend::amd::invocation::Invocation;
use crate::base::machine::Machine;
use crate::clang::listing;
use crate::clang::listing::Listing;
use crate::plan::Plan;

pub struct Libraries {
    pub mode: &'static str,
    pub why: String,
    /// Who vouches for the lists: "hipshim", "clang", or "predicted" when clang could not be asked.
    pub source: &'static str,
    pub files: Vec<(String, Vec<String>)>,
}

impl Libraries {
    pub fn json(&self) -> Value {
        let files: Value = self.files.iter().cloned().collect();
        json!({"mode": self.mode, "why": self.why, "source": self.source, "files": files})
    }

    pub fn of(
        machine: &dyn Machine,
        call: &Invocation,
        install: &Install,
        plan: &Plan,
    ) -> Option<Self> {
        let (bitcode, targets) = (
            install.bitcode.as_ref().ok()?,
            &plan.targets.as_ref()?.targets,
        );
        let paths = |files: &[String]| -> Vec<String> {
            files
                .iter()
                .map(|file| bitcode.folder.path.join(file).to_string())
                .collect()
        };
        match &plan.device_code.mode {
            Mode::Unused => None,
            Mode::Explicit { why, lists } => {
                let files = lists
                    .iter()
                    .map(|list| (list.target.to_string(), paths(&list.files)))
                    .collect();
                Some(Self {
                    mode: "explicit",
                    why: why.clone(),
                    source: "hipshim",
                    files,
                })
            }
            Mode::ClangPicks { why } => {
                let (mut source, mut files) = ("clang", ask_clang(machine, plan));
                if files.is_empty() {
                    let code_object = plan.device_code.code_object;
                    let picker = Picker {
                        machine,
                        args: &call.args,
                        clang: install.clang.as_ref().ok()?,
                        bitcode,
                        code_object,
                    };
                    source = "predicted";
                    files = targets
                        .iter()
                        .map(|it| (it.to_string(), paths(&picker.files(it).unwrap_or_default())))
                        .collect();
                }
                Some(Self {
                    mode: "clang",
                    why: why.clone(),
                    source,
                    files,
                })
            }
        }
    }
}

/// Only clang knows its own defaults, and `-###` compiles nothing.
fn ask_clang(machine: &dyn Machine, plan: &Plan) -> Vec<(String, Vec<String>)> {
    let answer = machine.ask(
        &plan.compiler,
        &[vec!["-###".into()], plan.arguments.compact()].concat(),
    );
    let mut lists = Vec::new();
    for job in answer
        .map(|answer| Listing::parse(&answer.stderr).jobs)
        .unwrap_or_default()
    {
        let Some(processor) = listing::values(&job, "-target-cpu").next() else {
            continue;
        };
        let is_id_feature =
            |feature: &&BString| feature.ends_with(b"sramecc") || feature.ends_with(b"xnack");
        let mut features: Vec<String> = listing::values(&job, "-target-feature")
            .filter(is_id_feature)
            .map(|it| format!(":{}{}", it[1..].as_bstr(), it[0] as char))
            .collect();
        features.sort();
        let files: Vec<String> = listing::values(&job, "-mlink-builtin-bitcode")
            .map(ToString::to_string)
            .collect();
        let id = format!("{processor}{}", features.concat());
        if !files.is_empty() && lists.iter().all(|(known, _)| *known != id) {
            lists.push((id, files));
        }
    }
    lists
}
