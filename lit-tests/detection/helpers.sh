# shellcheck shell=bash
# For the tests that compare our tables with clang's.

# every_processor_is_named COMMAND...: a bare code object for each processor of clang's gets that name from it.
every_processor_is_named() {
    local name
    processors_in "$LLVM" >expected
    mkdir processors
    while read -r name; do
        "$LLVM/llvm-mc" -triple=amdgcn-amd-amdhsa "-mcpu=$name" -filetype=obj \
            -o "processors/$name" </dev/null
    done <expected
    exits 3 "$@" processors/* | json 'files.*.targets.0.target' |
        xargs -n 1 | cut -d : -f 1 | sort >actual
    same_text expected actual
}

# every_feature_is_known COMMAND...: its last option takes each target id of a real GPU that clang takes.
every_feature_is_known() {
    local id
    processors_in "$LLVM" | grep -v generic | sed 's/.*/&:xnack+\n&:sramecc+/' >candidates
    while read -r id; do
        if "$LLVM/clang" -### -c -x hip /dev/null -nogpuinc -nogpulib "--offload-arch=$id" 2>/dev/null; then
            echo "$id"
        fi
    done <candidates >taken
    [ -s taken ] || fail "clang takes no feature"
    exits 3 "$@" "$(paste -sd , taken)" /bin/true
}

# rows_taking_words TABLE: prints the spelling and shape of each option that takes further words.
rows_taking_words() { cut -f 1,2 "$1" | grep -vP '\t(Flag|Joined)$'; }
