//! The options of gcc and clang that change what a program means, and so matter to both host and device code.
//!
//! Options that only restore a default are left out. So is `-fno-strict-aliasing`, since nvcc does
//! no type-based alias analysis.

/// How an option changes a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Effect {
    /// The size or layout of types, or the bytes of constants. Both sides must agree on those.
    Layout,
    /// The results of arithmetic and other operations.
    Results,
}

/// The spellings are separated by spaces. A spelling that ends in `=` takes any value.
const LAYOUT: &str = "-funsigned-char -fno-signed-char -fshort-enums -fshort-wchar -fpack-struct \
    -fpack-struct= -fmax-type-align= -mms-bitfields -fms-layout-compatibility= -funsigned-bitfields \
    -fno-signed-bitfields -fsingle-precision-constant -mlong-double-64 -mlong-double-128 \
    -m96bit-long-double -fsso-struct= -fexec-charset= -fwide-exec-charset= -fchar8_t -fno-char8_t \
    -fabi-version= -fclang-abi-compat= -fc++-abi= -fexperimental-relative-c++-abi-vtables \
    -frandomize-layout-seed= -frandomize-layout-seed-file= -fplan9-extensions -mabi=ilp32 -mx32 -m16";

const RESULTS: &str = "-Ofast -ffast-math -fno-fast-math -funsafe-math-optimizations -freciprocal-math \
    -fassociative-math -ffinite-math-only -fno-honor-nans -fno-honor-infinities -fno-signed-zeros \
    -fapprox-func -ffp-contract= -ffp-model= -ffp-eval-method= -ffp-exception-behavior= \
    -fdenormal-fp-math= -frounding-math -fsignaling-nans -fcx-limited-range -fcx-fortran-rules \
    -fcx-method= -fcomplex-arithmetic= -fwrapv -fwrapv-pointer -ftrapv -fno-strict-overflow \
    -fno-strict-float-cast-overflow -fno-delete-null-pointer-checks -fno-elide-constructors \
    -ftrivial-auto-var-init=zero -ftrivial-auto-var-init=pattern";

/// These values only restate the default, and so have no effect.
const DEFAULTS: &str =
    "-fexec-charset=utf-8 -fabi-version=0 -fclang-abi-compat=latest -fsso-struct=native";

pub(super) fn effect_of(option: &[u8]) -> Option<Effect> {
    // gcc takes `--name` for `-fname`, and `--machine-name` for `-mname`.
    match option
        .strip_prefix(b"--")
        .map(|name| (name, name.strip_prefix(b"machine")))
    {
        Some((_, Some([b'-' | b'=', name @ ..]))) => in_table(&[b"-m", name].concat()),
        Some((name, _)) => in_table(&[b"-f", name].concat()),
        None => in_table(option),
    }
}

fn in_table(option: &[u8]) -> Option<Effect> {
    let is_spelled = |spelling: &str| match spelling.ends_with('=') {
        true => option.starts_with(spelling.as_bytes()),
        false => option == spelling.as_bytes(),
    };
    if DEFAULTS
        .split(' ')
        .any(|it| option.eq_ignore_ascii_case(it.as_bytes()))
    {
        return None;
    }
    let mut table = [(LAYOUT, Effect::Layout), (RESULTS, Effect::Results)].into_iter();
    table.find_map(|(spellings, effect)| spellings.split(' ').any(is_spelled).then_some(effect))
}
