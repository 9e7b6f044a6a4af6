#!/usr/bin/env bash
# Installs Tugfit outside the checkout, from a wheel and from the last commit's git URL, and uses each.
# Needs uv, desktop-file-utils, shared-mime-info, xdg-utils and gio.
source "$(dirname "$0")/checking.sh"
PATH=$root/.tools/bin:$PATH

uv build --quiet --wheel --out-dir "$work" "$root"
for source in "$work"/*.whl "git+file://$root"; do
    cd "$(mktemp -d -p "$work")"
    UV_TOOL_DIR=$PWD/tools UV_TOOL_BIN_DIR=$PWD/bin uv tool install --quiet "$source"
    installed=$(tools/tugfit/bin/python -c "import resources; print(resources.FOLDER)")
    for folder in desktop examples help icons; do
        diff -r -x '*.py' -x __pycache__ "$root/resources/$folder" "$installed/$folder"
    done
    passed "installed from $source, with its resources"
    cp "$installed/examples/motorcycle.csv" data.csv
    check_command bin/tugfit png report.pdf
    status=0
    HOME=$PWD QT_QPA_PLATFORM=offscreen timeout 6 bin/tugfit data.csv 2>errors || status=$?
    ((status == 124)) && ! grep -A30 Traceback errors || fail "the window did not stay open"
    passed "the window"
    check_desktop bin
done
