import subprocess
import sys
from pathlib import Path

LOADS = """
import sys
import numpy as np
from core.special_functions import special
print(special().ndtr(0), "unittest" in sys.modules, "numpy.f2py.crackfortran" in sys.modules)
np.testing.assert_equal(1, 1)
print("unittest" in sys.modules)
"""


def test_the_idle_parts_of_numpy_load_only_when_they_are_used():
    done = subprocess.run([sys.executable, "-c", LOADS], cwd=Path(__file__).parents[2], capture_output=True, check=True)
    assert done.stdout.split() == [b"0.5", b"False", b"False", b"True"]
