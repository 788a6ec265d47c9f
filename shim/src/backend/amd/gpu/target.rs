//! A target id such as `gfx90a:xnack+`.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Target {
    pub processor: String,
    /// Sorted, which is the only order in which `-Xarch_` matches.
    pub features: Vec<String>,
}

impl Target {
    pub fn new(id: &str) -> Self {
        let mut parts = id.split(':').map(str::to_owned);
        let processor = parts.next().unwrap_or_default();
        let mut features: Vec<String> = parts.collect();
        features.sort();
        Self {
            processor,
            features,
        }
    }

    pub fn from_version(major: u32, minor: u32, stepping: u32) -> Self {
        Self::new(&format!("gfx{major}{minor:x}{stepping:x}"))
    }

    /// The name of the processor in `oclc_isa_version_*.bc`.
    pub fn isa(&self) -> Option<&str> {
        self.processor.strip_prefix("gfx")
    }

    /// 9 for `gfx90a` and `gfx9-generic`; `None` for SPIR-V, code names and mistakes.
    pub fn generation(&self) -> Option<u32> {
        let isa = self.isa()?;
        let major = if self.is_generic() {
            isa.split('-').next()?
        } else {
            isa.get(..isa.len().checked_sub(2)?)?
        };
        major.parse().ok()
    }

    pub fn is_generic(&self) -> bool {
        self.processor.ends_with("-generic")
    }

    /// Clang flushes single-precision denormals by default where keeping them is slow.
    pub fn flushes_denormals_by_default(&self) -> bool {
        self.generation().is_some_and(|generation| generation < 9) && self.processor != "gfx801"
    }

    pub fn supports_wave32(&self) -> bool {
        self.generation().is_some_and(|generation| generation >= 10)
    }

    pub fn unknown_features(&self) -> impl Iterator<Item = &String> {
        self.features.iter().filter(|feature| {
            !["xnack+", "xnack-", "sramecc+", "sramecc-"].contains(&feature.as_str())
        })
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.processor)?;
        self.features
            .iter()
            .try_for_each(|feature| write!(formatter, ":{feature}"))
    }
}
