# shellcheck shell=bash
# Commands that run in the background, under a limit, or outside the sandbox.

# start COMMAND...: runs it in the background, and sets STARTED to its process id.
start() {
    "$@" &
    STARTED=$!
}

# ends_with STATUS: waits for the command that was started last, which ends with that status.
ends_with() { exits "$1" wait "$STARTED"; }

# dies_of SIGNAL: sends it to the command that was started last, which ends by that signal.
dies_of() {
    kill -s "$1" "$STARTED"
    ends_with $((128 + $(kill -l "$1")))
}

# eventually COMMAND...: the command succeeds within 20 seconds.
eventually() {
    for _ in $(seq 400); do
        if "$@" 2>/dev/null; then return 0; fi
        sleep 0.05
    done
    fail "this never succeeded: $*"
}

# exists PATTERN: some path matches it.
exists() { compgen -G "$1" >/dev/null; }

# has_ended FILE: the process whose id is in the file is gone, or a zombie.
has_ended() {
    local id
    id=$(grep -xE '[0-9]+' "$1")
    if grep -sqE '^State:\s+[RSDT]' "/proc/$id/status"; then fail "process $id is still there"; fi
}

# limited OPTION VALUE COMMAND...: runs it under that ulimit. A write past a size limit is an
# error rather than a signal, as on a full disk.
limited() (
    trap '' XFSZ
    ulimit "$1" "$2"
    "${@:3}"
)

# outer COMMAND...: runs it in the environment of `cargo test`, with a build directory that lasts.
outer() {
    local name settings=()
    for name in $(compgen -e OUTER_); do
        case $name in
        OUTER_CARGO_HOME) ;;
        OUTER_CARGO* | OUTER_LD_LIBRARY_PATH) continue ;;
        esac
        settings+=("${name#OUTER_}=${!name}")
    done
    env -i "${settings[@]}" CARGO_TARGET_DIR="$SCRATCH_TARGET" "$@"
}

# quick COMMAND...: runs a command that builds with cargo. Its release builds are not optimised,
# which saves minutes. Such commands take turns, since one may remove what another has yet to copy.
quick() {
    outer flock "$SCRATCH_TARGET/cargo.lock" env CARGO_PROFILE_RELEASE_{LTO=off,OPT_LEVEL=0,CODEGEN_UNITS=16} "$@"
}

# as_anyone COMMAND...: runs it without root's right to read everything.
as_anyone() {
    [ "$(id -u)" != 0 ] || set -- setpriv --bounding-set=-dac_override,-dac_read_search "$@"
    "$@"
}

# unprivileged COMMAND...: runs it as nobody if we are root, who could read and write everywhere.
unprivileged() {
    if [ "$(id -u)" = 0 ]; then
        setpriv --reuid=65534 --regid=65534 --clear-groups "$@"
    else
        "$@"
    fi
}

# free_port: prints one of the loopback address.
free_port() {
    /usr/bin/python3 -c 'import socket
with socket.socket() as free: free.bind(("127.0.0.1", 0)); print(free.getsockname()[1])'
}
