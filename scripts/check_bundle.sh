#!/usr/bin/env bash
# Uses the Linux bundle as a lab computer would: read-only, with no network and an empty environment.
# Usage: scripts/check_bundle.sh [FOLDER]    Needs Xvfb, xdotool and unshare.
source "$(dirname "$0")/checking.sh"
offline "$@"

bundle=$work/tugfit
mkdir "$bundle" "$work/home" "$work/files"
mount --bind -o ro "${1:-$root/dist/tugfit}" "$bundle"
check_contents "$bundle"
cd "$work/files"
tugfit() { env -i "$bundle/tugfit" "$@"; }
check_bundled_command tugfit

start_display
env -i DISPLAY="$DISPLAY" HOME="$work/home" "$bundle/tugfit" data.csv 2>"$work/errors" &
program=$!

fitted() { tugfit fit data.tugfit --summary; }
refitted() { [[ $(fitted) != "$1" ]]; }

focus "data.csv.*Tugfit"
grep -q "$bundle/.*libxcb-cursor" "/proc/$program/maps" || fail "it uses the system's xcb helpers"
# A click adds a point, and so there is one to drag at a known place.
xdotool mousemove --window "$window" 520 200 click 1 sleep 1 key ctrl+s
focus "^Save$"
xdotool key Return
await test -s data.tugfit
before=$(fitted)
focus "data.tugfit.*Tugfit"
xdotool mousemove --window "$window" 520 200 mousedown 1
for _ in 1 2 3 4 5; do xdotool sleep 0.1 mousemove_relative 10 25; done
xdotool mouseup 1 sleep 1 key ctrl+s
await refitted "$before"
passed "open, drag and save in the window"

xdotool key ctrl+e
focus "^Export$"
xdotool key alt+e sleep 2
focus "^Export$"
xdotool key Return
await test -s data-fit.png
focus "data.tugfit.*Tugfit"
xdotool key ctrl+q
await test ! -e "/proc/$program/maps"
wait "$program"
! grep -A30 Traceback "$work/errors" || fail "the window met an error"
passed "export and quit in the window"

check_desktop "$bundle"
