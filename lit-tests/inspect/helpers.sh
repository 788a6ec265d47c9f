# shellcheck shell=bash
# For the tests of `hipshim inspect`: files to inspect, and what other tools see in them.

# shellcheck source=lit-tests/windows/helpers.sh
. "$PROJECT/lit-tests/windows/helpers.sh"

# These tools read what every earlier clang writes.
ORACLES=/usr/lib/llvm-22/bin

# second_source FILE: a source that can be linked beside tiny.cpp.
second_source() { sed s/scale/shift/ "$SRC/tiny.cpp" >"$1"; }

# fake_runtime FILE: a library of that name, with the functions that a kernel's host code calls.
fake_runtime() {
    mkdir -p "$(dirname "$1")"
    printf 'void %s(void) {}\n' hipLaunchKernel __hipPopCallConfiguration __hipRegisterFunction \
        __hip{Register,Unregister}FatBinary |
        cc -x c - -shared -fPIC "-Wl,-soname,${1##*/}" -o "$1"
}

# link_program OUTPUT ARGUMENT...: links the arguments with an empty main function.
link_program() {
    mkdir -p "$(dirname "$1")"
    echo 'int main(void) { return 0; }' | cc -Wl,--no-as-needed -x c - -x none "${@:2}" -o "$1"
}

# add_gpu NODE VERSION [CAPABILITIES]: gives the test's machine a GPU.
add_gpu() {
    write "$HIPSHIM_SYSROOT/sys/class/kfd/kfd/topology/nodes/$1/properties" \
        "gfx_target_version $2" "capability ${3:-0}"
}

# any_verdict COMMAND...: runs inspect, which may give any verdict. A file that cannot be read fails.
any_verdict() {
    local status=0
    "$@" || status=$?
    [[ $status == [013] ]] || fail "inspect ended with status $status"
}

# each FIELD: prints that field of all the images in report.json, one a line.
each() { json "files.0.bundles.*.images.*.$1" <report.json | xargs -n 1; }

# our_images COMMAND...: prints the target and size of each image in its JSON, sorted.
our_images() {
    any_verdict "$@" >report.json
    paste -d ' ' <(each target) <(each size) | sort
}

# image_sizes FILE...: the same for files whose names end in their targets.
image_sizes() {
    stat -c '%n %s' "$@" | sed -E 's/.*(gfx.*|amdgcnspirv.*)/\1/' | sort
}

# unbundle FILE: has clang-offload-bundler put the images of an object or a bundle into `images`.
unbundle() {
    local bundle=$1 id
    local bundler=("$LLVM/clang-offload-bundler" --type=o)
    rm -rf images
    mkdir images
    if "$ORACLES/llvm-objdump" -h "$1" 2>/dev/null | grep ' \.hip_fatbin ' >/dev/null; then
        bundle=images/.bundle
        "$ORACLES/llvm-objcopy" "--dump-section=.hip_fatbin=$bundle" "$1" images/.rest
    fi
    # Clang 14 knows only the plural flags, of which later ones warn.
    for id in $("${bundler[@]}" --list "--inputs=$bundle" 2>/dev/null | grep ^hip); do
        "${bundler[@]}" --unbundle "--inputs=$bundle" "--targets=$id" "--outputs=images/$id" 2>/dev/null
    done
}

# agrees_with_bundler COMMAND... FILE: the command's JSON must have the targets and sizes that clang-offload-bundler extracts.
agrees_with_bundler() {
    unbundle "${!#}"
    image_sizes images/* >expected
    our_images "$@" >actual
    same_text expected actual
}

# agrees_with_objdump COMMAND... FILE: likewise for llvm-objdump, which extracts beside its input.
agrees_with_objdump() {
    rm -rf images
    mkdir images
    cp "${!#}" images/.input
    "$ORACLES/llvm-objdump" --offloading images/.input >/dev/null
    image_sizes images/.input.*hip* >expected
    our_images "$@" >actual
    same_text expected actual
}

# targets_agree_with_objdump COMMAND... FILE: for the new driver's section, which llvm-objdump only lists.
targets_agree_with_objdump() {
    local tools=$ORACLES
    [ "$CLANG" -le 22 ] || tools=$LLVM
    "$tools/llvm-objdump" --offloading "${!#}" | sed -n 's/^arch  *//p' | sort >expected
    any_verdict "$@" >report.json
    each target | sort >actual
    same_text expected actual
}

# kernels_agree_with_readelf COMMAND... CODE_OBJECT: the command's JSON must have llvm-readelf's figures for each kernel.
kernels_agree_with_readelf() {
    local pair
    "$ORACLES/llvm-readelf" --notes "${!#}" >notes
    any_verdict "$@" >report.json
    for pair in name=symbol vgpr_count=vgprs sgpr_count=sgprs vgpr_spill_count=vgpr_spills \
        sgpr_spill_count=sgpr_spills group_segment_fixed_size=lds \
        private_segment_fixed_size=scratch wavefront_size=wavefront_size; do
        sed -n "s/^  [ -] \.${pair%=*}: *//p" notes | xargs >expected
        json "files.0.bundles.0.images.0.kernels.*.${pair#*=}" <report.json >actual
        same_text expected actual
    done
}

# agrees_with_ldd COMMAND... FILE: the command's JSON must have the runtime that the real loader finds. Prints by what
# means it was found.
agrees_with_ldd() {
    local found
    found=$(ldd "${!#}" | sed -nE 's/^\s*(libamdhip64\S* => )?(\S*libamdhip64\S*) \(.*/\2/p')
    realpath "$found" >expected
    any_verdict "$@" >report.json
    json files.0.runtimes.0.found.real_path <report.json >actual
    same_text expected actual >&2
    json files.0.runtimes.0.found.source <report.json
}

# overwrite FILE OFFSET BYTES: changes bytes in place. They are written as for printf's %b.
overwrite() { printf %b "$3" | dd "of=$1" bs=1 "seek=$2" conv=notrunc status=none; }

# first_header_with_zlib BUNDLE: prints it compressed as LLVM 18 would without zstd.
first_header_with_zlib() {
    "$TOOLS/python/bin/python" -c '
import hashlib, struct, sys, zlib
plain = sys.stdin.buffer.read()
header = struct.pack("<4sHHI8s", b"CCOB", 1, 0, len(plain), hashlib.md5(plain).digest())
sys.stdout.buffer.write(header + zlib.compress(plain))' <"$1"
}

# first_header_from_second BUNDLE: prints it without the total size, which version 2 added.
first_header_from_second() {
    printf 'CCOB\1\0\1\0'
    tail -c +13 "$1"
}

# link_rdc OUTPUT ARGUMENT...: plain clang's library of relocatable code, against a fake runtime.
link_rdc() {
    "$LLVM/clang++" -fgpu-rdc --hip-link -no-hip-rt -shared "${@:2}" \
        -Wl,libamdhip64.so.90 -o "$1"
}

# link_for_windows OUTPUT ARGUMENT...: links them against a runtime that is only a list of names.
link_for_windows() {
    write runtime.def 'LIBRARY amdhip64_6.dll' EXPORTS hipLaunchKernel __hipPopCallConfiguration \
        __hipRegisterFunction __hip{Register,Unregister}FatBinary
    "$LLVM/llvm-dlltool" -m i386:x86-64 -d runtime.def -l runtime.lib
    echo 'int _fltused; int atexit(void (*f)(void)) { return 0; }' |
        "$LLVM/clang" --target=x86_64-pc-windows-msvc -w -x c - -c -o library.obj
    "$LLVM/lld-link" /nodefaultlib library.obj runtime.lib "${@:2}" "/out:$1"
}

# sound_and_faulty FLAG...: with these flags, builds `sound`, and `built`, which lacks a kernel for the GPU.
sound_and_faulty() {
    hipcc "$@" -DSOUND "$SRC/host_only_kernel.cpp" -o sound
    hipcc "$@" "$SRC/host_only_kernel.cpp" -o built
}

# without_last_member ARCHIVE FILE: cuts off that member, with its header and its padding.
without_last_member() {
    local size
    size=$(stat -c %s "$2")
    truncate -s "-$((60 + size + size % 2))" "$1"
}

# same_occupancy TARGET [OPTION]...: each kernel of occupancy.hip has the occupancy of clang's own remark.
same_occupancy() {
    "$LLVM/clang" -O1 -nogpuinc -nogpulib --cuda-device-only -Wno-inline-asm -Rpass-analysis=kernel-resource-usage \
        --offload-arch="$1" "${@:2}" -c "$PROJECT/lit-tests/inspect/occupancy.hip" -o k.co 2>&1 |
        sed -nE 's/.*(Function Name|Occupancy .waves.SIMD.): (\w+).*/\2/p' | paste - - | sort >remarks
    hipshim kernels k.co | awk '/ k_/ { print $11 "\t" $8 }' | sort >ours
    same_text remarks ours
}
