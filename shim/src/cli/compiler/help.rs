//! The help texts of the two compilers.

use crate::backend::invoked_as::InvokedAs;
use crate::plan::vendor::Vendor;

pub fn options(invoked_as: InvokedAs) -> String {
    let own = match invoked_as {
        InvokedAs::Hipcc => include_str!("help_hipcc.txt"),
        InvokedAs::Hipcxx | InvokedAs::Clang => "",
    };
    format!("{own}{}", include_str!("help_shared.txt"))
}

pub fn page(invoked_as: InvokedAs, vendor: Vendor) -> String {
    let name = invoked_as.name();
    let version = env!("CARGO_PKG_VERSION");
    let title = format!("{name} (hipshim {version})");
    match vendor {
        Vendor::Amd => format!(
            "{title}: finds ROCm and runs clang with it.\n\n{}\nClang's own options follow.\n\n",
            options(invoked_as)
        ),
        Vendor::Nvidia => format!(
            "{title}: finds HIP and CUDA, and runs nvcc with them.\n\n{}\nnvcc's own options follow.\n",
            include_str!("help_nvidia.txt")
        ),
    }
}
