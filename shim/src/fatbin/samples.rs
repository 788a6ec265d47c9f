//! Builds small files of each format for the unit tests. The lit tests use clang's own.

use std::io::Write;

use object::write::Object;
use object::{Architecture, BinaryFormat, Endianness, SectionKind};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use serde_json::json;

use super::contents::Method;
use super::{bundle, compressed, offload_binary};

pub(super) const BITCODE: &[u8] = b"BC\xC0\xDE and so on";

pub(super) fn object(format: BinaryFormat, sections: &[(&str, &[u8])]) -> Vec<u8> {
    let mut object = Object::new(format, Architecture::X86_64, Endianness::Little);
    for (name, contents) in sections {
        let section = object.add_section(Vec::new(), name.as_bytes().into(), SectionKind::Data);
        object.append_section_data(section, contents, 8);
    }
    object.write().unwrap()
}

pub(super) fn elf(sections: &[(&str, &[u8])]) -> Vec<u8> {
    object(BinaryFormat::Elf, sections)
}

pub(super) fn library(sections: &[(&str, &[u8])]) -> Vec<u8> {
    let (mut bytes, file_type, shared_object) = (elf(sections), 16, 3);
    bytes[file_type] = shared_object;
    bytes
}

/// A thin archive leaves the contents out.
pub(super) fn archive(members: &[(&str, &[u8])], is_thin: bool) -> Vec<u8> {
    let mut bytes = Vec::from(if is_thin { "!<thin>\n" } else { "!<arch>\n" });
    for (name, contents) in members {
        let name = format!("{name}/");
        writeln!(bytes, "{name:48}{:<10}`", contents.len()).unwrap();
        if !is_thin {
            bytes.extend(*contents);
            bytes.resize(bytes.len().next_multiple_of(2), b'\n');
        }
    }
    bytes
}

fn push_numbers(bytes: &mut Vec<u8>, numbers: &[usize]) {
    for &number in numbers {
        bytes.extend((number as u64).to_le_bytes());
    }
}

/// Each entry is an ID and an image.
pub(super) fn bundle(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut bytes = bundle::MAGIC.to_vec();
    push_numbers(&mut bytes, &[entries.len()]);
    let table_size: usize = entries.iter().map(|(id, _)| 24 + id.len()).sum();
    let mut offset = bytes.len() + table_size;
    for (id, image) in entries {
        push_numbers(&mut bytes, &[offset, image.len(), id.len()]);
        bytes.extend(id.bytes());
        offset += image.len();
    }
    bytes.extend(entries.iter().flat_map(|(_, image)| *image));
    bytes
}

fn pack(plain: &[u8], method: Method) -> Vec<u8> {
    match method {
        Method::Zlib => {
            let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), Default::default());
            encoder.write_all(plain).unwrap();
            encoder.finish().unwrap()
        }
        Method::Zstd => compress_to_vec(plain, CompressionLevel::Fastest),
    }
}

pub(super) fn compress(plain: &[u8], version: u16, method: Method) -> Vec<u8> {
    compress_claiming(plain, plain.len(), version, method)
}

pub(super) fn compress_claiming(
    plain: &[u8],
    claimed: usize,
    version: u16,
    method: Method,
) -> Vec<u8> {
    let stream = pack(plain, method);
    let mut bytes = compressed::MAGIC.to_vec();
    bytes.extend(version.to_le_bytes());
    bytes.extend((method as u16).to_le_bytes());
    if version == 2 {
        bytes.extend((24 + stream.len() as u32).to_le_bytes());
    }
    if version <= 2 {
        bytes.extend((claimed as u32).to_le_bytes());
    } else {
        push_numbers(&mut bytes, &[32 + stream.len(), claimed]);
    }
    bytes.extend(b"any hash");
    bytes.extend(stream);
    bytes
}

/// An offload binary with one image of bitcode.
pub(super) fn offload_binary(version: u32, offload_kind: u16, target: &str) -> Vec<u8> {
    offload_binary_for("amdgcn-amd-amdhsa", version, offload_kind, target)
}

pub(super) fn offload_binary_for(
    triple: &str,
    version: u32,
    offload_kind: u16,
    target: &str,
) -> Vec<u8> {
    let strings = format!("triple\0{triple}\0arch\0{target}\0");
    let pair_size = if version == 1 { 2 } else { 3 };
    let strings_at = 80 + 2 * 8 * pair_size;
    let image_at = strings_at + strings.len();
    let size = (image_at + BITCODE.len()).next_multiple_of(8);

    let mut bytes = offload_binary::MAGIC.to_vec();
    bytes.extend(version.to_le_bytes());
    push_numbers(
        &mut bytes,
        &[size, 40, if version == 1 { 40 } else { 1 }, 0],
    );
    bytes.extend([2, offload_kind, 0, 0].map(u16::to_le_bytes).concat());
    push_numbers(&mut bytes, &[80, 2, image_at, BITCODE.len()]);
    for (key, value) in [("triple", triple), ("arch", target)] {
        let key_at = strings_at + strings.find(key).unwrap();
        let pair = [key_at, key_at + key.len() + 1, value.len()];
        push_numbers(&mut bytes, &pair[..pair_size]);
    }
    bytes.extend(strings.bytes());
    bytes.extend(BITCODE);
    bytes.resize(size, 0);
    bytes
}

/// A compressed offload binary of version 3, for gfx906.
pub(super) fn packed_offload_binary(method: Method) -> Vec<u8> {
    let plain = offload_binary(3, 4, "gfx906");
    let stream = pack(&plain[40..], method);
    let mut bytes = plain[..8].to_vec();
    push_numbers(&mut bytes, &[40 + stream.len(), 40, 1, plain.len()]);
    [bytes, stream].concat()
}

/// A library named `lib`, which asks for the bundles with these indices.
pub(crate) fn kpack_library(search_paths: &[&str], bundles: &[usize]) -> Vec<u8> {
    let map = json!({ "kernel_name": "lib", "kpack_search_paths": search_paths });
    let mut records = Vec::new();
    for &index in bundles {
        records.extend(b"HIPK\x01\0\0\0");
        push_numbers(&mut records, &[0x1000, index]);
    }
    let map = rmp_serde::to_vec(&map).unwrap();
    library(&[(".rocm_kpack_ref", &map), (".hipFatBinSegment", &records)])
}

/// Each entry is a bundle's key and a target, and gets a code object with one kernel.
pub(crate) fn kpack_archive(entries: &[(&str, &str)], is_compressed: bool) -> Vec<u8> {
    kpack_archive_with(entries, is_compressed, |_| {})
}

pub(crate) fn kpack_archive_with(
    entries: &[(&str, &str)],
    is_compressed: bool,
    change_table: impl Fn(&mut serde_json::Value),
) -> Vec<u8> {
    let code = code_object(&[&["k"]]);
    let mut table = json!({ "format_version": 1, "toc": {} });
    for (ordinal, (key, target)) in entries.iter().enumerate() {
        table["toc"][key][target] = json!({ "ordinal": ordinal, "original_size": code.len() });
    }
    let data = if is_compressed {
        let frame = pack(&code, Method::Zstd);
        let sized = [&(frame.len() as u32).to_le_bytes(), &frame[..]].concat();
        let data = [
            (entries.len() as u32).to_le_bytes().to_vec(),
            sized.repeat(entries.len()),
        ]
        .concat();
        table["compression_scheme"] = "zstd-per-kernel".into();
        table["zstd_offset"] = 64.into();
        table["zstd_size"] = data.len().into();
        data
    } else {
        table["compression_scheme"] = "none".into();
        table["blobs"] = vec![json!({ "offset": 64, "size": code.len() }); entries.len()].into();
        code
    };
    change_table(&mut table);

    let mut bytes = b"KPAK\x01\0\0\0".to_vec();
    push_numbers(&mut bytes, &[64 + data.len()]);
    bytes.resize(64, 0);
    [bytes, data, rmp_serde::to_vec(&table).unwrap()].concat()
}

/// A code object of version 5 for gfx906, with one note for each list of kernels.
pub(super) fn code_object(notes: &[&[&str]]) -> Vec<u8> {
    let documents = notes.iter().map(|names| {
        let kernel = |name| json!({ ".name": name, ".vgpr_count": 7, ".args": [{ ".size": 8 }] });
        let kernels: Vec<_> = names.iter().map(kernel).collect();
        json!({ "amdhsa.kernels": kernels, "amdhsa.version": [1, 2] })
    });
    code_object_with(&documents.collect::<Vec<_>>())
}

pub(super) fn code_object_with(documents: &[serde_json::Value]) -> Vec<u8> {
    let mut notes = Vec::new();
    for document in documents {
        let packed = rmp_serde::to_vec(document).unwrap();
        notes.extend([7, packed.len() as u32, 32].map(u32::to_le_bytes).concat());
        notes.extend(b"AMDGPU\0\0");
        notes.extend(packed);
        notes.resize(notes.len().next_multiple_of(4), 0);
    }
    let (shared_object, amdgpu, gfx906, note_segment) = (3, 224, 0x52f, 4);
    let mut bytes = b"\x7fELF\x02\x01\x01\x40\x03\0\0\0\0\0\0\0".to_vec();
    bytes.extend([shared_object, amdgpu, 1, 0].map(u16::to_le_bytes).concat());
    push_numbers(&mut bytes, &[0, 64, 0]);
    bytes.extend(
        [gfx906, 0, 64, 56, 1, 0, 0, 0]
            .map(u16::to_le_bytes)
            .concat(),
    );
    push_numbers(&mut bytes, &[note_segment, 120, 0, 0, notes.len(), 0, 4]);
    bytes.extend(notes);
    bytes
}
