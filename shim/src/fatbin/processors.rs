//! AMD's processors, as code objects and the HIP runtime know them.

/// A GPU, or a generic target that stands for several.
pub struct Processor {
    pub name: &'static str,
    /// The low byte of a code object's ELF flags.
    pub number: u8,
    /// Those that a target ID may turn on or off, in their order there.
    pub features: &'static [&'static str],
    /// The generic target whose code it runs.
    pub generic: Option<&'static str>,
}

const NEITHER: &[&str] = &[];
const XNACK: &[&str] = &["xnack"];
const BOTH: &[&str] = &["sramecc", "xnack"];

/// The numbers are those that LLVM writes, and the generic targets those of the HIP runtime.
const PROCESSORS: &[Processor] = &[
    row("gfx600", 0x20, NEITHER, None),
    row("gfx601", 0x21, NEITHER, None),
    row("gfx602", 0x3a, NEITHER, None),
    row("gfx700", 0x22, NEITHER, None),
    row("gfx701", 0x23, NEITHER, None),
    row("gfx702", 0x24, NEITHER, None),
    row("gfx703", 0x25, NEITHER, None),
    row("gfx704", 0x26, NEITHER, None),
    row("gfx705", 0x3b, NEITHER, None),
    row("gfx801", 0x28, XNACK, None),
    row("gfx802", 0x29, NEITHER, None),
    row("gfx803", 0x2a, NEITHER, None),
    row("gfx805", 0x3c, NEITHER, None),
    row("gfx810", 0x2b, XNACK, None),
    row("gfx900", 0x2c, XNACK, Some("gfx9-generic")),
    row("gfx902", 0x2d, XNACK, Some("gfx9-generic")),
    row("gfx904", 0x2e, XNACK, Some("gfx9-generic")),
    row("gfx906", 0x2f, BOTH, Some("gfx9-generic")),
    row("gfx908", 0x30, BOTH, None),
    row("gfx909", 0x31, XNACK, Some("gfx9-generic")),
    row("gfx90a", 0x3f, BOTH, None),
    row("gfx90c", 0x32, XNACK, Some("gfx9-generic")),
    row("gfx940", 0x40, BOTH, None),
    row("gfx941", 0x4b, BOTH, None),
    row("gfx942", 0x4c, BOTH, Some("gfx9-4-generic")),
    row("gfx950", 0x4f, BOTH, Some("gfx9-4-generic")),
    row("gfx1010", 0x33, XNACK, Some("gfx10-1-generic")),
    row("gfx1011", 0x34, XNACK, Some("gfx10-1-generic")),
    row("gfx1012", 0x35, XNACK, Some("gfx10-1-generic")),
    row("gfx1013", 0x42, XNACK, Some("gfx10-1-generic")),
    row("gfx1030", 0x36, NEITHER, Some("gfx10-3-generic")),
    row("gfx1031", 0x37, NEITHER, Some("gfx10-3-generic")),
    row("gfx1032", 0x38, NEITHER, Some("gfx10-3-generic")),
    row("gfx1033", 0x39, NEITHER, Some("gfx10-3-generic")),
    row("gfx1034", 0x3e, NEITHER, Some("gfx10-3-generic")),
    row("gfx1035", 0x3d, NEITHER, Some("gfx10-3-generic")),
    row("gfx1036", 0x45, NEITHER, Some("gfx10-3-generic")),
    row("gfx1100", 0x41, NEITHER, Some("gfx11-generic")),
    row("gfx1101", 0x46, NEITHER, Some("gfx11-generic")),
    row("gfx1102", 0x47, NEITHER, Some("gfx11-generic")),
    row("gfx1103", 0x44, NEITHER, Some("gfx11-generic")),
    row("gfx1150", 0x43, NEITHER, Some("gfx11-generic")),
    row("gfx1151", 0x4a, NEITHER, Some("gfx11-generic")),
    row("gfx1152", 0x55, NEITHER, Some("gfx11-generic")),
    row("gfx1153", 0x58, NEITHER, Some("gfx11-generic")),
    row("gfx1200", 0x48, NEITHER, Some("gfx12-generic")),
    row("gfx1201", 0x4e, NEITHER, Some("gfx12-generic")),
    row("gfx1250", 0x49, NEITHER, Some("gfx12-5-generic")),
    row("gfx1251", 0x5a, NEITHER, Some("gfx12-5-generic")),
    row("gfx9-4-generic", 0x5f, BOTH, None),
    row("gfx9-generic", 0x51, XNACK, None),
    row("gfx10-1-generic", 0x52, XNACK, None),
    row("gfx10-3-generic", 0x53, NEITHER, None),
    row("gfx11-generic", 0x54, NEITHER, None),
    row("gfx12-generic", 0x59, NEITHER, None),
];

const fn row(
    name: &'static str,
    number: u8,
    features: &'static [&'static str],
    generic: Option<&'static str>,
) -> Processor {
    Processor {
        name,
        number,
        features,
        generic,
    }
}

impl Processor {
    pub fn named(name: &str) -> Option<&'static Self> {
        PROCESSORS.iter().find(|processor| processor.name == name)
    }

    pub fn numbered(number: u8) -> Option<&'static Self> {
        PROCESSORS.iter().find(|it| it.number == number)
    }
}
