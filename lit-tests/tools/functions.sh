#!/usr/bin/env bash
# Prints each symbol, function and variable of a HIP object on one line, without anything that depends
# on where it lies, so that two objects can be compared whatever the order of their contents.
#
# Usage: functions.sh OBJECT [FILE_WITH_ITS_FAT_BINARY]
set -euo pipefail
llvm=/usr/lib/llvm-22/bin
dir=$(mktemp -d)
trap 'rm -r "$dir"' EXIT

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
            if ($0 !~ /R_X86/) padding_allowed = $1 ~ /^(ret|jmp|call|ud2|s_endpgm|s_setpc|s_branch|s_trap)/
            $1 = $1
            printf "; %s", $0
        }
        END { print "" }' | sort
}

disassemble() { "$llvm/llvm-objdump" -d --no-show-raw-insn --no-leading-addr "$@" | one_line_each; }

# Each named symbol with its kind, binding, visibility and section, and each variable with its bytes.
symbols() {
    { "$llvm/llvm-objdump" -s "$1" && "$llvm/llvm-objdump" -t "$1"; } | awk '
        function number(hex,    i, sum) {
            for (i = 1; i <= length(hex); i++) sum = sum * 16 + index("0123456789abcdef", substr(hex, i, 1)) - 1
            return sum
        }
        /^Contents of section/ {
            section = substr($4, 1, length($4) - 1)
            is_data = section !~ /^\.(text|debug|hip_fatbin|llvm|note|rela|symtab|strtab)|^__CLANG/
            next
        }
        /^SYMBOL TABLE/ { in_table = 1; next }
        !in_table && is_data && /^ [0-9a-f]+ / {
            row = substr($0, length($1) + 3, 35)
            gsub(/ /, "", row)
            start = number($1)
            for (i = 0; 2 * i < length(row); i++) byte[section, start + i] = substr(row, 2 * i + 1, 2)
        }
        in_table && /^[0-9a-f]+ / {
            split($0, halves, "\t")
            flags = substr($0, 18, 7)
            section = substr(halves[1], 26)
            size = number(substr(halves[2], 1, 16))
            name = substr(halves[2], 18)
            # The compiler numbers what has no name in the order in which it comes upon it.
            if (flags ~ /d/ || name ~ /^(\.L|GCC_except_table|_DYNAMIC)/ || section == ".hip_fatbin") next
            sub(/\.[0-9]+$/, "", name)
            sub(/\.[0-9]+$/, "", section)
            printf "symbol %s %s %s", name, flags, section
            for (i = 0; flags ~ /O/ && i < size; i++) {
                # The descriptor of a kernel has the distance to its code.
                if (name !~ /\.kd$/ || i < 16 || i >= 24) printf " %s", byte[section, number($1) + i]
            }
            print (flags ~ /O/ ? " size " size : "")
        }' | sort
}

# String literals have no symbols.
literals() {
    { "$llvm/llvm-readelf" -p .rodata.str1.1 "$1" 2>/dev/null || true; } | sed -nE 's/^\[ *[0-9a-f]+\] /text /p' | sort
}

symbols "$1"
literals "$1"
disassemble --reloc "$1"
cp "${2:-$1}" "$dir/file"
"$llvm/llvm-objdump" --offloading "$dir/file" >/dev/null
shopt -s nullglob
for image in "$dir"/*gfx*; do
    echo "${image##*-}"
    symbols "$image"
    disassemble "$image"
done
