//! How much of a compile stays on this machine with a farm. Needs `lit-tests/setup/ggml.sh`.
//!
//! The worker is a distccd of its own, so none of its time counts as the compile's.

use std::fs;
use std::net::{TcpListener, TcpStream};
use std::process::Child;
use std::thread::sleep;
use std::time::Duration;

use crate::measure::{Bench, HIPCC, HIPSHIM, PROJECT};
use crate::real_code::{copy_ggml, ggml_flags, list_sources};

const FOUR: &str = "--offload-arch=gfx90a,gfx942,gfx1030,gfx1100";

const SORTS: &str = "#include <thrust/device_vector.h>
#include <thrust/sort.h>
void sort(thrust::device_vector<int> &whole, thrust::device_vector<float> &real) {
    thrust::sort(whole.begin(), whole.end());
    thrust::sort(real.begin(), real.end());
}
";

/// A distccd, which is stopped on drop.
struct Worker(Child);

pub fn farm(bench: &Bench) {
    let (_worker, hosts) = Worker::start(bench);
    let (tools, blas) = (&bench.tools, copy_ggml(bench));
    fs::write(bench.path("sorts.hip"), SORTS).unwrap();
    list_sources(bench, 14);
    bench.shell(&format!(
        "echo sorts.hip >sorts; echo {PROJECT}/inputs/sources/thrust.hip >sum
         head -n 10 sources >spread; ls ggml/src/ggml-cuda/*.cu | head -n 10 >first"
    ));
    let for_thrust = (
        format!("ROCM_PATH={tools}/rocm7"),
        format!("-std=c++17 {FOUR}"),
    );
    let for_ggml = (blas, ggml_flags(bench));

    println!("\nCPU time that stays here (limits: 5% with clang 22, 10% with 23; 100 MB)");
    let cases: [(_, _, &[u32]); 4] = [
        ("sum", &for_thrust, &[22, 23]),
        ("first", &for_ggml, &[22, 23]),
        ("sorts", &for_thrust, &[22, 23]),
        // Clang 23 rejects ggml's mma.cuh for gfx90a, which most of these include.
        ("spread", &for_ggml, &[22]),
    ];
    for (list, (install, flags), majors) in cases {
        for major in majors {
            let clang = format!("HIP_CLANG_PATH={tools}/debian-unstable/usr/lib/llvm-{major}/bin");
            print!("  {list}, clang {major}: ");
            compare(
                bench,
                &hosts,
                &format!("{install} {clang} {HIPCC} {flags}"),
                list,
            );
        }
    }
}

fn compare(bench: &Bench, hosts: &str, compiler: &str, list: &str) {
    // The two builds run side by side, since only their CPU time is measured.
    let farm = format!("HIPSHIM_FARM=distcc HIPSHIM_STRICT=1 HIPSHIM_LOG=log DISTCC_HOSTS={hosts}");
    bench.shell(&format!(
        r#"export HOME=$PWD; rm -f *.times *.err *.sums log; {HIPSHIM} cache --reset >/dev/null
        build() {{
            for source in $(cat {list}); do
                /usr/bin/time -a -o $1.times -f '%U %S %M' env $2 {compiler} -cuid=bench -c $source -o $1.o 2>>$1.err
                sha256sum <$1.o >>$1.sums
            done
        }}
        build plain '' & plain=$!
        build farm '{farm}'
        wait $plain; cmp plain.sums farm.sums; cmp plain.err farm.err
        {HIPSHIM} cache --json >counts"#
    ));
    let read = |name: &str| fs::read_to_string(bench.path(name)).unwrap();
    let seconds = |name: &str| -> f64 {
        let number = |word: &str| word.parse::<f64>().unwrap();
        read(name)
            .lines()
            .flat_map(|line| line.split(' ').take(2).map(number))
            .sum()
    };
    let (plain, here) = (seconds("plain.times"), seconds("farm.times"));
    let peaks = read("farm.times");
    let peak = peaks
        .lines()
        .filter_map(|it| it.split(' ').nth(2)?.parse::<u64>().ok())
        .max();
    let counts: serde_json::Value = serde_json::from_str(&read("counts")).unwrap();
    let (sent, bytes) = (
        &counts["farm"]["sent"],
        counts["farm"]["bytes_sent"].as_f64().unwrap(),
    );
    println!(
        "plain {plain:.1} s, here {here:.2} s: {:.1}%; {sent} jobs in {:.1} MB; largest process {} MB",
        100.0 * here / plain,
        bytes / 1e6,
        peak.unwrap() / 1024
    );
}

impl Worker {
    /// Gives the value for `DISTCC_HOSTS` too.
    fn start(bench: &Bench) -> (Self, String) {
        let address = TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap();
        let dir = bench.path("");
        fs::write(bench.path("allowed"), format!("{HIPSHIM}\n")).unwrap();
        // distccd refuses to run as root, but must still read clangs that may be in root's home.
        let as_user = match fs::read_dir("/root") {
            Ok(_) => {
                "setpriv --reuid=65534 --regid=65534 --clear-groups --inh-caps +dac_override --ambient-caps +dac_override"
            }
            Err(_) => "",
        };
        let line = format!(
            "DISTCC_CMDLIST={dir}/allowed /usr/bin/env {as_user} distccd --daemon --no-detach --jobs 1 \
             --listen 127.0.0.1 --allow 127.0.0.1 --port {} --log-file {dir}/worker.log",
            address.port()
        );
        let mut worker = Self(bench.command(&line).spawn().unwrap());
        while TcpStream::connect(address).is_err() {
            assert!(worker.0.try_wait().unwrap().is_none(), "distccd has ended");
            sleep(Duration::from_millis(50));
        }
        (worker, format!("{address}/8"))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // SAFETY: `kill` touches no memory. On this signal distccd ends its children too.
        unsafe { libc::kill(self.0.id() as libc::pid_t, libc::SIGTERM) };
        let _ = self.0.wait();
    }
}
