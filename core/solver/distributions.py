"""Tail probabilities and quantiles."""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from core.special_functions import special


def load() -> None:
    special()


def is_loaded() -> bool:
    """Whether a probability can be had with no pause for the import."""
    return special.cache_info().currsize > 0


@lru_cache(maxsize=64)
def quantile(level: float, dof: float) -> float:
    """The half-width, in standard errors, of an interval. Infinite dof give the normal's."""
    return float(special().stdtrit(dof, (1 + level) / 2)) if dof > 0 else math.nan


def two_sided(t: Any, dof: Any) -> Any:
    return 2 * special().stdtr(dof, -np.abs(t))


def chi2_tail(chi2: float, dof: float) -> float:
    return float(special().chdtrc(dof, chi2)) if dof > 0 else math.nan


def f_tail(f: float, extra: float, dof: float) -> float:
    return float(special().fdtrc(extra, dof, f))


def normal_quantiles(shares: Any) -> Any:
    return special().ndtri(shares)
