"""Installs a package of our Spack repository, with a stand-in for the little of Spack that it uses.

Usage: install_recipe.py CLONE PACKAGE VERSION PREFIX
"""

import importlib
import shutil
import subprocess
import sys
import types
from pathlib import Path
from types import SimpleNamespace

clone, name, wanted, prefix = sys.argv[1:]
versions = {}
dependencies = []


def which(program, path, required):
    found = shutil.which(program, path=":".join(path))
    assert found or not required

    def run(*arguments):
        assert "--locked" in arguments
        subprocess.run([found, *arguments], check=True)

    return run


def provide(module, **names):
    sys.modules[module] = types.ModuleType(module)
    vars(sys.modules[module]).update(names)


provide(
    "spack.package",
    PackageBase=object,
    Prefix=str,
    Spec=dict,
    which=which,
    license=lambda name: None,
    version=lambda number, branch: versions.update({number: branch}),
    depends_on=lambda spec, type: dependencies.append(spec),
)
provide("spack_repo.builtin.build_systems.generic", Package=object)
sys.dont_write_bytecode = True
sys.path.insert(0, f"{clone}/shim/spack")
module = importlib.import_module(f"spack_repo.hipshim.packages.{name}.package")
package = getattr(module, name.capitalize())()

# Packages of one branch share a stage, so that cargo compiles it once.
branch = versions[wanted]
stage = Path(f"stage-{branch}").resolve()
if not stage.exists():
    subprocess.run(["git", "clone", "-q", "-b", branch, package.git, stage], check=True)
package.stage = SimpleNamespace(source_path=str(stage))
package.module = SimpleNamespace(make_jobs=2)
rust = SimpleNamespace(prefix=SimpleNamespace(bin=str(Path(shutil.which("cargo")).parent)))
package.install({"rust": rust}, prefix)
print("depends on", *dependencies)
