# shellcheck shell=bash
# For the tests that run the real .exe files under Wine.

windows_target=x86_64-pc-windows-gnu
windows_build=$SCRATCH_TARGET/$windows_target

# Cross-builds our programs and the recording compiler. Whichever test comes first does the work:
# the others wait for the lock, and find it done.
build_for_windows() (
    local sysroot=$TOOLS/windows-sysroot recorder=$PROJECT/lit-tests/tools/recorder.rs
    cd "$PROJECT" || exit
    exec 8>"$SCRATCH_TARGET/windows.lock"
    flock 8
    # The test of the release script does the same build, so one of the two finds it done.
    quick "CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUSTFLAGS=--sysroot=$sysroot" \
        cargo build --quiet --release --locked --target $windows_target
    if [ "$recorder" -nt "$windows_build/recorder.exe" ]; then
        outer rustc --edition 2024 --target $windows_target --sysroot "$sysroot" \
            -C strip=symbols "$recorder" -o "$windows_build/recorder.exe"
    fi
    mkdir -p "$WORK/C/tools/bin"
    cp "$windows_build/release/"*.exe "$WORK/C/tools/bin/"
    cp "$windows_build/recorder.exe" "$WORK/"
)

# Makes a Wine prefix whose drive C: is the work directory's C.
make_wine_prefix() {
    mkdir -p prefix/dosdevices C/temp "C/users/$(id -un)/"{Temp,AppData/Local/Temp}
    ln -s "$TOOLS/wine/drive_c/windows" C/windows
    cp -a "$TOOLS/wine/"{*.reg,.update-timestamp} prefix/
    ln -s ../C prefix/drive_c
    ln -s ../../C prefix/dosdevices/c:
    ln -s / prefix/dosdevices/z:
    export WINEPREFIX=$WORK/prefix WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml=
}

# use_wine: starts Wine and goes to C:\. Every .exe of the test's trees becomes the recorder.
use_wine() {
    build_for_windows
    find C -name '*.exe' -not -path 'C/tools/*' -exec ln -f recorder.exe {} \;
    make_wine_prefix
    unset HIPSHIM_SYSROOT
    # This prefix's own server, kept up so that its services do not start again for each command.
    wineserver -p60
    trap 'wineserver -k' EXIT
    wine cmd /c exit >/dev/null 2>&1
    cd C || exit
}

# win PROGRAM ARGUMENT...: runs one of ours.
win() { wine "C:\\tools\\bin\\$1.exe" "${@:2}"; }

# long_command ARGUMENTS: prints a response file that is too long for Windows' command line.
long_command() {
    echo "$1"
    seq -f '-DSOME_LONG_NAME_%g' 3000
}

no_response_file() { [ -z "$(find . "$TMPDIR" -name 'hipshim-*')" ]; }

# With RECORD_BEAT=beat, the recorder rewrites that file for as long as it lives.
compiler_lives() {
    local before
    before=$(cat beat)
    sleep 0.5
    [ "$before" != "$(cat beat)" ]
}

compiler_is_gone() { ! compiler_lives; }

# start_in_group COMMAND...: like `start`, in a process group that Ctrl-C can be sent to.
start_in_group() {
    set -m
    start "$@"
    set +m
}

# reap: waits for the command that was started last. Wine chose its status, not we.
reap() { wait "$STARTED" || true; }

# windows_jobs COMMAND...: prints the jobs for the MSVC target, with backslashes not doubled.
windows_jobs() {
    win "$1" -### --target=x86_64-pc-windows-msvc --offload-arch=gfx1100 "${@:2}" 2>&1 |
        sed 's/\\\\/\\/g'
}

# property_values: parses an MSBuild sheet on standard input, and prints its first group's values.
property_values() {
    "$TOOLS/python/bin/python" -c '
import sys
from xml.etree import ElementTree
for element in ElementTree.parse(sys.stdin).getroot()[0]:
    print(element.text)'
}
