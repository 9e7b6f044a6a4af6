"""A number that a fit gives, with its uncertainty."""

import math
from collections.abc import Callable
from typing import NamedTuple

from core.solver import distributions

Interval = tuple[float, float]  # an open end is infinite, and an unknown one NaN


class Parameter(NamedTuple):
    name: str  # as scripts know it
    label: str  # as people read it
    value: float
    error: float = math.nan
    unit: str = ""
    meaning: str = ""
    fixed: bool = False  # given, and not estimated
    tested: bool = False  # whether it makes sense to ask if it is 0
    dof: float = math.nan  # of its error
    level: float = math.nan  # of its interval
    profile: Callable[[], Interval] | None = None  # where the interval is not simply a multiple of the error
    shared: bool = False  # one value for all series

    @property
    def interval(self) -> Interval:
        if self.profile:
            return self.profile()
        half_width = distributions.quantile(self.level, self.dof) * self.error
        return self.value - half_width, self.value + half_width

    @property
    def p_value(self) -> float:
        """The chance of an estimate this far from 0, were the true value 0."""
        if not self.tested or not (self.error or self.value):
            return math.nan
        return float(distributions.two_sided(self.value / self.error if self.error else math.inf, self.dof))
