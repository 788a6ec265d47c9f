//! Builds small files of each format for the unit tests. The lit tests use clang's own.

use std::io::Write;

use object::write::Object;
use object::{Architecture, BinaryFormat, Endianness, SectionKind};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use serde_json::json;

use super::contents::Method;
use super::{bundle, compressed, offload_binary};

pub const BITCODE: &[u8] = b"BC\xC0\xDE and so on";

pub fn object(format: BinaryFormat, sections: &[(&str, &[u8])]) -> Vec<u8> {
    let mut object = Object::new(format, Architecture::X86_64, Endianness::Little);
    for (name, contents) in sections {
        let section = object.add_section(Vec::new(), name.as_bytes().into(), SectionKind::Data);
        object.append_section_data(section, contents, 8);
    }
    object.write().unwrap()
}

pub fn elf(sections: &[(&str, &[u8])]) -> Vec<u8> {
    object(BinaryFormat::Elf, sections)
}

/// A thin archive leaves the contents out.
pub fn archive(members: &[(&str, &[u8])], is_thin: bool) -> Vec<u8> {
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
pub fn bundle(entries: &[(&str, &[u8])]) -> Vec<u8> {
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

pub fn compress(plain: &[u8], version: u16, method: Method) -> Vec<u8> {
    compress_claiming(plain, plain.len(), version, method)
}

pub fn compress_claiming(plain: &[u8], claimed: usize, version: u16, method: Method) -> Vec<u8> {
    let stream = match method {
        Method::Zlib => {
            let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), Default::default());
            encoder.write_all(plain).unwrap();
            encoder.finish().unwrap()
        }
        Method::Zstd => compress_to_vec(plain, CompressionLevel::Fastest),
    };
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
pub fn offload_binary(version: u32, offload_kind: u16, target: &str) -> Vec<u8> {
    let triple = "amdgcn-amd-amdhsa";
    let strings = format!("triple\0{triple}\0arch\0{target}\0");
    let pair_size = if version == 1 { 2 } else { 3 };
    let strings_at = 72 + 2 * 8 * pair_size;
    let image_at = strings_at + strings.len();
    let size = (image_at + BITCODE.len()).next_multiple_of(8);

    let mut bytes = offload_binary::MAGIC.to_vec();
    bytes.extend(version.to_le_bytes());
    push_numbers(&mut bytes, &[size, 32, if version == 1 { 40 } else { 1 }]);
    bytes.extend([2, offload_kind, 0, 0].map(u16::to_le_bytes).concat());
    push_numbers(&mut bytes, &[72, 2, image_at, BITCODE.len()]);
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

/// A code object of version 5 for gfx906, with one note for each list of kernels.
pub fn code_object(notes: &[&[&str]]) -> Vec<u8> {
    let documents = notes.iter().map(|names| {
        let kernel = |name| json!({ ".name": name, ".vgpr_count": 7, ".args": [{ ".size": 8 }] });
        let kernels: Vec<_> = names.iter().map(kernel).collect();
        json!({ "amdhsa.kernels": kernels, "amdhsa.version": [1, 2] })
    });
    code_object_with(&documents.collect::<Vec<_>>())
}

pub fn code_object_with(documents: &[serde_json::Value]) -> Vec<u8> {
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
