#!/bin/sh
# From hipshim. FindHIP links through this. For AMD it first names the directory of the clang that
# it has compiled with.
case $1 in
-* | @*) ;;
*)
    if [ -d "$1" ]; then export HIP_CLANG_PATH="$1"; fi
    if [ ! -f "$1" ]; then shift; fi
    ;;
esac
exec "$(dirname "$0")/hipcc" "$@"
