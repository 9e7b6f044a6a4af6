"""Runs Windows programs on Linux, under Wine. All that it sets up is kept in build/windows/.

python scripts/wine.py test [pytest options]   the tests, with Python and the locked packages for Windows
python scripts/wine.py PROGRAM [arguments]     any Windows program, such as dist/tugfit-windows/tugfit.exe

It needs micromamba, and Wine 10 or later. On a Debian or Ubuntu that has no such Wine, root gets a private copy.
"""

import os
import shlex
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from environment import ROOT, call, uv, version_of

_FOLDER = ROOT / "build" / "windows"
_PYTHON = "3.11"
_OLDEST_WINE = (10, 0)  # Wine 8 loads neither Qt nor the workbook reader
_DEBIAN_RELEASE = "trixie"
_DEBIAN_PACKAGES = "wine,wine64,fonts-wine,fonts-dejavu-core,fonts-liberation"
_FONTS = r".*/\(DejaVu\|Liberation\)Sans[^/]*\.ttf"
# Only the command sees the private system's /etc and /usr, and every other path stays as it is.
_IN_PRIVATE_SYSTEM = 'mount --bind "$0/etc" /etc && mount --bind "$0/usr" /usr && PATH=/usr/bin exec "$@"'
_SETTINGS = {
    "WINEDEBUG": "-all",
    # Microsoft's C runtime before Wine's, no offers to download .NET or a browser, and no entries in Linux's menu.
    "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree,mshtml,winemenubuilder.exe=",
    "LC_ALL": "C.UTF-8",
    # Offscreen, as in the tests, Qt sees only the fonts of one folder. Wine drops a QT_ variable without this prefix.
    "WINEQT_QPA_FONTDIR": "C:/fonts",
}


def call_windows(*command: str | Path) -> None:
    """One step of a build, which must succeed."""
    if run(*command, folder=ROOT):
        sys.exit(f"This step failed under Wine: {shlex.join(map(str, command))}")


def run(program: str | Path, *arguments: str | Path, folder: Path | None = None) -> int:
    """Runs a Windows program to its end, and passes on its output and its errors as one stream."""
    variables = os.environ | _SETTINGS | {"WINEPREFIX": str(_prefix())}
    if (libraries := Path(program).absolute().parent / "Library" / "bin").is_dir():  # where conda keeps Python's
        variables["WINEPATH"] = f"Z:{libraries}"
    command = [*_launcher(), "wine", program, *arguments]
    # Python under Wine refuses streams that are not pipes.
    with subprocess.Popen(
        command, cwd=folder, env=variables, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as running:
        assert running.stdin and running.stdout
        running.stdin.close()
        subprocess.run("cat", stdin=running.stdout)
    return running.returncode


def synced_windows_python(group: str) -> Path:
    """A Python for Windows that has the locked packages of Tugfit and of one dependency group, and no others."""
    _launcher()  # a missing Wine is reported before anything is downloaded
    python, requirements = _windows_python(group), _FOLDER / f"{group}.txt"
    choices = ["--no-default-groups", "--group", group, "--no-emit-project"]
    call(uv(), "export", "--quiet", "--frozen", *choices, "--output-file", requirements)
    system = ["--python", sys.executable, "--python-platform", "windows", "--python-version", _PYTHON]
    packages = python.parent / "Lib" / "site-packages"
    call(uv(), "pip", "sync", "--quiet", *system, "--only-binary", ":all:", "--target", packages, requirements)
    return python


def _windows_python(name: str) -> Path:
    """conda-forge's, since it unpacks with no installer and comes with Microsoft's C runtime."""
    python = _FOLDER / name / "python.exe"
    if not python.exists():
        if not shutil.which("micromamba"):
            sys.exit("This needs micromamba, to fetch Python for Windows. Install it, then run this again.")
        source = ["--platform", "win-64", "--override-channels", "--channel", "conda-forge", f"python={_PYTHON}"]
        call("micromamba", "create", "--quiet", "--yes", "--prefix", python.parent, *source)
        shutil.rmtree(python.parent / "lib", ignore_errors=True)  # pip, laid out for Linux, and Lib's twin to Wine
    return python


@cache
def _prefix() -> Path:
    """Wine's Windows 10, with Microsoft's C runtime, since NumPy needs functions that Wine's own lacks."""
    prefix, ready = _FOLDER / "prefix", _FOLDER / "prefix" / "ready"
    if not ready.exists():
        launcher, runtime = _launcher(), _windows_python("bundle").with_name("ucrtbase.dll")
        for command in (["wine", "winecfg", "-v", "win10"], ["wineserver", "--wait"]):
            call(*launcher, *command, **_SETTINGS, WINEPREFIX=str(prefix), DISPLAY="")
        shutil.copy(runtime, prefix / "drive_c" / "windows" / "system32")
        (fonts := prefix / "drive_c" / "fonts").mkdir(exist_ok=True)
        call(*launcher, "find", "/usr/share/fonts", "-regex", _FONTS, "-exec", "cp", "{}", fonts, ";")
        ready.touch()
    return prefix


@cache
def _launcher() -> list[str]:
    """What goes before `wine` in a command: nothing where the system's own will do."""
    if (wine := shutil.which("wine")) and version_of(wine) >= _OLDEST_WINE:
        return []
    system = _FOLDER / "debian"
    if not system.exists():
        _install_debian(system)
    as_root = ["--map-root-user"] if os.geteuid() else []
    return ["unshare", *as_root, "--mount", "sh", "-c", _IN_PRIVATE_SYSTEM, str(system)]


def _install_debian(system: Path) -> None:
    if sys.platform != "linux" or os.geteuid() or not shutil.which("apt-get"):
        sys.exit(
            f"This needs Linux with Wine {_OLDEST_WINE[0]} or later. Install that, then run this again. "
            f"Or run it as root on Debian or Ubuntu, and it keeps a Wine of its own in {system}."
        )
    if not shutil.which("mmdebstrap"):
        call("apt-get", "update")
        call("apt-get", "install", "-y", "--no-install-recommends", "mmdebstrap", "debian-archive-keyring")
    print(f"Fetching Debian's Wine into {system}", file=sys.stderr)
    unfinished = system.with_suffix(".part")
    shutil.rmtree(unfinished, ignore_errors=True)
    _FOLDER.mkdir(parents=True, exist_ok=True)
    # With its mounts kept apart, a run that is interrupted leaves none of them in the folder.
    contents = ["--variant=essential", f"--include={_DEBIAN_PACKAGES}", _DEBIAN_RELEASE]
    call("unshare", "--mount", "mmdebstrap", "--quiet", *contents, unfinished)
    unfinished.rename(system)


def main() -> int:
    match sys.argv[1:]:
        case [] | ["-h" | "--help"]:
            print(__doc__)
            return 0
        case ["test", *options]:
            return run(synced_windows_python("test"), "-m", "pytest", *options, folder=ROOT)
    return run(*sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
