//! One file that is compiled again and again, with a new edit each time.

use crate::compile_time::report;
use crate::measure::{Bench, HIPCC, HIPCXX, HIPSHIM, PROJECT};
use crate::real_code::fast;

pub struct Loop<'a> {
    pub name: &'a str,
    pub install: &'a str,
    pub arguments: String,
    /// The file to edit. Each edit raises the number before its `/*edit*/`.
    pub edited: &'a str,
    pub rounds: usize,
    pub variant: Variant,
}

#[derive(Clone, Copy)]
pub enum Variant {
    Fast,
    /// The instructions may differ from the plain compile's.
    Groups,
    Standby,
    StandbyAsHipcxx,
}

impl Loop<'_> {
    /// With `!` as `expectation`, the compile has to fail.
    pub fn measure(&self, bench: &Bench, expectation: &str) {
        let (setting, program, tool) = match self.variant {
            Variant::Fast => ("", HIPCC, "functions"),
            Variant::Groups => ("HIPSHIM_SPLIT=auto", HIPCC, "kernels"),
            Variant::Standby => ("HIPSHIM_STANDBY=1", HIPCC, "functions"),
            Variant::StandbyAsHipcxx => ("HIPSHIM_STANDBY=1", HIPCXX, "functions"),
        };
        let arguments = format!("{} -cuid=bench", self.arguments);
        let plain = bench.plain_clang(self.install, &arguments);
        let shell = |name: &str| format!("/bin/sh -c '{expectation} \"$@\" 2>{name}.err' -");
        let plain = format!("{} {plain} -o plain.o", shell("plain"));
        let variables = format!("{} {} {setting}", self.install, fast(bench));
        let ours = format!(
            "{variables} {} {program} {arguments} -o ours.o",
            shell("ours")
        );
        let edit = || {
            await_standby(bench);
            raise_number(bench, self.edited, "edit");
        };
        // The first build fills the cache, and the second shows which file is being edited.
        bench.medians(2, [&ours], edit);
        let [plain_time, our_time] = bench.medians(self.rounds, [&plain, &ours], edit);
        report(self.name, plain_time, our_time);

        bench.medians(1, [&plain, &ours], || await_standby(bench));
        bench.shell("diff plain.err ours.err");
        if expectation.is_empty() {
            let tool = format!("{PROJECT}/lit-tests/tools/{tool}.sh");
            bench.shell(&format!(
                "{tool} plain.o >plain.code; {tool} ours.o | cmp - plain.code"
            ));
        }
        bench.shell(&format!("{variables} {HIPSHIM} cache --clear >/dev/null"));
    }
}

/// Raises the number before the comment `/*MARK*/`.
pub fn raise_number(bench: &Bench, file: &str, mark: &str) {
    bench.shell(&format!(
        r"number=$(grep -oP -m 1 '\d+(?=/\*{mark})' {file})
          sed -i -E 's|[0-9]+/\*{mark}|'$((number + 1))'/*{mark}|' {file}
          sleep 0.1"
    ));
}

/// Stands for the time that a person takes to make an edit.
fn await_standby(bench: &Bench) {
    bench.shell(&format!(
        "while [[ $({} {HIPSHIM} cache) == *'reading ahead'* ]]; do sleep 0.2; done",
        fast(bench)
    ));
}
