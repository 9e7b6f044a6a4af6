"""The period of a Fourier series: candidates from a periodogram, judged and refined by real fits."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from core.arrays import Floats
from core.document.settings import Fit
from core.fitting.bases import Fourier, Polynomial, Span, spans_of
from core.solver.problem import Problem
from core.solver.robust.noise_floor import spread
from core.solver.sample import Sample
from core.solver.search import descend, rounded
from core.solver.triangle import reduce

_MOST_CYCLES = 2**19


@dataclass(frozen=True)
class Period:
    value: float
    estimated: bool = True  # False where it was merely chosen, and so has no error
    rivals: tuple[float, ...] = ()
    note: str = ""


class _Candidate(NamedTuple):
    cycles: float  # over the range of x
    gain: float  # the log-likelihood by which it beats the trend alone

    @property
    def merit(self) -> float:
        # There are more fast periods than slow ones to be lucky with. This also picks the slowest alias.
        return self.gain - 2 * math.log(max(self.cycles, 1))


@dataclass(frozen=True)
class _Search:
    sample: Sample
    span: Span
    trend: int
    harmonics: int
    fastest: float

    @property
    def slowest(self) -> float:
        return 0.2 if self.harmonics == 1 else 0.5

    @cached_property
    def trend_sse(self) -> float:
        return _detrended(self.sample, self.span, self.trend)[1] or math.inf

    def settle(self, cycles: float, steps: int, waves: int = 0, tolerance: float = 1e-8) -> _Candidate:
        """The nearest best number of cycles."""
        # Harmonics too fast for the sampling fold back onto slow tones, and would let a false period claim them.
        waves = waves or max(min(self.harmonics, int(self.fastest / cycles)), 1)
        across = 2 * self.span.half
        period, sse = descend(
            lambda p: Fourier((self.span,), waves, p, self.trend, searched=steps > 1),
            self.sample, across / cycles, across / cycles / max(4 * cycles * waves, 4),
            (across / self.fastest, across / self.slowest), steps, tolerance,
        )  # fmt: skip
        dof = self.sample.count - self.trend - 2 * self.harmonics - 2
        return _Candidate(across / period, -dof / 2 * math.log(max(sse / self.trend_sse, 1e-22)))

    def ranked(self, peaks: list[float]) -> list[_Candidate]:
        """The periods that the periodogram's peaks lead to, the best first."""
        tones = [self.settle(cycles, 3, waves=1).cycles for cycles in peaks]
        # The strongest tone may be a harmonic of the fundamental.
        starts = [tone / k for tone in tones for k in range(1, min(self.harmonics, 4) + 1)] + [0.5, 0.75, 1, 1.5, 2]
        rough = _by_merit(self.settle(cycles, 1) for cycles in starts if self.slowest <= cycles <= self.fastest)
        ranked = _by_merit(self.settle(each.cycles, 12) for each in _apart(rough)[:6])
        best, idle = ranked[0], self.harmonics + 3 * math.sqrt(self.harmonics) + 3
        # Twice the true period fits as well, with every second harmonic idle.
        for k in range(min(self.harmonics, int(self.fastest / best.cycles)), 1, -1):
            shorter = self.settle(best.cycles * k, 12)
            if shorter.gain > max(best.gain - idle, best.gain / 2):
                return _apart([shorter, *ranked])
        return _apart(ranked)


def find_period(sample: Sample, fit: Fit) -> Period:
    span = spans_of(sample)[0]
    across = 2 * span.half
    smooth = Period(
        rounded(2 * across, 12),
        estimated=False,
        note="No repeating pattern stands out, so the period is twice the range of x, which gives a smooth curve.",
    )
    distinct, fastest = _resolvable_cycles(sample, across)
    harmonics = min(fit.harmonics, max((distinct - fit.trend - 5) // 2, 1))
    if distinct < fit.trend + 5 or sample.y_range[0] == sample.y_range[1]:
        return smooth
    trend, tame = _tamer(sample, span, max(fit.trend, 2 * (distinct > 20)), reach=1.2 if fit.robust else 2.5)
    peaks, strength = _peaks(sample, span, lambda block: tame(block).y - trend(block), fastest)
    # A strong signal shows in a few thousand points. Only the last steps need them all.
    few = tame(sample.subset(int(np.clip(300 / strength, 2000, 100_000))))
    search = _Search(few, span, fit.trend, harmonics, fastest)
    if search.trend_sse * 1e26 < few.w @ few.y**2 or search.trend_sse == math.inf:
        return smooth
    best, *others = search.ranked(peaks)
    chance = harmonics + math.sqrt(harmonics) + 2
    others = [each for each in others if each.cycles > 1 and each.merit > max(best.merit / 10, chance)]
    others = [c for c in others if not any(abs(c.cycles * k - best.cycles) < 0.3 for k in range(2, harmonics + 1))]
    rivals = tuple(rounded(across / each.cycles, 6) for each in others[:4])
    if best.merit < chance or best.cycles < search.slowest * 1.001:
        return replace(smooth, rivals=rivals)

    steps, tolerance = (12, 1e-8) if few.count == sample.count else (4, 0.02)
    last = replace(search, sample=sample).settle(best.cycles, steps, harmonics, tolerance)
    # Least squares has the last word, unless wild points drown the signal.
    cycles = last.cycles if last.merit > min(2 * chance, best.merit / 2) else best.cycles
    note = ""
    if best.merit < 2 * chance:
        note = "The pattern is faint, so this period may be chance."
    elif cycles < 1:
        note = "The data cover less than one period, so the period is poorly known."
    elif cycles > fastest * 0.999:
        note = "The period is at the end of its range: the shortest that these x can show."
    elif others and others[0].merit > best.merit - 3:
        note = f"A period of {rivals[0]:.6g} fits about as well."
    return Period(rounded(across / cycles, 12), True, rivals, note)


def _by_merit(candidates: Iterable[_Candidate]) -> list[_Candidate]:
    return sorted(candidates, key=lambda each: -each.merit)


def _apart(candidates: list[_Candidate]) -> list[_Candidate]:
    """The candidates less any that repeat an earlier one."""
    kept: list[_Candidate] = []
    for candidate in candidates:
        if all(abs(candidate.cycles - other.cycles) > 0.1 for other in kept):
            kept.append(candidate)
    return kept


def _resolvable_cycles(sample: Sample, across: float) -> tuple[int, float]:
    """The number of distinct x, and the most cycles over their range that they can tell from fewer."""
    gaps = np.diff(np.sort(sample.used().x[0]))
    gaps = gaps[gaps > across * 1e-12]
    if not gaps.size:
        return 1, 1.0
    some = gaps[:: len(gaps) // 5000 + 1]
    steps = some / some.min()
    # On a lattice nothing beyond its Nyquist frequency can be seen. Uneven times see further.
    on_lattice = np.abs(steps - np.rint(steps)).max() < 0.15
    uneven = max(across / np.median(some) / 2, 2 * len(gaps), min(10 * len(gaps), 1000))
    lattice = across / float(np.median(some / np.rint(steps))) / 2
    return len(gaps) + 1, min(lattice if on_lattice else np.inf, float(uneven), _MOST_CYCLES)


def _detrended(sample: Sample, span: Span, degree: int) -> tuple[Floats, float]:
    basis = Polynomial((span,), degree)
    solution = Problem(basis, reduce(basis, sample).triangle, Fit()).solve(0)
    return solution.coefficients, solution.sse


def _tamer(
    sample: Sample, span: Span, degree: int, reach: float
) -> tuple[Callable[[Sample], Floats], Callable[[Sample], Sample]]:
    """A trend, and a way to pull wild points in to it, so that they do not spread power over every frequency.

    A point is wild beyond `reach` times the distance that three quarters of them keep within.
    """
    basis, few = Polynomial((span,), degree), sample.subset(20_000)
    middle, far = np.median(few.y), 10 * spread(few.y) or np.inf
    y = np.clip(few.y, middle - far, middle + far)
    for _ in range(3):
        coefficients = _detrended(replace(few, y=y), span, degree)[0]
        level = basis.design(few.x) @ coefficients
        limit = reach * np.quantile(np.abs(few.y - level), 0.75, method="lower") or np.inf
        y = np.clip(few.y, level - limit, level + limit)

    def trend(points: Sample) -> Floats:
        return basis.design(points.x) @ coefficients

    def tame(points: Sample) -> Sample:
        level = trend(points)
        return replace(points, y=np.clip(points.y, level - limit, level + limit))

    return trend, tame


def _peaks(
    sample: Sample, span: Span, residuals: Callable[[Sample], Floats], fastest: float
) -> tuple[list[float], float]:
    """The strongest tones, in cycles over the range, and the share of the variance that the first explains."""
    padding = 8 if fastest < 20_000 else 2
    length = 2 ** math.ceil(math.log2(fastest * padding * (8 if fastest < 20_000 else 4)))
    series, weight, squares = np.zeros(length // padding + 1), 0.0, 0.0
    for block in sample.used_blocks():
        residual = residuals(block)
        cells = np.rint((span.unit(block.x[0]) + 1) * (length / padding / 2)).astype(np.intp)
        np.add.at(series, cells, block.w * residual)
        weight, squares = weight + block.w.sum(), squares + float(block.w @ residual**2)
    series = (series / (math.sqrt(weight * squares) or 1)).astype(np.float32)
    power = 2 * np.abs(np.fft.rfft(series, length)[: int(fastest * padding) + 2]) ** 2
    tops = np.flatnonzero((power[1:-1] >= power[:-2]) & (power[1:-1] > power[2:]) & (power[1:-1] > power.max() / 20))
    strongest = tops[np.argsort(-power[tops + 1], kind="stable")[: 24 if sample.count < 100 else 8]] + 1
    return np.clip(strongest / padding, 0.5, fastest).tolist(), max(float(power.max()), 1e-9)
