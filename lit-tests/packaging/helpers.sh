# shellcheck shell=bash
# For the tests of the ways to install.

# quick COMMAND...: runs a command that builds with cargo. Its release builds are not optimised,
# which saves minutes.
quick() { outer env CARGO_PROFILE_RELEASE_{LTO=off,OPT_LEVEL=0,CODEGEN_UNITS=16} "$@"; }

# commit_checkout DIR: makes a git repository of the project as it is now.
commit_checkout() {
    mkdir "$1"
    tar -C "$PROJECT" --exclude=target --exclude=.git --exclude=corpus -c . | tar -C "$1" -x
    git -C "$1" init -q -b main
    git -C "$1" add .
    git -C "$1" -c user.name=test -c user.email=test@example.invalid commit -qm test
}
