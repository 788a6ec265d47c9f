# shellcheck shell=bash
# Helpers shared by the setup scripts. Source it; do not run it.

# Where tools that no Debian package provides are kept. The tests look here too.
TOOLS=${HIPSHIM_TEST_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/hipshim-test-tools}

say() { printf '==> %s\n' "$*" >&2; }

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

# Installs those of the named Debian packages that are missing.
apt_install() {
    local package missing=()
    for package in "$@"; do
        if [ "$(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null)" != installed ]; then
            missing+=("$package")
        fi
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    say "installing Debian packages: ${missing[*]}"
    # One unreachable third-party source must not stop the install.
    as_root apt-get update -qq || say "apt-get update reported errors; trying anyway"
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# once NAME FUNCTION [ARGUMENT]...: runs FUNCTION with $TOOLS/NAME as its first argument, unless it has finished before.
once() {
    local dir=$TOOLS/$1
    [ ! -e "$dir/.complete" ] || return 0
    say "preparing $dir"
    rm -rf "$dir"
    mkdir -p "$TOOLS"
    "$2" "$dir" "${@:3}"
    touch "$dir/.complete"
}

# empty_library FILE: stands in for a library that has to be there, but is never called.
empty_library() { cc -shared -x c /dev/null -o "$1"; }

# conda_create PREFIX [OPTION | PACKAGE]...
conda_create() {
    if ! command -v micromamba >/dev/null; then
        say "micromamba is needed for conda-forge packages; install it and run this again"
        return 1
    fi
    # Scripts that run side by side take turns at micromamba's package cache.
    flock "$TOOLS/conda.lock" \
        micromamba create --quiet --yes --override-channels -c conda-forge -p "$@" >/dev/null && return
    say "micromamba could not install ${*:2}; run it without --quiet to see why"
    return 1
}

debian_mirror() {
    # shellcheck disable=SC2016 # apt expands $(REPO_URI) itself
    apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p
}

# open_suites SUITE...: reads other Debian suites' lists, without touching the system's package
# state. Of a package that is in several, the highest version counts.
open_suites() {
    local mirror suite
    [ -n "$(debian_mirror)" ] || as_root apt-get update -qq || true
    mirror=$(debian_mirror)
    SUITES=$(mktemp -d)
    mkdir -p "$SUITES/parts" "$SUITES/lists/partial" "$SUITES/cache"
    for suite in "$@"; do
        echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main"
    done >"$SUITES/sources.list"
    printf '%s\n' 'Package: *' 'Pin: release o=Debian' 'Pin-Priority: 500' >"$SUITES/preferences"
    suite_apt get -qq update
}

close_suites() { rm -rf "$SUITES"; }

# suite_apt get|cache ARGUMENT...: apt-get or apt-cache, on the open suites.
suite_apt() {
    "apt-$1" "-oDir::Etc::SourceList=$SUITES/sources.list" "-oDir::Etc::SourceParts=$SUITES/parts" \
        "-oDir::Etc::Preferences=$SUITES/preferences" "-oDir::State::Lists=$SUITES/lists" \
        -oDir::State::status=/dev/null "-oDir::Cache=$SUITES/cache" \
        "-oAPT::Sandbox::User=$(id -un)" "${@:2}"
}

# libraries_of PACKAGE...: prints the packages of the shared libraries that these need. Their names change.
libraries_of() {
    suite_apt cache depends --recurse --important "$@" | grep -E '^(lib|zlib)' |
        grep -vE -- '-dev$|-i386$|^lib32|^libpython'
}

# unpack DIR PACKAGE...: unpacks packages of the open suites.
unpack() {
    mkdir -p "$1"
    (cd "$SUITES" && suite_apt get -qq download "${@:2}") || return
    printf '%s\0' "$SUITES"/*.deb | xargs -0 -I {} dpkg -x {} "$1"
}

# unpack_from_suite SUITE DIR PACKAGE...
unpack_from_suite() {
    open_suites "$1"
    unpack "${@:2}"
    close_suites
}
