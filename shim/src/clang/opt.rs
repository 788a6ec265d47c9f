//! A constant for each of clang's options, which `build.rs` makes from `options.tsv`.
//!
//! Leading dashes are dropped, `-` becomes `_`, and `=` becomes `_EQ`: `--offload-arch=` is
//! `offload_arch_EQ`. Case is kept, since `-L` is not `-l`. An alias has no constant: for
//! `-nogpulib`, the table shows that the name is `--no-offloadlib`.
#![allow(dead_code, non_upper_case_globals)]

use crate::cmdline::Name;

include!(concat!(env!("OUT_DIR"), "/option_names.rs"));

#[cfg(test)]
mod tests {
    use crate::clang::table::ClangTable;
    use crate::cmdline::table::Table;

    #[test]
    fn the_parser_reports_every_constant_under_its_own_name() {
        let constants = include_str!(concat!(env!("OUT_DIR"), "/option_names.rs"));
        let spellings: Vec<&str> = constants.split('"').skip(1).step_by(2).collect();
        assert!(spellings.contains(&"--no-offloadlib"));
        assert!(!spellings.contains(&"-nogpulib"));
        for spelling in spellings {
            let row = ClangTable.find(spelling.as_bytes());
            assert_eq!(row.map(|row| row.name.spelling()), Some(spelling));
        }
    }
}
