#!/usr/bin/env bash
# Prints each function of a HIP object on one line, with its instructions and without anything that
# depends on where it lies, so that two objects can be compared whatever the order of their functions.
#
# Usage: functions.sh OBJECT [FILE_WITH_ITS_FAT_BINARY]
set -euo pipefail
llvm=/usr/lib/llvm-22/bin
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT

one_line_each() {
    awk '
        /^<.*>:$/ { printf "\n%s", $0; next }
        /^(Disassembly|[ \t]*\.\.\.$|$)|file format/ { next }
        # Padding between functions.
        $1 ~ /^(nop|s_nop$|s_code_end|int3)/ && padding_allowed { next }
        {
            sub(/ *(\/\/|# ).*/, "")
            # The target of a jump keeps its name and offset. An unresolved call shows its own place.
            sub(/0x[0-9a-f]+ </, "<")
            if ($1 ~ /^call/) sub(/\+0x[0-9a-f]+>/, ">")
            if ($0 ~ /R_X86/) {
                $1 = ""
                sub(/ \.(L|text|rodata|data|bss).*/, "")
                sub(/\.[0-9]+(-0x[0-9a-f]+)?$/, "")
            }
            # A GPU forms an address from its program counter and a distance.
            if (distances > 0 && $1 ~ /^s_addc?_(co_(ci_)?)?u32/) { $NF = "distance"; distances-- }
            if ($1 == "s_getpc_b64") distances = 2
            if ($0 !~ /R_X86/) padding_allowed = $1 ~ /^(ret|jmp|call|ud2|s_endpgm|s_setpc|s_branch)/
            $1 = $1
            printf "; %s", $0
        }
        END { print "" }' | sort
}

disassemble() { "$llvm/llvm-objdump" -d --no-show-raw-insn --no-leading-addr "$@" | one_line_each; }

disassemble --reloc "$1"
cp "${2:-$1}" "$folder/file"
"$llvm/llvm-objdump" --offloading "$folder/file" >/dev/null
for image in "$folder"/*gfx*; do
    echo "${image##*-}"
    disassemble "$image"
done
