//! Makes a constant of each option in clang's table. An alias gets none: the parser gives it the
//! name of the option that it stands for, so asking for the alias could never match.
#![allow(clippy::disallowed_methods)]

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::{env, fs};

const TABLE: &str = "src/clang/options.tsv";

fn main() {
    println!("cargo::rerun-if-changed={TABLE}");
    let table = fs::read_to_string(TABLE).expect("the option table is part of the package");
    let names: BTreeSet<&str> = table.lines().filter_map(name_of_row).collect();

    let mut constants = String::new();
    for name in names.iter().filter(|name| **name != "--") {
        let identifier = identifier(name, &names);
        constants += &format!("pub(crate) const r#{identifier}: Name = Name::declare({name:?});\n");
    }
    let dir = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(dir.join("option_names.rs"), constants).expect("OUT_DIR is writable");
}

/// A row is a spelling, a shape and, for an alias, the name that it stands for. Aliases count for
/// nothing here, since some stand for an option that only clang's compiler proper accepts.
fn name_of_row(row: &str) -> Option<&str> {
    let mut columns = row.split('\t');
    let spelling = columns.next()?;
    columns.nth(1).is_none().then_some(spelling)
}

/// Much as clang's own source has it: `--offload-arch=` is `offload_arch_EQ`.
fn identifier(name: &str, all: &BTreeSet<&str>) -> String {
    let stem = name.trim_start_matches('-');
    let has_one_dash_twin = name.starts_with("--") && all.contains(&name[1..]);
    let mut identifier = String::new();
    if has_one_dash_twin || stem.starts_with(|first: char| first.is_ascii_digit()) {
        identifier.push('_');
    }
    for character in stem.chars() {
        match character {
            '=' => identifier += "_EQ",
            ',' => identifier += "_COMMA",
            '#' => identifier += "_HASH",
            '+' => identifier.push('x'),
            _ if character.is_ascii_alphanumeric() => identifier.push(character),
            _ => identifier.push('_'),
        }
    }
    identifier
}
