//! What a mistaken name of a GPU was meant to be.

use super::processor::PROCESSORS;

/// How the names of products start, which people write for their processors.
const PRODUCTS: &[(&str, &str)] = &[
    ("mi100", "gfx908"),
    ("mi210", "gfx90a"),
    ("mi250", "gfx90a"),
    ("mi300", "gfx942"),
    ("mi325", "gfx942"),
    ("mi35", "gfx950"),
];

/// The processors that a name which is not in the table may have been meant for.
pub fn likely_meant(name: &str) -> Vec<&'static str> {
    let name = name.to_lowercase().replace('_', "-");
    if let Some((_, processor)) = PRODUCTS.iter().find(|(it, _)| name.starts_with(it)) {
        return vec![processor];
    }
    let known = || PROCESSORS.iter().map(|processor| processor.name);
    let number = name.trim_start_matches(['g', 'f', 'x', '-']);
    if let Some(same) = known().find(|known| known.strip_prefix("gfx") == Some(number)) {
        return vec![same];
    }
    let is_near = |known: &&str| strsim::osa_distance(known, &name) == 1;
    known().filter(is_near).collect()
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
