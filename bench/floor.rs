//! The least that a wrapper written in Rust can cost: it only replaces itself with another program.

use std::os::unix::process::CommandExt;

fn main() {
    let error = std::process::Command::new(env!("STUB"))
        .args(std::env::args_os().skip(1))
        .exec();
    panic!("{error}");
}
