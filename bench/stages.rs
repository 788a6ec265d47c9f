//! Parsing, detection and planning, on the install that this machine has.

use std::hint::black_box;

use bstr::BString;
use criterion::{BatchSize, BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use hipshim::internals::{detect, plan, read};

const COMPILE: &str = "-DNDEBUG -Iinclude -isystem third_party -O2 -std=c++17 -fPIC \
                       --offload-arch=gfx900,gfx1030 -MD -MT k.o -MF k.d -o k.o -c k.cpp";

fn stages(criterion: &mut Criterion) {
    let words: Vec<BString> = COMPILE.split_whitespace().map(BString::from).collect();
    let parse = || read(&words).unwrap();
    let detected = detect(parse()).unwrap();
    plan(&detected).expect("these benchmarks need a HIP install");
    criterion.bench_function("parse", |bencher| bencher.iter(|| read(black_box(&words))));
    criterion.bench_function("detect", |bencher| {
        bencher.iter_batched(parse, detect, BatchSize::SmallInput)
    });
    criterion.bench_function("plan", |bencher| {
        bencher.iter(|| plan(black_box(&detected)))
    });
}

fn long_commands(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("all stages");
    for count in [10_000, 100_000] {
        let word = |n: u64| {
            [
                format!("-DNAME_{n}"),
                format!("{n}.o"),
                format!("{n}.cpp"),
                format!("-L{n}"),
            ][n as usize % 4]
                .clone()
        };
        let words: Vec<BString> = (0..count).map(word).map(BString::from).collect();
        group
            .sample_size(10)
            .throughput(Throughput::Elements(count));
        group.bench_function(BenchmarkId::from_parameter(count), |bencher| {
            bencher.iter(|| read(&words).and_then(|call| plan(&detect(call)?)).unwrap())
        });
    }
    group.finish();
}

criterion_group!(benches, stages, long_commands);
criterion_main!(benches);
