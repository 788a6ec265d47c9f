//! The options that a command for NVIDIA may have: nvcc's, then ours, then those of clang and gcc.
//!
//! The table covers the nvcc of CUDA 11.8 to 13.5. nvcc also has `-D`, `-I`, `-o` and the like, but
//! with other rules for their values, so those are parsed as clang's and translated.
#![allow(non_upper_case_globals)]

use bstr::{BStr, ByteSlice};

use crate::backend::hipcc_options;
use crate::backend::invoked_as::InvokedAs;
use crate::base::Result;
use crate::clang::opt;
use crate::clang::table::ClangTable;
use crate::cmdline::arg::{Meaning, Word};
use crate::cmdline::table::{Row, Shape, Table};
use crate::cmdline::{self, Arg, Name};

pub(super) const allow_unsupported_compiler: Name = Name::declare("-allow-unsupported-compiler");
pub(super) const ccbin: Name = Name::declare("-ccbin");
pub(crate) const for_host: Name = Name::declare("-Xcompiler");
pub(super) const host_linker_script: Name = Name::declare("-hls");
pub(super) const no_device_link: Name = Name::declare("-nodlink");
pub(super) const options_file: Name = Name::declare("-optf");
pub(crate) const rdc: Name = Name::declare("-rdc");
pub(super) const threads: Name = Name::declare("--threads");
pub(super) const use_fast_math: Name = Name::declare("-use_fast_math");
/// `-arch`, `-code` and `-gencode`.
pub(super) const names_targets: Name = Name::declare("-arch");
/// `-dc`, `-ptx` and the others that stop before the link.
pub(super) const stops_early: Name = Name::declare("-ptx");
/// `-dlink` and `-lib`, which join their inputs without the host's linker.
pub(super) const joins_inputs: Name = Name::declare("-dlink");
pub(super) const lists_targets: Name = Name::declare("-arch-ls");
/// Any option of nvcc that no rule needs a name for.
const other: Name = Name::declare("an option of nvcc");

// Groups of options that extra runs of nvcc, such as one that lists dependencies, leave out.
pub(super) const CHOOSE_PRODUCT: &[Name] = &[
    opt::c,
    opt::E,
    opt::offload_device_only,
    stops_early,
    opt::o,
];
pub(super) const ASK_FOR_RULES: &[Name] = &[opt::MD, opt::MMD];
pub(super) const SHAPE_RULES: &[Name] = &[opt::MF, opt::MP, opt::MT, opt::MQ];

/// The options with no value. The spellings in a row are separated by spaces.
const FLAGS: &[(Name, &str)] = &[
    (opt::c, "-c --compile"),
    (opt::E, "-E --preprocess"),
    (opt::M, "-M --generate-dependencies"),
    (opt::MM, "-MM --generate-nonsystem-dependencies"),
    (opt::MD, "-MD --generate-dependencies-with-compile"),
    (
        opt::MMD,
        "-MMD --generate-nonsystem-dependencies-with-compile",
    ),
    (opt::MP, "-MP --generate-dependency-targets"),
    (opt::g, "-g --debug"),
    (opt::w, "-w --disable-warnings"),
    (opt::v, "-v --verbose"),
    (opt::shared, "-shared --shared"),
    (opt::help, "-h --help"),
    (opt::version, "-V --version"),
    (use_fast_math, "-use_fast_math --use_fast_math"),
    (
        allow_unsupported_compiler,
        "-allow-unsupported-compiler --allow-unsupported-compiler",
    ),
    (
        stops_early,
        "-dc --device-c -dw --device-w -ptx --ptx -cubin --cubin -fatbin --fatbin -cuda --cuda \
         -optix-ir --optix-ir -ltoir --ltoir -tilebc --tilebc -tilecubin --tilecubin \
         -tilefatbin --tilefatbin",
    ),
    (no_device_link, "-nodlink --no-device-link"),
    (joins_inputs, "-dlink --device-link -lib --lib"),
    (
        lists_targets,
        "-arch-ls --list-gpu-arch -code-ls --list-gpu-code",
    ),
    (
        other,
        "-link --link -run --run -objtemp --objdir-as-tempdir -use-local-env --use-local-env \
         -force-cl-env-setup --force-cl-env-setup -pg --profile -G --device-debug \
         -lineinfo --generate-line-info -dlto --dlink-time-opt -lto --lto \
         -gen-opt-lto --gen-opt-lto -noeh --no-exceptions \
         -nohdinitlist --no-host-device-initializer-list \
         -nohdmoveforward --no-host-device-move-forward \
         -expt-relaxed-constexpr --expt-relaxed-constexpr -extended-lambda --extended-lambda \
         -expt-extended-lambda --expt-extended-lambda -m64 --m64 \
         -forward-unknown-to-host-compiler --forward-unknown-to-host-compiler \
         -forward-unknown-to-host-linker --forward-unknown-to-host-linker \
         -forward-unknown-opts --forward-unknown-opts \
         -forward-slash-prefix-opts --forward-slash-prefix-opts \
         -noprof --dont-use-profile -dryrun --dryrun \
         -fdevice-syntax-only --fdevice-syntax-only -keep --keep -save-temps --save-temps \
         -clean --clean-targets --no-align-double \
         -extra-device-vectorization --extra-device-vectorization \
         -keep-device-functions --keep-device-functions -src-in-ptx --source-in-ptx \
         -restrict --restrict -Wreorder --Wreorder \
         -Wdefault-stream-launch --Wdefault-stream-launch \
         -Wmissing-launch-bounds --Wmissing-launch-bounds \
         -Wext-lambda-captures-this --Wext-lambda-captures-this \
         -Wno-deprecated-declarations --Wno-deprecated-declarations \
         -Wno-deprecated-gpu-targets --Wno-deprecated-gpu-targets -res-usage --resource-usage \
         -ewp --extensible-whole-program -no-compress --no-compress \
         -astoolspatch --compile-as-tools-patch -err-no --display-error-number \
         -no-err-no --no-display-error-number -aug-hls --augment-host-linker-script \
         --host-relocatable-link --relocatable-link -jobserver --jobserver -m32 --m32 \
         -reloc-ptx --relocatable-ptx -enable-tile --enable-tile -tile-only --tile-only \
         -simt-only --simt-only -prune --prune -concat --concat -v2 --verbose2 -utf-8 --utf-8 \
         --Wconversion -safety-compat --safety-compatibility \
         -skip-ptx-semantics-check --skip-ptx-semantics-check",
    ),
];

/// The options with a value, which follows `=` or is the next word.
const VALUED: &[(Name, &str)] = &[
    (opt::Xlinker, "-Xlinker --linker-options"),
    (opt::o, "--output-file"),
    (opt::x, "--x"),
    (opt::MF, "--dependency-output"),
    (for_host, "-Xcompiler --compiler-options"),
    (ccbin, "-ccbin --compiler-bindir"),
    (host_linker_script, "-hls --host-linker-script"),
    (options_file, "-optf --options-file"),
    (rdc, "-rdc --relocatable-device-code"),
    (threads, "-t --threads"),
    (
        hipcc_options::split_compile,
        "-split-compile --split-compile",
    ),
    (
        names_targets,
        "-arch --gpu-architecture -code --gpu-code -gencode --generate-code",
    ),
    (
        other,
        "-Xptxas --ptxas-options -Xnvlink --nvlink-options \
         -Xarchive --archive-options -Xfatbin --fatbin-options -Xcudafe --cudafe-options \
         -Xcicc --cicc-options --pre-include --library --define-macro --undefine-macro \
         --include-path --system-include --library-path --dependency-target-name \
         -odir --output-directory -arbin --archiver-binary -cudart --cudart \
         -cudadevrt --cudadevrt -ldir --libdevice-directory -target-dir --target-directory \
         -opt-info --optimization-info --optimize -Ofc --Ofast-compile -dopt --dopt \
         -ftemplate-backtrace-limit --ftemplate-backtrace-limit \
         -ftemplate-depth --ftemplate-depth -m --machine \
         -static-global-template-stub --static-global-template-stub \
         -device-entity-has-hidden-visibility --device-entity-has-hidden-visibility \
         -split-compile-extended --split-compile-extended \
         -fdevice-time-trace --fdevice-time-trace -keep-dir --keep-dir -time --time \
         -run-args --run-args -idp --input-drive-prefix -ddp --dependency-drive-prefix \
         -dp --drive-prefix -e --entries -maxrregcount --maxrregcount -ftz --ftz \
         -prec-div --prec-div -prec-sqrt --prec-sqrt -fmad --fmad \
         -default-stream --default-stream --Werror -qpp-config --qpp-config \
         -diag-error --diag-error -diag-suppress --diag-suppress -diag-warn --diag-warn \
         -brief-diag --brief-diagnostics -jtd --jump-table-density \
         -device-stack-protector --device-stack-protector -compress-mode --compress-mode \
         -frandom-seed --frandom-seed -sanitize --sanitize -dQ --version-ident \
         -Xtileiras --tileiras-options -Xnvprune --nvprune-options -tile-preview --tile-preview \
         -apply-controls --apply-controls -fdevice-sanitize --fdevice-sanitize \
         -fmax-errors --fmax-errors -stdlib --stdlib \
         -fdevice-time-trace-granularity --fdevice-time-trace-granularity",
    ),
];

/// With one of these as its value, `-Werror` is nvcc's option and not gcc's.
const WARNING_KINDS: &str = "all-warnings cross-execution-space-call reorder \
                             deprecated-declarations default-stream-launch \
                             missing-launch-bounds ext-lambda-captures-this";

/// The options of nvcc, then of the program that was invoked, then of clang.
struct Options(InvokedAs);

impl Table for Options {
    fn find(&self, word: &[u8]) -> Option<Row> {
        if word == b"-std" {
            return Some(Row::alias("-std", Shape::Exact(1), opt::std_EQ));
        }
        let own = || hipcc_options::find(self.0, word);
        of_nvcc(word).or_else(own).or_else(|| ClangTable.find(word))
    }
}

pub(super) fn parse(invoked_as: InvokedAs, words: Vec<Word>) -> Result<Vec<Arg>> {
    cmdline::parse::parse(&Options(invoked_as), join_optional_values(words))
}

/// Whether nvcc takes the argument as it is written, and means the same by it.
pub(crate) fn is_nvccs(arg: &Arg) -> bool {
    matches!(arg.meaning, Meaning::Option { .. }) && of_nvcc(arg.text()).is_some()
}

/// Whether `arg` is one of nvcc's own options and has one of `names`, which are given without dashes.
pub(super) fn is_named(arg: &Arg, names: &[&str]) -> bool {
    let Meaning::Option { spelling, .. } = arg.meaning else {
        return false;
    };
    names.contains(&spelling.trim_start_matches('-')) && is_nvccs(arg)
}

/// An option's value. nvcc allows a `=` before any.
pub(crate) fn value_of(arg: &Arg) -> &BStr {
    match (arg.words.as_slice(), arg.value().strip_prefix(b"=")) {
        ([_], Some(rest)) => rest.as_bstr(),
        _ => arg.value(),
    }
}

/// Joins nvcc's `-O 2` and `-Werror all-warnings`. To gcc, both options are whole without a value.
fn join_optional_values(words: Vec<Word>) -> Vec<Word> {
    let mut joined: Vec<Word> = Vec::with_capacity(words.len());
    for word in words {
        match joined.last_mut() {
            Some(last) if last.text == "-O" && is_level(&word.text) => {
                last.text.extend_from_slice(&word.text);
            }
            Some(last) if last.text == "-Werror" && are_warning_kinds(&word.text) => {
                last.text.push(b'=');
                last.text.extend_from_slice(&word.text);
            }
            _ => joined.push(word),
        }
    }
    joined
}

fn of_nvcc(word: &[u8]) -> Option<Row> {
    match word {
        // A fast path: most words of a long command are one of these, which are parsed as clang's.
        [b'-', b'D' | b'I' | b'L' | b'U', ..] => return None,
        [b'-', b't', b'0'..=b'9', ..] => return Some(Row::alias("-t", Shape::Joined(0), threads)),
        _ => {}
    }
    let Some((spelling, value)) = word.split_once_str("=") else {
        let flag = row_in(FLAGS, word, Shape::Exact(0));
        return flag.or_else(|| row_in(VALUED, word, Shape::Exact(1)));
    };
    // The host's compiler has these too, and older nvccs do not.
    if matches!(spelling, b"-fmax-errors" | b"-stdlib" | b"--stdlib") {
        return None;
    }
    if spelling == b"-Werror" && are_warning_kinds(value) {
        return Some(Row::alias("-Werror", Shape::Joined(0), other));
    }
    row_in(VALUED, spelling, Shape::Joined(0))
}

fn row_in(table: &[(Name, &'static str)], wanted: &[u8], shape: Shape) -> Option<Row> {
    table.iter().find_map(|(name, spellings)| {
        let spelling = spellings.split(' ').find(|it| it.as_bytes() == wanted)?;
        Some(Row::alias(spelling, shape, *name))
    })
}

fn is_level(word: &[u8]) -> bool {
    matches!(word, [b'0'..=b'9'])
}

fn are_warning_kinds(list: &[u8]) -> bool {
    let is_kind = |kind: &[u8]| WARNING_KINDS.split(' ').any(|it| it.as_bytes() == kind);
    list.split_str(",").all(is_kind)
}
