//! The candidates that detection looked at and did not take, for `explain` and for errors.

use std::fmt;

use serde::Serialize;

use crate::machine::origin::Sourced;

/// A part of an install that is searched for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Part {
    Hip,
    Bitcode,
    Clang,
    Cuda,
}

/// Why a candidate was not taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reason {
    NoDir,
    NoVersionFile,
    NoUsableClang,
    IsHipshim,
    ClangTooOld { bitcode_major: u32 },
    NoBitcode,
    NoBitcodeWithClang,
    BitcodeTooNew,
    NoNvcc,
}

/// One candidate that was not taken.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Rejection {
    pub part: Part,
    #[serde(flatten)]
    pub candidate: Sourced,
    #[serde(serialize_with = "crate::base::json::as_text")]
    pub reason: Reason,
}

/// The rejections in their order, each candidate once.
#[derive(Default)]
pub(crate) struct RejectedCandidates(Vec<Rejection>);

impl RejectedCandidates {
    pub(crate) fn reject(&mut self, part: Part, candidate: &Sourced, reason: Reason) {
        let is_same =
            |known: &Rejection| known.part == part && known.candidate.path == candidate.path;
        if !self.0.iter().any(is_same) {
            let candidate = candidate.clone();
            self.0.push(Rejection {
                part,
                candidate,
                reason,
            });
        }
    }

    pub(crate) fn rejections(&self) -> &[Rejection] {
        &self.0
    }

    /// One part's rejections, as notes to an error.
    pub(crate) fn notes(&self, part: Part) -> impl Iterator<Item = String> {
        let rejections = self.0.iter().filter(move |it| it.part == part);
        rejections.map(|it| format!("tried {}: {}", it.candidate, it.reason))
    }
}

impl fmt::Display for Part {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Hip => "hip",
            Self::Bitcode => "bitcode",
            Self::Clang => "clang",
            Self::Cuda => "cuda",
        })
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::NoDir => "no such directory",
            Self::NoVersionFile => "no valid HIP version file",
            Self::NoUsableClang => "no usable clang inside",
            Self::IsHipshim => "it is hipshim itself",
            Self::ClangTooOld { bitcode_major } => {
                return write!(formatter, "too old for bitcode from LLVM {bitcode_major}");
            }
            Self::NoNvcc => "no bin/nvcc inside",
            Self::NoBitcode => "no device libraries",
            Self::NoBitcodeWithClang => "none installed with this clang",
            Self::BitcodeTooNew => "too new for this clang",
        })
    }
}
