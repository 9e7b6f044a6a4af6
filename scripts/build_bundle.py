"""Builds dist/tugfit/, a folder that runs Tugfit with no Python and no network, for the system that builds it."""

import sys

import qt_libraries
from environment import ROOT, call, synced_python

_MOST_MB = 250


def main() -> None:
    qt_libraries.provide(x11=True)  # the bundle carries them, so they have to be here
    work, bundle = ROOT / "build" / "bundle", ROOT / "dist" / "tugfit"
    # An environment of its own, since PyInstaller collects whatever an optional import can find.
    python = synced_python(work / "environment", "--no-dev", "--group", "bundle", "--no-install-project")
    call(python, "-m", "PyInstaller", "--noconfirm", "--log-level", "WARN", "--workpath", work, "scripts/tugfit.spec")
    if sys.platform == "linux" and (own := [*bundle.glob("_internal/libpython*"), *bundle.rglob("lib-dynload/*.so")]):
        call("strip", "--strip-debug", *own)  # Python's alone: stripping can break the libraries that wheels patch
    # A part that was wrongly left out shows only when it is imported.
    call(bundle / "tugfit", "fit", "resources/examples/ten-points.csv", "--export", work / "trial.report.pdf")
    size = sum(path.lstat().st_size for path in bundle.rglob("*")) / 1e6
    if size > _MOST_MB:
        sys.exit(f"{bundle} holds {size:.0f} MB, over the limit of {_MOST_MB}.")
    print(f"Built {bundle}, {size:.0f} MB")


if __name__ == "__main__":
    main()
