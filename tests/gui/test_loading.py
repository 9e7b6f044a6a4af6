import subprocess
import sys
from pathlib import Path

LOADS = """
import linecache
from gui.loading import load_qt
load_qt()
import gui.theme
print(gui.theme.__file__ in linecache.cache)
"""


def test_qt_reads_the_source_of_no_later_module():
    done = subprocess.run([sys.executable, "-c", LOADS], cwd=Path(__file__).parents[2], capture_output=True, check=True)
    assert done.stdout.split() == [b"False"]
