//! `target.lst`, with which a container or a build machine names GPUs that it does not have.
//!
//! AMD's hipcc reads the file through `rocm_agent_enumerator`, so we look where that tool does.

use bstr::ByteSlice;

use crate::base::{Diagnostic, Path, text};
use crate::gpu::target::Target;
use crate::hip::own_overlay;
use crate::machine::{Machine, Origin, Sourced};

const FILE_NAME: &str = "target.lst";
const ENUMERATOR: &str = "bin/rocm_agent_enumerator";

/// A list of every known target is under 1 KiB.
const MAX_BYTES: usize = 64 << 10;

/// What a list says.
pub(crate) struct TargetList {
    pub file: Sourced,
    pub targets: Vec<Target>,
    /// Why the list could not be read in full. A build from `targets` alone might lack a GPU.
    pub fault: Option<Diagnostic>,
}

impl TargetList {
    /// The file that `ROCM_TARGET_LST` names, else the one beside the root's enumerator.
    pub(crate) fn find(machine: &dyn Machine, root: Option<&Sourced>) -> Option<Self> {
        if machine.os().is_windows() {
            return None;
        }
        let file = match &machine.settings().target_list {
            Some(named) => named.clone(),
            None => {
                let root = root?;
                root.holding(in_root(machine, &root.path)?)
            }
        };
        Some(Self::read(machine, file, Target::is_well_formed, "gfx90a"))
    }

    /// `example` is a name that `is_target` accepts.
    pub(super) fn read(
        machine: &dyn Machine,
        file: Sourced,
        is_target: fn(&Target) -> bool,
        example: &str,
    ) -> Self {
        let mut list = Self {
            file,
            targets: Vec::new(),
            fault: None,
        };
        match read(machine, &list.file.path) {
            Ok(content) => list.parse(&content, is_target, example),
            Err(cause) => {
                let message = format!("cannot read the target list {}: {cause}", list.file);
                list.fault = Some(Diagnostic::new(message));
            }
        }
        list
    }

    pub(super) fn origin(&self) -> Origin {
        Origin::Inside(self.file.clone().into())
    }

    fn parse(&mut self, content: &[u8], is_target: fn(&Target) -> bool, example: &str) {
        let content = content.to_str_lossy().to_lowercase().replace("\r\n", "\n");
        let mut wrong_names = Vec::new();
        for (index, line) in content.split(['\n', '\r']).enumerate() {
            let before_comment = line.split('#').next().unwrap_or_default();
            let names = before_comment.split(is_separator);
            // `gfx000` is how the enumerator reports a CPU.
            for name in names.filter(|name| !name.is_empty() && *name != "gfx000") {
                let target = Target::new(name);
                if is_target(&target) {
                    self.targets.push(target);
                } else {
                    wrong_names.push((index + 1, name));
                }
            }
        }
        if let Some((line, name)) = wrong_names.first() {
            let file = &self.file.path;
            let message = format!("line {line} of '{file}' has '{name}', which is no GPU target");
            let fix = format!("write one name such as {example} on each line");
            self.fault = Some(Diagnostic::new(message).fix(fix));
        }
    }
}

/// Lists are pasted from web pages and concatenated from files, so typographic quotes, zero-width
/// spaces and byte-order marks count as separators too.
fn is_separator(character: char) -> bool {
    character.is_whitespace()
        || ",;\"'\u{feff}\u{200b}\u{2018}\u{2019}\u{201c}\u{201d}".contains(character)
}

fn in_root(machine: &dyn Machine, root: &Path) -> Option<Path> {
    let own = root.join("bin").join(FILE_NAME);
    if machine.exists(&own) {
        return Some(own);
    }
    // In an overlay or under Spack, the enumerator lives in another prefix.
    let mut prefixes = std::iter::once(root).chain(&machine.settings().dependency_prefixes);
    let enumerator = prefixes.find_map(|prefix| machine.resolve(&prefix.join(ENUMERATOR)));
    let of_source = || Some(own_overlay::source_root(machine, root)?.join("bin"));
    let file = enumerator
        .map(|it| it.parent())
        .or_else(of_source)?
        .join(FILE_NAME);
    machine.exists(&file).then_some(file)
}

fn read(machine: &dyn Machine, file: &Path) -> Result<Vec<u8>, String> {
    if !machine.is_file(file) {
        return Err("there is no such file".to_owned());
    }
    let bytes = machine
        .read_stream(file, MAX_BYTES + 1)
        .map_err(|error| error.to_string())?;
    if bytes.len() > MAX_BYTES {
        return Err(format!("it is larger than {} KiB", MAX_BYTES >> 10));
    }
    let content = text::decode(&bytes).ok_or("it is not valid UTF-16")?;
    Ok(content.into_owned())
}
