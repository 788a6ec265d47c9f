//! No file makes the reader of device code panic, and its ways of reading one agree.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| hipshim::internals::check_fat_binary(data));
