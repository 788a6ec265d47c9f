# shellcheck shell=bash
# For the tests of real builds.

# arrange_as PACKAGER: lays out the loaded toolchain as that packager does, and leaves only the
# trace that the packager leaves. Exports ROOT and LIBRARIES.
arrange_as() {
    local lib=lib llvm=lib/llvm bitcode=lib/llvm
    case $1 in
    amd)
        ROOT=$HIPSHIM_SYSROOT/opt/rocm-$RELEASE.0
        bitcode=$llvm/lib/clang/${CLANG:?}/lib
        ;;
    therock)
        ROOT="$WORK/the rock"
        PATH=$PATH:$ROOT/bin/
        ;;
    wheel)
        export VIRTUAL_ENV=$WORK/env
        ROOT=$VIRTUAL_ENV/lib/python3.12/site-packages/_rocm_sdk_core
        ;;
    fedora)
        ROOT=$HIPSHIM_SYSROOT/usr
        lib=lib64 llvm=lib64/rocm/llvm
        bitcode=$llvm/lib/clang/$CLANG
        ;;
    conda)
        export CONDA_PREFIX=$WORK/conda
        ROOT=$CONDA_PREFIX
        llvm=. bitcode=lib
        ;;
    *) fail "unknown packager $1" ;;
    esac
    export ROOT LIBRARIES=$ROOT/$lib
    real_hip "$ROOT" $lib
    real_llvm "$ROOT/$llvm"
    real_bitcode "$ROOT/$bitcode/amdgcn/bitcode"
    # A wheel cannot hold links, so it has only the numbered library.
    if [ "$1" = wheel ]; then rm "$LIBRARIES/libamdhip64.so"; fi
}

# for_each_clang COMMAND...: runs it with each of the three newest clangs.
for_each_clang() (
    for clang in oldest middle newest; do
        use_clang $clang
        "$@"
    done
)

# registered_kernels FILE: prints the names under which its host code registers kernels, sorted.
registered_kernels() {
    objcopy -O binary --only-section=.rodata "$1" "$HOME/constants"
    strings "$HOME/constants" | grep '^_Z' | sort -u
}
