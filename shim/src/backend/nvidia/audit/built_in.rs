//! What GPU code may call without a declaration.
//!
//! nvcc's front end writes most of gcc's built-in functions without their `__builtin_`. Those that it
//! lacks, such as `ctz` and `memmove`, are left out of a kernel like any function of the host's.

use std::collections::HashSet;

use bstr::ByteSlice;

use super::tokens::{line_marker, tokens};

const KEYWORDS: &str = "asm __asm __asm__ case do else for if return sizeof switch while __alignof__ \
    __copy_param __val_param";

/// Those of gcc's that nvcc has, beside the ones in its headers.
const OF_GCC: &str = "alloca assume assume_aligned clz clzll ffs ffsll inf inff popcount popcountll \
    powi powif unreachable";

/// How the names of the front end's own functions start.
const STARTS: [&str; 7] = [
    "__gen_nvvm_",
    "__cxa_deleted_",
    "__builtin_",
    "__cxa_vec_",
    "__cxa_pure_",
    "__nv",
    "__cuda",
];

/// The headers in this directory have nvcc's math functions and intrinsics.
const NVCCS_HEADERS: &[u8] = b"crt";

/// libstdc++ calls it when a precondition is broken.
const FAILED_PRECONDITION: &str = "__glibcxx_assert_fail";

pub(super) fn is_always_there(function: &[u8]) -> bool {
    let mut listed = KEYWORDS.split(' ').chain(OF_GCC.split(' '));
    listed.any(|it| it.as_bytes() == function)
        || STARTS.iter().any(|it| function.starts_with_str(it))
        || function.contains_str(FAILED_PRECONDITION)
}

/// The functions that nvcc's own headers name in a preprocessed source.
pub(super) fn in_nvccs_headers(preprocessed: &[u8]) -> HashSet<&[u8]> {
    let mut functions = HashSet::new();
    let mut is_nvccs = false;
    for line in preprocessed.lines() {
        if let Some((_, file)) = line_marker(line) {
            let mut dirs = file.rsplit(|it| b"/\\".contains(it)).skip(1);
            is_nvccs = dirs.find(|it| !it.is_empty()) == Some(NVCCS_HEADERS);
        } else if is_nvccs {
            let pairs = tokens(line).zip(tokens(line).skip(1));
            functions.extend(pairs.filter(|it| it.1.is("(")).map(|it| it.0.text));
        }
    }
    functions
}
