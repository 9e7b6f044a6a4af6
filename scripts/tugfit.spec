# PyInstaller's recipe, for every system. scripts/build_bundle.py runs it, with the folder's name as its argument.
import sys
from pathlib import Path

sys.path.insert(0, SPECPATH)

from bundle_contents import UNUSED_MODULES, wanted
from environment import ROOT
from notices import notices

(NAME,) = sys.argv[1:]
WINDOWS = sys.platform == "win32"
RESOURCES = [
    (str(path), str(path.parent.relative_to(ROOT)))
    for path in (ROOT / "resources").rglob("*.*")
    if path.suffix not in (".py", ".pyc") and "licenses" not in path.relative_to(ROOT).parts
]


def programs(script, consoles):
    """One script's programs, each with or without a console, and the files that they need."""
    found = Analysis([str(ROOT / script)], pathex=[str(ROOT)], datas=RESOURCES, excludes=UNUSED_MODULES)
    code = PYZ(found.pure)
    icon = str(ROOT / "resources/icons/tugfit.ico") if WINDOWS else None
    for name, console in consoles.items():
        # A console that a double click opened is hidden; a terminal's is left alone.
        options = {"console": console, "hide_console": "hide-early" if WINDOWS and console else None, "icon": icon}
        yield EXE(code, found.scripts, name=name, exclude_binaries=True, upx=False, **options)
    yield [entry for entry in (*found.binaries, *found.datas) if wanted(*entry[:2])]


# On Windows a program either has a console or has no output, so there is one of each.
parts = [*programs("main.py", {"tugfit": True} | ({"tugfit-window": False} if WINDOWS else {}))]
if sys.platform != "darwin":
    parts += programs("resources/desktop/command.py", {"tugfit-desktop": True})
COLLECT(*parts, name=NAME, upx=False)
Path(DISTPATH, NAME, "THIRD-PARTY-NOTICES.txt").write_text(notices(), "utf-8")
