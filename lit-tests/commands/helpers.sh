# shellcheck shell=bash
# For the tests of hipshim's commands.

# on_terminal COMMAND: runs a command line with a terminal as its output.
on_terminal() { TERM=xterm script -qec "$1" /dev/null; }

# find_default_target: exports the DEFAULT_TARGET that clang compiles for when it is given none.
find_default_target() {
    DEFAULT_TARGET=$(TMPDIR=$HOME "$LLVM/clang" -### -c -x hip -nogpulib -nogpuinc /dev/null 2>&1 |
        sed -n 's/.*"-target-cpu" "\(gfx[0-9a-f]*\)".*/\1/p')
    export DEFAULT_TARGET
}

# libraries_in_jobs: prints the device libraries of the `-###` output on stdin, on one line.
libraries_in_jobs() { grep -o '/[^"]*\.bc' | xargs; }

# paste_last_line: runs the last line of standard input as a shell command.
paste_last_line() { tail -n 1 | bash; }

# listing DIR: prints each entry with its link target and its size.
listing() { find "$1" -printf '%p %l %s\n' | sort; }

# fails_harmlessly COMMAND... DIR: the command must fail, and change nothing in DIR. Prints its message.
fails_harmlessly() {
    listing "${!#}" >"$HOME/before"
    exits 1 "$@"
    listing "${!#}" >"$HOME/after"
    same_text "$HOME/before" "$HOME/after" >&2
}

# awkward_root: a stub root whose name has what each language treats specially. Exports ROOT.
awkward_root() {
    # shellcheck disable=SC2016,SC1112 # these are meant as text
    stub_root 'a b'\''c"d $HOME $(touch ran) `touch ran` [e] {f} é’'
    mv "$ROCM_PATH"/llvm/bin/clang{++,}
    export ROOT=$ROCM_PATH
    unset ROCM_PATH
}

# read_back FORMAT FILE NAME...: that language's own interpreter loads the file, and then prints
# the variables.
read_back() {
    local format=$1 file=$2 show="printenv ${*:3}"
    case $format in
    sh) sh -c ". ./$file; $show" ;;
    fish) fish -c "source $file; $show" ;;
    powershell)
        cp "$file" "$file.ps1"
        DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 POWERSHELL_TELEMETRY_OPTOUT=1 \
            POWERSHELL_UPDATECHECK=Off \
            "$TOOLS/conda-tools/bin/pwsh" -NoProfile -Command ". ./$file.ps1; $show"
        ;;
    lmod)
        mkdir modules
        cp "$file" modules/pin.lua
        module load pin
        $show
        ;;
    tcl)
        # shellcheck disable=SC2016 # Tcl expands these
        write read.tcl 'proc setenv {name value} {set ::env($name) $value}' \
            'proc prepend-path {name value} {if {$name ne "PATH"} {setenv $name $value}}' \
            "source $file" "puts [exec $show]"
        tclsh read.tcl
        ;;
    cmake)
        write read.cmake "include($file)" "execute_process(COMMAND $show)"
        cmake -P read.cmake
        ;;
    *) fail "unknown format $format" ;;
    esac
}

# first_format_overlay DIR ROOT: an overlay of an AMD root as hipshim made it in format 1, with
# `llvm` as one link and no record of its source.
first_format_overlay() {
    local place entries=()
    local -A links=([include/hip]=include/hip [lib/libamdhip64.so]=lib/libamdhip64.so
        [lib/llvm]=lib/llvm [llvm]=lib/llvm [amdgcn/bitcode]=amdgcn/bitcode)
    for place in "${!links[@]}"; do
        mkdir -p "$(dirname "$1/$place")"
        ln -s "$2/${links[$place]}" "$1/$place"
        entries+=("\"$place\": [\"link:$2/${links[$place]}\"]")
    done
    local IFS=,
    write "$1/share/hipshim/overlay.json" "{\"format\": 1, \"entries\": {${entries[*]}}}"
}

# at_once COUNT COMMAND...: that many copies start together, and all succeed.
at_once() {
    local id ids=()
    for _ in $(seq "$1"); do
        "${@:2}" &
        ids+=($!)
    done
    for id in "${ids[@]}"; do wait "$id"; done
}

# record COMMAND SOURCE PASS TARGET START WALL MEGABYTES [FIELDS]: appends a step to `records`. TARGET is JSON.
record() {
    printf '{"source":"/work/src/%s","pass":"%s","target":%s,"start":%s,"wall":%s,"cpu":%s,"memory":%s,"served":"here","command":%s%s}\n' \
        "$2" "$3" "$4" "$5" "$6" "$6" "$(($7 << 20))" "$1" "${8:+,$8}" >>records
}
