//! Goes through files, and hands over their chosen code objects.

use std::cell::Cell;
use std::mem;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::thread;

use bstr::BString;

use super::choice::Choice;
use super::names::Name;
use crate::base::{Diagnostic, Path, Result};
use crate::fatbin::code::{Code, CodeFormat, Depth, Reading, Scope};
use crate::fatbin::contents::{Bundle, Image};
use crate::fatbin::cuda;
use crate::fatbin::file::Input;
use crate::fatbin::metadata::Kernel;
use crate::gpu::target::Target;
use crate::machine::Machine;
use crate::machine::settings::JobCount;
use crate::tools::inspect::formats::kpack::reference::Reference;
use crate::tools::inspect::formats::scan::scan;
use crate::tools::inspect::inventory::target_of;
use crate::tools::inspect::kpack::Kpack;
use crate::tools::inspect::listing::{self, Finding, Listed};
use crate::tools::inspect::progress::Progress;
use crate::tools::inspect::subjects::is_kpack_archive;

/// Less than this is not worth a thread.
const BYTES_FOR_THREAD: u64 = 256 << 10;

/// One code object.
pub(crate) struct Found {
    /// A sort key: the file's number, then the bundle's number in that file.
    pub rank: (usize, usize),
    pub file: Path,
    pub member: Option<BString>,
    pub target: Target,
    pub size: u64,
    pub stored_size: u64,
    /// The chosen kernels. Each `Kernel::symbol` is emptied, since the shared `Name` holds the symbol.
    pub kernels: Vec<(Arc<Name>, Kernel)>,
    /// Empty except with `Depth::KeepBytes`.
    pub bytes: Vec<u8>,
}

/// Called with each code object: in order with `Depth::KeepBytes`, and otherwise from any thread.
pub(super) type Take<'a> = dyn Fn(Found) -> Result<()> + Sync + 'a;

pub(crate) struct Reader<'a> {
    pub machine: &'a dyn Machine,
    pub choice: &'a Choice,
    pub progress: &'a Progress,
}

/// What a read found, besides the code objects.
#[derive(Default)]
pub(crate) struct Notes {
    /// Each remark explains why some kernels are not listed.
    pub remarks: Vec<Diagnostic>,
    /// The reason, if no kernel was chosen.
    pub why_nothing: Option<Diagnostic>,
    /// Whether the chosen targets have any kernels, whatever `--match` says.
    pub has_kernels: bool,
    /// Whether a file in a directory could not be read.
    pub is_incomplete: bool,
}

/// What the threads count together.
#[derive(Default)]
struct Counts {
    code_objects: AtomicUsize,
    kernels: AtomicUsize,
    taken: AtomicUsize,
}

impl Reader<'_> {
    pub(super) fn read(&self, paths: &[Path], depth: Depth, take: &Take) -> Result<Notes> {
        let listed = listing::list(paths, self.progress);
        self.progress.begin_reading();
        let counts = Counts::default();
        let (mut remarks, mut is_incomplete) = (Vec::new(), false);
        let read = listed.iter().enumerate().try_for_each(|(number, listed)| {
            self.progress.reading(&listed.path);
            let may_go_on = depth != Depth::KeepBytes && !paths.contains(&listed.path);
            match self.read_file(number, listed, depth, &counts, take) {
                Err(error) if may_go_on => {
                    remarks.push(error);
                    is_incomplete = true;
                }
                remark => remarks.extend(remark?),
            }
            Ok(())
        });
        self.progress.finish();
        read?;
        let (code_objects, kernels) = (
            counts.code_objects.into_inner(),
            counts.kernels.into_inner(),
        );
        let nothing = || Diagnostic::new("there is no kernel for an AMD GPU");
        let why_nothing = (counts.taken.into_inner() == 0).then(|| {
            self.choice
                .why_nothing(code_objects, kernels)
                .unwrap_or_else(nothing)
        });
        Ok(Notes {
            remarks,
            why_nothing,
            has_kernels: kernels > 0,
            is_incomplete,
        })
    }

    fn read_file(
        &self,
        number: usize,
        Listed { path, finding }: &Listed,
        depth: Depth,
        counts: &Counts,
        take: &Take,
    ) -> Result<Option<Diagnostic>> {
        let cannot_read = |error| Diagnostic::cannot("read", path, error);
        let remark = |text: &str| Some(Diagnostic::new(format!("'{path}' {text}")));
        match finding {
            Finding::Unreadable(error) => return Err(Diagnostic::cannot("read", path, error)),
            Finding::LinkToOutside => {
                return Ok(remark("leads to a directory that was not searched"));
            }
            // A kpack archive's kernels are listed with the libraries that use it.
            Finding::Under(_) if is_kpack_archive(path).unwrap_or(false) => return Ok(None),
            _ => {}
        }
        let input = Input::open(path).map_err(cannot_read)?;
        let input =
            input.ok_or_else(|| Diagnostic::cannot("read", path, "it is not a regular file"))?;
        let reference = Reference::read(input.region()).map_err(cannot_read)?;
        let kpack = reference.map(|it| Kpack::find(self.machine, path, it));
        if let Some(problem) = kpack.as_ref().and_then(Kpack::all_missing) {
            return Err(problem);
        }
        let file = SharedFile {
            path,
            number,
            size: input.region().size(),
            kpack,
            depth,
            choice: self.choice,
            progress: self.progress,
            counts,
            take,
            claimed: AtomicUsize::new(0),
            formats: Mutex::default(),
            failure: OnceLock::new(),
        };
        let formats = file.read_on_all_cores()?;
        Ok(if formats.contains(&CodeFormat::Bitcode) {
            remark(
                "has relocatable code, whose kernels are only compiled by the link; name the linked file",
            )
        } else if formats.contains(&CodeFormat::Spirv) {
            remark("has SPIR-V, whose kernels are only compiled when they are loaded")
        } else if !formats.is_empty() || !matches!(finding, Finding::Argument) {
            None
        } else if cuda::is_in(input.region(), path).map_err(cannot_read)? {
            remark("has CUDA code, which cuobjdump shows")
        } else {
            remark("has no device code for an AMD GPU")
        })
    }
}

/// A file that several threads read. Each walks all the headers, and reads the bundles that it reaches first.
struct SharedFile<'a> {
    path: &'a Path,
    number: usize,
    size: u64,
    kpack: Option<Kpack>,
    depth: Depth,
    choice: &'a Choice,
    progress: &'a Progress,
    counts: &'a Counts,
    take: &'a Take<'a>,
    /// How many bundles the threads have claimed.
    claimed: AtomicUsize,
    formats: Mutex<Vec<CodeFormat>>,
    failure: OnceLock<Diagnostic>,
}

/// One thread's place in a file.
struct Turn<'a> {
    file: &'a SharedFile<'a>,
    bundles_seen: Cell<usize>,
}

impl Scope for Turn<'_> {
    fn claims(&self, offset: u64) -> bool {
        let (file, index) = (self.file, self.bundles_seen.get());
        self.bundles_seen.set(index + 1);
        let is_first = file.claimed.fetch_max(index + 1, Ordering::Relaxed) <= index;
        if is_first {
            file.progress.within(file.path, offset, file.size);
        }
        is_first && file.failure.get().is_none()
    }

    fn wants(&self, target: &str) -> bool {
        self.file.choice.wants(target)
    }
}

impl SharedFile<'_> {
    /// Gives the formats of its device code.
    fn read_on_all_cores(self) -> Result<Vec<CodeFormat>> {
        let helpers = match self.depth {
            Depth::KeepBytes => 0,
            _ if self.kpack.is_some() => usize::MAX,
            _ => (self.size / BYTES_FOR_THREAD) as usize,
        };
        thread::scope(|scope| {
            for _ in 0..helpers.min(JobCount::OnePerCore.get() - 1) {
                // If a thread cannot start, the other threads read its share.
                let _ = thread::Builder::new().spawn_scoped(scope, || self.read());
            }
            self.read();
        });
        let formats = self
            .formats
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        self.failure.into_inner().map_or(Ok(formats), Err)
    }

    fn read(&self) {
        let turn = Turn {
            file: self,
            bundles_seen: Cell::new(0),
        };
        let reading = Reading {
            depth: self.depth,
            scope: Some(&turn),
        };
        let mut take = |bundle: Bundle<Code>| {
            // A bundle still counts as device code if `--gpu` excluded all its images.
            let formats = bundle.images.iter().map(|it| it.detail.format);
            self.note(formats.max().unwrap_or(CodeFormat::CodeObject));
            for image in bundle.images {
                let taken = self.hand_over(turn.bundles_seen.get(), &bundle.member, image);
                let _ = taken.map_err(|error| self.failure.set(error));
            }
        };
        let read = match &self.kpack {
            Some(kpack) => kpack.scan(reading, &mut take),
            None => Input::open(self.path).and_then(|input| {
                let scan = |it: Input| scan(it.region(), Some(self.path), reading, &mut take);
                input.map(scan).transpose().map(drop)
            }),
        };
        let _ = read.map_err(|error| {
            self.failure
                .set(Diagnostic::cannot("read", self.path, error))
        });
    }

    fn note(&self, format: CodeFormat) {
        let mut formats = self.formats.lock().unwrap_or_else(PoisonError::into_inner);
        if !formats.contains(&format) {
            formats.push(format);
        }
    }

    fn hand_over(&self, bundle: usize, member: &Option<BString>, image: Image<Code>) -> Result<()> {
        let (target, code) = (target_of(&image), image.detail);
        if code.format != CodeFormat::CodeObject || self.failure.get().is_some() {
            return Ok(());
        }
        self.counts.code_objects.fetch_add(1, Ordering::Relaxed);
        self.counts
            .kernels
            .fetch_add(code.kernels.len(), Ordering::Relaxed);
        let if_chosen = |mut kernel: Kernel| {
            Some((self.choice.name_of(&mem::take(&mut kernel.symbol))?, kernel))
        };
        let mut kernels = Vec::from_iter(code.kernels.into_iter().filter_map(if_chosen));
        if kernels.is_empty() && self.choice.has_text() {
            return Ok(());
        }
        kernels.shrink_to_fit();
        self.counts
            .taken
            .fetch_add(kernels.len(), Ordering::Relaxed);
        (self.take)(Found {
            rank: (self.number, bundle),
            file: self.path.clone(),
            member: member.clone(),
            target,
            size: image.size,
            stored_size: image.stored_size,
            kernels,
            bytes: code.bytes,
        })
    }
}
