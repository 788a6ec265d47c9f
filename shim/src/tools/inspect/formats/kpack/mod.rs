//! AMD's kpack: a library's device code, moved into archives that each serve one GPU or a few.

pub(crate) mod archive;
pub(crate) mod reference;
#[cfg(test)]
mod tests;
