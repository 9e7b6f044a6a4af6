"""The period of a Fourier series: candidates from a periodogram, judged and refined by real fits."""

import math
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.document.settings import Fit
from core.fitting.automatic.search import descend, rounded
from core.fitting.bases import Fourier, Polynomial, Span, spans_of
from core.fitting.sample import Sample
from core.fitting.solver import Problem
from core.fitting.triangle import reduce

_MOST_CYCLES = 2**19


@dataclass(frozen=True)
class Period:
    value: float
    estimated: bool = True  # False where it was merely chosen, and so has no error
    rivals: tuple[float, ...] = ()
    note: str = ""


def find_period(sample: Sample, fit: Fit) -> Period:
    spans = spans_of(sample)
    across = 2 * spans[0].half
    smooth = Period(
        rounded(2 * across, 12),
        estimated=False,
        note="No repeating pattern stands out, so the period is twice the range of x, which gives a smooth curve.",
    )
    distinct, fastest = _resolvable_cycles(sample, across)
    harmonics = min(fit.harmonics, max((distinct - fit.trend - 5) // 2, 1))
    if distinct < fit.trend + 5 or sample.y_range[0] == sample.y_range[1]:
        return smooth
    peaks, strength = _peaks(sample, spans[0], max(fit.trend, 2 * (distinct > 20)), fastest)
    # A strong signal shows in a few thousand points. Only the last steps need them all.
    few = sample.subset(int(np.clip(300 / strength, 2000, 100_000)))
    slowest = 0.2 if harmonics == 1 else 0.5
    bounds = across / fastest, across / slowest
    freedom = few.count - fit.trend - 2 * harmonics - 2
    trend_only = _detrended(few, spans[0], fit.trend)[1]
    if trend_only <= 0:
        return smooth

    def settle(
        cycles: float, steps: int, waves: int = harmonics, on: Sample = few, tolerance: float = 1e-8
    ) -> tuple[float, float]:
        """The nearest best number of cycles, and the log-likelihood by which it beats the trend alone."""
        period, sse = descend(
            lambda p: Fourier(spans, waves, p, fit.trend, searched=steps > 1),
            on, across / cycles, across / cycles / max(4 * cycles * waves, 4), bounds, steps, tolerance,
        )  # fmt: skip
        return across / period, -freedom / 2 * math.log(max(sse / trend_only, 1e-22))

    def merit(candidate: tuple[float, float]) -> float:
        # There are more fast periods than slow ones to be lucky with. This also picks the slowest alias.
        return candidate[1] - 2 * math.log(max(candidate[0], 1))

    tones = [settle(cycles, 3, waves=1)[0] for cycles in peaks]
    # The strongest tone may be a harmonic of the fundamental.
    starts = [tone / k for tone in tones for k in range(1, min(harmonics, 4) + 1) if tone / k >= slowest]
    starts += [cycles for cycles in (0.5, 0.75, 1, 1.5, 2) if cycles <= fastest]
    rough = sorted((settle(cycles, 1) for cycles in starts), key=merit, reverse=True)
    ranked = sorted((settle(cycles, 12) for cycles, _ in _apart(rough)[:6]), key=merit, reverse=True)
    best = ranked[0]
    # Twice the true period fits as well, with every second harmonic idle.
    for k in range(harmonics, 1, -1):
        if best[0] * k <= fastest:
            shorter = settle(best[0] * k, 12)
            if shorter[1] > max(best[1] - harmonics - 3 * math.sqrt(harmonics) - 3, best[1] / 2):
                best = shorter
                break
    others = [c for c in _apart([best, *ranked])[1:] if c[0] > 1 and merit(c) > max(merit(best) / 10, harmonics + 3)]
    others = [c for c in others if not any(abs(c[0] * k - best[0]) < 0.3 for k in range(2, harmonics + 1))][:4]
    rivals = tuple(rounded(across / cycles, 6) for cycles, _ in others)
    if merit(best) < harmonics + 2 or best[0] < slowest * 1.001:
        return Period(smooth.value, False, rivals, smooth.note)
    cycles = best[0] if few.count == sample.count else settle(best[0], 4, on=sample, tolerance=0.02)[0]
    note = ""
    if cycles < 1:
        note = "The data cover less than one period, so the period is poorly known."
    elif cycles > fastest * 0.999:
        note = "The period is at the end of its range: the shortest that these x can show."
    elif others and merit(others[0]) > merit(best) - 3:
        note = f"A period of {rivals[0]:.6g} fits about as well."
    return Period(rounded(across / cycles, 12), True, rivals, note)


def _apart(candidates: list[tuple[float, float]]) -> list[tuple[float, float]]:
    """The candidates less any that repeat an earlier one."""
    kept: list[tuple[float, float]] = []
    for candidate in candidates:
        if all(abs(candidate[0] - other[0]) > 0.1 for other in kept):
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


def _peaks(sample: Sample, span: Span, degree: int, fastest: float) -> tuple[list[float], float]:
    """The strongest tones, in cycles over the range, and the share of the variance that the first explains."""
    trend, few = Polynomial((span,), degree), sample.subset(20_000)
    coefficients = _detrended(few, span, degree)[0]
    # Clipped, so that one wild point does not spread its power over every frequency.
    limit = 3 * np.quantile(np.abs(few.y - trend.design(few.x) @ coefficients), 0.9) or np.inf
    padding = 8 if fastest < 20_000 else 2
    length = 2 ** math.ceil(math.log2(fastest * padding * (8 if fastest < 20_000 else 4)))
    series, weight, squares = np.zeros(length // padding + 1), 0.0, 0.0
    for block in sample.used_blocks():
        residual = np.clip(block.y - trend.design(block.x) @ coefficients, -limit, limit)
        cells = np.rint((span.unit(block.x[0]) + 1) * (length / padding / 2)).astype(np.intp)
        np.add.at(series, cells, block.w * residual)
        weight, squares = weight + block.w.sum(), squares + block.w @ residual**2
    series = (series / (math.sqrt(weight * squares) or 1)).astype(np.float32)
    power = 2 * np.abs(np.fft.rfft(series, length)[: int(fastest * padding) + 2]) ** 2
    tops = np.flatnonzero((power[1:-1] >= power[:-2]) & (power[1:-1] > power[2:]) & (power[1:-1] > power.max() / 20))
    strongest = tops[np.argsort(-power[tops + 1], kind="stable")[: 24 if sample.count < 100 else 8]] + 1
    return np.clip(strongest / padding, 0.5, fastest).tolist(), max(float(power.max()), 1e-9)
