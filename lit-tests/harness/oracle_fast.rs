//! Compares the fast mode with plain clang, on generated programs and after edits of them.

use std::process::Command;
use std::time::Duration;
use std::{fs, thread};

use proptest::test_runner::TestRunner;
use serde_json::Value;

use crate::Outcome;
use crate::needs::{self, Clang, Need};
use crate::programs::{Mode, Program};
use crate::random::case_count;
use crate::sandbox::{self, Sandbox};
use crate::suite::Test;

const TICK: Duration = Duration::from_millis(50);

/// The other file of a link.
const FAR: &str = "#include <hip/hip_runtime.h>\n__device__ int far() { return 1; }\n";

/// Builds programs with one toolchain and one cache.
struct Builder<'a> {
    mode: Mode,
    toolchain: &'a str,
    clang: Clang,
    sandbox: Sandbox,
}

pub fn tests() -> Vec<Test> {
    // One clang for each offload driver. Where only the new one is here, a test in `fast/` has the old.
    let (old, new) = (("rocm6", "19"), ("rocm7", "middle"));
    // Each mode has its usual number of programs, and its toolchains.
    let modes = [
        ("fast-mode", Mode::Fast, 5, vec![old, new]),
        ("groups", Mode::Groups, 3, vec![new]),
        ("dead-passes", Mode::DeadPasses, 2, vec![new]),
        ("standby", Mode::Standby, 1, vec![new]),
        ("links", Mode::Links, 1, vec![new]),
    ];
    let mut tests = Vec::new();
    for (name, mode, usual, pairs) in modes {
        for (toolchain, clang) in pairs {
            let pair = format!("{toolchain}+{clang}");
            let test = Test::new(format!("oracle/{name} {pair}"), move || {
                let builder = Builder {
                    mode,
                    toolchain,
                    clang: Clang::named(clang),
                    sandbox: Sandbox::new(),
                };
                builder.try_programs(case_count(usual))
            });
            let needs = Need::all(&[&pair, "rocm6", "rocm7", "llvm-22"]);
            tests.push(test.needing(needs).costing(40));
        }
    }
    tests
}

impl Builder<'_> {
    fn try_programs(&self, count: usize) -> Outcome {
        let mut runner = TestRunner::deterministic();
        // Each clang gets other programs.
        let programs = std::iter::repeat_with(|| Program::versions(self.mode, &mut runner));
        let programs = programs.skip(self.clang.major as usize * count).take(count);
        for program in programs.flatten() {
            self.save("own.h", &program.header);
            self.save("k.hip", &program.source);
            self.compare(&program).map_err(|difference| {
                let Program {
                    header,
                    source,
                    options,
                    groups,
                } = program;
                format!(
                    "{options}, {groups} group(s)\nown.h:\n{header}\nk.hip:\n{source}\n{difference}"
                )
            })?;
        }
        // A miss is no fall-back, so it would pass unseen.
        let stage = match self.mode {
            Mode::Standby => "standby",
            Mode::Links => "back_ends",
            _ => return Ok(()),
        };
        let has_served = self.cache_report()?[stage]["hits"].as_u64() > Some(0);
        has_served.then_some(()).ok_or(format!("no hit of {stage}"))
    }

    /// Leaves a file alone that has this text, as standby goes by the one that was edited last.
    fn save(&self, name: &str, text: &str) {
        let file = self.sandbox.work().join(name);
        if fs::read(&file).ok().as_deref() != Some(text.as_bytes()) {
            fs::write(file, text).unwrap();
            // The cache takes no file that has only just changed.
            thread::sleep(TICK);
        }
    }

    fn compare(&self, program: &Program) -> Outcome {
        if self.mode == Mode::Links {
            return self.compare_links(program);
        }
        let build = |is_fast| {
            let arguments = "-std=c++17 -cuid=x -c k.hip";
            output_of(&mut self.hipcc(program, is_fast, arguments))?;
            self.contents()
        };
        let plain = build(false);
        self.await_standby()?;
        let fast = build(true);
        let is_same = plain == fast && plain.is_ok();
        is_same
            .then_some(())
            .ok_or_else(|| first_difference(plain, fast))
    }

    fn compare_links(&self, program: &Program) -> Outcome {
        self.save("far.hip", FAR);
        output_of(&mut self.hipcc(program, false, "-std=c++17 -c k.hip far.hip"))?;
        output_of(self.sandbox.command("ar").args(["rc", "far.a", "far.o"]))?;
        let link = |is_fast| {
            output_of(&mut self.hipcc(program, is_fast, "-w -shared k.o far.a -o k.so"))?;
            Outcome::Ok(fs::read(self.sandbox.work().join("k.so")).unwrap())
        };
        let plain = link(false)?;
        for attempt in ["first", "second"] {
            if link(true)? != plain {
                return Err(format!("the {attempt} link has other bytes"));
            }
        }
        Ok(())
    }

    fn hipcc(&self, program: &Program, is_fast: bool, arguments: &str) -> Command {
        let groups = if is_fast { program.groups } else { 1 };
        let has_standby = is_fast && self.mode == Mode::Standby;
        let mut hipcc = self.sandbox.command("hipcc");
        hipcc.env("ROCM_PATH", needs::fact(self.toolchain, "REAL_ROOT"));
        hipcc.env("HIP_CLANG_PATH", &self.clang.directory);
        hipcc.env("HIPSHIM_FAST", is_fast.to_string());
        hipcc.env("HIPSHIM_SPLIT", groups.to_string());
        hipcc.env("HIPSHIM_STANDBY", has_standby.to_string());
        hipcc.env("HIPSHIM_STRICT", "1");
        hipcc.arg("--offload-arch=gfx900");
        hipcc.args(program.options.split(' '));
        hipcc.args(arguments.split(' '));
        hipcc
    }

    fn await_standby(&self) -> Outcome {
        for _ in 0..1200 {
            let report = self.cache_report()?;
            let waiting = report["waiting"].as_array().ok_or("no list of passes")?;
            if waiting.iter().all(|it| it["ready"] == true) {
                return Ok(());
            }
            thread::sleep(TICK);
        }
        Err("a pass on standby never got ready".into())
    }

    fn cache_report(&self) -> Outcome<Value> {
        let report = output_of(self.sandbox.command("hipshim").args(["cache", "--json"]))?;
        Ok(serde_json::from_str(&report).unwrap())
    }

    /// What the mode promises to leave as it is in `k.o`.
    fn contents(&self) -> Outcome<String> {
        let run = |tool: &str| {
            let tool = sandbox::project().join("lit-tests/tools").join(tool);
            let mut command = self.sandbox.command(tool);
            command.env("HIPSHIM_TEST_TOOLS", sandbox::tools());
            output_of(command.arg("k.o"))
        };
        let functions = run("functions.sh")?;
        if self.mode != Mode::Groups {
            return Ok(functions);
        }
        // A second copy of anything that is named `one` would be a second symbol.
        let (_, of_device) = functions.split_once("\ngfx900\n").ok_or("no code object")?;
        let symbols = of_device.lines().filter(|it| it.starts_with("symbol "));
        let names = symbols.filter_map(|line| line.split(' ').find(|it| it.contains("one")));
        let mut names = Vec::from_iter(names.filter(|it| !it.starts_with('.')));
        names.sort();
        Ok(run("kernels.sh")? + &names.join("\n"))
    }
}

fn output_of(command: &mut Command) -> Outcome<String> {
    let output = command.output().unwrap();
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into_owned());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn first_difference(plain: Outcome<String>, fast: Outcome<String>) -> String {
    let (Ok(plain), Ok(fast)) = (&plain, &fast) else {
        return format!("plain: {:?}\nfast: {:?}", plain.err(), fast.err());
    };
    let only_in = |one: &'_ str, other: &str| {
        let count = |text: &str, line: &str| text.lines().filter(|it| *it == line).count();
        let line = one.lines().find(|it| count(one, it) > count(other, it));
        line.unwrap_or_default().to_owned()
    };
    format!(
        "plain: {}\nfast: {}",
        only_in(plain, fast),
        only_in(fast, plain)
    )
}
