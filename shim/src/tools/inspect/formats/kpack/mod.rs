//! AMD's kpack: a library's device code, moved into archives that each serve one GPU or a few.

pub mod archive;
pub mod reference;
#[cfg(test)]
mod tests;
