"""What the two packages share. Both build the clone that this file is in."""

from pathlib import Path
from typing import List

from spack.package import PackageBase, Prefix, Spec, which

CLONE: str = Path(__file__).resolve().parents[4].as_uri()
RUST: str = "rust@1.89:"


def install_programs(package: PackageBase, spec: Spec, prefix: Prefix) -> None:
    """Builds the four programs, with the crates that Cargo.lock names."""
    cargo = which("cargo", path=[spec["rust"].prefix.bin], required=True)
    crate: Path = Path(package.stage.source_path) / "shim"
    options: List[str] = ["--locked", "--no-track", "--jobs", str(package.module.make_jobs)]
    cargo("install", *options, "--path", str(crate), "--root", str(prefix))
