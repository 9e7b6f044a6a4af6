"""The licences of all that the bundle carries, read from the environment that it is made in."""

import platform
import re
import sys
import sysconfig
from collections.abc import Iterator
from importlib.metadata import distributions
from pathlib import Path

from environment import ROOT

_KEPT = ROOT / "resources" / "licenses"
_ONLY_FOR_BUILDING = {"altgraph", "macholib", "packaging", "pefile", "pywin32-ctypes", "setuptools"}


def notices() -> str:
    sections = (f"{'=' * 80}\n{title}\n{'=' * 80}\n\n{text}" for title, text in _sections())
    return "\n\n".join([_read(_KEPT / "NOTICE.txt"), *sections])


def _sections() -> Iterator[tuple[str, str]]:
    yield f"Python {platform.python_version()}", _read(_python_license())
    for package in sorted(distributions(), key=lambda package: package.name.lower()):
        if package.name not in _ONLY_FOR_BUILDING:
            title = f"{package.name} {package.version}"
            files = [file for file in package.files or () if re.search(r"dist-info/.*(LICEN|COPYING)", str(file))]
            for file in files:
                yield f"{title}: {str(file).partition('/')[2]}", _read(Path(file.locate()))
            if not files:  # Qt's wheels name their licence, and carry no text
                yield title, package.metadata["License-Expression"] or package.metadata["License"]
    for name in ("LGPL-3.0", "GPL-3.0"):
        yield name, _read(_KEPT / f"{name}.txt")
    if sys.platform == "linux":
        for path in sorted((_KEPT / "linux").iterdir()):
            yield path.stem, _read(path)


def _python_license() -> Path:
    folders = (sysconfig.get_path("stdlib"), sys.base_prefix)
    return next(path for folder in folders for path in Path(folder).glob("LICENSE*.txt"))


def _read(path: Path) -> str:
    return path.read_text("utf-8", "replace")
