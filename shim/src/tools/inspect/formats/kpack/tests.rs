//! Malformed archives and references. `lit-tests/inspect/kpack.test` tests whole libraries.

use serde_json::{Value, json};

use super::reference::Reference;
use crate::fatbin::code::Depth;
use crate::fatbin::region::Region;
use crate::fatbin::samples::{kpack_archive, kpack_archive_with, kpack_library};
use crate::tools::inspect::formats::consistency::images;

const ENTRIES: &[(&str, &str)] = &[("lib#0", "gfx906"), ("lib#1", "gfx90a:xnack+")];

fn error_in(file: &Vec<u8>) -> String {
    let read = images(Region::of_bytes(file), Depth::CountKernels);
    read.unwrap_err().to_string()
}

#[test]
fn both_schemes_give_every_image() {
    for is_compressed in [false, true] {
        let file = kpack_archive(ENTRIES, is_compressed);
        let found = images(Region::of_bytes(&file), Depth::ListKernels).unwrap();
        assert_eq!(
            found,
            [
                ("gfx906".into(), Some(1)),
                ("gfx90a:xnack+".into(), Some(1))
            ]
        );
    }
}

#[test]
fn a_lying_table_is_named() {
    for (place, value, expected) in [
        ("/toc/lib#0/gfx906/ordinal", json!(2), "table is cut short"),
        (
            "/toc/lib#0/gfx906/original_size",
            json!(1u64 << 40),
            "over the limit",
        ),
        ("/toc/lib#0/gfx906/original_size", json!(5000), "cut short"),
        (
            "/toc/lib#0",
            json!({ "gfx\u{1b}": { "ordinal": 0 } }),
            "damaged",
        ),
        ("/toc", json!(1), "table cannot be read"),
        ("/zstd_size", json!(u64::MAX), "archive is cut short"),
        ("/zstd_offset", json!(0), "over the limit of 8"),
        (
            "/compression_scheme",
            json!("lz4"),
            "scheme 'lz4', which this hipshim does not know",
        ),
    ] {
        let change = |table: &mut Value| *table.pointer_mut(place).unwrap() = value.clone();
        let error = error_in(&kpack_archive_with(ENTRIES, true, change));
        assert!(error.contains(expected), "{place}: {error}");
    }
}

#[test]
fn a_later_version_and_a_huge_table_are_refused() {
    let mut file = kpack_archive(ENTRIES, false);
    file.resize(9 << 20, 0);
    assert!(error_in(&file).contains("over the limit of 8"));
    file[4] = 2;
    assert!(error_in(&file).contains("a kpack archive of version 2"));
}

#[test]
fn a_reference_needs_paths_and_bundles() {
    let read = |file: Vec<u8>| Reference::read(Region::of_bytes(&file));
    let reference = read(kpack_library(&["a"], &[3, 0, 3])).unwrap().unwrap();
    assert_eq!(Vec::from_iter(reference.bundles), [0, 3]);
    assert!(read(kpack_library(&[], &[0])).is_err());
    assert!(read(kpack_library(&["a"], &[])).is_err());
}
