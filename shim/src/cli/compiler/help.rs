//! The help texts of the two compilers.

use crate::backend::persona::Persona;
use crate::plan::vendor::Vendor;

pub fn options(persona: Persona) -> String {
    let own = match persona {
        Persona::Hipcc => include_str!("help_hipcc.txt"),
        Persona::Hipcxx | Persona::Clang => "",
    };
    format!("{own}{}", include_str!("help_shared.txt"))
}

pub fn page(persona: Persona, vendor: Vendor) -> String {
    let name = persona.name();
    let version = env!("CARGO_PKG_VERSION");
    let title = format!("{name} (hipshim {version})");
    match vendor {
        Vendor::Amd => format!(
            "{title}: finds ROCm and runs clang with it.\n\n{}\nClang's own options follow.\n\n",
            options(persona)
        ),
        Vendor::Nvidia => format!(
            "{title}: finds HIP and CUDA, and runs nvcc with them.\n\n{}\nnvcc's own options follow.\n",
            include_str!("help_nvidia.txt")
        ),
    }
}
