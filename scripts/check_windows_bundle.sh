#!/usr/bin/env bash
# Uses the Windows zip under Wine as a lab computer would: read-only, with no network and no Python.
# Usage: scripts/check_windows_bundle.sh [FOLDER FOR SCREENSHOTS]    Needs Xvfb, xdotool, openbox, ImageMagick and unshare.
source "$(dirname "$0")/checking.sh"
offline "$@"
screenshots=$(realpath -m "${1:-$root/build/screenshots}")

# The names are as awkward as a user's.
bundle="$work/USB stick (é)/tugfit-windows"
python3 -m zipfile --extract "$root/dist/tugfit-windows.zip" "${bundle%/*}"
mount --bind -o ro "$bundle" "$bundle"
check_contents "$bundle"
mkdir -p "$work/mesures µ" "$screenshots"
cd "$work/mesures µ"

# A Windows with no Python and no settings of Tugfit's, which forgets all that is done to it here.
prefix=$root/build/windows/prefix
mkdir "$work/changes" "$work/overlay"
mount -t overlay -o "userxattr,lowerdir=$prefix,upperdir=$work/changes,workdir=$work/overlay" none "$prefix"
rm -rf "$prefix"/drive_c/users/*/AppData/*/Tugfit
find "$prefix/drive_c/users" -type l -exec rm {} \; -exec mkdir {} \; # links to your own desktop and documents
mount -t tmpfs none "$root/build/windows/bundle"

start_display
openbox >/dev/null 2>&1 &
# Wine's services hold the first program's output open, so that is one which stays.
wine() { python3 "$root/scripts/wine.py" "$@"; }
tugfit() { wine "$bundle/tugfit.exe" "$@"; }
wine notepad >/dev/null 2>&1 &
focus Notepad
xdotool windowminimize "$window"

check_bundled_command tugfit

# The places are those of a maximised window on this display.
click() { xdotool mousemove "$1" "$2" click 1 sleep 1; }
photograph() { sleep 2 && import -window root "$screenshots/$1.png"; }
fitted() { tugfit fit "$work/data.tugfit" --summary; }
refitted() { [[ $(fitted) != "$1" ]]; }
saved() { focus "^data.tugfit .*Tugfit"; }
quit() { click 1355 9 && await test ! -e "/proc/$program" && wait "$program"; }
open=(35 50) save=(97 50) export=(548 50)

cp data.csv "$work" # xdotool types only what the keyboard has
wine "$bundle/tugfit-window.exe" >"$work/errors" &
program=$!
focus "Untitled.*Tugfit"
photograph 1-empty
click "${open[@]}"
focus "^Open$"
xdotool type "Z:${work//\//\\}\\data.csv"
xdotool key Return
focus "data.csv.*Tugfit"
photograph 2-open
# A click adds a point, and so there is one to drag at a known place.
click 520 200
click "${save[@]}"
focus "^Save$"
xdotool key Return
saved
before=$(fitted)
xdotool mousemove 520 200 mousedown 1
for _ in 1 2 3 4 5; do xdotool sleep 0.2 mousemove_relative 10 15; done
photograph 3-drag
xdotool mouseup 1 sleep 1
click "${save[@]}"
await refitted "$before"
saved
quit
passed "open, drag and save in the window"

wine "$bundle/tugfit-window.exe" "Z:$work/data.tugfit" >>"$work/errors" &
program=$!
saved
photograph 4-reopened
click "${export[@]}"
focus "^Export$"
photograph 5-export
xdotool key alt+e sleep 3
focus "^Export$"
xdotool key Return
await test -s "$work/data-fit.png"
saved
cp "$work/data-fit.png" "$screenshots/6-figure.png"
quit
! grep -r -A30 Traceback "$work/errors" "$prefix"/drive_c/users/*/AppData/*/Tugfit || fail "the window met an error"
passed "reopen and export in the window; the screenshots are in $screenshots"

shortcuts() { find "$prefix/drive_c/users" -name Tugfit.lnk -exec grep -l tugfit-window.exe {} + | wc -l; }
opener() { wine reg query 'HKCU\Software\Classes\Tugfit.Project\shell\open\command' || true; }
wine "$bundle/tugfit-desktop.exe" >/dev/null
[[ $(shortcuts) == 2 && $(opener) == *'tugfit-window.exe" "%1"'* ]] || fail "no shortcuts or no association"
wine "$bundle/tugfit-desktop.exe" --remove >/dev/null
[[ $(shortcuts) == 0 && $(opener) != *tugfit-window* ]] || fail "the removal left something"
passed "the shortcuts and the association"
