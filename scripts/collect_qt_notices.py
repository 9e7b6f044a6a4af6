"""Rewrites resources/licenses/common/qt.txt from Qt's source, since its wheels do not say what it includes.

python scripts/collect_qt_notices.py SOURCE...    the unpacked qtbase and qtsvg, newest first
"""

import json
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from notices import KEPT, TERMS, license_names

# Those that the bundle carries. The Wayland protocols are filed under the compositor, and its client uses them too.
_MODULES = {"qtcore", "qtdbus", "qtgui", "qtsvg", "qtwaylandcompositor"}


def main() -> None:
    sources, found = [Path(argument).resolve() for argument in sys.argv[1:]], dict[str, str]()
    if not sources:
        sys.exit(__doc__)
    for source in sources:
        for folder, part in _parts(source):
            if part["QDocModule"] in _MODULES and not part["Id"].startswith("android"):
                found.setdefault(part["Id"], _notice(source, folder, part))
    origin = ", ".join(source.name.replace("-everywhere-src-", " ") for source in sources)
    heading = f"The code of others inside Qt, as {origin} declare it.\nNot every part is in every system's build."
    text = f"\n\n{'-' * 80}\n".join([heading, *found.values()])
    (KEPT / "common" / "qt.txt").write_text(f"{text}\n", "utf-8")


def _parts(source: Path) -> Iterator[tuple[Path, dict[str, Any]]]:
    for path in sorted((source / "src").rglob("qt_attribution.json")):
        listed = json.loads(path.read_bytes(), strict=False)
        for part in listed if isinstance(listed, list) else [listed]:
            yield path.parent, part


def _notice(source: Path, folder: Path, part: dict[str, Any]) -> str:
    def values(*keys: str) -> list[str]:
        given = (part.get(key, []) for key in keys)
        return [each for value in given for each in ([value] if isinstance(value, str) else value)]

    if not values("LicenseFile", "LicenseFiles"):
        for name in license_names(part["LicenseId"]):
            shutil.copy(source / "LICENSES" / f"{name}.txt", TERMS)
    files = values("CopyrightFile", "LicenseFile", "LicenseFiles")
    texts = [f"\n{(folder / name).read_text('utf-8', 'replace').strip()}" for name in files]
    return "\n".join([part["Name"], f"Licence: {part['LicenseId']}", *values("Homepage", "Copyright"), *texts])


if __name__ == "__main__":
    main()
