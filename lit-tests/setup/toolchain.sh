# shellcheck shell=bash
# Reads a HIP toolchain's versions from its files, so that no test assumes them. Source it after
# common.sh.

# version_field ROOT FIELD: the MAJOR, MINOR or PATCH of the HIP headers in ROOT.
version_field() {
    sed -n "s/^#define HIP_VERSION_$2 \([0-9][0-9]*\).*/\1/p" "$1/include/hip/hip_version.h"
}

# soname LIBRARY: the name under which programs ask for it.
soname() { readelf -d "$1" | sed -n 's/.*(SONAME).*\[\(.*\)\]/\1/p'; }

# bitcode_llvm ANALYZER FOLDER: the major version of the LLVM that wrote the device libraries.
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

# record_facts NAME ROOT RUNTIME_FOLDER BITCODE BITCODE_LLVM: writes what `use_hip NAME` loads.
record_facts() {
    local release
    release=$(version_field "$2" MAJOR).$(version_field "$2" MINOR)
    mkdir -p "$TOOLS/facts"
    cat >"$TOOLS/facts/$1" <<END
REAL_ROOT=$2
RELEASE=$release
RELEASE_MAJOR=${release%.*}
FULL_VERSION=$release.$(version_field "$2" PATCH)
RUNTIME_FOLDER=$3
SONAME=$(soname "$3/libamdhip64.so")
BITCODE=$4
BITCODE_LLVM=$5
END
    say "toolchain '$1': HIP $release, device libraries from LLVM $5"
}
