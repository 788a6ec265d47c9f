#!/usr/bin/env bash
# Prints the rows of src/clang/options.tsv for a clang's Options.inc (Debian: libclang-N-dev).
# Columns: a spelling, how it takes values, and the option that it is an alias of, if any.
#
# Given a table too, it prints that with the clang's rows added or changed. Options that the clang has
# dropped stay, since older ones are still in use.
set -euo pipefail
export LC_ALL=C
definitions=${1:?usage: generate-options.sh path/to/Options.inc [options.tsv]}

awk '
    # The prefix sets are numbered by their offset in a flat array.
    /\/\* prefixes \*\// {
        count = $1
        rest = $0
        for (i = 0; i < count; i++) {
            match(rest, /\047[^\047]*\047/)
            prefixes[offset, i] = substr(rest, RSTART + 1, RLENGTH - 2)
            rest = substr(rest, RSTART + RLENGTH)
        }
        prefix_count[offset + 0] = count
        offset += count + 1
    }
    /^OPTION\(/ {
        set = substr($1, 8) + 0
        start = index($0, "/* ") + 3
        end = index($0, " */, ")
        spelling = substr($0, start, end - start)
        split(substr($0, end + 5), field, ", ")
        name[field[1]] = spelling
        # Only what the clang and clang++ drivers accept.
        if (prefix_count[set] == 0 || field[7] !~ /DefaultVis/) next
        kind = field[2] == "MultiArg" ? field[8] : field[2]
        for (i = 0; i < prefix_count[set]; i++) {
            if (prefixes[set, i] == "/") continue
            written = prefixes[set, i] substr(spelling, length(prefixes[set, 0]) + 1)
            shape = kind == "CommaJoined" ? "Joined" : kind
            if (written in shapes && shapes[written] != shape) {
                both = shapes[written] shape
                if (both !~ /Joined/) { print "cannot merge " written > "/dev/stderr"; exit 1 }
                shape = both ~ /Separate/ ? "JoinedOrSeparate" : "Joined"
            }
            shapes[written] = shape
            meaning[written] = field[4] == "INVALID" ? field[1] : field[4]
        }
    }
    END {
        for (written in shapes) {
            canonical = name[meaning[written]]
            print written "\t" shapes[written] "\t" (canonical == written ? "" : canonical)
        }
    }
' "$definitions" | sed 's/\t$//' | cat - "${2:-/dev/null}" | sort --stable --unique -t $'\t' -k 1,1
