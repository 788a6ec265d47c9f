#!/bin/sh
# A stand-in for clang that prints its arguments, with response files written out.
for argument in "$@"; do
    printf '[%s]\n' "$argument"
    case $argument in @*) cat "${argument#@}" && echo ;; esac
done
if [ -n "${RECORD_PID:-}" ]; then
    echo $$ >"$RECORD_PID"
    exec sleep 60
fi
exit "${RECORD_EXIT:-0}"
