"""Icons, examples and help pages."""

from pathlib import Path

FOLDER = Path(__file__).parent
