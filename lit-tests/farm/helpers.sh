# shellcheck shell=bash
# For the tests of the farm: engines of a test's own, on the loopback address.

# is_listening PORT
is_listening() { grep -qi "$(printf ':%04X 0*:0000 0A' "$1")" /proc/net/tcp /proc/net/tcp6; }

# start_distccd: a worker as Debian's package makes it, with the one link for hipshim. It runs as nobody,
# and cannot read the test's own directory. It sees $WORKER/links as /usr/lib/distcc.
start_distccd() {
    local port unshare=(unshare --mount)
    [ "$(id -u)" = 0 ] || unshare+=(--map-current-user --keep-caps)
    port=$(free_port)
    WORKER=$(mktemp -d -p /tmp)
    chmod 777 "$WORKER"
    chmod 700 "$WORK"
    install -m 755 "$BIN/hipshim" "$WORKER/"
    install -d -m 755 "$WORKER/links"
    ln -s /usr/bin/distcc "$WORKER/links/cc"
    ln -s "$WORKER/hipshim" "$WORKER/links/"
    # shellcheck disable=SC2016 # the inner shell expands them
    start "${unshare[@]}" sh -c 'mount --bind "$0" /usr/lib/distcc && exec "$@"' "$WORKER/links" \
        env -i PATH="$WORKER:/usr/bin" TMPDIR="$WORKER" distccd --daemon --no-detach \
        --user nobody --jobs 4 --listen 127.0.0.1 --allow 127.0.0.1 --port "$port" --log-file "$WORKER/log"
    SERVER=$STARTED
    trap 'stop_server; rm -rf "$WORKER"' EXIT
    eventually is_listening "$port"
    export DISTCC_HOSTS=127.0.0.1:$port HIPSHIM_FARM=distcc
}

# start_buildbox: a Remote Execution server with its default settings. It runs each job through `runner`.
start_buildbox() {
    local port programs=$TOOLS/buildbox/usr/bin
    port=$(free_port)
    runner_under ""
    start "$programs/buildbox-casd" --bind "127.0.0.1:$port" --buildbox-run "$WORK/runner" "$HOME/cas" 2>"$HOME/casd.log"
    SERVER=$STARTED
    trap stop_server EXIT
    eventually is_listening "$port"
    export HIPSHIM_FARM="$programs/trexe --remote=http://127.0.0.1:$port --input-path=step.ii --output-path=step.o --d=. --"
}

# runner_under LINE: from now on, the server's jobs run after that line of shell.
runner_under() { write_script runner "$1" "exec $TOOLS/buildbox/usr/bin/buildbox-run-hosttools \"\$@\""; }

# slow_source: k.cpp, whose passes take a few seconds of processor time.
slow_source() {
    write k.cpp 'constexpr long sum() { long s = 0; for (long i = 0; i < 1500000; i++) s += i; return s; }' \
        'static_assert(sum() > 0, "");'
}

stop_server() {
    if [ -n "$SERVER" ]; then
        kill "$SERVER"
        wait "$SERVER" || true
    fi
    SERVER=
}

# engine LINE...: the farm is a script, which gets the worker's command as its arguments.
engine() {
    write_script engine "$@"
    export HIPSHIM_FARM=./engine
}

# same_as_here COMMAND...: with and without the farm, it ends in the same way, prints the same, and
# writes the same k.o and k.d.
same_as_here() {
    HIPSHIM_FARM='' outcome_of "$@" >"$HOME/here"
    hipshim cache --reset >/dev/null
    outcome_of "$@" >"$HOME/there"
    same_text "$HOME/here" "$HOME/there"
}

outcome_of() {
    local status=0
    rm -f k.o k.d
    "$@" 2>&1 || status=$?
    echo "status $status"
    if [ -e k.d ]; then cat k.d; fi
    if [ -e k.o ]; then sha256sum k.o; fi
}

# counted: prints how many jobs were sent and kept, and the reasons.
counted() { hipshim cache --json | json farm.sent farm.kept fallbacks; }

# awkward_project: src/k.hip, to be compiled in `build`, with a warning on each side. Its headers are
# reached by two names, through a link and through `..`, and one is only looked for.
awkward_project() {
    write 'src/a b/once.h' '#pragma once' 'struct Once {};'
    ln -s 'a b' src/link
    touch src/{seen,gpu}.h
    write src/k.hip '#include <hip/hip_runtime.h>' '#include "a b/once.h"' '#include <once.h>' \
        '#if !__has_include("seen.h") || __has_include("unseen.h")' '#error' '#endif' \
        '#ifdef __HIP_DEVICE_COMPILE__' '#include "gpu.h"' '#endif' '__device__ int count;' '__global__ void k(int *x) { int unused; *x = count; }' \
        'const char *run(int *x) { k<<<1, 1>>>(x); return __FILE__; }'
    mkdir build
}

# falls_back REASON COMMAND...: both passes run here, with one warning, and k.o is right.o.
falls_back() {
    hipshim cache --reset >/dev/null
    "${@:2}" 2>&1 | grep -c 'warning: nothing was compiled on the farm' | equals 1
    cmp k.o right.o
    counted | equals "0 2 {\"$1\":2}"
}
