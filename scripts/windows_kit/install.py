"""Installs Tugfit from the wheels beside this file, for the current user. Running it again replaces what it made."""

import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

_KIT = Path(__file__).absolute().parent


def main() -> None:
    served = (_KIT / "pythons.txt").read_text("utf-8").split()
    version, platform = sysconfig.get_python_version(), sysconfig.get_platform()
    if version not in served or platform != "win-amd64":
        sys.exit(f"This kit is for Python {', '.join(served)} on win-amd64, and found {version} on {platform}.")
    home = Path(os.environ["LOCALAPPDATA"], "Programs", "Tugfit")
    programs = home / "Scripts"
    print(f"Installing Tugfit in {home}", flush=True)
    offline = ["--no-index", "--find-links", "wheels", "--require-hashes", "-r", "requirements.txt"]
    pip = [str(programs / "python.exe"), "-m", "pip", "--isolated", "--disable-pip-version-check"]
    try:
        if home.exists():
            _refuse_if_running(programs)
        venv.create(home, clear=True, with_pip=True)
        subprocess.run([*pip, "install", *offline], cwd=_KIT, check=True)
        subprocess.run([programs / "tugfit-desktop.exe"], check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"Tugfit could not be installed: {error}")
    print(f"In a terminal, the command is {programs / 'tugfit.exe'}")


def _refuse_if_running(programs: Path) -> None:
    """A running program can be neither written nor deleted, and clearing around it would leave half an installation."""
    try:
        for program in programs.glob("*.exe"):
            program.open("ab").close()
    except PermissionError:
        sys.exit("Tugfit is running. Close it, then run this again.")


if __name__ == "__main__":
    main()
