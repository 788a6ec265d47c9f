//! The relocatable device code on a link line. nvcc leaves out what does not suit its targets, and
//! says nothing if that is in an archive.

use std::collections::{BTreeSet, HashSet};
use std::iter;

use bstr::{BStr, BString, ByteSlice};

use super::options::{is_named, value_of};
use super::targets::Targets;
use crate::backend::link_line::{ACCEPT_GAPS, LinkCommand, LinkLine, LinkerWord, Route};
use crate::backend::nvidia::detected::Nvidia;
use crate::base::{Diagnostic, Path, Result, text};
use crate::clang::opt;
use crate::clang::summary::Phase;
use crate::cmdline::Arg;
use crate::fatbin::cuda::{self, CodeForm, RelocatableCode};
use crate::fatbin::file::Input;
use crate::machine::Machine;

/// Tegra's GPUs, which cannot run the machine code of any other compute capability.
const WITH_OWN_CODE: [u32; 6] = [53, 62, 72, 87, 101, 110];

/// nvcc's names for all GPUs that it knows. Such a link is checked for each target that an input has.
const EVERY_GPU: [&str; 2] = ["all", "all-major"];

/// An object or archive with relocatable device code.
pub(super) struct RdcObject {
    pub file: Path,
    /// The members of an archive may have been compiled for different targets.
    members: BTreeSet<RelocatableCode>,
    /// Whether the host's link takes it.
    is_linked: bool,
    /// Whether the command names it in a way that only the host's linker follows.
    pub is_hidden: bool,
    /// The place of the argument that first leads to it.
    pub index: usize,
}

/// The link's files with relocatable device code. A file that cannot be read is left to the linkers.
pub(super) fn read(nvidia: &Nvidia) -> Vec<RdcObject> {
    let (machine, call, _) = nvidia.unpack();
    if call.phase != Phase::Link {
        return Vec::new();
    }
    let line = link_line(nvidia);
    let members_of = |file: &Path| {
        let path = machine.on_disk(file)?;
        cuda::relocatable_code(Input::open(&path).ok()??.region(), &path).ok()
    };
    let linked = line.mentions.iter();
    let linked = linked.filter(|it| it.route != Route::BehindSharedLibrary);
    let linked: HashSet<BString> = linked.map(|it| it.file.to_word()).collect();
    let mut seen = HashSet::new();
    let mut rdc_objects = Vec::new();
    for mention in line
        .mentions
        .iter()
        .filter(|it| seen.insert(it.file.to_word()))
    {
        let LinkerWord { index, text, .. } = &line.words[mention.words.start];
        let is_by_name = names_libraries(&call.args[*index]) && !text.starts_with(b"-l:");
        let is_hidden = match mention.route {
            Route::Input | Route::BehindSharedLibrary => false,
            Route::Linker => !is_by_name,
            Route::Script(_) => true,
        };
        rdc_objects.push(RdcObject {
            file: mention.file.clone(),
            members: members_of(&mention.file).unwrap_or_default(),
            is_linked: linked.contains(&mention.file.to_word()),
            is_hidden,
            index: *index,
        });
    }
    rdc_objects.retain(|rdc_object| !rdc_object.members.is_empty());
    rdc_objects
}

fn link_line<'a>(nvidia: &'a Nvidia) -> LinkLine {
    let (machine, call, install) = nvidia.unpack();
    let inputs = call.inputs.iter().filter(|it| !it.kind.is_source());
    let names_dirs = |arg: &&Arg| arg.is(opt::L) || is_named(arg, &["library-path"]);
    // To nvcc a value is a list, unless we quote it as the name of one directory.
    let readings = |value: &'a BStr| iter::once(&**value).chain(value.split_str(","));
    let named = call
        .args
        .iter()
        .filter(names_dirs)
        .map(value_of)
        .flat_map(readings)
        .map(|it| machine.path(it));
    let runtime = install.cuda().ok().and_then(|it| it.library_dir(machine));
    let command = LinkCommand {
        args: &call.args,
        inputs: inputs.map(|it| it.index).collect(),
        for_linker,
        directories: named.chain(runtime).collect(),
        system_root: machine.settings().system_root(machine.os()),
        is_static: false,
    };
    LinkLine::read(machine, command)
}

fn for_linker(arg: &Arg) -> Vec<BString> {
    let values = || value_of(arg).split_str(",");
    if names_libraries(arg) {
        values().map(|name| text::joined("-l", name)).collect()
    } else if arg.is_any(&[opt::Wl_COMMA, opt::Xlinker]) {
        values().map(BString::from).collect()
    } else {
        Vec::new()
    }
}

fn names_libraries(arg: &Arg) -> bool {
    arg.is(opt::l) || is_named(arg, &["library"])
}

/// The targets that the inputs have kernels for, or else any code. NVIDIA's own libraries do not count: they
/// cover every GPU.
pub(super) fn targets_of(rdc_objects: &[RdcObject]) -> BTreeSet<String> {
    let own = || rdc_objects.iter().filter(|it| !it.is_nvidias());
    let of_kernels = BTreeSet::from_iter(own().flat_map(|it| names_of(it.with_kernels())));
    if of_kernels.is_empty() {
        return own().flat_map(|it| names_of(&it.members)).collect();
    }
    of_kernels
}

/// Fails if a kernel of an input would be missing on one of the link's targets.
pub(super) fn check(
    machine: &dyn Machine,
    rdc_objects: &[RdcObject],
    targets: &Targets,
) -> Result<()> {
    let mut names = targets.resolved_names();
    if names.iter().any(|it| EVERY_GPU.contains(&it.as_str())) {
        names = targets_of(rdc_objects).into_iter().collect();
    }
    let number_of = |name: &String| text::numbers(name.as_bytes()).first().map(|&it| it as u32);
    // Only nvcc knows its default target.
    let Some(numbers) = names.iter().map(number_of).collect::<Option<Vec<u32>>>() else {
        return Ok(());
    };
    let failure = |message: String, held: String| {
        let wanted = targets.names().join(", ");
        Diagnostic::new(message)
            .note(held)
            .note(format!("the link is for {wanted} ({})", targets.origin))
            .fix("compile and link for the same GPUs")
    };
    for rdc_object in rdc_objects.iter().filter(|it| it.is_linked) {
        let (file, members) = (&rdc_object.file, rdc_object.with_kernels());
        let is_lost =
            |member: &&RelocatableCode| !numbers.iter().any(|&number| serves(member, number));
        if !members.is_empty() && !numbers.is_empty() && members.iter().all(is_lost) {
            let message = format!("this link would lose all kernels of '{file}'");
            let held = format!("it holds {}", names_of(members).join(", "));
            return Err(failure(message, held));
        }
        // NVIDIA's own libraries pick among their members when they run.
        if rdc_object.is_nvidias() || machine.settings().ignores_mismatch() {
            continue;
        }
        for (name, &number) in names.iter().zip(&numbers) {
            if let Some(&member) = members.iter().find(|it| !serves(it, number)) {
                let message = format!("kernels of '{file}' would be missing on {name}");
                let held = format!("they are compiled for {}", names_of([member]).join(", "));
                return Err(failure(message, held).note(ACCEPT_GAPS));
            }
        }
    }
    Ok(())
}

/// Whether the device linker takes this code for a GPU of that compute capability.
fn serves(code: &RelocatableCode, wanted: u32) -> bool {
    code.forms.iter().any(|form| {
        let is_kin = form.capability / 10 == wanted / 10 && !WITH_OWN_CODE.contains(&wanted);
        let runs_on_later = form.suffix != "a" && (is_kin || !form.is_machine_code);
        form.capability == wanted || (form.capability < wanted && runs_on_later)
    })
}

/// The targets of the machine code, or of the PTX if there is no machine code.
fn names_of<'a>(members: impl IntoIterator<Item = &'a RelocatableCode>) -> Vec<String> {
    let mut forms = BTreeSet::from_iter(members.into_iter().flat_map(|it| &it.forms));
    if forms.iter().any(|it| it.is_machine_code) {
        forms.retain(|it| it.is_machine_code);
    }
    let name = |form: &CodeForm| format!("sm_{}{}", form.capability, form.suffix);
    forms.into_iter().map(name).collect()
}

impl RdcObject {
    /// The members that have kernels or variables.
    fn with_kernels(&self) -> Vec<&RelocatableCode> {
        self.members.iter().filter(|it| it.is_registered).collect()
    }

    /// Whether this is CUDA's device runtime, which nvcc links by itself.
    pub(super) fn is_device_runtime(&self) -> bool {
        self.file.name().contains_str("cudadevrt")
    }

    fn is_nvidias(&self) -> bool {
        let name = self.file.name();
        self.is_device_runtime() || (name.starts_with(b"libcu") && name.contains_str("_static"))
    }
}
