# shellcheck shell=bash
# For RUN lines: cross-builds our programs, and makes the work folder's C the drive C: of a new Wine prefix.

windows_target=x86_64-pc-windows-gnu
outer env "CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUSTFLAGS=--sysroot=$TOOLS/windows-sysroot" \
    cargo build --quiet --locked --manifest-path "$PROJECT/Cargo.toml" --target $windows_target
(cd "$PROJECT" && outer rustc --edition 2024 --target $windows_target --sysroot "$TOOLS/windows-sysroot" \
    -C strip=symbols lit-tests/tools/recorder.rs -o "$WORK/recorder.exe")

mkdir -p C/{tools/bin,temp} prefix/dosdevices
cp "$SCRATCH_TARGET/$windows_target/debug/"*.exe C/tools/bin/
find C -name '*.exe' -not -path 'C/tools/*' -exec ln -f recorder.exe {} \;
ln -s "$TOOLS/wine/drive_c/windows" C/windows
cp -a "$TOOLS/wine/"{*.reg,.update-timestamp} prefix/
ln -s ../C prefix/drive_c
ln -s ../../C prefix/dosdevices/c:
ln -s / prefix/dosdevices/z:
mkdir -p "C/users/$(id -un)/"{Temp,AppData/Local/Temp}

unset HIPSHIM_SYSROOT
export WINEPREFIX=$WORK/prefix WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml=
# This prefix's own server, kept up so that its services do not start again for each command.
wineserver -p60
trap 'wineserver -k' EXIT
wine cmd /c exit >/dev/null 2>&1
cd C || return

# win PROGRAM ARGUMENT...: runs one of ours.
win() { wine "C:\\tools\\bin\\$1.exe" "${@:2}"; }
