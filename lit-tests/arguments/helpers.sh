# shellcheck shell=bash
# For the tests of arguments.

# input_left_by COMMAND...: runs it, and prints what it did not read of standard input.
input_left_by() {
    "$@" >/dev/null
    cat
}
