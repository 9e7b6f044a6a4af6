"""Points at one x: their mean and spread, and the lack-of-fit test that they allow."""

import math
from typing import NamedTuple

import numpy as np

from core.arrays import EPSILON, Floats, Rows
from core.fitting.estimate import NO_DOF
from core.fitting.pipeline import refit
from core.fitting.result import Result
from core.records import Record
from core.solver import distributions
from core.solver.binning import tied_rows
from core.solver.sample import Sample


class Replicates(Record, eq=False):
    """An entry for each distinct x."""

    x: Floats
    mean: Floats  # weighted
    count: Rows
    weight: Floats
    squares: Floats  # Σ w·(y − mean)²

    @np.errstate(all="ignore")
    def bars(self, kind: str) -> Floats:
        """The "SD" or the "SEM". NaN for a single point."""
        variance = self.squares / np.where(self.count > 1, self.count - 1, np.nan) / self.weight
        return np.asarray(np.sqrt(variance * self.count if kind == "SD" else variance))


def replicates_of(sample: Sample) -> Replicates | None:
    """None if no x is repeated."""
    used = sample.used()
    x = used.x[0]
    if (x[1:] > x[:-1]).all() or np.diff(np.sort(x)).all():
        return None
    if len(used.x) > 1 or (x[1:] < x[:-1]).any():
        used = used[np.lexsort(used.x[::-1])]
    starts = np.flatnonzero(np.append(True, np.any([each[1:] != each[:-1] for each in used.x], axis=0)))
    count, weight = np.diff(starts, append=len(used)), np.add.reduceat(used.w, starts)
    shifted = used.y - np.repeat(used.y[starts], count)
    mean = np.add.reduceat(used.w * shifted, starts) / weight
    shifted -= np.repeat(mean, count)
    squares = np.add.reduceat(used.w * np.square(shifted, out=shifted), starts)
    return Replicates(used.x[0][starts], used.y[starts] + mean, count, weight, squares) if count.max() > 1 else None


class LackOfFit(NamedTuple):
    f: float
    df: tuple[float, float]
    p: float


@np.errstate(all="ignore")
def lack_of_fit(result: Result) -> LackOfFit | None:
    """The means' scatter about the curve, against the replicates' about their means."""
    if result.sample is None or result.robustness or result.fit.sigma_x:
        return None
    tied = result.sample[tied_rows(result.sample)]
    if (replicates := replicates_of(tied)) is None:
        return None
    if (noise := result.allowed_for).uneven and noise.level:
        return lack_of_fit(refit(result, noise.level.evened(result.sample)))
    pure, dof = float(replicates.squares.sum()), len(tied) - len(replicates.x)
    extra = result.count - dof - result.effective_parameters
    if extra < NO_DOF or not EPSILON * result.sse < pure < math.inf:
        return None
    f = max(result.sse - pure, 0) / extra / (pure / dof)
    return LackOfFit(f, (round(extra, 6), dof), distributions.f_tail(f, extra, dof))
