#!/usr/bin/env bash
# Builds the programs of inputs/projects/numbers with the hipcc on PATH, and runs each. A program
# compares the GPU's results with the right ones. They are left in the current directory.
#
# Usage: on-gpu.sh [TARGET [RUNNER...]]
#   TARGET  is gfx90a, sm_90 or the like. Without one, it is this machine's GPU.
#   RUNNER  is a command to run each program through, such as srun --gpus=1.
#
# HIP_PLATFORM chooses the vendor. Exits with 77 when all is built but there is no GPU.
set -euo pipefail
sources=$(cd "$(dirname "$0")/../inputs/projects/numbers" && pwd)
target=${1:-native}
runner=("${@:2}")
programs=()

compile() { hipcc --offload-arch="$target" -std=gnu++17 -Wall "$@"; }

# program NAME ARGUMENT...: builds a program, and adds it to those that will be run.
program() {
    compile "${@:2}" -o "$1"
    programs+=("$1")
}

# with_library NAME LIBRARY, with_module NAME MODULE: a program that uses squares.cpp from there.
with_library() { program "$1" library_user.o "$2" -Wl,-rpath,\$ORIGIN; }
with_module() { program "$1" -DMODULE="\"$2\"" "$sources/module_user.cpp"; }

build_for_both_vendors() {
    hipcc --offload-arch="$target" -DLINE=2,3 "$sources/line.hip" "$sources/expected.c" -o program
    programs+=(program)
    program variables "$sources/variables.cpp"
    program waves "$sources/waves.cpp"
    program math "$sources/math.cpp"
    program power -ffast-math "$sources/power.cpp"
    program language "$sources/language.cpp" "$sources/instance.cpp"

    compile -fgpu-rdc -c "$sources/callee.cpp" "$sources/caller.cpp"
    program separate -fgpu-rdc caller.o callee.o

    c++ -c "$sources/library_user.cpp"
    compile -fPIC -shared "$sources/squares.cpp" -Wl,-soname,libsquares.so.1 -o libsquares.so.1
    with_library library libsquares.so.1
    program launcher "$sources/launcher.cpp" libsquares.so.1 -Wl,-rpath,\$ORIGIN
    program unfused -ffp-contract=off library_user.o "$sources/unfused.hip"

    compile -fgpu-rdc -fPIC -c "$sources/squares.cpp"
    compile -fgpu-rdc --emit-static-lib squares.o -o libstatic.a
    with_library static-library libstatic.a

    compile --genco "$sources/squares.cpp" -o squares.module
    with_module module squares.module
}

# None of these links is told that its inputs hold relocatable device code.
build_links() {
    rm -f libcallee.a libwhole.a
    ar rc libcallee.a callee.o
    ar rc libwhole.a caller.o callee.o
    program archive caller.o -L. -lcallee
    program archive-alone -Wl,--whole-archive libwhole.a -Wl,--no-whole-archive

    compile -fgpu-rdc -r caller.o callee.o -o joined.o
    program partial-link joined.o

    # The linker would keep the table of kernels for the sake of its exported symbols.
    echo '{ global: *check_squares*; local: *; };' >exports.map
    compile -shared -fuse-ld=lld -Wl,--gc-sections,--version-script=exports.map squares.o -o libcollected.so
    with_library collected libcollected.so

    compile -fgpu-rdc -r squares.o -o squares-joined.o
    objcopy -O binary --only-section=.hip_fatbin squares-joined.o linked.module
    with_module linked-module linked.module
}

# Files whose static variables have one name are told apart by an id, which a prefix map changes.
build_twins() {
    local twin
    for twin in first second; do
        compile -fgpu-rdc -ffile-prefix-map="$sources"=. -DTWIN=$twin -c "$sources/twin.cpp" -o $twin.o
    done
    program twins "$sources/twins.cpp" first.o second.o
}

build_with_options() {
    program math-taken-back -ffast-math -fno-finite-math-only "$sources/math.cpp"
    program host-flags -O0 -D_GLIBCXX_ASSERTIONS -fstack-protector-strong -fmath-errno \
        -fzero-call-used-regs=used "$sources/variables.cpp"
    program two-targets --offload-arch=gfx908 -parallel-jobs=2 "$sources/variables.cpp"

    if compile -mwavefrontsize64 -E "$sources/waves.cpp" &>/dev/null; then
        program wave64 -mwavefrontsize64 -DWAVE=64 "$sources/waves.cpp"
    else
        echo "skipped: wave64, which this HIP's headers refuse for this GPU"
    fi
    if [ "$(hipcc -dumpversion | cut -d. -f1)" -lt 18 ]; then
        echo "skipped: compressed and printf-table, which need clang 18"
        return
    fi
    program compressed --offload-compress "$sources/variables.cpp"
    program printf-table -fgpu-rdc -mprintf-kind=buffered "$sources/speaker.cpp" "$sources/variables.cpp"
}

# edited NAME SLOPE OFFSET OPTION...: builds the copy of edited.cpp, which should give that line.
edited() {
    cc -c -DSLOPE="$2" -DOFFSET="$3" "$sources/expected.c"
    while [[ $(hipshim cache) == *'reading ahead'* ]]; do sleep 0.2; done
    compile -I"$sources" "${@:4}" -c edited.cpp
    program "$1" edited.o expected.o
}

# build_edits NAME OPTION...: each edit must reach the program, though the cache holds the last one.
build_edits() {
    cp "$sources"/edited.{cpp,h} .
    edited "$1" 2 3 "${@:2}"
    sed -i 's/\*= 2/*= 5/' edited.cpp
    edited "$1-kernel-edit" 5 3 "${@:2}"
    sed -i 's/launch(shift, values);/& &/' edited.cpp
    edited "$1-host-edit" 5 6 "${@:2}"
    sed -i 's/= 3/= 4/' edited.h
    edited "$1-header-edit" 5 8 "${@:2}"
}

# is_in_log TEXT: a speed-up that was not used would pass without proving anything.
is_in_log() {
    if ! grep -q "$1" "$HIPSHIM_LOG"; then
        echo "FAILED: $HIPSHIM_LOG has no '$1'"
        exit 1
    fi
}

# The second link comes from the cache, and the third follows an edit of device code.
build_cached_links() {
    cp "$sources/edited.cpp" "$sources/edited.h" .
    edited link 2 3 -fgpu-rdc
    program link-again edited.o expected.o
    is_in_log 'link.*: codegen hit'
    sed -i 's/\*= 2/*= 5/' edited.cpp
    edited link-kernel-edit 5 3 -fgpu-rdc
}

build_with_speedups() {
    local -x HIPSHIM_CACHE=$PWD/cache HIPSHIM_STRICT=1 HIPSHIM_LOG=speedups.log
    rm -f "$HIPSHIM_LOG"
    build_cached_links
    build_edits fast
    build_edits groups --split-compile=3
    program groups-variables --split-compile=4 "$sources/variables.cpp"

    compile -c "$sources/library_user.cpp" -o dead.o
    is_in_log 'passes are dead'
    program dead-passes dead.o libsquares.so.1 -Wl,-rpath,\$ORIGIN

    HIPSHIM_STANDBY=1 build_edits standby
    is_in_log 'standby hit'
    hipshim cache --clear >/dev/null
}

# For NVIDIA, CMake's HIP language would run nvcc by itself.
build_with_cmake() {
    if ! cmake --help-variable CMAKE_HIP_PLATFORM &>/dev/null; then
        echo "skipped: CMake's HIP language, which needs CMake 3.28"
        return
    fi
    hipshim env --format cmake >toolchain.cmake
    cmake -S "$sources/../both-ways" -B cmake --toolchain "$PWD/toolchain.cmake" -DWAY=HIP \
        -DCMAKE_HIP_ARCHITECTURES="${target#sm_}" >cmake.log
    cmake --build cmake >>cmake.log
    programs+=(cmake/unfused_user cmake/separate)
}

run_all() {
    local name status failures=0
    for name in "${programs[@]}"; do
        status=0
        "${runner[@]}" "./$name" || status=$?
        case $status in
        0) echo "ok: $name" ;;
        77) exit 77 ;;
        *) echo "FAILED: $name" && failures=$((failures + 1)) ;;
        esac
    done
    echo "$failures of ${#programs[@]} programs failed"
    [ $failures -eq 0 ]
}

echo "building for $target"
build_for_both_vendors
if [ "$(hipconfig --platform)" = amd ]; then
    build_links
    build_twins
    build_with_options
    build_with_speedups
else
    build_with_cmake
fi
run_all
