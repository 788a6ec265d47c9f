//! `hipshim inspect` against `roc-obj-ls`, on a large library and a small one.

use crate::measure::Bench;

const HIPSHIM: &str = env!("CARGO_BIN_EXE_hipshim");
const DIR: &str = "/usr/lib/x86_64-linux-gnu";

pub fn libraries(bench: &Bench) {
    println!("\ninspect, against roc-obj-ls");
    for (package, name) in [
        ("librocrand1", "librocrand.so.1"),
        ("librocsparse0", "librocsparse.so.0"),
    ] {
        let library = format!("{DIR}/{name}");
        match std::fs::metadata(&library) {
            Ok(file) => {
                println!("  {name}, {:.0} MB", file.len() as f64 / 1e6);
                compare(bench, &library);
            }
            Err(_) => println!("  {name} is left out: apt install {package}"),
        }
    }
}

fn compare(bench: &Bench, library: &str) {
    let inspect = |option: &str| format!("{HIPSHIM} inspect --gpu gfx1030 {option} {library}");
    let rows = [
        ("roc-obj-ls", format!("roc-obj-ls {library}")),
        ("inspect", inspect("")),
        ("inspect --kernels", inspect("--kernels")),
        ("inspect --json", inspect("--json")),
    ];
    let lines = rows.each_ref().map(|(_, line)| line.as_str());
    // An untimed round puts the library in the page cache.
    bench.medians(1, lines, || {});
    let times = bench.medians(9, lines, || {});
    for ((name, line), time) in rows.iter().zip(times) {
        let memory = bench.peak_memory("", line);
        let ratio = times[0] / time;
        println!("    {name:18} {time:7.1} ms: {ratio:6.2}x, peak {memory:.1} MB");
    }
}
