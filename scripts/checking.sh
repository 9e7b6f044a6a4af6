# What the check_*.sh scripts share. Each works in a temporary folder, and stops at the first fault.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

fail() {
    echo "FAILED: $*" >&2
    exit 1
}
passed() { echo "ok: $*"; }

# Waits up to a minute for a command to succeed.
await() {
    local end=$((SECONDS + 60))
    until "$@" >/dev/null 2>&1; do
        ((SECONDS < end)) || fail "waited in vain for: $*"
        sleep 0.25
    done
}

# Runs the calling script again with no network. Its mounts and its processes end with it.
offline() {
    if [[ -z ${TUGFIT_CHECK_FOLDER:-} ]]; then
        TUGFIT_CHECK_FOLDER=$work unshare --map-root-user --net --mount --pid --fork --kill-child --mount-proc \
            bash "$0" "$@" || exit
        exit
    fi
    [[ $(wc -l </proc/net/route) -le 1 ]] || fail "there is a network"
}

# Fits data.csv with the command $1, and exports one file for each ending after it.
check_command() {
    local program=$1 ending exports=()
    shift
    for ending in "$@"; do exports+=(--export "out.$ending"); done
    "$program" fit data.csv --degree 3 --save out.tugfit "${exports[@]}" >fit.txt
    grep -q "R²" fit.txt || fail "no fit was printed"
    for ending in tugfit "$@"; do [[ -s out.$ending ]] || fail "out.$ending was not written"; done
    "$program" fit out.tugfit --json | grep '"coefficients"' >/dev/null || fail "the project did not open"
    passed "tugfit fit, with a project and $*"
}

# Each reaches other parts of NumPy and SciPy.
check_models() {
    for options in "--model rbf" "--model fourier" "--model spline" "--model gaussian" "--formula a+b*erf((x-c)/d)" \
        "--robust" "--bayes --degree 5"; do
        "$1" fit data.csv $options >/dev/null
    done
    passed "other models and solvers"
}

# The bundle in the folder $1 is read-only here, and may be copied and passed on.
check_contents() {
    [[ ! -w $1 ]] || fail "the bundle is writable"
    [[ -z $(find "$1" -type l -o -iname '*virtualkeyboard*' -o -name '*readline*') ]] || fail "a link or GPL code is in it"
    for notice in "GNU LESSER GENERAL PUBLIC LICENSE" "uses Qt 6\." "HarfBuzz" "crates/calamine/" "orjson.*Rust crates"; do
        grep -q "$notice" "$1/THIRD-PARTY-NOTICES.txt" || fail "the notices lack $notice"
    done
}

# Takes the command $1 through every library that it loads only when needed. It leaves data.csv behind.
check_bundled_command() {
    cp "$root/resources/examples/motorcycle.csv" data.csv
    check_command "$1" png svg pdf html report.pdf csv py
    cp "$root/tests/core/files/importing/fixtures/cooling.xlsx" .
    "$1" fit cooling.xlsx >/dev/null
    printf 't (\xb5s),T (\xb0C)\r\n1,2\r\n2,4.1\r\n3,5.9\r\n' >windows-1252.csv
    "$1" fit windows-1252.csv | grep "°C" >/dev/null || fail "Windows-1252 was misread"
    "$1" fit data.csv --json --points | grep '"points"' >/dev/null || fail "no points were written"
    passed "a workbook, Windows-1252 and JSON"
    check_models "$1"
}

start_display() {
    mount -t tmpfs none /tmp/.X11-unix 2>/dev/null || true # keeps this display apart from any others
    Xvfb -displayfd 3 -screen 0 1366x768x24 3>"$work/display" 2>/dev/null &
    await test -s "$work/display"
    export DISPLAY=:$(<"$work/display")
}

# Waits for a window whose title matches $1, and makes it $window.
focus() {
    await xdotool search --onlyvisible --name "$1"
    window=$(xdotool search --onlyvisible --name "$1" | tail -1)
    xdotool windowfocus --sync "$window" sleep 1
}

# Registers the programs in the folder $1 with a desktop of their own, and takes them out again.
check_desktop() (
    export XDG_DATA_HOME=$work/share XDG_CONFIG_HOME=$work/config
    "$1/tugfit-desktop" >/dev/null
    desktop-file-validate "$XDG_DATA_HOME/applications/tugfit.desktop"
    "$(sed -n 's/^Exec=\(.*\) %f$/\1/p' "$XDG_DATA_HOME/applications/tugfit.desktop")" --version >/dev/null
    # Told of no desktop, xdg-mime asks file(1), which does not read the desktop's database.
    [[ $(XDG_CURRENT_DESKTOP=GNOME xdg-mime query filetype out.tugfit) == application/x-tugfit ]] || fail "no file type"
    [[ $(xdg-mime query default application/x-tugfit) == tugfit.desktop ]] || fail "no association"
    "$1/tugfit-desktop" --remove >/dev/null
    [[ -z $(find "$XDG_DATA_HOME" -name '*tugfit*') ]] || fail "the removal left files"
    passed "the desktop entry and the file type"
)

set -o errtrace
trap 'echo "FAILED: line $LINENO: $BASH_COMMAND" >&2' ERR
work=${TUGFIT_CHECK_FOLDER:-}
if [[ -z $work ]]; then
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
fi
