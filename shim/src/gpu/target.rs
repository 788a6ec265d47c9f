//! A target id such as `gfx90a:xnack+`.

use std::fmt;

use super::processor::Processor;
use super::spelling;

const KNOWN_FEATURES: [&str; 4] = ["xnack+", "xnack-", "sramecc+", "sramecc-"];

/// A processor, and the features that its code requires to be on or off.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Target {
    pub processor: String,
    /// Sorted, which is the only order in which `-Xarch_` matches.
    pub features: Vec<String>,
}

impl Target {
    pub(crate) fn new(id: &str) -> Self {
        let mut parts = id.split(':').map(str::to_owned);
        let name = parts.next().unwrap_or_default();
        let processor = spelling::usual_name(&name).unwrap_or(name);
        let mut features: Vec<String> = parts.collect();
        features.sort();
        Self {
            processor,
            features,
        }
    }

    pub(crate) fn from_version([major, minor, stepping]: [u32; 3]) -> Self {
        Self::new(&format!("gfx{major}{minor:x}{stepping:x}"))
    }

    /// The option that asks for it.
    pub(crate) fn flag(&self) -> String {
        format!("--offload-arch={self}")
    }

    /// The option that confines the next one to this target's pass.
    pub(crate) fn scope(&self) -> String {
        format!("-Xarch_{self}")
    }

    /// The device library that describes the processor.
    pub(crate) fn isa_library(&self) -> Option<String> {
        Some(format!("oclc_isa_version_{}.bc", self.isa()?))
    }

    fn isa(&self) -> Option<&str> {
        self.processor.strip_prefix("gfx")
    }

    /// 9 for `gfx90a` and `gfx9-generic`; `None` for SPIR-V and mistakes.
    pub(crate) fn generation(&self) -> Option<u32> {
        let isa = self.isa()?.split('-').next()?;
        let major = if self.is_generic() {
            isa
        } else {
            // The minor and the stepping are one digit each.
            isa.get(..isa.len().checked_sub(2)?)?
        };
        major.parse().ok()
    }

    /// Whether it looks like a target, whether or not such a GPU exists.
    pub(crate) fn is_well_formed(&self) -> bool {
        let is_hex = |isa: &str| isa.bytes().all(|byte| byte.is_ascii_hexdigit());
        let has_plain_name =
            self.is_generic() || self.known().is_some() || self.isa().is_some_and(is_hex);
        has_plain_name && self.generation().is_some() && self.unknown_features().next().is_none()
    }

    /// Its row in the table. A newer processor has none.
    pub(crate) fn known(&self) -> Option<&'static Processor> {
        Processor::named(&self.processor)
    }

    /// Whether code for that generic target runs on this processor.
    pub(crate) fn belongs_to(&self, generic: &Self) -> bool {
        self.known().and_then(|it| it.generic) == Some(&generic.processor)
    }

    pub(crate) fn is_generic(&self) -> bool {
        self.processor.ends_with("-generic")
    }

    /// Whether relocatable code for this target can go into a program for that one.
    pub(crate) fn serves(&self, other: &Self) -> bool {
        let is_set_there = |feature: &String| other.features.contains(feature);
        self.processor == other.processor && self.features.iter().all(is_set_there)
    }

    /// Whether some GPU could load the code of both targets.
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        let contradicts = |both: &Self| {
            let name = |feature: &String| feature.trim_end_matches(['+', '-']).to_owned();
            both.features
                .windows(2)
                .any(|it| name(&it[0]) == name(&it[1]))
        };
        self.narrowed_to(other).is_some_and(|it| !contradicts(&it))
    }

    /// This target with a feature on, and with it off.
    pub(crate) fn both_settings(&self, feature: &str) -> [Self; 2] {
        ['+', '-'].map(|sign| Self::new(&format!("{self}:{feature}{sign}")))
    }

    /// The more specific of two related processors, with the features of both targets. Those may contradict.
    pub(crate) fn narrowed_to(&self, other: &Self) -> Option<Self> {
        let specific = if self.processor == other.processor || self.belongs_to(other) {
            self
        } else {
            Some(other).filter(|it| it.belongs_to(self))?
        };
        let mut features = [self.features.as_slice(), &other.features].concat();
        features.sort();
        features.dedup();
        let processor = specific.processor.clone();
        Some(Self {
            processor,
            features,
        })
    }

    pub(crate) fn is_spirv(&self) -> bool {
        self.processor == "amdgcnspirv"
    }

    /// Whether page faults are replayed without being asked for, as in the gfx1250 family.
    pub(crate) fn replays_by_default(&self) -> bool {
        self.processor.starts_with("gfx125") || self.processor == "gfx12-5-generic"
    }

    /// The address sanitizer needs page faults to be replayed (xnack).
    pub(crate) fn may_take_address_sanitizer(&self) -> bool {
        self.replays_by_default()
            || self.features.iter().any(|it| it == "xnack+")
            || self.generation().is_none()
    }

    /// Clang flushes single-precision denormals by default where keeping them is slow.
    pub(crate) fn flushes_denormals_by_default(&self) -> bool {
        self.generation().is_some_and(|generation| generation < 9) && self.processor != "gfx801"
    }

    pub(crate) fn supports_wave32(&self) -> bool {
        self.generation().is_some_and(|generation| generation >= 10)
    }

    pub(crate) fn unknown_features(&self) -> impl Iterator<Item = &str> {
        let features = self.features.iter().map(String::as_str);
        features.filter(|feature| !KNOWN_FEATURES.contains(feature))
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.processor)?;
        for feature in &self.features {
            write!(formatter, ":{feature}")?;
        }
        Ok(())
    }
}
