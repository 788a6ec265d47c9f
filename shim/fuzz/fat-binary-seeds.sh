#!/usr/bin/env bash
# Fills a folder with a small file of each kind that holds device code. Needs clang, lld and llvm 22.
set -euo pipefail
source=$(realpath "$(dirname "$0")/../../inputs/sources/tiny.cpp")
PATH=/usr/lib/llvm-22/bin:$PATH
cd "$1"

compile() { clang++ -x hip -nogpuinc -nogpulib -O2 --offload-arch=gfx906 -c "$source" -o "$@"; }

compile plain.o -fPIC
compile compressed.o --offload-compress
compile bundle --cuda-device-only
compile compressed-bundle --cuda-device-only --offload-compress
compile code-object --cuda-device-only --no-gpu-bundle-output
compile old.o -fgpu-rdc
compile old-lto.o -fgpu-rdc -flto
compile new.o -fgpu-rdc --offload-new-driver
compile new-lto.o -fgpu-rdc --offload-new-driver -flto
compile windows.obj --target=x86_64-pc-windows-msvc --offload-compress
llvm-ar rc archive.a old.o code-object
ld.lld -shared plain.o -rpath /lib -o library.so

printf '%s\n' 'LIBRARY amdhip64_6.dll' EXPORTS __hipRegisterFunction >runtime.def
llvm-dlltool -m i386:x86-64 -d runtime.def -l runtime.lib
lld-link /dll /noentry /force:unresolved windows.obj runtime.lib /out:library.dll 2>/dev/null
