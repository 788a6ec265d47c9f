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

# try_programs DIR: runs each of the four programs there, and a program that its hipcc built.
try_programs() {
    "$1/hipconfig" -P -n
    "$1/hipshim" --version
    "$1/hipcxx" --version
    rm -f hello
    "$1/hipcc" --offload-arch=gfx900 "$SRC/hello.hip" -o hello
    ./hello
}
