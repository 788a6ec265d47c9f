# shellcheck shell=bash
# Build systems and module systems.

# use_generator Ninja|Make: what CMake generates.
use_generator() {
    case $1 in
    Ninja) export CMAKE_GENERATOR=Ninja ;;
    Make) export CMAKE_GENERATOR='Unix Makefiles' ;;
    *) fail "unknown generator $1" ;;
    esac
}

# module ARGUMENT...: for the modules in the directory `modules`. It is Lmod's command, unless
# MODULE_SYSTEM is environment-modules.
module() {
    local script program=(/usr/share/lmod/lmod/libexec/lmod)
    if [ "${MODULE_SYSTEM:-}" = environment-modules ]; then
        program=(tclsh "$TOOLS/environment-modules/usr/lib/x86_64-linux-gnu/modulecmd.tcl")
    fi
    script=$(MODULEPATH=$WORK/modules "${program[@]}" bash "$@")
    eval "$script"
}

# use_cmake cmake|python: the distribution's CMake, or CMake 4 from its Python package.
use_cmake() {
    if [ "$1" = python ]; then
        PATH=$TOOLS/python/bin:$PATH
        cmake --version | grep -F 'version 4.'
    fi
}
