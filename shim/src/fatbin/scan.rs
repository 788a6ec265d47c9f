//! All the device code of a file, with what each image's own headers say.

use super::code::{Code, CodeFormat, Reading, Scope};
use super::contents::{Bundle, FileKind};
use super::error::Result;
use super::region::Region;
use super::walk::{Visitor, walk};
use crate::base::Path;

/// Hands each bundle to `take`. `path` is where the file is, which only a thin archive needs.
pub(crate) fn scan<'a>(
    file: Region,
    path: Option<&Path>,
    reading: impl Into<Reading<'a>>,
    take: &mut dyn FnMut(Bundle<Code>),
) -> Result<FileKind> {
    let reading = reading.into();
    walk(file, path, &mut Scanner { reading, take })
}

struct Scanner<'a, 'b> {
    reading: Reading<'a>,
    take: &'b mut dyn FnMut(Bundle<Code>),
}

impl Visitor for Scanner<'_, '_> {
    type Detail = Code;
    const WANTS_LINKED: bool = true;

    fn scope(&self) -> Option<&dyn Scope> {
        self.reading.scope
    }

    fn examine(&mut self, code: Region) -> Result<Code> {
        Code::read(code, self.reading.depth)
    }

    fn unlinked(&mut self) -> Code {
        Code::opaque(CodeFormat::Bitcode)
    }

    fn take(&mut self, bundle: Bundle<Code>) {
        (self.take)(bundle);
    }
}

#[cfg(test)]
mod tests {
    use object::BinaryFormat;
    use proptest::prelude::*;
    use proptest::sample::{Index, select};
    use serde_json::json;

    use super::*;
    use crate::fatbin::code::{Depth, SPIRV_MAGIC};
    use crate::fatbin::contents::Method;
    use crate::fatbin::samples::{self, bundle, code_object, compress, compress_claiming, elf};
    use crate::fatbin::tests::host_bitcode;
    use crate::testing::property_config;
    use crate::tools::inspect::formats::consistency::{self, images};

    const GFX906: &str = "hipv4-amdgcn-amd-amdhsa--gfx906";

    fn counts(file: &Vec<u8>) -> Vec<(String, Option<u64>)> {
        images(Region::of_bytes(file), Depth::CountKernels).unwrap()
    }

    fn error_in(file: &Vec<u8>) -> String {
        let error = images(Region::of_bytes(file), Depth::ListKernels).unwrap_err();
        error.to_string()
    }

    fn small_bundle() -> Vec<u8> {
        bundle(&[(GFX906, &code_object(&[&["k"]]))])
    }

    #[test]
    fn kernels_are_counted_across_notes_and_in_any_order_of_keys() {
        let unsorted = json!({ "amdhsa.version": [1, 2], "amdhsa.kernels": [{ ".name": "k" }] });
        for (file, count) in [
            (code_object(&[&["a", "b"], &[], &["c"]]), 3),
            (samples::code_object_with(&[unsorted]), 1),
        ] {
            assert_eq!(counts(&file), [("gfx906".to_owned(), Some(count))]);
            consistency::check(&file);
        }
    }

    #[test]
    fn bytes_after_an_empty_map_are_no_kernels() {
        let mut file = code_object(&[&["k"]]);
        let (start_of_document, empty_map) = (140, 0x80);
        file[start_of_document] = empty_map;
        assert_eq!(counts(&file), [("gfx906".to_owned(), Some(0))]);
    }

    #[test]
    fn a_processor_that_is_too_new_is_named_by_its_metadata() {
        let document = json!({ "amdhsa.target": "amdgcn-amd-amdhsa--gfx1900" });
        let mut file = samples::code_object_with(&[document]);
        file[48] = 0xee;
        let mut named = None;
        let mut take = |mut bundle: Bundle<Code>| named = bundle.images.remove(0).detail.own_target;
        scan(
            Region::of_bytes(&file),
            None,
            Depth::CountKernels,
            &mut take,
        )
        .unwrap();
        assert_eq!(named.as_deref(), Some("gfx1900"));
    }

    #[test]
    fn spirv_has_no_count() {
        let file = bundle(&[("hip-spirv64-amd-amdhsa--amdgcnspirv", SPIRV_MAGIC)]);
        assert_eq!(counts(&file), [("amdgcnspirv".to_owned(), None)]);
    }

    #[test]
    fn a_bomb_is_refused_unread() {
        let file = compress_claiming(&small_bundle(), 1 << 40, 3, Method::Zstd);
        assert_eq!(
            error_in(&file),
            "the unpacked device code takes 1.0 TiB, over the limit of 256.1 MiB"
        );
    }

    #[test]
    fn a_stream_must_have_its_stated_size() {
        let plain = [small_bundle(), vec![0; 100]].concat();
        for method in [Method::Zlib, Method::Zstd] {
            let claiming = |size| error_in(&compress_claiming(&plain, size, 2, method));
            assert!(claiming(plain.len() - 1).ends_with("holds more than it says"));
            assert!(claiming(plain.len() + 1).contains("compressed device code is cut short"));
        }
    }

    #[test]
    fn a_packed_offload_binary_must_have_its_stated_size() {
        let claiming = |size: u64| {
            let mut binary = samples::packed_offload_binary(Method::Zstd);
            binary[32..40].copy_from_slice(&size.to_le_bytes());
            error_in(&elf(&[(".llvm.offloading", &binary)]))
        };
        assert!(claiming(1 << 40).contains("over the limit of 256"));
        assert!(claiming(1 << 20).contains("cut short"));
        assert!(claiming(100).contains("holds more than it says"));
        assert!(claiming(1).contains("cut short"));
    }

    #[test]
    fn lying_tables_are_named() {
        let image = code_object(&[&["k"]]);
        let (count, first_size) = (24, 40);
        for (offset, value, expected) in [
            (count, u64::MAX, "a bundle's table is cut short"),
            (first_size, u64::MAX, "a bundle's entry is cut short"),
            (first_size, image.len() as u64 + 1, "entries overlap"),
        ] {
            let mut file = bundle(&[(GFX906, &image), (GFX906, &image)]);
            file[offset..][..8].copy_from_slice(&value.to_le_bytes());
            assert!(error_in(&file).contains(expected), "{}", error_in(&file));
        }
    }

    #[test]
    fn what_is_not_understood_is_not_passed_over() {
        let trailing = [small_bundle(), vec![1; 100]].concat();
        assert!(error_in(&elf(&[(".hip_fatbin", &trailing)])).contains("lacks its magic number"));
        assert!(error_in(&compress(&small_bundle(), 4, Method::Zstd)).contains("of version 4"));
        assert!(error_in(&bundle(&[(GFX906, b"text")])).contains("is no code object"));

        let emptied = samples::kpack_library(&["a.kpack"], &[0]);
        assert_eq!(error_in(&emptied), "its device code is in kpack archives");
        let moved =
            samples::library(&[(".hipFatBinSegment", &[1; 24]), (".other", &small_bundle())]);
        assert!(error_in(&moved).contains("in a place or form that this hipshim does not know"));
    }

    /// A bundle with its padding, and the images that it must be read as.
    fn any_bundle() -> impl Strategy<Value = (Vec<u8>, Vec<(String, Option<u64>)>)> {
        let target = "gfx[0-9a-f]{3,4}(:xnack[+-])?";
        let images = prop::collection::vec((target, 0..20usize, select(&[0, 9000])), 1..4);
        let packing = prop::option::of((1..=3u16, select(&[Method::Zlib, Method::Zstd])));
        (images, packing, select(&[0, 1, 9000])).prop_map(|(images, packing, padding)| {
            let mut entries = vec![("host-x86_64-unknown-linux".to_owned(), Vec::new())];
            let mut expected = Vec::new();
            for (target, kernel_count, code_size) in images {
                let image = [
                    code_object(&[&vec!["k"; kernel_count]]),
                    vec![0xbf; code_size],
                ];
                entries.push((format!("hipv4-amdgcn-amd-amdhsa--{target}"), image.concat()));
                expected.push((target, Some(kernel_count as u64)));
            }
            let entries: Vec<_> = entries.iter().map(|(id, it)| (&id[..], &it[..])).collect();
            let mut bytes = bundle(&entries);
            if let Some((version, method)) = packing {
                bytes = compress(&bytes, version, method);
            }
            bytes.resize(bytes.len() + padding, 0);
            (bytes, expected)
        })
    }

    /// A small file of each kind.
    fn good_files() -> Vec<Vec<u8>> {
        let rdc_name = "__CLANG_OFFLOAD_BUNDLE__hip-amdgcn-amd-amdhsa--gfx906";
        let sections: [(&str, &[u8]); 3] = [
            (".hip_fatbin", &small_bundle()),
            (".llvm.offloading", &samples::offload_binary(2, 4, "gfx906")),
            (rdc_name, samples::BITCODE),
        ];
        vec![
            elf(&sections),
            samples::object(BinaryFormat::Coff, &sections),
            samples::archive(&[("a.o", &elf(&sections))], false),
            small_bundle(),
            compress(&small_bundle(), 1, Method::Zlib),
            compress(&small_bundle(), 3, Method::Zstd),
            code_object(&[&["a", "b"]]),
            elf(&[(
                ".llvm.offloading",
                &samples::packed_offload_binary(Method::Zstd),
            )]),
            elf(&[(
                ".llvm.offloading",
                &samples::packed_offload_binary(Method::Zlib),
            )]),
            samples::kpack_archive(&[("lib#0", "gfx906")], false),
            samples::kpack_archive(&[("lib#0", "gfx906")], true),
            samples::kpack_library(&["a.kpack"], &[0]),
        ]
    }

    #[test]
    fn a_file_that_is_cut_anywhere_is_an_error_or_too_short_to_be_known() {
        for file in good_files() {
            for length in 32..file.len() - 1 {
                let cut = file[..length].to_vec();
                let read = images(Region::of_bytes(&cut), Depth::CountKernels);
                assert!(read.is_err(), "{length} bytes of {:?}", &file[..8]);
            }
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 200, ..property_config() })]

        #[test]
        fn every_bundle_of_a_section_is_read_back(
            bundles in prop::collection::vec(any_bundle(), 1..4),
            format in select(&[BinaryFormat::Elf, BinaryFormat::Coff]),
        ) {
            let (pieces, expected): (Vec<_>, Vec<_>) = bundles.into_iter().unzip();
            let file = samples::object(format, &[(".hip_fatbin", &pieces.concat())]);
            prop_assert_eq!(counts(&file), expected.concat());
            consistency::check(&file);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 10_000, ..property_config() })]

        #[test]
        fn the_readings_of_a_damaged_file_agree(
            mut file in select([good_files(), vec![host_bitcode(&samples::offload_binary(1, 4, "gfx906"))]].concat()),
            changes in prop::collection::vec((any::<Index>(), any::<u8>(), 1..=8usize), 1..4),
        ) {
            for (place, byte, length) in changes {
                let start = place.index(file.len());
                let end = file.len().min(start + length);
                file[start..end].fill(byte);
            }
            consistency::check(&file);
        }
    }
}
