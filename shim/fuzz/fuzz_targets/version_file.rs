//! Line ends make no difference to a version file.
#![no_main]

use bstr::ByteSlice;
use hipshim::internals::parse_version_file;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let version = parse_version_file(data);
    if !data.starts_with(b"\xFF\xFE") && !data.starts_with(b"\xFE\xFF") {
        assert_eq!(parse_version_file(&data.replace("\n", "\r\n\n")), version);
    }
});
