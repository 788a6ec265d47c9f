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

# module ARGUMENT...: for the modules in the directory `modules`. It is the command of the distribution's Lmod,
# unless MODULE_SYSTEM is environment-modules, newest-lmod or newest-environment-modules.
module() {
    local script program
    case ${MODULE_SYSTEM:-lmod} in
    lmod) program=(/usr/share/lmod/lmod/libexec/lmod) ;;
    newest-lmod) program=("$TOOLS/newest-lmod/usr/share/lmod/lmod/libexec/lmod") ;;
    *) program=(tclsh "$TOOLS/$MODULE_SYSTEM/usr/lib/x86_64-linux-gnu/modulecmd.tcl") ;;
    esac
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
