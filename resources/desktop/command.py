"""The `tugfit-desktop` command."""

import argparse
import sys
from pathlib import Path


def main() -> int:
    parser = argparse.ArgumentParser(
        "tugfit-desktop", description="Add Tugfit to your applications menu, and open .tugfit files with it."
    )
    parser.add_argument("--remove", action="store_true", help="take it out again")
    removing = parser.parse_args().remove
    if sys.platform == "win32":
        from resources.desktop import windows as desktop
    elif sys.platform == "linux":
        from resources.desktop import linux as desktop
    else:
        parser.error("this command is for Linux and Windows")
    try:
        if removing:
            desktop.remove()
        else:
            # In the bundle and in an environment alike, the programs stand beside the one that is running.
            desktop.install(Path(sys.executable).parent)
    except OSError as error:
        print(f"tugfit-desktop: {error}", file=sys.stderr)
        return 2
    print("Tugfit is out of your menu." if removing else "Tugfit is in your menu, and opens .tugfit files.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
