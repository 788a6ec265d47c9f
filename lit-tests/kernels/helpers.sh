# shellcheck shell=bash
# For the tests on targets, host flags and relocatable device code.

# first_error_for_each COMMAND...: prints its first line for each target on stdin, all of which must fail.
first_error_for_each() {
    local target
    while read -r target; do
        exits 1 "$@" "--offload-arch=$target" | sed -n 1p
    done
}

# kernels_in FILE: prints each target that has a kernel in the fat binary, on one line.
kernels_in() {
    local target
    objcopy -O binary --only-section=.hip_fatbin "$1" "$HOME/fatbin"
    for target in $("$LLVM/clang-offload-bundler" --list --type=o --input="$HOME/fatbin" | grep gfx); do
        "$LLVM/clang-offload-bundler" --unbundle --type=o --input="$HOME/fatbin" \
            "--targets=$target" --output="$HOME/code"
        if readelf -W --dyn-syms "$HOME/code" | grep '\.kd$' >/dev/null; then echo "${target##*--}"; fi
    done | sort | xargs
}

# plain_clang ARGUMENT...: a compile for gfx90a without hipshim. Where clang needs help to find the
# install, it gets that and no more.
plain_clang() {
    local headers=()
    if [ "$REAL_ROOT" != /usr ]; then headers=(-isystem "$REAL_ROOT/include"); fi
    "$LLVM/clang++" -x hip -O3 -std=c++17 -Werror --offload-arch=gfx90a \
        "--rocm-path=$REAL_ROOT" "${headers[@]}" "$@"
}

# plain_clang_fails ARGUMENT...: prints its messages.
plain_clang_fails() {
    if plain_clang "$@" 2>&1; then fail "plain clang takes $*"; fi
}

# unlike_plain_clang COMMAND...: the command must build a small kernel, on which plain clang fails with its flags.
unlike_plain_clang() {
    local common=(-nogpuinc -nogpulib -fno-crash-diagnostics -c "$SRC/local_array.cpp" -o cured.o)
    plain_clang "${common[@]}"
    plain_clang_fails "${common[@]}" "${@:2}" >/dev/null
    silent "$1" --offload-arch=gfx90a -Werror "${common[@]}" "${@:2}"
}

# distro_flags NAME: sets the array FLAGS to a distribution's defaults for C++ and for linking.
distro_flags() {
    local relro=(-Xlinker -zrelro -Xlinker -znow) common=(-O2 -Wformat -Werror=format-security)
    local cet=(-fstack-clash-protection -fcf-protection)
    local frames=(-fno-omit-frame-pointer -mno-omit-leaf-frame-pointer)
    case $1 in
    debian)
        FLAGS=(-g "-ffile-prefix-map=$PWD=." -fstack-protector-strong -Wdate-time
            -D_FORTIFY_SOURCE=2)
        ;;
    fedora)
        write hardened.cfg -fPIE
        FLAGS=(-flto=thin -ffat-lto-objects -fexceptions -g -grecord-gcc-switches -pipe -Wall
            '-Wp,-U_FORTIFY_SOURCE,-D_FORTIFY_SOURCE=3' '-Wp,-D_GLIBCXX_ASSERTIONS'
            --config ./hardened.cfg -fstack-protector-strong -m64 -march=x86-64 -mtune=generic
            -fasynchronous-unwind-tables -mtls-dialect=gnu2 "${frames[@]}" '-Wl,--as-needed')
        ;;
    arch)
        FLAGS=(-march=x86-64 -mtune=generic -pipe -fno-plt -fexceptions -g -flto=auto
            '-Wp,-D_FORTIFY_SOURCE=3' '-Wp,-D_GLIBCXX_ASSERTIONS' "${frames[@]}"
            '-Wl,-O1,--sort-common,--as-needed,-z,pack-relative-relocs')
        ;;
    gentoo)
        # Its hardening comes from clang's config files.
        write hardened.cfg -fstack-protector-strong -fPIE -D_FORTIFY_SOURCE=3 -D_GLIBCXX_ASSERTIONS
        FLAGS=(-pipe --config ./hardened.cfg '-Wl,-O1,--as-needed,-z,pack-relative-relocs')
        ;;
    *) fail "unknown distribution $1" ;;
    esac
    FLAGS+=("${common[@]}" "${cet[@]}" "${relro[@]}")
}

# builds_as_on NAME COMMAND...: the command must build a kernel with that distribution's flags, into the program NAME.
builds_as_on() {
    distro_flags "$1"
    "${@:2}" --offload-arch=gfx90a -std=c++17 "${FLAGS[@]}" -o "$1"
    "./$1"
    kernels_in "$1" | equals gfx90a
}

# rdc_objects SUFFIX ARGUMENT...: compiles dSUFFIX.o, with a device function, and uSUFFIX.o, with a
# kernel that calls it and with main.
rdc_objects() {
    hipcc -fgpu-rdc -nogpuinc "${@:2}" -c "$SRC/rdc_library.cpp" -o "d$1.o"
    hipcc -fgpu-rdc -nogpuinc "${@:2}" -c "$SRC/rdc_user.cpp" -o "u$1.o"
}

# new_driver_object TARGETS OBJECT: compiles a kernel that needs no other file.
new_driver_object() {
    hipcc --offload-new-driver -fgpu-rdc -nogpuinc "--offload-arch=$1" -c "$SRC/tiny.cpp" -o "$2"
}

# links COMMAND...: the command must link a program that starts. Prints the targets that have its kernel.
links() {
    rm -f program
    "$1" -Werror "${@:2}" -o program >&2
    ./program
    kernels_in program
}

# compile_in DIR COMMAND...: compiles in it as a distribution's build would.
compile_in() (
    cd "$1" || exit
    "$2" --offload-arch=gfx90a -nogpuinc -g "-I$SRC" "-ffile-prefix-map=$PWD=." -c "${@:3}"
)

# cuid_in DIR COMMAND...: prints the CUID that clang's passes get for it there.
cuid_in() { compile_in "$@" -### 2>&1 | grep -o -- '-cuid=[0-9a-f]\+' | sort -u; }

# finished_by_gcc INPUT...: GCC links a program that starts. Prints the targets that have its kernel.
finished_by_gcc() {
    gcc "$@" "-L$RUNTIME_DIR" -lamdhip64 -lstdc++ -o by-gcc
    ./by-gcc >/dev/null
    kernels_in by-gcc
}

# with_huge_fat_binary OBJECT: makes one whose section of device code is a hole of 2 GiB.
with_huge_fat_binary() {
    local table number
    write pad.s '.section .hip_fatbin,"a"' '.byte 0' '.section .note.GNU-stack,""'
    as pad.s -o "$1"
    table=$(readelf -h "$1" | grep -oP 'Start of section headers: +\K\d+')
    number=$(readelf -SW "$1" | grep -oP '\d+(?=\] \.hip_fatbin)')
    # The section's offset and size: 4 KiB, and 2 GiB.
    printf '\0\20\0\0\0\0\0\0\0\0\0\200' |
        dd "of=$1" bs=1 "seek=$((table + number * 64 + 24))" conv=notrunc status=none
    truncate -s $((2 ** 31 + 4096)) "$1"
}

# writes_profile COMMAND...: hipcc links a program that has its kernel and leaves a profile.
writes_profile() {
    rm -f profile
    LLVM_PROFILE_FILE=profile links "$@" | equals gfx90a
    "$LLVM/llvm-profdata" show --all-functions profile | grep main
}

# header_version FILE: prints that of its compressed bundle.
header_version() {
    hipshim inspect --json --gpu gfx90a "$1" | json files.0.bundles.0.compression.header_version
}

# kernels_found_in FILE: prints how many kernels the real comgr finds in it.
kernels_found_in() {
    HIPSHIM_TEST_TOOLS=$TOOLS "$PROJECT/lit-tests/tools/kernels.sh" "$1" | grep -c '^kernel'
}

# host_pass_of COMMAND...: prints the options of its host pass, without those that name the device code.
host_pass_of() {
    "$@" -### 2>&1 | grep -F '"-cc1" "-triple" "x86_64' | xargs -n 1 |
        grep -vE '^-cuid=|^-f(cuda-include-gpu|offload-include-)binary$|\.hipfb$|^-Wno-option-ignored$'
}

# reach_host_alone COMMAND...: each line of stdin has flags that break plain clang's compile but not
# this one, where they have their whole effect on the host.
reach_host_alone() {
    local lines line flags
    mapfile -t lines
    [ ${#lines[@]} -gt 0 ] || fail "no flags were given"
    plain_clang "${@:2}"
    for line in "${lines[@]}"; do
        read -ra flags <<<"$line"
        plain_clang_fails "${@:2}" "${flags[@]}" >/dev/null
        silent "$@" "${flags[@]}"
        host_pass_of "$@" "${flags[@]}" >beside-gpu
        host_pass_of "$@" "${flags[@]}" --offload-host-only >alone
        same_text beside-gpu alone
    done
}
