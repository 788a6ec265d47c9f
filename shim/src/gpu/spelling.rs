//! The other names of a GPU, and what a mistaken name was meant to be.

use super::processor::PROCESSORS;

/// The prefix of each product name that people write in place of a processor, and that processor.
const PRODUCTS: &[(&str, &str)] = &[
    ("mi100", "gfx908"),
    ("mi210", "gfx90a"),
    ("mi250", "gfx90a"),
    ("mi300", "gfx942"),
    ("mi325", "gfx942"),
    ("mi35", "gfx950"),
];

/// The names that clang takes for the processors before gfx900.
const CODE_NAMES: &str = "tahiti=gfx600 pitcairn=gfx601 verde=gfx601 hainan=gfx602 oland=gfx602 \
    kaveri=gfx700 hawaii=gfx701 kabini=gfx703 mullins=gfx703 bonaire=gfx704 carrizo=gfx801 \
    iceland=gfx802 tonga=gfx802 fiji=gfx803 polaris10=gfx803 polaris11=gfx803 tongapro=gfx805 \
    stoney=gfx810";

/// The name that objects and the runtime use, if this is another one that clang takes.
pub(crate) fn usual_name(name: &str) -> Option<String> {
    if name.starts_with("gfx") {
        return None;
    }
    let mut code_names = CODE_NAMES.split(' ').filter_map(|it| it.split_once('='));
    match code_names.find(|(code_name, _)| *code_name == name) {
        Some((_, processor)) => Some(processor.to_owned()),
        None => of_architecture(name),
    }
}

/// From clang 24, the architecture of a triple names the processor, as `amdgpu9.0a` does.
fn of_architecture(architecture: &str) -> Option<String> {
    let version = architecture.strip_prefix("amdgpu")?;
    if !version.starts_with(|first: char| first.is_ascii_digit()) {
        return None;
    }
    let Some((major, rest)) = version.split_once('.') else {
        return Some(format!("gfx{version}-generic"));
    };
    Some(match rest.strip_suffix('s') {
        Some(model) => format!("gfx{major}{model}-strict"),
        None if rest.len() == 1 => format!("gfx{major}-{rest}-generic"),
        None => format!("gfx{major}{rest}"),
    })
}

/// The processors that a name which is not in the table may have been meant for.
pub(crate) fn likely_meant(name: &str) -> Vec<&'static str> {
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
    fn each_other_name_gives_its_processor() {
        for (name, processor) in [
            ("amdgpu9.0a", Some("gfx90a")),
            ("amdgpu10.30", Some("gfx1030")),
            ("amdgpu11", Some("gfx11-generic")),
            ("amdgpu10.3", Some("gfx10-3-generic")),
            ("amdgpu12.50s", Some("gfx1250-strict")),
            ("fiji", Some("gfx803")),
            ("amdgpu", None),
            ("amdgcn", None),
        ] {
            assert_eq!(usual_name(name).as_deref(), processor);
        }
    }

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
