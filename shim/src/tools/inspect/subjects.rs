//! Decides what gets a report: each file that was named, and each file with device code in a named directory.
//!
//! Libraries such as rocBLAS keep a directory of code objects, each for one GPU. Most of those never
//! suit a given GPU, so such a directory gets one report.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::vec;

use bstr::{BString, ByteSlice};

use super::examine::{Contents, Examiner};
use super::formats::kpack::archive::Archive;
use super::listing::{self, Finding, Listed};
use super::progress::Progress;
use super::report::FileReport;
use crate::base::Path;
use crate::fatbin::error::Result;
use crate::fatbin::file::Input;

/// Reads the files as their reports are asked for.
pub(crate) struct Subjects<'a> {
    examiner: &'a Examiner<'a>,
    progress: &'a Progress,
    files: vec::IntoIter<Listed>,
    /// Loose code objects and bundles, merged by directory. They are reported last.
    collections: BTreeMap<BString, Contents>,
}

impl<'a> Subjects<'a> {
    pub(crate) fn new(examiner: &'a Examiner, paths: &[Path], progress: &'a Progress) -> Self {
        let files = listing::list(paths, progress);
        progress.begin_reading();
        Self {
            examiner,
            progress,
            files: files.into_iter(),
            collections: BTreeMap::new(),
        }
    }

    fn examine(&mut self, Listed { path, finding }: Listed) -> Option<FileReport> {
        let root = match finding {
            Finding::Argument => None,
            Finding::Under(root) => Some(root),
            Finding::LinkToOutside => return Some(FileReport::link_to_outside(path)),
            Finding::Unreadable(error) => return Some(FileReport::unreadable(path, error)),
        };
        // A kpack archive serves only a few GPUs, so it is judged with the libraries that use it.
        if root.is_some() && is_kpack_archive(&path).unwrap_or(false) {
            return None;
        }
        let contents = match Contents::read(self.examiner.machine, &path) {
            Ok(Some(contents)) => contents,
            Ok(None) => return Some(FileReport::unreadable(path, "it is not a regular file")),
            Err(error) => return Some(FileReport::unreadable(path, error)),
        };
        match root {
            Some(_) if contents.inventory.is_empty() && !contents.report.has_cuda_code => None,
            Some(root) if contents.is_loose_code() => {
                self.collect(contents, &root);
                None
            }
            _ => Some(self.examiner.report(contents)),
        }
    }

    fn collect(&mut self, contents: Contents, root: &Path) {
        let dir = collection_dir(&contents.report.path, root);
        match self.collections.get_mut(dir.text()) {
            Some(collection) => collection.absorb(contents, &dir),
            None => drop(self.collections.insert(dir.to_word(), contents)),
        }
    }
}

impl Iterator for Subjects<'_> {
    type Item = FileReport;

    fn next(&mut self) -> Option<FileReport> {
        while let Some(file) = self.files.next() {
            self.progress.reading(&file.path);
            if let Some(report) = self.examine(file) {
                return Some(report);
            }
        }
        self.progress.finish();
        let (_, collection) = self.collections.pop_first()?;
        Some(self.examiner.report(collection))
    }
}

pub(super) fn is_kpack_archive(path: &Path) -> Result<bool> {
    Input::open(path)?.map_or(Ok(false), |input| Archive::is_one(input.region()))
}

/// The file's directory, cut before the first component that names a GPU: `hsa` for `hsa/gfx942/moe/k.co`.
fn collection_dir(file: &Path, root: &Path) -> Path {
    let (file, root) = (file.to_native(), root.to_native());
    let dir = file.parent().unwrap_or(&root);
    let below_root = dir.strip_prefix(&root).into_iter().flatten();
    let shared = below_root.take_while(|name| !name.as_encoded_bytes().contains_str("gfx"));
    Path::from_native(root.join(shared.collect::<PathBuf>()))
}
