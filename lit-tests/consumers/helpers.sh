# shellcheck shell=bash
# For the tests of the tools that call hipcc.

# compile_database: makes build/compile_commands.json, with a HIP source and a C source.
compile_database() {
    mkdir build 'a b'
    cp "$SRC/k.cpp" 'a b/'
    write build/flags.rsp --offload-arch=gfx900
    sed "s|@WORK@|$WORK|" "$INPUTS/projects/compile_commands.json" >build/compile_commands.json
}

# as_saved_on_windows FILE: prints it with a byte order mark, CRLF and blank lines.
as_saved_on_windows() {
    printf '\xef\xbb\xbf\n'
    sed 's/$/\r\n/' "$1"
}

# save_as_on_windows FILE...: changes each in that way.
save_as_on_windows() {
    local file
    for file in "$@"; do
        as_saved_on_windows "$file" >"$file.new"
        mv "$file.new" "$file"
    done
}

# spack_install TOOLCHAIN NAME: lays it out in Spack's two prefixes, with the module hip/NAME.
spack_install() {
    spack_expect "$1" "$2"
    real_hip "$HIP_PREFIX" lib
    real_llvm "$LLVM_PREFIX"
    real_bitcode "$LLVM_PREFIX/amdgcn/bitcode"
    mkdir -p modules/hip
    sed "s|@HIP@|$HIP_PREFIX|; s|@LLVM@|$LLVM_PREFIX|" "$INPUTS/projects/spack-module.lua" \
        >"modules/hip/$2.lua"
}

# spack_expect TOOLCHAIN NAME: exports the facts and the prefixes of that install, for CHECK lines.
spack_expect() {
    load_facts "$1"
    export HIP_PREFIX=$WORK/store/hip-$RELEASE.3-$2
    export LLVM_PREFIX=$WORK/store/llvm-amdgpu-$RELEASE.3-$2
}

# traced COMMAND...: the command must build a program, which is then run. Prints every file that was used.
traced() {
    "$@" -v -o hello -Wl,--trace 2>&1
    ./hello
}

# configure_checked DIR OPTION...: configures the project that is for `hipshim doctor DIR`.
configure_checked() {
    cmake -S "$INPUTS/projects/checked" -B "$@" -DCMAKE_POLICY_VERSION_MINIMUM=3.5 >/dev/null
}

# is_healthy: the doctor's JSON has no problem, and nothing that was left unchecked.
is_healthy() { json ok problems remarks | equals 'true [] []'; }

# configure_as_advised OPTION...: runs the cmake command of the fix on stdin, with these options added.
configure_as_advised() {
    local fix
    fix=$(cat)
    eval "cmake --fresh ${fix##*cmake --fresh}" '"$@"' >/dev/null
}

# second_install ROOT: a copy of the loaded toolchain, with a CMake package that does nothing.
second_install() {
    real_hip "$1" lib
    real_bitcode "$1/amdgcn/bitcode"
    write "$1/lib/cmake/hip/hip-config.cmake" '# Nothing.'
}

# on_two_ranks PROGRAM: runs it under Open MPI, on this machine alone.
on_two_ranks() {
    mpirun.openmpi --allow-run-as-root --oversubscribe -n 2 --mca plm isolated \
        --mca oob_tcp_if_include lo --mca pml ob1 --mca btl self,vader "$1"
}

# mpi_flags compile|link: sets the array MPI_FLAGS to the flags that mpicxx adds for that step.
mpi_flags() {
    local flags
    flags=$(mpicxx.openmpi "--showme:$1")
    # shellcheck disable=SC2034 # RUN lines use it
    read -ra MPI_FLAGS <<<"$flags"
}

# follows_gpu_header COMMAND...: the build must succeed, and then fail once a GPU-only header has an error.
follows_gpu_header() {
    write 'other gpu.h'
    touch -d '1 minute ago' 'other gpu.h'
    "$@"
    write 'other gpu.h' '#error edited'
    touch -d '1 second' 'other gpu.h'
    if "$@" >build.log 2>&1; then fail "nothing was compiled again"; fi
    grep -F 'error: edited' build.log
    write 'other gpu.h'
}
