//! Compares the object from a compiler cache with an uncached one, after one change at a time: of an
//! option from clang's own table, of a variable, or of a file.

use std::cell::OnceCell;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use crate::Outcome;
use crate::jobs;
use crate::needs::{self, Clang, Need};
use crate::random::{case_count, sample};
use crate::sandbox::{self, Sandbox};
use crate::suite::Test;

const OPTION_CASES: usize = 10;

const COMMAND: &str =
    "--offload-arch=gfx90a -nogpuinc -cuid=same -w -Ifirst -Isecond -c k.hip -o k.o";

/// The files at the start.
const FILES: [(&str, &str); 2] = [("second/tuning.h", TUNING), ("table.bin", "1111")];
const TUNING: &str = "#ifndef TILE\n#define TILE 16\n#endif\nconstexpr char where[] = __FILE__;\n";

/// Each changes the object. A file's change lasts.
const CHANGES: [Change; 10] = [
    Change::Variable("OFFLOAD_BUNDLER_COMPRESS", "1"),
    Change::Variable("SOURCE_DATE_EPOCH", "86400"),
    Change::Variable("CCC_OVERRIDE_OPTIONS", "#+-Xarch_device +-DTILE=2"),
    Change::Option(Route::Device, "-DTILE=32"),
    Change::Option(Route::Target, "-DTILE=64"),
    Change::Option(Route::Device, "-fmacro-prefix-map=second=other"),
    Change::File("table.bin", "2222"),
    Change::File("extra.h", ""),
    Change::File("first/tuning.h", TUNING),
    Change::File(
        "first/tuning.h",
        "#define TILE 8\nconstexpr char where[] = __FILE__;\n",
    ),
];

#[derive(Clone, Copy, Debug)]
enum Change<'a> {
    Option(Route, &'a str),
    Variable(&'a str, &'a str),
    File(&'a str, &'a str),
}

/// How an option gets to clang.
#[derive(Clone, Copy, Debug)]
enum Route {
    Typed,
    Device,
    Target,
    Appended,
    Configured,
}

const ROUTES: [Route; 5] = [
    Route::Typed,
    Route::Device,
    Route::Target,
    Route::Appended,
    Route::Configured,
];

/// One toolchain, with one ccache in one place.
struct Bench {
    sandbox: Sandbox,
    toolchain: &'static str,
    clang: Clang,
    ccache: PathBuf,
    is_in_front: bool,
    /// How many words each job of the unchanged command has.
    plain_jobs: OnceCell<Vec<usize>>,
}

pub fn tests() -> Vec<Test> {
    let test = |(toolchain, clang, place): (&'static str, &'static str, &'static str)| {
        let pair = format!("{toolchain}+{clang}");
        let run = move || compare(&Bench::new(toolchain, clang, place == "front"));
        let test = Test::new(format!("oracle/compiler-cache {pair} {place}"), run);
        test.needing(Need::all(&[&pair, "rocm7"])).costing(12)
    };
    let rows = [
        ("rocm7", "oldest", "front"),
        ("rocm7", "newest", "launcher"),
    ];
    rows.map(test).into()
}

fn compare(bench: &Bench) -> Outcome {
    let mut plain = bench.check(None)?;
    for change in CHANGES {
        let object = bench.check(Some(change))?;
        if object.is_none() || object == plain {
            return Err(format!("{change:?} has no effect, and so shows nothing"));
        }
        plain = bench.check(None)?;
    }

    let table = fs::read_to_string(sandbox::project().join("shim/src/clang/options.tsv")).unwrap();
    let flags = prop::sample::select(flags_in(&table));
    let mut runner = TestRunner::deterministic();
    // Most flags do not concern this source, and are not counted.
    let mut effective = 0;
    while effective < case_count(OPTION_CASES) {
        let route = sample(&mut runner, prop::sample::select(&ROUTES));
        let flag = sample(&mut runner, flags.clone());
        let change = Some(Change::Option(route, &flag));
        if bench.changes_jobs(change) {
            effective += usize::from(bench.check(change)?.is_some());
        }
    }
    if !bench.is_hit() {
        return Err("the unchanged compile is no hit".to_owned());
    }
    Ok(())
}

/// Those of code generation. One that records the command would record ccache's own additions.
fn flags_in(table: &str) -> Vec<String> {
    let flags = table.lines().filter_map(|row| row.strip_suffix("\tFlag"));
    let is_wanted = |flag: &&str| {
        ["-f", "-g", "-O"].iter().any(|it| flag.starts_with(it)) && !flag.contains("record")
    };
    flags.filter(is_wanted).map(str::to_owned).collect()
}

impl Bench {
    fn new(toolchain: &'static str, clang: &str, is_in_front: bool) -> Self {
        let bench = Self {
            sandbox: Sandbox::new(),
            toolchain,
            clang: Clang::named(clang),
            ccache: sandbox::tools().join("debian-unstable/usr/bin/ccache"),
            is_in_front,
            plain_jobs: OnceCell::new(),
        };
        for (name, source) in [("k.hip", "cached.hip"), ("tiny_hip.h", "tiny_hip.h")] {
            let source = sandbox::project().join("inputs/sources").join(source);
            bench.write(name, &fs::read_to_string(source).unwrap());
        }
        FILES
            .iter()
            .for_each(|(name, text)| bench.write(name, text));
        bench
    }

    /// Gives the object, unless the compile fails. With the cache it has to be the same.
    fn check(&self, change: Option<Change>) -> Outcome<Option<Vec<u8>>> {
        let uncached = self.object(self.hipcc(change, false));
        if uncached.is_some() && self.object(self.hipcc(change, true)) != uncached {
            return Err(format!("after {change:?}, the cache gives another object"));
        }
        Ok(uncached)
    }

    fn changes_jobs(&self, change: Option<Change>) -> bool {
        let word_count = |change| {
            let listed = jobs::listed_by(self.hipcc(change, false).arg("-###"));
            listed.iter().map(Vec::len).collect::<Vec<_>>()
        };
        word_count(change) != *self.plain_jobs.get_or_init(|| word_count(None))
    }

    fn is_hit(&self) -> bool {
        let ask = |option| {
            self.sandbox
                .command(&self.ccache)
                .arg(option)
                .output()
                .unwrap()
        };
        ask("--zero-stats");
        self.object(self.hipcc(None, true));
        String::from_utf8_lossy(&ask("--print-stats").stdout).contains("preprocessed_cache_hit\t1")
    }

    fn hipcc(&self, change: Option<Change>, is_cached: bool) -> Command {
        let mut command = self.sandbox.command("env");
        command.env("ROCM_PATH", needs::fact(self.toolchain, "REAL_ROOT"));
        command.env("HIP_CLANG_PATH", &self.clang.directory);
        // ccache distrusts a file that has just been written.
        command.env("CCACHE_SLOPPINESS", "include_file_mtime,include_file_ctime");
        if is_cached && self.is_in_front {
            command.arg(&self.ccache);
        } else if is_cached {
            command.env("HIP_CLANG_LAUNCHER", &self.ccache);
        }
        command.arg("hipcc").args(COMMAND.split(' '));
        self.write("mine.cfg", "");
        command.arg("--config=./mine.cfg");
        match change {
            None => {}
            Some(Change::Variable(name, value)) => _ = command.env(name, value),
            Some(Change::File(name, text)) => self.write(name, text),
            Some(Change::Option(route, option)) => match route {
                Route::Typed => _ = command.arg(option),
                Route::Device => _ = command.args(["-Xarch_device", option]),
                Route::Target => _ = command.args(["-Xarch_gfx90a", option]),
                Route::Appended => _ = command.env("HIPCC_COMPILE_FLAGS_APPEND", option),
                Route::Configured => self.write("mine.cfg", option),
            },
        }
        command
    }

    fn object(&self, mut command: Command) -> Option<Vec<u8>> {
        let object = self.sandbox.work().join("k.o");
        let _ = fs::remove_file(&object);
        command.output().unwrap().status.success().then_some(())?;
        fs::read(object).ok()
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.sandbox.work().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
}
