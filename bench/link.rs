//! What reading the inputs' headers adds to a link.

use crate::measure::{Bench, HIPCC, LLVM, PROJECT};

const OBJECTS: usize = 5000;

pub fn link(bench: &Bench) {
    bench.shell(&format!("{PROJECT}/bench/many-objects.sh {LLVM} {OBJECTS}"));
    let install = format!("ROCM_PATH={}/rocm6 HIP_CLANG_PATH={LLVM}", bench.tools);

    println!("\nA link of {OBJECTS} ordinary objects, against plain clang 19 (limit: +2%)");
    for (name, linker) in [("GNU ld", ""), ("lld", "-fuse-ld=lld")] {
        let arguments = format!("{linker} @objects.rsp -o program");
        let plain = bench.plain_clang(&install, &arguments);
        let [plain] = bench.medians(5, [&plain], || {});

        // The difference is far below a link's own noise, so it is measured under `-###`, without linking.
        let listing = format!("-### {arguments}");
        let clang = bench.plain_clang(&install, &listing);
        let [_, added] = bench.added_times(41, [&clang, &format!("{install} {HIPCC} {listing}")]);
        let share = 100.0 * added / plain;
        println!("  {name:8} plain {plain:.0} ms, hipshim {added:+.1} ms: {share:+.1}%");
    }
}
