//! The help texts of the two compilers.

use crate::backend::persona::Persona;

pub fn options(persona: Persona) -> String {
    let own = match persona {
        Persona::Hipcc => include_str!("help_hipcc.txt"),
        Persona::Hipcxx | Persona::Clang => "",
    };
    format!("{own}{}", include_str!("help_shared.txt"))
}

pub fn page(persona: Persona) -> String {
    let name = persona.name();
    let version = env!("CARGO_PKG_VERSION");
    let options = options(persona);
    format!(
        "{name} (hipshim {version}): finds ROCm and runs clang with it.\n\n\
         {options}\nClang's own options follow.\n\n"
    )
}
