// Rust's own start-up reads /proc to place a stack guard, which costs as much as all our detection.
// Only glibc hands the arguments to the standard library without it.
#![cfg_attr(all(target_os = "linux", target_env = "gnu", not(test)), no_main)]

#[cfg(all(target_os = "linux", target_env = "gnu", not(test)))]
#[unsafe(export_name = "main")]
extern "C" fn start() -> std::ffi::c_int {
    main();
    0
}

fn main() {
    hipshim::hipcxx()
}
