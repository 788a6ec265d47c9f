//! Whole-process timings, as ratios measured in one run. Needs `lit-tests/setup/install.sh`.
//!
//! `cargo bench --bench compare [-- SECTION...]`
#![allow(clippy::disallowed_methods)]

mod compile_time;
mod dead_passes;
mod device_links;
mod edit_loop;
mod farm;
mod inspect;
mod link;
mod measure;
mod real_code;
mod startup;
mod templates;

use measure::Bench;

fn main() {
    let wanted: Vec<String> = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .collect();
    let sections = [
        ("startup", startup::startup as fn(&Bench)),
        ("scale", startup::scale),
        ("link", link::link),
        ("compile", compile_time::small_kernel),
        ("edits", real_code::edits),
        ("kernels", real_code::kernel_edits),
        ("dead", dead_passes::host_source),
        ("rdc", device_links::relocatable),
        ("standby", templates::standby),
        ("first", templates::first_build),
        ("clean", real_code::clean_build),
        ("project", real_code::whole_project),
        ("farm", farm::farm),
        ("inspect", inspect::libraries),
    ];
    for (name, section) in sections {
        if wanted.is_empty() || wanted.iter().any(|word| word == name) {
            section(&Bench::new());
        }
    }
}
