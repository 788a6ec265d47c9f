# shellcheck shell=bash
# Reads a HIP toolchain's versions from its files, so that no test assumes them. Source it after
# common.sh.

# version_field ROOT FIELD: the MAJOR, MINOR or PATCH of the HIP headers in ROOT.
version_field() {
    sed -n "s/^#define HIP_VERSION_$2 \([0-9][0-9]*\).*/\1/p" "$1/include/hip/hip_version.h"
}

# soname LIBRARY: the name under which programs ask for it.
soname() { readelf -d "$1" | sed -n 's/.*(SONAME).*\[\(.*\)\]/\1/p'; }

# bitcode_llvm ANALYZER DIR: the major version of the LLVM that wrote the device libraries.
bitcode_llvm() {
    "$1" -dump "$2/oclc_finite_only_on.bc" | sed -n "s/.*record string = 'LLVM\([0-9]*\)\..*/\1/p"
}

# misfit NAME REASON ADVICE: stops the setup, and leaves the toolchain unusable by the tests.
misfit() {
    rm -f "$TOOLS/facts/$1"
    say "the parts of the test toolchain '$1' do not fit together: $2"
    say "$3"
    exit 1
}

# require_working CLANG ROOT: equal numbers do not prove that parts fit, so plain clang builds and
# starts a program. When a test fails later, the toolchain is not the cause. The caller has `stop`.
require_working() (
    local source
    source=$(dirname "${BASH_SOURCE[0]}")/../../inputs/sources/hello.hip
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    if ! "$1" --rocm-path="$2" -isystem "$2/include" --offload-arch=gfx900 "$source" \
        -L"$2/lib" -lamdhip64 -o "$scratch/hello"; then
        stop "$1 cannot build a program from them"
    fi
    if ! LD_LIBRARY_PATH=$2/lib "$scratch/hello" >/dev/null; then
        stop "a program that $1 built from them does not start"
    fi
)

# record_facts NAME ROOT RUNTIME_DIR BITCODE BITCODE_LLVM: writes what `use_hip NAME` loads.
record_facts() {
    local release
    release=$(version_field "$2" MAJOR).$(version_field "$2" MINOR)
    mkdir -p "$TOOLS/facts"
    cat >"$TOOLS/facts/$1" <<END
REAL_ROOT=$2
RELEASE=$release
RELEASE_MAJOR=${release%.*}
FULL_VERSION=$release.$(version_field "$2" PATCH)
RUNTIME_DIR=$3
SONAME=$(soname "$3/libamdhip64.so")
BITCODE=$4
BITCODE_LLVM=$5
END
    say "toolchain '$1': HIP $release, device libraries from LLVM $5"
}
