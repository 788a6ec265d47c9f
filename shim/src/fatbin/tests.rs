//! What the reader says of a link's inputs.
#![allow(clippy::disallowed_methods)]

use std::cell::RefCell;
use std::fs;

use object::BinaryFormat;

use super::contents::Method;
use super::error::Result;
use super::region::{Region, Source};
use super::relocatable::{Findings, Relocatable, relocatable_code, relocatable_code_in};
use super::samples::{
    self, BITCODE, archive, bundle, compress, elf, offload_binary, offload_binary_for,
};
use crate::base::Path;

const GFX90A_SECTION: &str = "__CLANG_OFFLOAD_BUNDLE__hip-amdgcn-amd-amdhsa--gfx90a:xnack+";

fn describe(found: Result<Findings>) -> Vec<String> {
    let line = |code: Relocatable| {
        let member = code.member.map(|name| format!("{name}: "));
        let targets = code.fault.unwrap_or(code.targets.join(" "));
        format!("{}{:?} {targets}", member.unwrap_or_default(), code.driver)
    };
    match found {
        Ok(found) => found.relocatable.into_iter().map(line).collect(),
        Err(error) => vec![error.to_string()],
    }
}

fn found_in(file: Vec<u8>) -> Vec<String> {
    describe(relocatable_code_in(Region::of_bytes(&file), None))
}

/// A block of constants with one record.
pub(super) fn bitcode_with_constant(code: u64, bytes: &[u8]) -> Vec<u8> {
    let in_two_chunks = |value: usize| [(value & 31 | 32, 6), (value >> 5, 6)];
    let (enter_block, constants, plain_record, end_block) = (1, 11, 3, 0);
    let mut fields = vec![(enter_block, 2), (constants, 8), (2, 4), (0, 18), (0, 32)];
    fields.extend([(plain_record, 2), (code as usize, 6)]);
    fields.extend(in_two_chunks(bytes.len()));
    fields.extend(bytes.iter().flat_map(|it| in_two_chunks((*it).into())));
    fields.push((end_block, 2));
    let mut file = crate::testing::tree::bitcode_of(&fields);
    file.resize(file.len().next_multiple_of(4), 0);
    file
}

/// The host's bitcode, with this as its section of relocatable code.
pub(super) fn host_bitcode(binary: &[u8]) -> Vec<u8> {
    let string = 8;
    [
        &bitcode_with_constant(string, binary),
        &b"\0.llvm.offloading"[..],
    ]
    .concat()
}

fn bitcode_bundle() -> Vec<u8> {
    bundle(&[
        ("hip-amdgcn-amd-amdhsa--gfx11-generic", BITCODE),
        ("host-x86_64-pc-linux-gnu-", BITCODE),
    ])
}

#[test]
fn the_old_drivers_sections_name_their_targets_in_every_spelling() {
    let names = [
        "hip-amdgcn-amd-amdhsa--gfx90a:xnack+",
        "hip-amdgcn-amd-amdhsa-gfx1030",
        "hip-spirv64-amd-amdhsa-unknown-amdgcnspirv",
        "openmp-amdgcn-amd-amdhsa--gfx908",
        "host-x86_64-pc-linux-gnu-",
    ];
    let names = names.map(|id| format!("__CLANG_OFFLOAD_BUNDLE__{id}"));
    let sections = names.each_ref().map(|name| (name.as_str(), BITCODE));
    for format in [BinaryFormat::Elf, BinaryFormat::Coff] {
        assert_eq!(
            found_in(samples::object(format, &sections)),
            ["Old amdgcnspirv gfx1030 gfx90a:xnack+"]
        );
    }
}

#[test]
fn the_new_drivers_section_counts_only_hip_images() {
    let binaries = [
        offload_binary(1, 3, "gfx906"),
        offload_binary(1, 1, "gfx908"),
        vec![0; 8],
        offload_binary(1, 4, "gfx906"),
        offload_binary(2, 4, "gfx1100"),
        offload_binary_for("amdgpu9.0a-amd-amdhsa", 2, 4, "gfx90a"),
        offload_binary_for("amdgpu11-amd-amdhsa", 3, 4, "gfx11-generic"),
        offload_binary_for("nvptx64-nvidia-cuda", 3, 4, "sm_80"),
    ];
    let object = elf(&[(".llvm.offloading", &binaries.concat())]);
    assert_eq!(
        found_in(object),
        ["New gfx11-generic gfx1100 gfx906 gfx90a"]
    );
}

#[test]
fn the_new_drivers_section_is_found_in_the_hosts_bitcode() {
    let file = host_bitcode(&offload_binary(1, 4, "gfx906"));
    assert_eq!(found_in(file), ["New gfx906"]);
}

#[test]
fn a_bare_bundle_of_bitcode_is_relocatable_however_it_is_compressed() {
    assert_eq!(found_in(bitcode_bundle()), ["Old gfx11-generic"]);
    for version in 1..=3 {
        for method in [Method::Zlib, Method::Zstd] {
            let file = compress(&bitcode_bundle(), version, method);
            assert_eq!(found_in(file), ["Old gfx11-generic"]);
        }
    }
}

#[test]
fn other_files_hold_nothing() {
    let linked = bundle(&[("hip-amdgcn-amd-amdhsa--gfx906", b"\x7fELF")]);
    for file in [
        elf(&[(".hip_fatbin", &linked)]),
        linked,
        samples::library(&[(GFX90A_SECTION, BITCODE)]),
        BITCODE.into(),
        "GROUP ( libc.so.6 )".into(),
        Vec::new(),
    ] {
        assert_eq!(found_in(file), [""; 0]);
    }
}

#[test]
fn members_are_named() {
    let old = elf(&[(GFX90A_SECTION, BITCODE)]);
    let new = elf(&[(".llvm.offloading", &offload_binary(1, 3, "gfx906"))]);
    let members: [(&str, &[u8]); 3] = [("a.o", &old), ("odd", b"1"), ("b.o", &new)];
    let expected = ["a.o: Old gfx90a:xnack+", "b.o: New gfx906"];
    assert_eq!(found_in(archive(&members, false)), expected);

    let dir = tempfile::tempdir().unwrap();
    for (name, contents) in members {
        fs::write(dir.path().join(name), contents).unwrap();
    }
    let thin = dir.path().join("thin.a");
    fs::write(&thin, archive(&members, true)).unwrap();
    assert_eq!(
        describe(relocatable_code(&Path::from_native(thin))),
        expected
    );
}

#[test]
fn a_broken_member_hides_no_other() {
    let object = elf(&[(GFX90A_SECTION, BITCODE)]);
    let members = [("cut.o", &object[..object.len() - 1]), ("a.o", &object)];
    assert_eq!(
        found_in(archive(&members, false)),
        ["a.o: Old gfx90a:xnack+"]
    );
    assert!(relocatable_code(&Path::from_native("no such file.o")).is_err());
}

#[test]
fn device_code_that_cannot_be_read_is_not_taken_for_none() {
    let old = |id: &str| elf(&[(&format!("__CLANG_OFFLOAD_BUNDLE__{id}"), BITCODE)]);
    let new = |binary: Vec<u8>| elf(&[(".llvm.offloading", &binary)]);
    for (file, expected) in [
        (
            old("hip-amdgcn-amd-amdhsa--gfx\x1b[2J"),
            "Old it is damaged: device code has no",
        ),
        (
            old("hipv5-amdgcn-amd-amdhsa--gfx906"),
            "Old it has a bundle's entry 'hipv5-",
        ),
        (
            old("hip-radeon-amd-linux--gfx906"),
            "Old it has device code for 'radeon-amd-",
        ),
        (
            compress(&bitcode_bundle(), 4, Method::Zstd),
            "Old it has a compressed bundle of",
        ),
        (
            new(offload_binary(4, 4, "gfx906")),
            "New it has an offload binary of version 4",
        ),
        (
            new(offload_binary(3, 16, "gfx906")),
            "New it has device code of the kind '16'",
        ),
        (
            new(offload_binary_for("radeon", 3, 4, "gfx906")),
            "New it has device code for 'radeon'",
        ),
        (new(b"a new format".into()), "New it is damaged"),
        (
            host_bitcode(&offload_binary(4, 4, "gfx906")),
            "New it has an offload binary of",
        ),
        (
            host_bitcode(b"a new format"),
            "New it has device code in a place or form",
        ),
    ] {
        let found = found_in(file).concat();
        assert!(found.starts_with(expected), "{found}");
    }
}

#[cfg(unix)]
#[test]
fn a_pipe_is_not_opened() {
    let dir = tempfile::tempdir().unwrap();
    let pipe = dir.path().join("pipe.o");
    let made = std::process::Command::new("mkfifo").arg(&pipe).status();
    assert!(made.unwrap().success());
    assert_eq!(
        relocatable_code(&Path::from_native(pipe)).unwrap(),
        Findings::default()
    );
}

/// Notes the size of each read.
struct Counted(Vec<u8>, RefCell<Vec<usize>>);

impl Source for Counted {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        self.1.borrow_mut().push(buffer.len());
        self.0.read_at(offset, buffer)
    }
}

#[test]
fn an_ordinary_object_takes_one_small_read_or_two() {
    for (code_size, read_count) in [(1000, 1), (1 << 20, 2)] {
        let code = vec![1; code_size];
        let object = elf(&[(".text", &code), (".hip_fatbin", &code)]);
        let size = object.len() as u64;
        let source = Counted(object, RefCell::default());
        let found = relocatable_code_in(Region::whole(&source, size), None);
        assert_eq!(found.unwrap().linked_size, code_size as u64);
        let reads = source.1.into_inner();
        assert_eq!(reads.len(), read_count);
        assert!(reads.iter().sum::<usize>() < 10_000);
    }
}
