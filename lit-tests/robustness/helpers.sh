# shellcheck shell=bash
# For the tests of hostile input and surroundings.

# all_at_once COUNT DIR COMMAND...: starts that many copies, which must all succeed. The output
# of each goes to a file in the directory.
all_at_once() {
    local number id ids=()
    mkdir "$2"
    for number in $(seq "$1"); do
        "${@:3}" >"$2/$number" 2>/dev/null &
        ids+=($!)
    done
    for id in "${ids[@]}"; do wait "$id"; done
}

# count_contents DIR: prints, for each different content, how many files have it.
count_contents() { md5sum "$1"/* | cut -d ' ' -f 1 | sort | uniq -c | tr -s ' ' | cut -d ' ' -f 2; }

# plant_traps NAME...: makes programs that leave the file `ran` if they are run.
plant_traps() {
    local name
    for name in "$@"; do write_script "$name" ': >ran'; done
}

# response_chain NAME COUNT COPIES: makes NAME1 to NAMECOUNT. Each names the next COPIES times, and
# the one after the last is empty.
response_chain() {
    local number
    for number in $(seq "$2"); do
        for _ in $(seq "$3"); do echo "@$1$((number + 1))"; done >"$1$number"
    done
    touch "$1$(($2 + 1))"
}

# long_command: prints a response file that compiles g.c, and is longer than a 1 MB stack allows.
long_command() {
    echo -c g.c
    seq -f '-Wno-error=unknown-warning-option -DSOME_LONG_NAME_%g' 6000
    echo "'-Dclass=renamed'"
}

# share_programs: copies our programs to where `answers` can run them as another user.
share_programs() {
    cp "$BIN"/hip{cc,config,shim} "$WORK/"
    chmod -R a+rX "$WORK/.."
    chmod a+w "$TMPDIR"
}

# answers COMMAND_LINE...: runs each as another user, and prints its status and then its output.
answers() {
    local command words output status
    for command in "$@"; do
        read -ra words <<<"$command"
        status=0
        output=$(unprivileged timeout 20 "$WORK/${words[0]}" "${words[@]:1}" 2>&1) || status=$?
        printf '== %s: status %s\n%s\n' "$command" $status "$output"
    done
}

# in_deleted_dir COMMAND...: runs it in a working directory that no longer exists.
in_deleted_dir() (
    mkdir gone
    cd gone || exit
    rmdir ../gone
    "$@"
)

# with_output closed|broken|full COMMAND...: runs it with such a standard output.
with_output() {
    case $1 in
    closed) "${@:2}" >&- ;;
    full) "${@:2}" >/dev/full ;;
    broken)
        # The pipe has lost its only reader before the command starts.
        mkfifo pipe
        # shellcheck disable=SC2094
        exec 7<>pipe 8>pipe 7<&-
        rm pipe
        "${@:2}" >&8
        ;;
    esac
}
