from pathlib import Path
from typing import Dict, List

from spack.package import Prefix, Spec, depends_on, license, version
from spack_repo.builtin.build_systems.generic import Package

from ...recipe import CLONE, RUST, install_programs

# hip asks for the hipcc of its own version. Add a release here before you build it.
RELEASES: List[str] = [
    *("7.14.0", "7.13.0"),
    *("7.2.4", "7.2.3", "7.2.1", "7.2.0", "7.1.1", "7.1.0", "7.0.2", "7.0.0"),
    *("6.4.3", "6.4.2", "6.4.1", "6.4.0", "6.3.3", "6.3.2", "6.3.1", "6.3.0"),
    *("6.2.4", "6.2.1", "6.2.0", "6.1.2", "6.1.1", "6.1.0", "6.0.2", "6.0.0"),
]

# The build of an older hip copies these too, and fails without them.
OLDER_FILES: Dict[str, str] = {
    "hipcc.pl": '#!/bin/sh\nexec "$(dirname "$0")/hipcc" "$@"\n',
    "hipconfig.pl": '#!/bin/sh\nexec "$(dirname "$0")/hipconfig" "$@"\n',
    "hipvars.pm": "1;\n",
    "hipcc.bat": '@"%~dp0hipcc.exe" %*\n',
    "hipconfig.bat": '@"%~dp0hipconfig.exe" %*\n',
}


class Hipcc(Package):
    """hipshim, in the place of AMD's hipcc."""

    git: str = CLONE
    license("MIT")
    for release in RELEASES:
        version(release, branch="main")

    # It must not depend on hip, which depends on it.
    depends_on("c", type="build")
    depends_on(RUST, type="build")

    def install(self, spec: Spec, prefix: Prefix) -> None:
        install_programs(self, spec, prefix)
        for name, text in OLDER_FILES.items():
            file: Path = Path(prefix) / "bin" / name
            file.write_text(text)
            file.chmod(0o755)
