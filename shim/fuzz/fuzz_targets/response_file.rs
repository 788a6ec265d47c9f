//! Whatever was read can be written and read again, in both dialects.
#![no_main]

use hipshim::internals::{quote, split_response_file};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    for is_windows in [false, true] {
        let Some(mut words) = split_response_file(data, is_windows) else {
            return;
        };
        words.retain(|word| is_windows || !word.is_empty());
        let text = bstr::join("\n", words.iter().map(|word| quote(word, is_windows)));
        assert_eq!(split_response_file(&text, is_windows), Some(words));
    }
});
