//! A stand-in for clang on Windows. It prints its arguments, or forwards them to a real clang.

use std::{env, fs, process, thread, time::Duration};

fn main() {
    let arguments: Vec<String> = env::args().skip(1).collect();
    if let Some(zig) = env::var_os("RECORD_FORWARD") {
        let status = process::Command::new(zig)
            .arg("clang")
            .args(&arguments)
            .status()
            .unwrap();
        process::exit(status.code().unwrap());
    }
    let program = env::current_exe().unwrap();
    if program.to_string_lossy().ends_with("-arch.exe") {
        return println!("gfx1100\r");
    }
    println!(
        "program={}\nPATH={}",
        program.display(),
        env::var("PATH").unwrap()
    );
    for argument in &arguments {
        println!("[{argument}]");
        let is_ours = |it: &&str| it.contains("hipshim-") && fs::exists(it).unwrap_or(false);
        let copied_source = Some(argument.as_str()).filter(is_ours);
        if let Some(file) = argument.strip_prefix('@').or(copied_source) {
            println!("{}", fs::read_to_string(file).unwrap());
        }
    }
    if let Some(file) = env::var_os("RECORD_BEAT") {
        for beat in 0..1200 {
            fs::write(&file, beat.to_string()).unwrap();
            thread::sleep(Duration::from_millis(50));
        }
    }
    process::exit(env::var("RECORD_EXIT").map_or(0, |code| code.parse().unwrap()));
}
