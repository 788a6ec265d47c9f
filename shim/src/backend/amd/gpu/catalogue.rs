//! The GPUs that upstream clang builds for, and from which release.
//!
//! AMD's builds learn of a GPU sooner. So this table explains a refusal, and never causes one.

use super::target::Target;

/// The oldest clang that we work with.
const OLDEST: u32 = 14;

/// Each row is a clang, and the processors that it was the first to have.
const ADDED: &[(u32, &str)] = &[
    (
        OLDEST,
        "gfx600 gfx601 gfx602 gfx700 gfx701 gfx702 gfx703 gfx704 gfx705 gfx801 gfx802 gfx803 \
         gfx805 gfx810 gfx900 gfx902 gfx904 gfx906 gfx908 gfx909 gfx90a gfx90c gfx1010 gfx1011 \
         gfx1012 gfx1013 gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035",
    ),
    (15, "gfx940 gfx1036 gfx1100 gfx1101 gfx1102 gfx1103"),
    (17, "gfx941 gfx942 gfx1150 gfx1151"),
    (18, "gfx1200 gfx1201"),
    (
        19,
        "gfx1152 gfx9-generic gfx10-1-generic gfx10-3-generic gfx11-generic gfx12-generic",
    ),
    (20, "gfx950 gfx1153 gfx9-4-generic"),
    (21, "gfx1250"),
    (22, "gfx1251"),
    (
        23,
        "gfx1154 gfx1170 gfx1171 gfx1172 gfx1310 gfx11-7-generic gfx12-5-generic gfx13-generic",
    ),
];

const REMOVED: &[(u32, &str)] = &[(21, "gfx940 gfx941")];

/// Each feature that a target id can set, and the processors that have it.
const FEATURES: &[(&str, &str)] = &[
    (
        "sramecc",
        "gfx906 gfx908 gfx90a gfx940 gfx941 gfx942 gfx950 gfx9-4-generic",
    ),
    (
        "xnack",
        "gfx801 gfx810 gfx900 gfx902 gfx904 gfx906 gfx908 gfx909 gfx90a gfx90c gfx940 gfx941 \
         gfx942 gfx950 gfx1010 gfx1011 gfx1012 gfx1013 gfx9-generic gfx9-4-generic gfx10-1-generic",
    ),
];

/// How the names of products start, which people write for their processors.
const PRODUCTS: &[(&str, &str)] = &[
    ("mi100", "gfx908"),
    ("mi210", "gfx90a"),
    ("mi250", "gfx90a"),
    ("mi300", "gfx942"),
    ("mi325", "gfx942"),
    ("mi35", "gfx950"),
];

/// One processor, and the clangs that have it.
#[derive(Clone, Copy)]
pub struct Entry {
    pub name: &'static str,
    pub added_in: u32,
    pub removed_in: Option<u32>,
}

impl Entry {
    pub fn of(processor: &str) -> Option<Self> {
        let (added_in, name) = names_in(ADDED).find(|(_, name)| *name == processor)?;
        let removal = names_in(REMOVED).find(|(_, name)| *name == processor);
        Some(Self {
            name,
            added_in,
            removed_in: removal.map(|(major, _)| major),
        })
    }

    pub fn is_in(self, clang_major: u32) -> bool {
        self.added_in <= clang_major && self.removed_in.is_none_or(|it| clang_major < it)
    }

    pub fn features(self) -> Vec<&'static str> {
        let own = names_in(FEATURES).filter(|(_, name)| *name == self.name);
        own.map(|(feature, _)| feature).collect()
    }

    /// Whether the processor has each feature of the target, and none is set twice.
    pub fn takes_features_of(self, target: &Target) -> bool {
        let mut unset = self.features();
        target.features.iter().all(|setting| {
            let name = setting.strip_suffix(['+', '-']);
            let position = unset.iter().position(|feature| Some(*feature) == name);
            position.map(|position| unset.remove(position)).is_some()
        })
    }
}

/// The processors that a name which is not in the table may have been meant for.
pub fn likely_meant(name: &str) -> Vec<&'static str> {
    let name = name.to_lowercase().replace('_', "-");
    if let Some((_, processor)) = PRODUCTS.iter().find(|(it, _)| name.starts_with(it)) {
        return vec![processor];
    }
    let known = || names_in(ADDED).map(|(_, known)| known);
    let number = name.trim_start_matches(['g', 'f', 'x', '-']);
    if let Some(same) = known().find(|known| known.strip_prefix("gfx") == Some(number)) {
        return vec![same];
    }
    let is_near = |known: &&str| strsim::osa_distance(known, &name) == 1;
    known().filter(is_near).collect()
}

fn names_in<Key: Copy>(
    table: &'static [(Key, &'static str)],
) -> impl Iterator<Item = (Key, &'static str)> {
    let rows = table.iter();
    rows.flat_map(|(key, names)| names.split(' ').map(|name| (*key, name)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mistaken_names_lead_to_the_right_ones() {
        for (name, meant) in [
            ("GFX90A", "gfx90a"),
            ("90a", "gfx90a"),
            ("gxf1100", "gfx1100"),
            ("gfx_1030", "gfx1030"),
            ("gfx11_generic", "gfx11-generic"),
            ("MI300X", "gfx942"),
            ("gfx924", "gfx904 gfx942"),
            ("radeon", ""),
        ] {
            assert_eq!(likely_meant(name).join(" "), meant, "{name}");
        }
    }
}
