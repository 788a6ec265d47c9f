//! Parsing keeps every word, and planning never panics. NUL separates the words.
#![no_main]

use bstr::BString;
use hipshim::internals::{detect, parse_and_flatten, plan, read};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let words: Vec<BString> = data.split(|&byte| byte == 0).map(BString::from).collect();
    if let Some(kept) = parse_and_flatten(&words) {
        assert_eq!(kept, words);
    }
    // The fuzzer must not read the machine's files as arguments.
    if !words.iter().any(|word| word.starts_with(b"@")) {
        read(&words).and_then(|call| plan(&detect(call)?));
    }
});
