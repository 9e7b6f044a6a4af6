"""SciPy's special functions, which are imported on first use to keep them off the way to the first curve."""

import sys
from functools import cache
from importlib.util import LazyLoader, find_spec, module_from_spec
from typing import Any

import numpy as np

# SciPy copies all of NumPy's names, and so imports these, which it never uses here. They take 40% of its import.
_IDLE_IN_NUMPY = "f2py", "testing"


@cache
def special() -> Any:
    for name in _IDLE_IN_NUMPY:
        _import_lazily(name)
    import scipy.special

    return scipy.special


def _import_lazily(name: str) -> None:
    """A part of NumPy, which then loads when it is first used."""
    if f"numpy.{name}" not in sys.modules and (spec := find_spec(f"numpy.{name}")) and spec.loader:
        spec.loader = LazyLoader(spec.loader)
        sys.modules[spec.name] = module = module_from_spec(spec)
        spec.loader.exec_module(module)
        setattr(np, name, module)
