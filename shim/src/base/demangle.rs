//! Symbols as they are written in C++.

use std::fmt;

use cpp_demangle::{DemangleOptions, ParseOptions, Symbol};

/// A short symbol can refer to its own parts so often that its text would never end.
const LENGTH_LIMIT: usize = 64 << 10;

/// The crate's own limits are too low for template libraries such as rocPRIM.
const DEPTH_LIMIT: u32 = 256;

/// The symbol itself, if it is not mangled or cannot be read.
pub(crate) fn demangle(symbol: &str) -> String {
    try_to_demangle(symbol).unwrap_or_else(|| symbol.to_owned())
}

fn try_to_demangle(symbol: &str) -> Option<String> {
    // The crate would also read a kernel called `f` as the type `float`.
    symbol.strip_prefix("_Z")?;
    let parsing = ParseOptions::default().recursion_limit(DEPTH_LIMIT);
    let parsed = Symbol::new_with_options(symbol, &parsing).ok()?;
    let mut text = Limited(String::new());
    let writing = DemangleOptions::new().recursion_limit(DEPTH_LIMIT);
    parsed.structured_demangle(&mut text, &writing).ok()?;
    Some(text.0)
}

struct Limited(String);

impl fmt::Write for Limited {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if self.0.len() + text.len() > LENGTH_LIMIT {
            return Err(fmt::Error);
        }
        self.0.write_str(text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_mangled_names_change() {
        assert_eq!(demangle("_Z5scalePff"), "scale(float*, float)");
        assert_eq!(demangle("f"), "f");
        assert_eq!(demangle("_Z9short"), "_Z9short");
    }

    #[test]
    fn a_name_that_doubles_at_each_step_is_left_alone() {
        let doubling = |steps: u32| {
            let digits = (0..steps).filter_map(|step| char::from_digit(step, 36));
            let pairs = digits.map(|it| format!("S_IS{0}_S{0}_E", it.to_ascii_uppercase()));
            format!("_Z1f1PIiiE{}", pairs.collect::<String>())
        };
        assert!(demangle(&doubling(1)).starts_with("f(P<int, int>, P<P<int, int>, P<"));
        assert_eq!(demangle(&doubling(36)), doubling(36));
    }
}
