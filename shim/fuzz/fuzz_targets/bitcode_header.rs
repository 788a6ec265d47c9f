//! What follows a whole identification block makes no difference.
#![no_main]

use hipshim::internals::bitcode_llvm_major;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Some(major) = bitcode_llvm_major(data) {
        assert_eq!(
            bitcode_llvm_major(&[data, b"\xFF\xFF\xFF\xFF"].concat()),
            Some(major)
        );
    }
});
