"""The licences of all that the bundle carries, read from the environment that it is made in."""

import json
import platform
import re
import sys
import sysconfig
from collections.abc import Iterator
from importlib.metadata import Distribution, distributions, version
from pathlib import Path
from typing import Any

from environment import ROOT

KEPT = ROOT / "resources" / "licenses"
TERMS = KEPT / "terms"  # each standard licence once, under its SPDX name
_ONLY_FOR_BUILDING = {"altgraph", "macholib", "packaging", "pefile", "pywin32-ctypes", "setuptools"}
# Their wheels carry no text, or only that of the commercial licence. NOTICE.txt speaks for them.
_QT = {"pyside6-essentials", "shiboken6"}


def notices() -> str:
    sections = (f"{'=' * 80}\n{title}\n{'=' * 80}\n\n{text}" for title, text in _sections())
    return "\n\n".join([introduction(), *sections])


def introduction() -> str:
    from PySide6.QtCore import qVersion

    qt = qVersion()
    return _read(KEPT / "NOTICE.txt").format(qt=qt, qt_series=qt.rpartition(".")[0], pyside=version("shiboken6"))


def _sections() -> Iterator[tuple[str, str]]:
    yield f"Python {platform.python_version()}", _read(_python_license())
    for package in sorted(distributions(), key=lambda package: package.name.lower()):
        if package.name.lower().replace("_", "-") not in _ONLY_FOR_BUILDING | _QT:
            yield from package_sections(package)
    for folder in (KEPT / "common", KEPT / platform.system().lower(), TERMS):
        for path in sorted(folder.glob("*.txt")):
            yield path.stem, _read(path)


def package_sections(package: Distribution) -> Iterator[tuple[str, str]]:
    title, files = f"{package.name} {package.version}", package.files or ()
    licenses = [file for file in files if re.search(r"dist-info/.*(LICEN|COPYING|NOTICE)", str(file))]
    if not licenses:
        sys.exit(f"{title} carries no licence text, so the notices would be incomplete.")
    for file in licenses:
        yield f"{title}: {str(file).partition('/')[2]}", _read(Path(file.locate()))
    crates = [
        _crate(part)
        for file in files
        if file.match("*.dist-info/sboms/*.cyclonedx.json")
        for part in json.loads(file.read_text("utf-8"))["components"]
        if part.get("purl", "").startswith("pkg:cargo/") and part.get("scope") != "excluded"
    ]
    if crates:
        yield f"{title}: the Rust crates in it", "\n\n".join(crates) + "\n"


def _crate(part: dict[str, Any]) -> str:
    name, expression = part["name"], " AND ".join(each["expression"] for each in part["licenses"])
    if absent := [each for each in license_names(expression) if not (TERMS / f"{each}.txt").exists()]:
        sys.exit(f"The crate {name} is under {', '.join(absent)}. Add the text to {TERMS}.")
    return (
        f"{name} {part['version']}\nCopyright {part.get('author') or f'the authors of {name}'}\n"
        f"Licence: {expression}\nSource: https://crates.io/crates/{name}/{part['version']}"
    )


def license_names(expression: str) -> list[str]:
    """Those in an SPDX expression."""
    return [word for word in re.findall(r"[\w.+-]+", expression) if word not in ("AND", "OR", "WITH")]


def _python_license() -> Path:
    folders = (sysconfig.get_path("stdlib"), sys.base_prefix)
    return next(path for folder in folders for path in Path(folder).glob("LICENSE*.txt"))


def _read(path: Path) -> str:
    return path.read_text("utf-8", "replace")
