"""Peaks on a baseline: first those that are plain to see, then more one at a time where they help most.

The count is the one of least −2·ln L + (k·ln n + 10) for each peak of k parameters. L is the likelihood of the
residuals as noise that may be correlated, and may grow with the signal, so that neither is taken for a peak.
The penalty is larger in a short record.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache, reduce

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from core.arrays import Floats
from core.records import Record, replace
from core.solver.nonlinear.batch import Batch
from core.solver.nonlinear.condensed import condensed, spacing
from core.solver.nonlinear.constraints import Constraints
from core.solver.nonlinear.descent import descend
from core.solver.nonlinear.extremes import readings
from core.solver.nonlinear.function import Function
from core.solver.nonlinear.numbering import numbered
from core.solver.nonlinear.outcome import Outcome
from core.solver.nonlinear.search import MANY_POINTS, finish
from core.solver.nonlinear.spikes import without_lone_spikes
from core.solver.robust.noise_floor import rounding_noise
from core.solver.sample import Sample
from core.solver.triangle import upper_triangle

MOST_PEAKS = 20
HEIGHT, CENTER, WIDTH = range(3)  # the first parameters of each peak; any other is a share, from 0 to 1

_FEW_POINTS = 700
_SEARCH_ALLOWANCE = 10.0  # beyond the usual penalty, since the best of all places and widths is taken
_PATIENCE = 3  # peaks added past the best count
_LARGE_GAIN = 0.8  # a peak that leaves less than this share of the SSE is not counted against the patience
_PLAINLY_CLOSER = 0.25  # of the SSE: a start that leaves less is followed up, whatever its criterion
_ABSORBED = 3.0  # points of correlated noise for each parameter, against one of plain noise
_MOST_ABSORBED = 1.5  # what that can take from −2·ln L, for each point
_MOST_LAGS = 8
_SHARES_OF_THE_GAP = 0.15, 0.6  # to the nearest other place: widths that suit peaks far apart, and close together
_ALIKE = 0.2  # of a peak's width; shapes whose centres and widths are this close correlate by about 0.97 or more


class _Fit(Record, eq=False):
    baseline: Floats
    peaks: Floats  # a row for each
    sse: float = math.inf

    @property
    def values(self) -> Floats:
        return np.concatenate([self.baseline, self.peaks.ravel()])

    @property
    def cancels(self) -> bool:
        """A peak and a dip of nearly one shape can grow without limit, and only their difference fits anything."""
        heights, centres, widths = self.peaks[:, [HEIGHT, CENTER, WIDTH]].T
        apart = np.hypot(np.subtract.outer(centres, centres), np.subtract.outer(widths, widths))
        return bool(((apart < _ALIKE * widths) & (np.outer(heights, heights) < 0)).any())


@np.errstate(all="ignore")
def search_peaks(
    function_of: Callable[[int], Function],
    sample: Sample,
    count: int | None,
    constraints: Constraints,
    places: Sequence[float] = (),
    robust: bool = False,
    numbered_at: Sequence[float] = (),
) -> tuple[int, dict[str, tuple[float, float]], Outcome]:
    """`function_of` gives the model with so many peaks: the baseline's parameters first, and then each peak's.

    With no `count` they are counted. A peak starts at each of `places`, and there are never fewer peaks than those.
    Neither counting nor a `robust` fit takes a lone spike for a peak.
    A held peak is the one that was at its place in `numbered_at`.
    Returns the count, the bounds that were kept to, and the fit.
    """
    ordered = sample.subset(MANY_POINTS)
    # In a subset, a narrow peak can look like a spike.
    if robust or (count is None and not len(places) and sample.count <= MANY_POINTS):
        ordered = without_lone_spikes(ordered)
    search = _Search(cache(function_of), ordered, constraints)
    fit = search.placed(places[: MOST_PEAKS if count is None else count])
    named, counted = {*constraints.fixed, *constraints.bounds, *constraints.starts}, []
    if count is None:
        # Where the peaks have no places, to name one says that there are so many.
        enough = (k for k in range(MOST_PEAKS + 1) if named <= set(search.function_of(k).parameters))
        needed = 0 if len(numbered_at) else next(enough, 0)
        starts = [fit] if len(places) else [fit, *search.read(search.most)]
        # A reading that misses one of many peaks scores no better than none, which passes them all off as noise.
        likeliest = min(starts, key=search.criterion)
        starts = [each for each in starts if each is likeliest or each.sse < _PLAINLY_CLOSER * likeliest.sse]
        fits = [search.counted(start, max(len(fit.peaks), needed)) for start in starts]
        counted = [min(fits, key=search.criterion)]
        count = len(counted[0].peaks)
    # Counting does not go by the SSE, so the least SSE for that count is sought as if it had been given.
    starts = [fit] if len(places) else [fit, *search.read(count)]
    fit = min([search.completed(starts, count), *counted], key=lambda each: each.sse)
    held = [index for index in range(len(numbered_at)) if named.intersection(search.names_of(index))]
    moved = [index for index in held if search.names_of(index)[CENTER] in named]
    fit = replace(fit, peaks=fit.peaks[numbered(fit.peaks[:, CENTER], numbered_at, held, moved)])
    function = search.function_of(len(fit.peaks))
    bounds = search.bounds(len(fit.peaks))
    limits = constraints.within(bounds)
    started = [constraints.starts.get(name, value) for name, value in zip(function.parameters, fit.values, strict=True)]
    candidates = np.array([fit.values, started] if constraints.starts else [fit.values])
    return len(fit.peaks), bounds, finish(function, sample, limits, limits.region(function).clipped(candidates))


class _Search:
    def __init__(self, function_of: Callable[[int], Function], ordered: Sample, constraints: Constraints) -> None:
        self.function_of, self.ordered = function_of, ordered
        self.few = condensed(self.ordered, _FEW_POINTS, averaged=True)
        baseline = function_of(0).parameters
        self.size = len(function_of(1).parameters) - len(baseline)
        self._fixed = {name: value for name, value in constraints.fixed.items() if name in baseline}
        self._low, self._high = self.ordered.ranges[0]
        self._rounding = rounding_noise(ordered)
        self._gap = spacing(self.ordered.x[0])
        # Two points for each parameter, or the noise cannot be judged.
        self.most = min(MOST_PEAKS + _PATIENCE, (len(np.unique(self.ordered.x[0])) // 2 - len(baseline)) // self.size)
        self.empty = self._descended(_Fit(np.zeros(len(baseline)), np.empty((0, self.size))), self.ordered, 5)
        self._shapes, self._templates = self._bank()

    def bounds(self, count: int) -> dict[str, tuple[float, float]]:
        """A peak is no narrower than the points can show, and is centred near them."""
        span = max(self._high - self._low, self._gap)
        own = [None, (self._low - span / 4, self._high + span / 4), (self._gap, 4 * span), (0.0, 1.0)][: self.size]
        names = self.function_of(count).parameters[len(self.function_of(0).parameters) :]
        return {name: ends for name, ends in zip(names, own * count, strict=True) if ends}

    def names_of(self, index: int) -> Sequence[str]:
        """The parameters of one peak."""
        return self.function_of(index + 1).parameters[-self.size :]

    def placed(self, places: Sequence[float]) -> _Fit:
        """The better of one peak after another, where the first may spread over its neighbours, and all at once."""
        fits = [reduce(self.with_another, places, self.empty)]
        for share in _SHARES_OF_THE_GAP if len(places) > 1 else ():
            gaps = np.sort(np.abs(np.subtract.outer(places, places)))[:, 1]
            peaks = np.array(
                [[1, place, share * gap, 0.5][: self.size] for place, gap in zip(places, gaps, strict=True)]
            )
            fits.append(self._settled(replace(self.empty, peaks=peaks)))
        return min(fits, key=lambda each: (each.cancels, each.sse))

    def with_another(self, fit: _Fit, place: float | None = None) -> _Fit:
        """The best of: a new peak where it would take most from the SSE, or an old one split in two."""
        starts = self._additions(fit, place) + (self._splits(fit) if place is None else [])
        best = min((self._descended(start, self.few, 8) for start in starts), key=lambda each: each.sse)
        return self._settled(best)

    def with_one_fewer(self, fit: _Fit) -> Iterator[_Fit]:
        """Without each of the few peaks that the others can best stand in for, the likeliest first."""
        starts = [replace(fit, peaks=np.delete(fit.peaks, index, axis=0)) for index in range(len(fit.peaks))]
        batch = self._batch(len(fit.peaks) - 1)
        values, scores = batch.descended(np.array([start.values for start in starts]), 3)
        return (self._settled(self._fit(values[index])) for index in np.argsort(scores, kind="stable")[:3])

    def read(self, most: int) -> list[_Fit]:
        """Fits that start from all the peaks that are plain to see. One at a time, a wide peak may cover several."""
        fits, y = [], self.few.y - self.function_of(0)(self.few.x, self.empty.values)
        for peaks in readings(self.few.x[0], y) if most > 0 else ():
            shares = np.full((len(peaks), self.size - peaks.shape[1]), 0.5)
            fits.append(self._descended(replace(self.empty, peaks=np.hstack([peaks, shares])[:most]), self.few, 12))
        return [self._settled(fit) for fit in sorted(fits, key=lambda fit: self.criterion(fit, self.few))[:1]]

    def filled(self, fit: _Fit, count: int) -> _Fit:
        while len(fit.peaks) < count:
            fit = self.with_another(fit)
        return fit

    def completed(self, starts: Sequence[_Fit], count: int) -> _Fit:
        fit = min((self.filled(start, count) for start in starts), key=lambda each: each.sse)
        return self.exchanged(fit) if len(starts[0].peaks) < count else fit

    def exchanged(self, fit: _Fit) -> _Fit:
        """An early choice may have been wrong: one more peak, and then one fewer, undoes it."""
        for _ in range(len(fit.peaks)):
            other = min(self.with_one_fewer(self.with_another(fit)), key=lambda each: each.sse)
            if other.sse > fit.sse * (1 - 1e-4):
                break
            fit = other
        return fit

    def counted(self, fit: _Fit, least: int) -> _Fit:
        fit = self.filled(fit, least)
        best, lowest, fruitless = fit, self.criterion(fit), 0
        while len(fit.peaks) < self.most and fruitless < _PATIENCE:
            before, fit = fit.sse, self.with_another(fit)
            if (criterion := self.criterion(fit)) < lowest:
                best, lowest, fruitless = fit, criterion, 0
            elif fit.sse > _LARGE_GAIN * before:
                # A peak that would not pass even in plain noise ends the search.
                plain = len(self.ordered) * math.log(max(before / (fit.sse or math.inf), 1)) > self._penalty
                fruitless += 1 if plain else _PATIENCE
        while len(best.peaks) > least:
            criterion, fewer = self._pruned(best, lowest)
            if criterion >= lowest and len(best.peaks) <= MOST_PEAKS and not best.cancels:
                break
            best, lowest = fewer, criterion
        return self.exchanged(best) if len(best.peaks) == MOST_PEAKS else best

    def _pruned(self, fit: _Fit, bar: float) -> tuple[float, _Fit]:
        """The first fit of one peak fewer whose criterion is under the bar, or else the best."""
        tried = []
        for fewer in self.with_one_fewer(fit):
            tried.append((self.criterion(fewer), fewer))
            if tried[-1][0] < bar:
                break
        return min(tried, key=lambda each: each[0])

    @property
    def _penalty(self) -> float:
        return self.size * math.log(len(self.ordered)) + _SEARCH_ALLOWANCE

    def criterion(self, fit: _Fit, points: Sample | None = None) -> float:
        points = points or self.ordered
        curve = self.function_of(len(fit.peaks))(points.x, fit.values)
        unit = float(np.abs(points.y * np.sqrt(points.w)).max()) or 1.0
        penalty = self._penalty * len(fit.peaks)
        # In a short record, peaks can absorb so much of correlated noise that the rest looks smaller than it is.
        plain, correlated = (penalty / max(1 - each * len(fit.values) / len(points), 0.25) for each in (1, _ABSORBED))
        residuals = (points.y - curve) * np.sqrt(points.w) / unit
        return _deviance(residuals, curve, self._rounding / unit) + min(
            correlated, plain + _MOST_ABSORBED * len(points)
        )

    def _bank(self) -> tuple[Floats, Floats]:
        """Peaks of height 1 at all places and widths, and their weighted values."""
        x, rows = self.few.x[0], []
        ranks, half_window = np.arange(len(x)), 1.0
        while half_window < max(len(x) / 2, 2):
            middles = np.arange(0, len(x) - 0.5, max(half_window * 0.7, 1))
            before, centres, after = (np.interp(middles + shift, ranks, x) for shift in (-half_window, 0, half_window))
            rows += [[1, c, max(w, self._gap), 0.5][: self.size] for c, w in zip(centres, after - before, strict=True)]
            half_window *= 1.8
        shapes = np.array(rows)
        values = np.hstack([np.zeros((len(shapes), len(self.empty.baseline))), shapes])
        parts = np.array_split(values, 1 + len(values) // 64)
        return shapes, np.vstack([self.function_of(1)(self.few.x, part) * np.sqrt(self.few.w) for part in parts])

    def _additions(self, fit: _Fit, place: float | None) -> list[_Fit]:
        """The peaks of the bank that best match the residuals, with the other peaks free to move."""
        curve, jacobian = self.function_of(len(fit.peaks)).linearised(self.few.x, fit.values)
        root = np.sqrt(self.few.w)
        basis = np.linalg.qr((jacobian * root).T)[0]
        residuals = (self.few.y - curve) * root
        matches = self._templates @ (residuals - basis @ (residuals @ basis))
        lengths = np.einsum("ij,ij->i", self._templates, self._templates)
        gains = np.nan_to_num(matches**2 / (1.001 * lengths - np.square(self._templates @ basis).sum(axis=1)))
        centres, widths = self._shapes[:, CENTER], self._shapes[:, WIDTH]
        if place is not None:
            distances = np.abs(centres - place) / widths
            gains = np.where(distances <= max(0.25, distances.min()), gains, -1)
        # The best peak and the best dip, since a wide dip beside a peak can match as well as the peak itself.
        best = int(np.argmax(gains))
        opposite = int(np.argmax(np.where(matches * matches[best] < 0, gains, -1)))
        chosen = [best, opposite] if gains[opposite] > 0.3 * gains[best] and opposite != best else [best]
        return [replace(fit, peaks=np.vstack([fit.peaks, self._shapes[index]])) for index in chosen]

    def _splits(self, fit: _Fit) -> list[_Fit]:
        """Of the two peaks that lie under the largest residuals."""
        squares = self.few.w * (self.few.y - self.function_of(len(fit.peaks))(self.few.x, fit.values)) ** 2
        under = np.abs(self.few.x[0] - fit.peaks[:, [CENTER]]) < fit.peaks[:, [WIDTH]]
        excess = under @ (squares - np.median(squares)) / np.sqrt(under.sum(axis=1) + 1)
        splits = []
        for index in np.argsort(-excess, kind="stable")[:2]:
            halves = np.tile(fit.peaks[index], (2, 1))
            halves[:, CENTER] += halves[:, WIDTH] * [-0.22, 0.22]
            halves[:, WIDTH] *= 0.7
            splits.append(replace(fit, peaks=np.vstack([np.delete(fit.peaks, index, axis=0), halves])))
        return splits

    def _settled(self, fit: _Fit) -> _Fit:
        fit = self._descended(fit, self.few, 25)
        return fit if self.few is self.ordered else self._descended(fit, self.ordered, 6)

    def _descended(self, fit: _Fit, points: Sample, steps: int) -> _Fit:
        count, start = len(fit.peaks), fit.values
        if points is self.few:
            batch = self._batch(count)
            start = batch.scored(batch.region.clipped(start[None])).values[0]
        found = descend(self.function_of(count), points, start, self._constraints(count), steps, 0.05)
        return self._fit(found.values, found.sse)

    def _fit(self, values: Floats, sse: float = math.inf) -> _Fit:
        terms = len(self.function_of(0).parameters)
        return _Fit(values[:terms], values[terms:].reshape(-1, self.size), sse)

    def _constraints(self, count: int) -> Constraints:
        return Constraints(self._fixed, self.bounds(count))

    def _batch(self, count: int) -> Batch:
        function = self.function_of(count)
        return Batch(function, self.few, self._constraints(count).region(function))


def _deviance(residuals: Floats, curve: Floats, rounding: float) -> float:
    """−2·ln L, for the best autoregression and the best variance that is a + b·signal or a + b·signal².

    The noise has the SD of `rounding` at least, though a quiet baseline may read the same throughout.
    """
    count = len(residuals)
    signal = (curve - curve.min()) / (np.ptp(curve) or 1)
    variances = np.array([np.ones(count), *(1 + b * signal**power for power in (1, 2) for b in 4.0 ** np.arange(7))])
    lags = min(_MOST_LAGS, count // 20)
    floor = count * (1e-18 + rounding**2)  # exact data leave only rounding, which no peak explains

    def deviance(variance: Floats) -> float:
        lagged = sliding_window_view(np.pad(residuals / np.sqrt(variance), (lags, 0)), lags + 1)
        # With the nearest lag first, the triangle's last column gives what each order leaves unexplained.
        column = upper_triangle(np.hstack([lagged[:, -2::-1][:, :lags], lagged[:, -1:]]))[:, -1]
        left = np.cumsum(column[::-1] ** 2)[::-1]
        penalties = np.arange(lags + 1) * math.log(count)
        return float((count * np.log(left + floor) + penalties).min() + np.log(variance).sum())

    plain = count * np.log((residuals**2 / variances).sum(axis=1) + floor) + np.log(variances).sum(axis=1)
    return min(deviance(variances[0]), deviance(variances[np.argmin(plain)]) + math.log(count))
