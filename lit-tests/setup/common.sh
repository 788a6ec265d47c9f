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

# once NAME FUNCTION: runs FUNCTION with $TOOLS/NAME as its argument, unless it has finished before.
once() {
    local folder=$TOOLS/$1
    [ ! -e "$folder/.complete" ] || return 0
    say "preparing $folder"
    rm -rf "$folder"
    mkdir -p "$TOOLS"
    "$2" "$folder"
    touch "$folder/.complete"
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

# unpack_from_suite SUITE FOLDER PACKAGE...: unpacks another Debian suite's packages without
# touching the system's package state.
unpack_from_suite() {
    local suite=$1 folder=$2 state mirror package
    shift 2
    [ -n "$(debian_mirror)" ] || as_root apt-get update -qq || true
    mirror=$(debian_mirror)
    state=$(mktemp -d)
    mkdir -p "$state/parts" "$state/lists/partial" "$state/cache" "$folder"
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" \
        >"$state/sources.list"
    local apt=(apt-get -qq "-oDir::Etc::SourceList=$state/sources.list"
        "-oDir::Etc::SourceParts=$state/parts" "-oDir::State::Lists=$state/lists"
        "-oDir::Cache=$state/cache" "-oAPT::Sandbox::User=$(id -un)")
    "${apt[@]}" update
    (cd "$state" && "${apt[@]}" download "$@")
    for package in "$state"/*.deb; do dpkg -x "$package" "$folder"; done
    rm -rf "$state"
}
