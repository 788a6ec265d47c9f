//! The table of AMD's processors. `lit-tests/detection/gpu-table.test` compares it with clang's.
//!
//! AMD's builds of clang support a GPU before upstream's do. So the table only explains why clang
//! refuses a target, and never makes us refuse one.

/// A GPU, or a generic target that stands for several.
pub(crate) struct Processor {
    pub name: &'static str,
    /// The low byte of a code object's ELF flags.
    pub number: u8,
    /// The features that a target id may turn on or off in some version of clang, in the id's order.
    pub features: &'static [&'static str],
    /// The generic target whose code it runs.
    pub generic: Option<&'static str>,
    /// The first upstream clang that has it, or the oldest that we work with.
    pub added_in: u32,
    pub removed_in: Option<u32>,
}

const NEITHER: &[&str] = &[];
const XNACK: &[&str] = &["xnack"];
const BOTH: &[&str] = &["sramecc", "xnack"];

pub(crate) const PROCESSORS: &[Processor] = &[
    row("gfx600", 0x20, NEITHER, 14),
    row("gfx601", 0x21, NEITHER, 14),
    row("gfx602", 0x3a, NEITHER, 14),
    row("gfx700", 0x22, NEITHER, 14),
    row("gfx701", 0x23, NEITHER, 14),
    row("gfx702", 0x24, NEITHER, 14),
    row("gfx703", 0x25, NEITHER, 14),
    row("gfx704", 0x26, NEITHER, 14),
    row("gfx705", 0x3b, NEITHER, 14),
    row("gfx801", 0x28, XNACK, 14),
    row("gfx802", 0x29, NEITHER, 14),
    row("gfx803", 0x2a, NEITHER, 14),
    row("gfx805", 0x3c, NEITHER, 14),
    row("gfx810", 0x2b, XNACK, 14),
    row("gfx900", 0x2c, XNACK, 14).runs("gfx9-generic"),
    row("gfx902", 0x2d, XNACK, 14).runs("gfx9-generic"),
    row("gfx904", 0x2e, XNACK, 14).runs("gfx9-generic"),
    row("gfx906", 0x2f, BOTH, 14).runs("gfx9-generic"),
    row("gfx908", 0x30, BOTH, 14),
    row("gfx909", 0x31, XNACK, 14).runs("gfx9-generic"),
    row("gfx90a", 0x3f, BOTH, 14),
    row("gfx90c", 0x32, XNACK, 14).runs("gfx9-generic"),
    row("gfx940", 0x40, BOTH, 15).dropped_in(21),
    row("gfx941", 0x4b, BOTH, 17).dropped_in(21),
    row("gfx942", 0x4c, BOTH, 17).runs("gfx9-4-generic"),
    row("gfx950", 0x4f, BOTH, 20).runs("gfx9-4-generic"),
    row("gfx1010", 0x33, XNACK, 14).runs("gfx10-1-generic"),
    row("gfx1011", 0x34, XNACK, 14).runs("gfx10-1-generic"),
    row("gfx1012", 0x35, XNACK, 14).runs("gfx10-1-generic"),
    row("gfx1013", 0x42, XNACK, 14).runs("gfx10-1-generic"),
    row("gfx1030", 0x36, NEITHER, 14).runs("gfx10-3-generic"),
    row("gfx1031", 0x37, NEITHER, 14).runs("gfx10-3-generic"),
    row("gfx1032", 0x38, NEITHER, 14).runs("gfx10-3-generic"),
    row("gfx1033", 0x39, NEITHER, 14).runs("gfx10-3-generic"),
    row("gfx1034", 0x3e, NEITHER, 14).runs("gfx10-3-generic"),
    row("gfx1035", 0x3d, NEITHER, 14).runs("gfx10-3-generic"),
    row("gfx1036", 0x45, NEITHER, 15).runs("gfx10-3-generic"),
    row("gfx1100", 0x41, NEITHER, 15).runs("gfx11-generic"),
    row("gfx1101", 0x46, NEITHER, 15).runs("gfx11-generic"),
    row("gfx1102", 0x47, NEITHER, 15).runs("gfx11-generic"),
    row("gfx1103", 0x44, NEITHER, 15).runs("gfx11-generic"),
    row("gfx1150", 0x43, NEITHER, 17).runs("gfx11-generic"),
    row("gfx1151", 0x4a, NEITHER, 17).runs("gfx11-generic"),
    row("gfx1152", 0x55, NEITHER, 19).runs("gfx11-generic"),
    row("gfx1153", 0x58, NEITHER, 20).runs("gfx11-generic"),
    row("gfx1154", 0x57, NEITHER, 23).runs("gfx11-generic"),
    row("gfx1170", 0x5d, NEITHER, 23).runs("gfx11-7-generic"),
    row("gfx1171", 0x5e, NEITHER, 23).runs("gfx11-7-generic"),
    row("gfx1172", 0x5c, NEITHER, 23).runs("gfx11-7-generic"),
    row("gfx1200", 0x48, NEITHER, 18).runs("gfx12-generic"),
    row("gfx1201", 0x4e, NEITHER, 18).runs("gfx12-generic"),
    row("gfx1250", 0x49, BOTH, 21).runs("gfx12-5-generic"),
    row("gfx1250-strict", 0xeb, XNACK, 24),
    row("gfx1251", 0x5a, BOTH, 22).runs("gfx12-5-generic"),
    row("gfx1310", 0x50, NEITHER, 23).runs("gfx13-generic"),
    row("gfx9-generic", 0x51, XNACK, 19),
    row("gfx9-4-generic", 0x5f, BOTH, 20),
    row("gfx10-1-generic", 0x52, XNACK, 19),
    row("gfx10-3-generic", 0x53, NEITHER, 19),
    row("gfx11-generic", 0x54, NEITHER, 19),
    row("gfx11-7-generic", 0x62, NEITHER, 23),
    row("gfx12-generic", 0x59, NEITHER, 19),
    row("gfx12-5-generic", 0x5b, NEITHER, 23),
    row("gfx13-generic", 0x63, NEITHER, 23),
];

const fn row(
    name: &'static str,
    number: u8,
    features: &'static [&'static str],
    added_in: u32,
) -> Processor {
    Processor {
        name,
        number,
        features,
        generic: None,
        added_in,
        removed_in: None,
    }
}

impl Processor {
    const fn runs(mut self, generic: &'static str) -> Self {
        self.generic = Some(generic);
        self
    }

    const fn dropped_in(mut self, clang_major: u32) -> Self {
        self.removed_in = Some(clang_major);
        self
    }

    pub(super) fn named(name: &str) -> Option<&'static Self> {
        PROCESSORS.iter().find(|processor| processor.name == name)
    }

    pub(crate) fn numbered(number: u8) -> Option<&'static Self> {
        PROCESSORS.iter().find(|it| it.number == number)
    }

    pub(crate) fn is_in(&self, clang_major: u32) -> bool {
        self.added_in <= clang_major && self.removed_in.is_none_or(|it| clang_major < it)
    }

    /// Whether the processor has every feature in `settings`, such as `xnack+`, and no feature is set twice.
    pub(crate) fn takes(&self, settings: &[String]) -> bool {
        let mut unset = self.features.to_vec();
        settings.iter().all(|setting| {
            let name = setting.strip_suffix(['+', '-']);
            let position = unset.iter().position(|feature| Some(*feature) == name);
            position.map(|position| unset.remove(position)).is_some()
        })
    }

    /// Clang gives these xnack, but runtimes since mid-2026 never turn it on.
    pub(crate) fn has_lost_xnack(&self) -> bool {
        matches!(self.name, "gfx902" | "gfx909" | "gfx90c")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_generic_target_has_a_row_and_each_number_one_processor() {
        for processor in PROCESSORS {
            let by_number = Processor::numbered(processor.number).unwrap();
            assert_eq!(by_number.name, processor.name);
            if let Some(generic) = processor.generic {
                assert!(Processor::named(generic).is_some(), "{generic}");
            }
        }
    }
}
