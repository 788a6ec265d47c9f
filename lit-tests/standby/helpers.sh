# shellcheck shell=bash
# For the tests of HIPSHIM_STANDBY.

# shellcheck source=lit-tests/fast/helpers.sh
. "$PROJECT/lit-tests/fast/helpers.sh"

# use_standby: turns it on, and copies a source that needs none of HIP's headers.
use_standby() {
    export HIPSHIM_STANDBY=1 HIPSHIM_CACHE=$WORK/cache
    cp "$SRC"/{tiny_hip.h,awaited.hip,awaited.h} .
    mv awaited.hip k.hip
}

# edit FILE: raises the number before `/*edit*/`. As most editors do, it makes a new file of that name.
edit() {
    sed -i -E 's|([0-9]+)/\*edit|\1+1/*edit|' "$1"
    settle
}

# count_waiting [TEXT]: how many passes are listed, with that text.
count_waiting() { hipshim cache | grep -c "pass.*: ${1-}.*, in " || true; }

is_waiting() { [ "$(count_waiting "${2-}")" = "$1" ]; }

# all_ready COUNT: waits until that many passes have read ahead.
all_ready() { eventually is_waiting "$1" ready; }

# arm FILE COMMAND...: compiles before and after an edit of the file, and waits for both passes.
arm() {
    hipshim cache --clear >/dev/null
    compile_as ours "${@:2}"
    edit "$1"
    compile_as ours "${@:2}"
    all_ready 2
}

# compile_as NAME COMMAND...: leaves its object, rule, messages and status in files of that name.
compile_as() {
    local status=0
    rm -f k.o k.d
    "${@:2}" -cuid=x -nogpuinc --offload-arch=gfx900 -c k.hip -MD -MP 2>"$1.err" || status=$?
    echo "status $status" >>"$1.err"
    touch k.o k.d
    mv k.o "$1.o"
    mv k.d "$1.d"
}

# wakes_as_plain COMMAND...: the result is the plain compile's. Prints how many waiting passes served.
wakes_as_plain() {
    hipshim cache --reset >/dev/null
    compile_as ours "$@"
    plainly compile_as plain "$@"
    diff plain.err ours.err >&2
    if [ -s plain.o ]; then same_text plain.d ours.d >&2; fi
    if [ -s plain.o ] && [[ $* == *" -g"* || $* == *-fgpu-rdc* ]]; then
        functions_in plain.o "$@" >plain.code
        functions_in ours.o "$@" | diff plain.code - >&2
    else
        cmp plain.o ours.o
    fi
    cache_says standby.hits
}

# serves_after LINE COMMAND...: how many waiting passes serve after the line is added to a fresh source.
serves_after() {
    cp "$SRC/awaited.hip" k.hip
    arm k.hip "${@:2}"
    echo "$1" >>k.hip
    wakes_as_plain "${@:2}"
}

# is_woken: a compile has opened the pipes of all passes.
is_woken() { ! exists "$HIPSHIM_CACHE/*/standby/*/pipe"; }

# kill_once_woken COMMAND...: starts the compile, and kills it when both passes are at work.
kill_once_woken() {
    "$@" -cuid=x -nogpuinc --offload-arch=gfx900 -c k.hip -MD -MP &
    eventually is_woken
    kill -KILL $!
}

# note_processes: writes the ids of the waiting clangs to `clangs`, and of their keepers to `keepers`.
note_processes() {
    cat "$HIPSHIM_CACHE"/*/standby/*/processes >"$HOME/processes"
    grep -oP 'clang":\K\d+' "$HOME/processes" >"$HOME/clangs"
    grep -oP 'keeper":\K\d+' "$HOME/processes" >"$HOME/keepers"
}

# signal_all SIGNAL clangs|keepers
signal_all() {
    note_processes
    xargs kill -s "$1" <"$HOME/$2"
}

# all_have_ended: none of the processes that were noted is left.
all_have_ended() {
    local id
    cat "$HOME"/{clangs,keepers} | while read -r id; do
        if grep -sqE '^State:\s+[RSDT]' "/proc/$id/status"; then return 1; fi
    done
}

# open_files: what the noted processes hold open, outside the cache.
open_files() {
    cat "$HOME"/{clangs,keepers} | xargs -I @ find /proc/@/fd -type l -printf '%l\n' |
        grep -v "^$HIPSHIM_CACHE" | sort -u
}

# niceness: prints how much nicer the noted clangs are than this shell.
niceness() { xargs -I @ cut -d ' ' -f 19 /proc/@/stat <"$HOME/clangs" | sort -u | xargs -I @ expr @ - "$(nice)"; }
