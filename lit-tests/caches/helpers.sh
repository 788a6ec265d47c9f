# shellcheck shell=bash
# For the tests of ccache and sccache.

# use_cache old-ccache|new-ccache|sccache front|launcher: sets IN_FRONT or HIP_CLANG_LAUNCHER.
use_cache() {
    case $1 in
    old-ccache) CACHE=$(command -v ccache) ;;
    new-ccache) CACHE=$TOOLS/debian-unstable/usr/bin/ccache ;;
    sccache)
        CACHE=$TOOLS/conda-tools/bin/sccache
        export SCCACHE_SERVER_UDS=$WORK/socket SCCACHE_IDLE_TIMEOUT=60
        trap '"$CACHE" --stop-server' EXIT
        ;;
    esac
    IN_FRONT=()
    if [ "$2" = front ]; then IN_FRONT=("$CACHE"); else export HIP_CLANG_LAUNCHER=$CACHE; fi
}

# use_stack TOOLCHAIN|cuda: chooses an install, and two of its targets as FIRST and SECOND.
use_stack() {
    if [ "$1" = cuda ]; then
        use_nvidia
        export FIRST=sm_80 SECOND=sm_90 FLAGS=
    else
        use_hip "$1"
        real_bitcode bitcode
        export FIRST=gfx906 SECOND=gfx908 FLAGS=-nogpuinc HIP_DEVICE_LIB_PATH=$WORK/bitcode
    fi
    export HIPCC_COMPILE_FLAGS_APPEND=--offload-arch=$FIRST
    cp "$SRC/two_words.cpp" k.cpp
    edit gpu.h '#define GPU_WORD "gpu-1"'
    edit host.h '#define HOST_WORD "host-1"'
    touch -d '1 minute ago' k.cpp
}

# edit FILE LINE: writes it with an old date, since ccache distrusts a file that has just changed.
edit() {
    write "$1" "$2"
    touch -d '1 minute ago' "$1"
}

misses() {
    case $CACHE in
    */sccache) "$CACHE" --show-stats | awk '/^Cache misses +[0-9]/ { print $3 }' ;;
    *) "$CACHE" --print-stats | awk '/^(cache_miss|bad_input_file)\t/ { sum += $2 } END { print sum }' ;;
    esac
}

hits() {
    case $CACHE in
    */sccache) "$CACHE" --show-stats | awk '/^Cache hits +[0-9]/ { print $3 }' ;;
    *) "$CACHE" --print-stats | awk '/_cache_hit\t/ { sum += $2 } END { print sum }' ;;
    esac
}

# cached COMMAND...: the command must compile k.cpp through the cache. Prints `hit` or `miss`, and the object's
# target and words.
cached() {
    rm -f k.o k.d
    "$CACHE" --zero-stats >/dev/null
    # shellcheck disable=SC2086 # FLAGS may be empty
    silent "${IN_FRONT[@]}" "$1" $FLAGS -MD -MF k.d "${@:2}" -o k.o
    {
        if [ "$(misses)" = 0 ] && [ "$(hits)" != 0 ]; then echo hit; else echo miss; fi
        grep -aoE 'gfx90[68]|sm_[89]0' k.o | sort -u
        grep -aoE '(gpu|host)-[0-9]+' k.o | sort -u
    } | xargs
}

# change_install: changes a device library, or chooses other headers of HIP's for nvcc.
change_install() {
    if [ "$FIRST" = sm_80 ]; then
        cp -r "$HIP_PATH" other-hip
        echo '__device__ int added;' >>other-hip/include/hip/hip_common.h
        export HIP_PATH=$WORK/other-hip
    else
        cp bitcode/oclc_finite_only_{on,off}.bc
    fi
}

# hit_or_miss COMMAND...: the command must compile to k.o with ccache, and with no message. Prints `hit` or `miss`,
# and the object's targets.
hit_or_miss() {
    rm -f k.o
    ccache --zero-stats >/dev/null
    silent "$@"
    ccache --print-stats | awk '$2 > 0 && /^(direct_cache_hit|preprocessed_cache_hit|cache_miss)\t/ {
        printf "%s ", ($1 == "cache_miss" ? "miss" : "hit")
    }'
    code_objects k.o
}

# start_redis: starts a server of this test's own on a free local port, as ccache's remote storage.
start_redis() {
    local port
    port=$(free_port)
    start redis-server --bind 127.0.0.1 --port "$port" --save '' --logfile "$WORK/redis.log"
    trap 'kill $STARTED' EXIT
    eventually redis-cli -h 127.0.0.1 -p "$port" ping
    export CCACHE_REMOTE_STORAGE=redis://127.0.0.1:$port
}

# new_checkout NAME: makes a small project in that directory, and gives ccache an empty local cache for it.
new_checkout() {
    export CCACHE_DIR=$WORK/$1.ccache CCACHE_BASEDIR=$WORK/$1
    mkdir "$1"
    cp "$SRC"/{tiny.cpp,tiny_hip.h} "$1/"
    write "$1/CMakeLists.txt" 'cmake_minimum_required(VERSION 3.21)' 'project(shared CXX)' \
        'add_library(shared tiny.cpp)' 'target_compile_options(shared PRIVATE -nogpuinc)'
}

# remote_outcome: prints whether ccache has had a miss, and a remote hit.
remote_outcome() {
    ccache --print-stats | sort | awk '/^(remote_storage_hit|cache_miss)\t/ { print $1, ($2 > 0) }' | xargs
}

# ignore_directory_of PROGRAM: has ccache overlook the files in the directory that holds it.
ignore_directory_of() {
    local file
    file=$(realpath "$(command -v "$1")")
    export CCACHE_IGNOREHEADERS=${file%/*}
}

# compiles_hip_file_with STACK COMMAND...: the cache in front gives an object for that stack's GPU.
compiles_hip_file_with() (
    use_stack "$1"
    cp k.cpp k.hip
    # shellcheck disable=SC2086 # FLAGS may be empty
    silent "$CACHE" "${@:2}" $FLAGS
    grep -aF "$FIRST" k.o >/dev/null
)

# without_immaterial_variables: passes on the names on stdin, but for those that are known not to
# change an object. They place temporary files, shape messages and reports, or show in the
# preprocessed text or the jobs.
without_immaterial_variables() {
    grep -vxE -e 'TMP|TMPDIR|TEMP|TEMPDIR|PWD|PATH|HOME|MAKEFLAGS|bar' \
        -e 'TERM|COLUMNS|NO_?COLOR|LANG(UAGE)?|LC_.*|CC_(LOG|PRINT)_.*|FORCE_.*_DIAGNOSTICS_CRASH' \
        -e 'GLIBCXX_TUNABLES|MALLOC_CONF|DUMP_KNOBS_TO_FILE' \
        -e '(C|CPLUS|OBJC|OBJCPLUS)_INCLUDE_PATH|CPATH|(LIBRARY_|L)PATH' \
        -e '(DEPENDENCIES_OUTPUT|SUNPRO_DEPENDENCIES)|(BINUTILS|G\+\+)_ROOT|ROCM_PATH|HIP_DEVICE_LIB_PATH'
}

# variables_outside_digest COMMAND...: prints each variable on stdin that does not change the digest.
variables_outside_digest() {
    local name usual
    # shellcheck disable=SC2016 # for the script
    write_script last-word 'for word; do :; done' 'echo "$word"'
    export HIP_CLANG_LAUNCHER=$WORK/last-word
    usual=$("$@")
    while read -r name; do
        if [ "$(env "$name=1" "$@" </dev/null)" = "$usual" ]; then echo "$name"; fi
    done
}

# in_checkout NAME COMMAND...: copies the sources there, and compiles them in its `build` by absolute paths.
in_checkout() (
    local root=$WORK/$1
    mkdir -p "$root"/{build,include}
    cp -p k.cpp "$root/"
    cp -p gpu.h host.h "$root/include/"
    cd "$root/build" || exit
    "${@:2}" -c "$root/k.cpp" "-I$root/include" "-DDATA=\"$root/data\""
)
