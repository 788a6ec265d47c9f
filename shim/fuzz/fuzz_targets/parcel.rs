//! A worker refuses any bytes that are no parcel, and does not panic.
#![no_main]

use hipshim::internals::{seal_parcel, unpack_parcel};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    unpack_parcel(data);
    // Few changes would get past gzip to the header.
    unpack_parcel(&seal_parcel(data));
});
