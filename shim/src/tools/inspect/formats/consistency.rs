//! Invariants of the readers, for arbitrary input. The property tests and the fuzz target both check them.

use std::collections::BTreeSet;

use super::imports::{Imports, registers_kernels};
use super::kpack::reference::Reference;
use super::registration;
use super::scan::scan;
use crate::fatbin::code::Depth;
use crate::fatbin::error::Result;
use crate::fatbin::region::Region;
use crate::fatbin::relocatable::relocatable_code_in;

/// Reads the bytes in every way, and panics if the answers disagree.
pub(crate) fn check(bytes: &Vec<u8>) {
    let file = Region::of_bytes(bytes);
    let _ = Imports::read(file);
    let _ = registers_kernels(file);
    let _ = registration::for_each_name(file, None, &mut drop);
    let _ = Reference::read(file);
    let for_link = relocatable_code_in(file, None);
    let _ = images(file, Depth::KeepBytes);
    let counted = images(file, Depth::CountKernels);
    let Ok(listed) = images(file, Depth::ListKernels) else {
        return;
    };

    // Listing the kernels succeeded, so the shallower reads must succeed too, and agree with it.
    assert_eq!(counted.expect("counting fails"), listed);
    let targets: BTreeSet<&String> = listed.iter().map(|(target, _)| target).collect();
    for code in for_link.expect("a link's reading fails").relocatable {
        assert_eq!(code.fault, None);
        assert!(code.targets.iter().all(|it| targets.contains(it)));
    }
    assert!(
        targets
            .iter()
            .all(|it| it.bytes().all(|byte| byte.is_ascii_graphic()))
    );
}

/// Each image's target and number of kernels.
pub(crate) fn images(file: Region, depth: Depth) -> Result<Vec<(String, Option<u64>)>> {
    let mut found = Vec::new();
    scan(file, None, depth, &mut |bundle| {
        let images = bundle.images.into_iter();
        found.extend(images.map(|image| (image.target, image.detail.kernel_count)));
    })?;
    Ok(found)
}
