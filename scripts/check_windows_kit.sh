#!/usr/bin/env bash
# Installs the Windows kit under Wine with no network, and runs `tugfit fit`.
# Wine 8 lacks system libraries that Qt and the workbook reader need, so windows, figures and workbooks go unchecked.
# Usage: scripts/check_windows_kit.sh WINDOWS_PYTHON_FOLDER    docs/installation.md says how to get one.
source "$(dirname "$0")/checking.sh"
python=$(realpath "${1:?Name the folder of a Python for Windows}")
offline "$@"

# NumPy needs functions that Wine's own C runtime lacks. Python's folder has Microsoft's.
export WINEPREFIX=$work/wine WINEDEBUG=-all WINEDLLOVERRIDES="ucrtbase=n,b;mscoree,mshtml,winemenubuilder.exe=" LANG=C.UTF-8
export WINEPATH="Z:$python;Z:$python/Library/bin" HOME=$work
unset DISPLAY
wine winecfg -v win10
wineserver --wait
wineserver --persistent
cp "$python/ucrtbase.dll" "$WINEPREFIX/drive_c/windows/system32/"

# Every output goes through a pipe, which Wine's Python needs. The names are as awkward as a user's.
kit="$work/USB stick (é)"
cp -r "$root/dist/tugfit-windows-kit" "$kit"
mkdir "$work/mesures µ"
cd "$work/mesures µ"
cp "$root/resources/examples/motorcycle.csv" data.csv
echo | wine cmd /c call "$(winepath -w "$kit/install.bat")" 2>&1 | tail -4
programs=$(echo "$WINEPREFIX"/drive_c/users/*/AppData/Local/Programs/Tugfit/Scripts)
tugfit() { : | wine "$programs/tugfit.exe" "$@" 2> >(cat >&2) | cat; }
passed "install.bat"

check_command tugfit csv txt py c tex
check_command tugfit csv # over the files that are there
check_models tugfit

shortcuts() { find "$work" -name Tugfit.lnk -exec grep -l tugfit-window.exe {} + | wc -l; }
opener() { wine reg query 'HKCU\Software\Classes\Tugfit.Project\shell\open\command' | cat; }
[[ $(shortcuts) == 2 && $(opener) == *'tugfit-window.exe" "%1"'* ]] || fail "no shortcuts or no association"
: | wine "$programs/tugfit-desktop.exe" --remove 2>&1 | cat
[[ $(shortcuts) == 0 && $(opener) != *tugfit-window* ]] || fail "the removal left something"
passed "the shortcuts and the association"
