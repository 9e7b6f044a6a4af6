"""Runs the tests at both ends of what Tugfit supports, each in an environment of its own under build/.

python scripts/check_versions.py [pytest options]

The oldest Python at hand gets the lowest versions that pyproject.toml allows, and the newest gets the locked ones.
"""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

from environment import ROOT, call, python_in, uv

_FOLDER = ROOT / "build" / "environments"


def pythons() -> list[Path]:
    """The supported interpreters on this computer, oldest first: those that uv finds, and those of pyenv."""
    required = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["requires-python"]
    command = [uv(), "python", "list", required, "--only-installed", "--output-format", "json"]
    path = os.pathsep.join([*map(str, _pyenv_folders()), os.environ["PATH"]])
    variables = os.environ | {"PATH": path}
    listed = json.loads(subprocess.check_output(command, env=variables))
    found = {
        (each["version_parts"]["major"], each["version_parts"]["minor"], each["version_parts"]["patch"]): each["path"]
        for each in listed
        if each["implementation"] == "cpython"
        and each["variant"] == "default"
        and each["version"].replace(".", "").isdigit()
    }
    # A version manager's shim works only with this PATH, so each is asked for the interpreter behind it.
    asked = ([found[version], "-c", "import sys; print(sys.executable)"] for version in sorted(found))
    real = [subprocess.check_output(question, env=variables, text=True).strip() for question in asked]
    return list(map(Path, real or [sys.executable]))


def _pyenv_folders() -> list[Path]:
    """pyenv puts only the chosen version on the PATH."""
    return sorted(Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv").glob("versions/*/bin"))


def lowest(python: Path) -> Path:
    folder = _FOLDER / "lowest"
    call(uv(), "venv", "--clear", "--no-project", "--python", python, folder)
    wanted = ["--requirements", "pyproject.toml", "--group", "test"]
    call(uv(), "pip", "install", "--python", python_in(folder), "--resolution", "lowest-direct", *wanted)
    return python_in(folder)


def newest(python: Path) -> Path:
    folder = _FOLDER / "newest"
    groups = ["--no-default-groups", "--group", "test"]
    call(uv(), "sync", "--frozen", "--python", python, *groups, UV_PROJECT_ENVIRONMENT=str(folder))
    return python_in(folder)


def main() -> None:
    at_hand = pythons()
    environments = [lowest(at_hand[0])]
    # .venv has the locked versions already, so on its own Python they are not tested twice.
    if _release(at_hand[-1]) != _release(python_in(ROOT / ".venv")):
        environments.append(newest(at_hand[-1]))
    for python in environments:
        call(python, "-m", "pytest", *sys.argv[1:])


def _release(python: Path) -> bytes:
    if not python.exists():
        return b""
    return subprocess.check_output([python, "-c", "import sys; print(sys.version_info[:2])"])


if __name__ == "__main__":
    main()
