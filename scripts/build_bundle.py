"""Builds a folder that runs Tugfit with no Python and no network: dist/tugfit/, or dist/tugfit-windows/ and its zip."""

import argparse
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

import qt_libraries
from environment import ROOT, call, synced_python
from wine import call_windows, synced_windows_python

_MOST_MB = 250
_WORK = ROOT / "build" / "bundle"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--windows", action="store_true", help="build for Windows; on Linux this needs micromamba and Wine 10"
    )
    for_windows = parser.parse_args().windows or sys.platform == "win32"
    bundle = ROOT / "dist" / ("tugfit-windows" if for_windows else "tugfit")
    bundle.with_suffix(".zip").unlink(missing_ok=True)  # or a build that fails would leave an older one
    # Each has an environment of its own, since PyInstaller collects whatever an optional import can find.
    if for_windows and sys.platform != "win32":
        _freeze(bundle, synced_windows_python("bundle"), call_windows)
    else:
        qt_libraries.provide(x11=True)  # the bundle carries them, so they have to be here
        python = synced_python(_WORK / "environment", "--no-dev", "--group", "bundle", "--no-install-project")
        _freeze(bundle, python, call)
    print(f"Built {bundle}, {checked_size(bundle):.0f} MB")
    if for_windows:
        archive = Path(shutil.make_archive(str(bundle), "zip", bundle.parent, bundle.name))
        print(f"Built {archive}, {archive.stat().st_size / 1e6:.0f} MB")


def _freeze(bundle: Path, python: Path, step: Callable[..., None]) -> None:
    work = (_WORK / bundle.name).relative_to(ROOT)  # a relative path means the same under Wine
    options = ["--noconfirm", "--clean", "--log-level", "WARN", "--workpath", work]
    step(python, "-m", "PyInstaller", *options, "scripts/tugfit.spec", "--", bundle.name)
    if own := [*bundle.glob("_internal/libpython*.so*"), *bundle.rglob("lib-dynload/*-linux-*.so")]:
        call("strip", "--strip-debug", *own)  # Python's alone: stripping can break the libraries that wheels patch
    # A part that was wrongly left out shows only when it is imported.
    program, trial = bundle / f"tugfit{python.suffix}", work / "trial.report.pdf"
    step(program, "fit", "resources/examples/ten-points.csv", "--summary", "--export", trial)


def checked_size(bundle: Path) -> float:
    """In MB."""
    size = sum(path.lstat().st_size for path in bundle.rglob("*")) / 1e6
    if size > _MOST_MB:
        sys.exit(f"{bundle} holds {size:.0f} MB, over the limit of {_MOST_MB}.")
    return size


if __name__ == "__main__":
    main()
