# shellcheck shell=bash
# Assertions for RUN lines. `check` and `json` are programs of the harness.

# The first command that fails, in any stage of a pipeline or inside a helper, ends the test.
set -Eeuo pipefail
shopt -s inherit_errexit

# Failures are reported on a descriptor of their own, since tests redirect stderr.
exec 9>&2
trap 'echo "failed with status $? at ${BASH_SOURCE[0]##*/}:$LINENO" >&9' ERR

fail() {
    printf '%s\n' "$@" >&9
    exit 1
}

# exits STATUS COMMAND...: the command ends with that status. Its stderr goes to stdout.
# Give it a program: bash would overlook a failure in the middle of a function here.
exits() {
    local status=0
    "${@:2}" 2>&1 || status=$?
    [ "$status" -eq "$1" ] || fail "expected status $1, got $status"
}

# into FILE COMMAND...: its stdout goes to the file, so that `exits` prints only its stderr.
into() { "${@:2}" >"$1"; }

# silent COMMAND...: the program succeeds and prints nothing.
silent() {
    local output
    output=$("$@" 2>&1 && echo .) || fail "$output" "the command failed"
    [ "$output" = . ] || fail "${output%.}" "expected no output"
}

# equals TEXT: standard input is that text, apart from newlines at its end.
equals() {
    local input
    input=$(cat)
    [ -n "$1" ] || fail "equals needs text; see silent and is_empty_dir"
    [ "$input" = "$1" ] || fail "got:      $input" "expected: $1"
}

# exactly TEXT: standard input is that text, to the last newline.
exactly() {
    local input
    input=$(cat && echo .)
    input=${input%.}
    [ "$input" = "$1" ] || fail "got:      ${input@Q}" "expected: ${1@Q}"
}

# same_text FILE FILE: the two are equal, and not because both are empty.
same_text() {
    [ -s "$1" ] || fail "$1 is empty or missing"
    diff "$1" "$2"
}

# is_absent PATH: there is no such entry, not even a dangling link, in a directory that does exist.
is_absent() {
    [ -d "$(dirname "$1")" ] || fail "the directory of $1 is missing"
    if [ -e "$1" ] || [ -L "$1" ]; then fail "$1 exists"; fi
}

is_empty_file() {
    [ -f "$1" ] || fail "$1 is missing"
    [ ! -s "$1" ] || fail "$1 holds: $(cat "$1")"
}

is_empty_dir() { silent ls -A "$1/"; }
