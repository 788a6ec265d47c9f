# shellcheck shell=bash
# For the tests of the ways to install. They share one cargo directory and would wait for its lock, so
# their COST lines are far enough apart that other tests run in between.

# commit_checkout DIR: makes a git repository of the project as it is now.
commit_checkout() {
    mkdir "$1"
    tar -C "$PROJECT" --exclude=target --exclude=.git --exclude=corpus -c . | tar -C "$1" -x
    git -C "$1" init -q -b main
    git -C "$1" add .
    git -C "$1" -c user.name=test -c user.email=test@example.invalid commit -qm test
}

# find_own_version: exports hipshim's VERSION.
find_own_version() {
    VERSION=$(hipshim --version | cut -d ' ' -f 2)
    export VERSION
}
