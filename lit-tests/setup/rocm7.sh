#!/usr/bin/env bash
# Assembles the newest ROCm and the three newest clangs of Debian's unstable and experimental suites.
# Those move, so no version is named here, and the parts are checked. install.sh runs it.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=lit-tests/setup/common.sh
. "$here/common.sh"
# shellcheck source=lit-tests/setup/toolchain.sh
. "$here/toolchain.sh"

unstable=$TOOLS/debian-unstable/usr
libraries=$unstable/lib/x86_64-linux-gnu
loader=$libraries/ld-linux-x86-64.so.2
root=$TOOLS/rocm7

stop() {
    misfit rocm7 "$1" "adapt lit-tests/setup/rocm7.sh, then remove debian-unstable and rocm7 from $TOOLS"
}

# newest COUNT PREFIX [SUFFIX]: the highest numbers N for which there is a package PREFIX-N[SUFFIX].
newest() {
    suite_apt cache pkgnames "$2-" | cut -c "$((${#2} + 2))-" |
        sed -nE "s/^([0-9]+)${3:-}\$/\1/p" | sort -n | tail -n "$1"
}

download() {
    local packages=(hipcc libamdhip64-dev librocprim-dev librocthrust-dev ccache binutils-x86-64-linux-gnu)
    local clangs gcc major needed
    open_suites unstable experimental
    mapfile -t clangs < <(newest 3 clang)
    [ ${#clangs[@]} -eq 3 ] || stop "the suites offer only these clangs: ${clangs[*]}"
    for major in "${clangs[@]}"; do
        packages+=({clang,clang-tools,lld,llvm}-"$major" "llvm-$major-linker-tools"
            libclang-{common,rt}-"$major"-dev)
    done
    gcc=$(newest 1 libstdc++ -dev)
    packages+=("rocm-device-libs-$(newest 1 rocm-device-libs)" lib{stdc++,gcc}-"$gcc"-dev)
    # For the table of its options.
    packages+=("libclang-${clangs[2]}-dev")
    mapfile -t needed < <(libraries_of "${packages[@]}")
    unpack "$1" "${packages[@]}" "${needed[@]}" || stop "apt cannot get the package that it names above"
    close_suites
}

# They need their own suite's C library.
relocate() {
    local file
    find "$unstable"/lib/llvm-*/bin "$unstable"/bin/{hipcc,hipconfig,ccache} -type f |
        while read -r file; do
            if patchelf --print-interpreter "$file" &>/dev/null; then
                patchelf --set-interpreter "$loader" --force-rpath --set-rpath "$libraries" "$file"
            fi
        done
    # A library's own search path would hide that of the program.
    find "$unstable/lib" -type f \( -name 'libLLVM*.so*' -o -name 'libclang-cpp.so*' \) -print0 |
        xargs -0 -n 1 patchelf --force-rpath --set-rpath "$libraries"
}

debian_unstable() {
    download "$1"
    relocate
}
once debian-unstable debian_unstable

mapfile -t clangs < <(find "$unstable"/lib/llvm-*/bin -name clang | grep -oP 'llvm-\K\d+(?=/bin/clang$)' | sort -n)
for major in "${clangs[@]}"; do
    "$unstable/lib/llvm-$major/bin/clang" --version >/dev/null || stop "clang $major does not start"
done
bitcode=$(find "$unstable" -name ocml.bc -printf '%h\n' -quit)
[ -n "$bitcode" ] || stop "the package of device libraries has no ocml.bc"
llvm=$(bitcode_llvm "$unstable/lib/llvm-${clangs[2]}/bin/llvm-bcanalyzer" "$bitcode")
if [ "$llvm" -gt "${clangs[0]}" ]; then
    stop "LLVM $llvm wrote the device libraries, which clang ${clangs[0]} cannot read"
fi
headers_major=$(version_field "$unstable" MAJOR)
runtime=$(soname "$libraries/libamdhip64.so")
if [ "$runtime" != "libamdhip64.so.$headers_major" ]; then
    stop "the headers are of HIP $headers_major, but the runtime is $runtime"
fi

# A ROCm root without a compiler.
assemble() {
    mkdir -p "$1"/{lib,include,share,amdgcn,linker}
    cp -r "$unstable"/include/{hip,rocprim,thrust} "$1/include/"
    cp -r "$unstable/share/hip" "$1/share/"
    cp -rL "$bitcode" "$1/amdgcn/bitcode"
    cp -P "$libraries"/libamdhip64.so* "$1/lib/"
    # The runtime needs its suite's C library too. With this linker on COMPILER_PATH, programs get
    # that library as they would on that system, and no command of a test needs a flag for it.
    # It is the suite's own, since no other can load its clangs' plugin for LTO.
    printf '%s\n' '#!/bin/sh' "exec '$loader' --library-path '$libraries' \
'$unstable/bin/x86_64-linux-gnu-ld.bfd' \"\$@\" --allow-shlib-undefined \
--dynamic-linker='$loader' --disable-new-dtags -rpath '$libraries'" >"$1/linker/ld"
    chmod +x "$1/linker/ld"
}
once rocm7 assemble

for major in "${clangs[@]}"; do
    COMPILER_PATH=$root/linker require_working "$unstable/lib/llvm-$major/bin/clang++" "$root"
done

record_facts rocm7 "$root" "$root/lib" "$root/amdgcn/bitcode" "$llvm"
gcc=$(find "$unstable/lib/gcc" -name crtbegin.o -printf '%h\n' -quit)
cat >>"$TOOLS/facts/rocm7" <<END
LLVM_PREFIX=$unstable/lib/llvm-
OLDEST_CLANG=${clangs[0]}
MIDDLE_CLANG=${clangs[1]}
NEWEST_CLANG=${clangs[2]}
NEWEST_GCC=$gcc
COMPILER_PATH=$root/linker
END
say "toolchain 'rocm7': clang ${clangs[*]}, libstdc++ ${gcc##*/}"
