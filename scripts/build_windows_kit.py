"""Builds dist/tugfit-windows-kit/, which installs Tugfit on Windows with no network. It runs on any system."""

import argparse
import shutil
from pathlib import Path

from environment import ROOT, call, digest, synced_python, uv

_KIT = ROOT / "dist" / "tugfit-windows-kit"
_WORK = ROOT / "build" / "kit"
_PYTHONS = ["3.11", "3.12", "3.13", "3.14", "3.15"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", action="append", choices=_PYTHONS, help="carry wheels only for this; repeats")
    versions = parser.parse_args().python or _PYTHONS
    python = synced_python(_WORK / "environment", "--only-group", "kit")
    shutil.rmtree(_KIT, ignore_errors=True)
    shutil.copytree(ROOT / "scripts" / "windows_kit", _KIT, ignore=shutil.ignore_patterns("__pycache__"))
    wheels, requirements = _KIT / "wheels", _KIT / "requirements.txt"
    call(uv(), "export", "--quiet", "--frozen", "--no-dev", "--no-emit-project", "--no-header", "-o", requirements)
    for version in versions:
        _download(python, requirements, version, wheels)
    locked = requirements.read_text("utf-8")
    if strangers := [wheel.name for wheel in wheels.iterdir() if digest(wheel.read_bytes()) not in locked]:
        raise SystemExit(f"These are not the files that uv.lock describes: {', '.join(strangers)}")
    call(uv(), "build", "--quiet", "--wheel", "--no-create-gitignore", "--python", python, "--out-dir", wheels)
    (own,) = wheels.glob("tugfit-*.whl")
    requirements.write_text(f"{locked}tugfit=={own.name.split('-')[1]} --hash={digest(own.read_bytes())}\n", "utf-8")
    (_KIT / "pythons.txt").write_text(" ".join(versions), "utf-8")
    print(f"Built {_KIT}")


def _download(python: Path, requirements: Path, version: str, wheels: Path) -> None:
    # pip would judge the requirements' conditions by this system, so uv settles them first.
    settled = _WORK / f"{version}.txt"
    settled.unlink(missing_ok=True)
    call(
        uv(), "pip", "compile", "--quiet", "--no-deps", "--python", python,
        "--python-platform", "windows", "--python-version", version, requirements, "-o", settled,
    )  # fmt: skip
    call(
        python, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary", ":all:",
        "--platform", "win_amd64", "--python-version", version, "-r", settled, "--dest", wheels,
    )  # fmt: skip


if __name__ == "__main__":
    main()
