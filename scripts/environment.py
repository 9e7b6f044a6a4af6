"""Python environments made from the lock file by uv, which is fetched into the checkout where it is absent."""

import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from urllib.request import urlopen

ROOT = Path(__file__).resolve().parent.parent
_TOOLS = ROOT / ".tools"
_OLDEST_UV = (0, 8)


def call(*command: str | Path, **variables: str) -> None:
    """One step of a set-up, which must succeed. Standard input and output are left to the program being set up."""
    done = subprocess.run(command, cwd=ROOT, env=os.environ | variables, stdin=subprocess.DEVNULL, stdout=sys.stderr)
    if done.returncode:
        sys.exit(f"This step failed: {shlex.join(map(str, command))}")


def python_in(folder: Path) -> Path:
    return folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def synced_python(folder: Path, *choices: str) -> Path:
    """The Python of the environment in `folder`, once it has the locked packages that uv's `choices` select."""
    python = python_in(folder)
    # Naming an interpreter for an environment that has another would make uv rebuild it.
    base = [] if python.exists() else ["--python", sys.executable]
    call(uv(), "sync", "--frozen", *base, *choices, UV_PROJECT_ENVIRONMENT=str(folder))
    return python


@cache
def uv() -> str:
    private = str(_TOOLS / "bin" / ("uv.exe" if os.name == "nt" else "uv"))
    for candidate in (private, "uv"):
        if (found := shutil.which(candidate)) and version_of(found) >= _OLDEST_UV:
            return found
    print(f"Fetching uv into {_TOOLS}", file=sys.stderr)
    # With a target, pip agrees to work for a Python that the system manages, and leaves that Python alone.
    pip = ["-m", "pip"] if find_spec("pip") else [str(_pip_wheel() / "pip")]
    wanted = "uv>={}.{}".format(*_OLDEST_UV)
    options = ["--quiet", "--upgrade", "--only-binary", ":all:", "--target", str(_TOOLS)]
    call(sys.executable, *pip, "install", *options, wanted, PIP_ROOT_USER_ACTION="ignore", PIP_USER="0")
    return private


def version_of(program: str) -> tuple[int, ...]:
    """Empty for a program that does not answer, such as a version manager's shim with nothing behind it."""
    answer = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
    return tuple(map(int, re.findall(r"\d+", answer)[:2]))


def _pip_wheel() -> Path:
    """Debian's Python has neither pip nor ensurepip, but pip runs from its wheel."""
    packages = tomllib.loads((ROOT / "uv.lock").read_text("utf-8"))["package"]
    wheel = next(package for package in packages if package["name"] == "pip")["wheels"][0]
    try:
        with urlopen(wheel["url"], timeout=120) as response:
            content = response.read()
    except OSError as error:
        sys.exit(f"The first set-up needs the network, and {wheel['url']} could not be fetched: {error}")
    if digest(content) != wheel["hash"]:
        sys.exit(f"{wheel['url']} is not the file that uv.lock describes.")
    _TOOLS.mkdir(exist_ok=True)
    (path := _TOOLS / "pip.whl").write_bytes(content)
    return path


def digest(content: bytes) -> str:
    """As lock files write it."""
    return f"sha256:{hashlib.sha256(content).hexdigest()}"
