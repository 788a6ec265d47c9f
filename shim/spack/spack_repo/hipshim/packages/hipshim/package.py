from spack.package import Prefix, Spec, depends_on, license, version
from spack_repo.builtin.build_systems.generic import Package

from ...recipe import CLONE, RUST, install_programs


class Hipshim(Package):
    """A drop-in hipcc that finds ROCm, rewrites the command for clang, and says why."""

    git: str = CLONE
    license("MIT")
    version("main", branch="main")

    # It does not depend on hip, so that one build serves every ROCm.
    depends_on("c", type="build")
    depends_on(RUST, type="build")

    def install(self, spec: Spec, prefix: Prefix) -> None:
        install_programs(self, spec, prefix)
