#!/usr/bin/env bash
# Fills a directory with a small file of each kind that holds device code. Needs the tools of the tests.
set -euo pipefail
PROJECT=$(realpath "$(dirname "$0")/../..")
source=$PROJECT/inputs/sources/tiny.cpp
# shellcheck source=lit-tests/setup/common.sh
. "$PROJECT/lit-tests/setup/common.sh"
# shellcheck source=lit-tests/helpers/files.sh
. "$PROJECT/lit-tests/helpers/files.sh"
# shellcheck source=lit-tests/helpers/toolchains.sh
. "$PROJECT/lit-tests/helpers/toolchains.sh"
# shellcheck source=lit-tests/inspect/formats.sh
. "$PROJECT/lit-tests/inspect/formats.sh"
PATH=/usr/lib/llvm-22/bin:$PATH
cd "$1"

seed() { clang++ -x hip -nogpuinc -nogpulib -O2 --offload-arch=gfx906 -c "$source" -o "$@"; }

seed plain.o -fPIC
seed compressed.o --offload-compress
seed bundle --cuda-device-only
seed compressed-bundle --cuda-device-only --offload-compress
seed code-object --cuda-device-only --no-gpu-bundle-output
seed old.o -fgpu-rdc
seed old-lto.o -fgpu-rdc -flto
seed new.o -fgpu-rdc --offload-new-driver
seed new-lto.o -fgpu-rdc --offload-new-driver -flto
seed windows.obj --target=x86_64-pc-windows-msvc --offload-compress
llvm-ar rc archive.a old.o code-object
ld.lld -shared plain.o -rpath /lib -o library.so

printf '%s\n' 'LIBRARY amdhip64_6.dll' EXPORTS __hipRegisterFunction >runtime.def
llvm-dlltool -m i386:x86-64 -d runtime.def -l runtime.lib
lld-link /dll /noentry /force:unresolved windows.obj runtime.lib /out:library.dll 2>/dev/null

# The formats that clang 22 does not write.
mkdir kpack
HOME=$PWD/kpack LLVM=/usr/lib/llvm-22/bin
kpack_archive archive.kpack gfx906 k#0 k#1
kpack_library emptied.so 'k_@GFXARCH@.kpack'
rm -r kpack
LLVM=$(llvm_of newest)
"$LLVM/clang++" -x hip -nogpuinc -nogpulib -fgpu-rdc --offload-arch=gfx90a -c "$source" -o newest.o
for format in zstd zlib; do
    cp newest.o "newest-$format.o"
    repack_offloading "newest-$format.o" $format
done
