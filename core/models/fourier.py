"""A Fourier series over a polynomial trend, and the search for its period."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Annotated, Any, NamedTuple, Self

import numpy as np

from core.arrays import Floats
from core.errors import Refusal
from core.formatting import counted, short
from core.formula.equation import Equation, Fitted, times, total
from core.formula.tree import Apply, Node
from core.models.model import Components, Data, Found, Model, ModelBasis
from core.models.polynomial import MAX_DEGREE, Powers
from core.models.settings import Count, Extent, Length
from core.records import Record, replace
from core.solver.basis import Span
from core.solver.binning import order_along_x
from core.solver.curve import Curve
from core.solver.noise.likelihood import CLEAR
from core.solver.parameter import Parameter
from core.solver.periodogram import WinsorisedTrend, resolvable_cycles, strongest_tones
from core.solver.problem import least_squares
from core.solver.sample import Inputs, Sample
from core.solver.search import Linearised, TrialFit, gauss_newton, linearised, rounded

MAX_HARMONICS = 100
_MOST_KNOTS = 200_000  # bounds the work of finding roots and of the curvature penalty
_FAR_FOR_DIGITS = 100  # half-ranges between 0 and the data, beyond which a phase at 0 would need many more digits


class Fourier(Model):
    family = "fourier"
    label = "Fourier"
    description = "Any repeating shape, as a sum of waves over a trend."
    featured = True
    size_setting = "harmonics"
    removable_terms = True

    harmonics: Annotated[
        int,
        Count(
            "Harmonics", "How many multiples of the basic frequency there are.", "K", "number of harmonics",
            least=1, most=MAX_HARMONICS, slider_top=lambda _: 15,
        ),
    ] = 3  # fmt: skip
    period: Annotated[
        float | None,
        Length(
            "Period", "The length of one cycle, in the unit of x.", "P", rule="Search the data for the period.",
            slider_range=lambda extent: (extent.length / min(max(extent.points, 20), 1000), 4 * extent.length),
            digits=4,
        ),
    ] = None  # fmt: skip
    trend: Annotated[
        int | None,
        Count(
            "Trend degree", "The degree of the polynomial under the waves.", "D", "trend's degree",
            "The lowest that the data clearly call for.",
            least=0, most=MAX_DEGREE, slider_top=lambda _: 6,
        ),
    ] = None  # fmt: skip

    @property
    def title(self) -> str:
        trend = f", trend {self.trend}" if self.trend else ""
        period = f", P = {short(self.period, 5)}" if self.period else ""
        return f"Fourier, {counted(self.harmonics, 'harmonic')}{trend}{period}"

    def most_terms(self, inputs: int, points: int) -> int:
        return (_HIGHEST_TREND if self.trend is None else self.trend) + 1 + 2 * self.harmonics

    def search(self, data: Data) -> Found:
        if self.period is None:
            return _find_period(self, data)
        if self.trend is None:
            few = _in_order(data.sample.subset(_FEWEST_POINTS))
            return Found(replace(self, trend=_best_trend(few, _only_span(data), self.harmonics, self.period)))
        return Found(self)

    def newly_chosen(self, given: Collection[str]) -> Self:
        return replace(self, trend=0) if self.period and "period" in given and "trend" not in given else self

    def basis(self, data: Data) -> Waves:
        assert self.period is not None and self.trend is not None
        return Waves((_only_span(data),), self.harmonics, self.period, self.trend)

    def resized(self, size: int, resolved: Self) -> Self:
        return replace(resolved, harmonics=size)

    def sizes_to_compare(self, terms: int) -> Sequence[int]:
        return range(1, min(max(8, self.harmonics + 3), MAX_HARMONICS) + 1)

    def sizes_to_overlay(self, extent: Extent) -> Sequence[int]:
        return range(1, 6)

    def candidates(self, inputs: int, resolve: Callable[[Self], Self | None]) -> Iterator[Iterable[Model]]:
        if resolved := resolve(replace(self, harmonics=2)):
            yield [self.resized(size, resolved) for size in range(1, 11)]


def _only_span(data: Data) -> Span:
    if len(data.spans) > 1:
        raise Refusal("A Fourier series takes one input. Keep one x column, or choose another model.")
    return data.spans[0]


class Waves(ModelBasis, Record):
    """The working columns count their phases from the middle of the data, to keep their digits."""

    spans: tuple[Span, ...]
    harmonics: int
    period: float
    trend_degree: int
    estimated: bool = False  # adds the columns u·cos and u·sin, which span the derivative in the period
    origin: float = 0.0  # of the user's phases

    @cached_property
    def trend(self) -> Powers:
        return Powers(self.spans, self.trend_degree)

    @property
    def waves(self) -> slice:
        return slice(self.trend_degree + 1, self.terms)

    @property
    def terms(self) -> int:
        return self.trend_degree + 1 + 2 * self.harmonics

    @property
    def size(self) -> int:
        return self.terms + (2 * self.harmonics if self.estimated else 0)

    def fill(self, x: Inputs, out: Floats) -> None:
        self.trend.fill(x, out[: self.waves.start])
        turns = (x[0] - self.spans[0].middle) / self.period
        tangent = np.tan((turns - np.rint(turns)) * math.pi)  # of half the angle, which gives both in half the time
        waves, cos_plus_one = out[self.waves], 2 / (1 + tangent * tangent)
        cos, sin = np.subtract(cos_plus_one, 1, out=waves[0]), np.multiply(tangent, cos_plus_one, out=waves[1])
        for k in range(2, len(waves), 2):
            waves[k] = waves[k - 2] * cos - waves[k - 1] * sin
            waves[k + 1] = waves[k - 1] * cos + waves[k - 2] * sin
        if self.estimated:
            np.multiply(waves, self.spans[0].unit(x[0]), out=out[self.terms :])

    @property
    def _rates(self) -> Floats:
        """Each wave's angular frequency in u."""
        return np.repeat(np.arange(1.0, self.harmonics + 1), 2) * (math.tau * self.spans[0].half / self.period)

    def second_derivative(self, x: Floats) -> Floats:
        waves = self.design((x,)).T[self.waves]
        return np.vstack([self.trend.second_derivative(x), -(self._rates[:, None] ** 2) * waves])

    @cached_property
    def to_user(self) -> Floats:
        first, distance = self.waves.start, self.spans[0].middle - self.origin
        matrix = np.zeros((self.terms, self.size))
        matrix[:first, :first] = self.trend.to_user
        start = math.tau * math.remainder(distance, self.period) / self.period
        for k, at in enumerate(range(first, self.terms, 2), 1):
            cos, sin = math.cos(k * start), math.sin(k * start)
            matrix[at : at + 2, at : at + 2] = [[cos, -sin], [sin, cos]]
        if self.estimated:
            # A change of period that holds the phase in the middle turns the phase at the origin.
            matrix[:, self.terms :] = matrix[:, self.waves] * (-distance / self.spans[0].half)
        return matrix

    @property
    def from_scaled(self) -> Floats:
        # Turning a harmonic's phase does not change its length, so the working waves can be penalised as they are.
        matrix = np.eye(self.terms)
        matrix[: self.waves.start, : self.waves.start] = self.trend.from_scaled
        return matrix

    def scaled(self, working: Floats) -> Floats:
        return np.append(self.trend.scaled(working), self.to_user[self.waves] @ working)

    @property
    def term_sizes(self) -> Floats:
        return np.append(self.trend.term_sizes, np.ones(2 * self.harmonics))

    def user_design(self, x: Inputs) -> Floats:
        design = super().user_design(x)
        design[:, self.waves] = design[:, self.waves].round(12)  # sin 0 is 0, not 3e-15
        return design

    @property
    def knots(self) -> Floats:
        span = self.spans[0]
        turns = min(4 * self.harmonics * span.half / self.period, _MOST_KNOTS)
        return np.linspace(span.low, span.high, 2 * self.terms + 1 + int(turns))

    def sensitivity(self, coefficients: Floats) -> Floats | None:
        if not self.estimated or not coefficients[self.waves].any():
            return None
        return np.concatenate([np.zeros(self.terms), self._turned(coefficients)])

    def _turned(self, coefficients: Floats) -> Floats:
        """The coefficients of the waves that, times u, are the curve's derivative in the period."""
        cos, sin = coefficients[self.waves].reshape(-1, 2).T
        return np.asarray(np.stack([-sin, cos], axis=1).ravel() * self._rates / self.period)

    def stepped(self, fit: TrialFit, points: Sample) -> Linearised:
        """A quick fit of these waves, with its step in the period."""
        u, turned = self.spans[0].unit(points.x[0]), self._turned(fit.coefficients)
        return fit.linearised(lambda rows, block: u[rows] * (block[:, self.waves] @ turned))

    @property
    def drawing_step(self) -> float:
        return self.period / (16 + 6 * self.harmonics)  # the crests of a pure wave then sag by 1% at most

    @property
    def cycle(self) -> float:
        return self.period

    # In words

    @cached_property
    def as_written(self) -> Waves:
        """Whole periods come off a distant x. That keeps the coefficients, and frees them of the period's error."""
        span = self.spans[0]
        far = span.far_from_zero if self.estimated else abs(span.middle) > _FAR_FOR_DIGITS * span.half
        return replace(self, origin=span.middle - math.remainder(span.middle, self.period)) if far else self

    def names(self, symbols: Sequence[str]) -> list[str]:
        x = self._shifted(symbols[0])
        angles = [f"{2 * k}π{x}/P" for k in range(1, self.harmonics + 1)]
        return self.trend.names(symbols) + [f"{wave}({angle})" for angle in angles for wave in ("cos", "sin")]

    def dimensioned_terms(self, inputs: Sequence[Node]) -> Sequence[Node]:
        return [*self.trend.dimensioned_terms(inputs), *[1.0] * (2 * self.harmonics)]

    def _shifted(self, x: str) -> str:
        return f"({x} {'−' if self.origin > 0 else '+'} {short(abs(self.origin), _DIGITS)})" if self.origin else x

    def short_names(self) -> Mapping[int, str]:
        names = (f"{wave} {k}θ" for k in ["", *range(2, self.harmonics + 1)] for wave in ("cos", "sin"))
        return dict(enumerate(names, self.waves.start))

    def expression(self, equation: Equation, values: Floats, working: Floats) -> list[Node]:
        first, span, x = self.waves.start, self.spans[0], equation.inputs[0]
        orders = np.repeat(np.arange(1, self.harmonics + 1), 2).tolist()
        slope = math.tau / self.period * float(np.abs(values[first:]) @ orders)
        cycles = (abs(span.middle - self.origin) + span.half) / self.period
        period = equation.define("PTL", Fitted(self.period, slope * cycles))
        if self.origin:
            x = equation.define("tsz", total([x, -Fitted(self.origin, slope)]))
        terms = self.trend.expression(equation, values[:first], working[:first])
        for index, (k, value) in enumerate(zip(orders, values[first:].tolist(), strict=True)):
            angle = Apply("/", (times(times(2.0 * k, math.pi), x), period))
            terms.append(times(Fitted(value, 1.0), Apply("sin" if index % 2 else "cos", (angle,))))
        return terms

    def shape_parameters(self, curve: Curve) -> list[Parameter]:
        error, direction = math.nan, self.sensitivity(curve.coefficients)
        if direction is not None:
            lead = np.argmax(np.abs(direction))
            error = float(np.linalg.norm(curve.covariance_root[lead]) / abs(direction[lead]))
        meaning = "The length of one cycle, in the unit of x."
        return [Parameter("P", "period P", self.period, error, meaning=meaning, fixed=not self.estimated)]

    @np.errstate(all="ignore")
    def components(self, curve: Curve) -> Components:
        x = self._shifted("x")
        crest_is = "The x of this harmonic’s peak nearest the middle of the data."
        rows = []
        for k, at in enumerate(range(self.waves.start, self.terms, 2), 1):
            amplitude, phase = _polar(curve, self.to_user[at : at + 2])
            turn, turn_error = _polar(curve, np.eye(2, self.size, at))[1]
            radian = self.period / (k * math.tau)
            crest = self.spans[0].middle + turn * radian, turn_error * radian
            form = f"Harmonic {k} is amplitude · cos({2 * k}π{x}/P − phase), with the phase in radians."
            rows.append(
                [
                    Parameter("amplitude", f"amplitude {k}", *amplitude, meaning=form),
                    Parameter("phase", f"phase {k}", *phase, meaning=form),
                    Parameter("crest", f"peak {k} at", *crest, meaning=crest_is),
                ]
            )
        return Components("waves", "harmonic", ("amplitude", "phase (rad)", "peak at"), rows, f"θ = 2π{x}/P")


def _polar(curve: Curve, gradients: Floats) -> tuple[tuple[float, float], tuple[float, float]]:
    """The length and the angle of a pair of coefficients, each with its error."""
    a, b = gradients @ curve.coefficients
    length = np.hypot(a, b)
    radial, tangential = curve.errors_of(np.array([[a, b], [-b, a]]) / length @ gradients)
    return (float(length), float(radial)), (math.atan2(b, a), float(tangential / length))


# The period: candidates from a periodogram, refined by Gauss–Newton and ranked by likelihood.
# Frequencies are counted in cycles over the range of x.

_SPARE_POINTS = 5  # distinct x beyond the trend's degree: for the constant, one wave, the period and the noise
_CURVED_TREND_POINTS = 20  # with more, the periodogram takes out at least a cubic, which would pass for slow tones
_WINSOR_WIDTH, _ROBUST_WINSOR_WIDTH = 2.5, 1.2  # the first leaves normal noise all but untouched
_SIGNAL_POINTS = 300  # over the share of the variance that a tone explains: so many points show it clearly
_FEWEST_POINTS, _MOST_POINTS = 2000, 100_000
_SLOW_STARTS = (0.5, 0.75, 1, 1.5, 2)  # which the trend hides from the periodogram
_DEEPEST_SUBHARMONIC = 4
_FINALISTS, _RIVALS = 6, 4
_SAME_CYCLES = 0.1  # candidates closer than this are one
_AS_GOOD = 3  # in log-likelihood: odds of 20 to 1
_DIGITS = 12
_HIGHEST_TREND = 3  # that is found; a higher one would start to follow the waves
_SOUGHT_TREND = 2  # under which a period is sought, unless the strongest tone calls for more
_FEWEST_INDEPENDENT = 20  # points; the misfit of too few harmonics runs together, but is no drift
_POINTS_PER_TERM = 2  # distinct x, without which no further degree is tried
_PLAIN_SHARE, _PLAIN_CYCLES = 0.8, 1.8  # of the variance, explained over so many cycles: no drift repeats so well
_ONCE = 1.1  # cycles, up to which next to nothing has to repeat
# Each harmonic of up to so many cycles takes a bend out of a random walk, and gains about so much by it.
_SLOW_CYCLES, _DRIFT_GAIN = 10, 5.0
_ROUNDING = 1e-22  # of the trend's SSE; what is left below it does not count as a gain
_SETTLED = 1e-12  # of a stride, which leaves less than that: exact aliases then tie, and the slowest wins
_EXACT_TREND = 1e-26  # of the sum of y²
_FAINTEST_RIVAL = 1 / 10  # of the best merit


class _FoundPeriod(Found, eq=False):
    model: Fourier
    estimated: bool = True  # False where the period was merely chosen, and so has no error
    others: tuple[float, ...] = ()

    @property
    def rivals(self) -> Mapping[str, tuple[float, ...]]:
        return {"period": self.others}

    def details(self, shape_parameters: Sequence[Parameter]) -> dict[str, Any]:
        return {"period_se": shape_parameters[0].error, "rival_periods": self.others}

    def basis(self, data: Data) -> Waves:
        return replace(self.model.basis(data), estimated=self.estimated)


class _Candidate(NamedTuple):
    cycles: float
    gain: float  # the log-likelihood by which it beats the trend alone
    plain_gain: float  # the same, were the noise independent
    sse: float

    @property
    def merit(self) -> float:
        # There are more fast periods than slow ones to be lucky with. This also picks the slowest alias.
        return self.gain - 2 * math.log(max(self.cycles, 1))


class _Search(Record):
    sample: Sample
    span: Span
    trend: int
    harmonics: int
    fastest: float
    final: bool = False  # of all the points, exactly. Otherwise they rise in x, so that the noise's correlation shows.

    @property
    def slowest(self) -> float:
        """Several harmonics of a slower wave would only imitate a polynomial."""
        return 0.2 if self.harmonics == 1 else 0.5

    @property
    def idle_gain(self) -> float:
        """Twice the true period fits as well. Its idle harmonics gain no more than this, but for once in a hundred."""
        return self.harmonics + 3 * math.sqrt(self.harmonics) + 3

    @cached_property
    def trend_sse(self) -> float:
        return least_squares(Powers((self.span,), self.trend), self.sample).sse or math.inf

    @cached_property
    def trend_correlation(self) -> float:
        return _misfit(TrialFit(Powers((self.span,), self.trend), self.sample)).correlation

    def refine(self, cycles: float, steps: int = 12, harmonics: int = 0, tolerance: float = _SETTLED) -> _Candidate:
        """The nearest best number of cycles."""
        # Harmonics too fast for the sampling fold back onto slow tones, and would let a false period claim them.
        harmonics = harmonics or max(min(self.harmonics, int(self.fastest / cycles)), 1)
        length = 2 * self.span.half

        def waves_of(period: float) -> Waves:
            return Waves((self.span,), harmonics, period, self.trend, estimated=self.final)

        @lru_cache(maxsize=1)  # the last is wanted again for its residuals
        def tried(period: float) -> TrialFit:
            return TrialFit(waves_of(period), self.sample)

        def fit_at(period: float) -> Linearised:
            if self.final:
                return linearised(waves_of(period), self.sample)
            fit = tried(period)
            return waves_of(period).stepped(fit, self.sample) if steps > 1 else Linearised(fit.sse, 0.0)

        period, sse = gauss_newton(
            fit_at, length / cycles, length / cycles / max(4 * cycles * harmonics, 4),
            (length / self.fastest, length / self.slowest), steps, tolerance,
        )  # fmt: skip
        dof = self.sample.count - self.trend - 2 * self.harmonics - 2
        cycles, left = length / period, max(sse / self.trend_sse, _ROUNDING)
        gain = plain_gain = -dof / 2 * math.log(left)
        if not self.final and self.trend_correlation and not (left < 1 - _PLAIN_SHARE and cycles > _PLAIN_CYCLES):
            # Drifting noise has slow waves of its own. Only what AR(1) noise would not predict counts as explained.
            correlation = _misfit(tried(period)).correlation
            gain -= dof / 2 * math.log((1 - correlation**2) / (1 - self.trend_correlation**2))
            gain -= _DRIFT_GAIN * correlation * min(harmonics, _SLOW_CYCLES / cycles)
        return _Candidate(cycles, gain, plain_gain, sse)

    def ranked(self, peaks: list[float]) -> list[_Candidate]:
        """The periods that the periodogram's peaks lead to, the best first."""
        tones = [self.refine(cycles, 3, harmonics=1).cycles for cycles in peaks]
        # The strongest tone may be a harmonic of the fundamental.
        starts = [tone / k for tone in tones for k in range(1, min(self.harmonics, _DEEPEST_SUBHARMONIC) + 1)]
        starts = [cycles for cycles in (*starts, *_SLOW_STARTS) if self.slowest <= cycles <= self.fastest]
        rough = _by_merit(self.refine(cycles, 1) for cycles in starts)
        ranked = _by_merit(self.refine(each.cycles) for each in _distinct(rough)[:_FINALISTS])
        best = ranked[0]
        # A true period has a tone among its first harmonics, so higher multiples are tried only near a start.
        multiples = {*range(_DEEPEST_SUBHARMONIC + 1), *(round(cycles / best.cycles) for cycles in starts)}
        most = min(self.harmonics, self.fastest / best.cycles)
        for k in sorted((k for k in multiples if 1 < k <= most), reverse=True):
            shorter = self.refine(best.cycles * k)
            gains = (shorter.gain, best.gain), (shorter.plain_gain, best.plain_gain)
            if any(own > max(rival - self.idle_gain, rival / 2) for own, rival in gains):
                return _distinct([shorter, *ranked])
        return _distinct(ranked)


class _Misfit(NamedTuple):
    sse: float
    correlation: float  # of neighbouring residuals; 0 if it is negative


def _misfit(fit: TrialFit) -> _Misfit:
    """Of points in order of x."""
    sse, steps = fit.sse, np.diff(fit.residuals)
    # From the steps, as Durbin and Watson have it, which the ends of a drift do not bias.
    return _Misfit(sse, max(1 - float(steps @ steps) / (2 * sse), 0) if sse else 0.0)


def _in_order(sample: Sample) -> Sample:
    return sample[order_along_x(sample)]


def _best_trend(ordered: Sample, span: Span, harmonics: int, period: float) -> int:
    """Each further degree needs clear evidence, counted on as many points as are in effect independent."""
    spare = len(np.unique(ordered.x[0])) // _POINTS_PER_TERM - 2 * harmonics - 1
    fits = [
        _misfit(TrialFit(Waves((span,), harmonics, period, degree), ordered))
        for degree in range(np.clip(spare, 0, _HIGHEST_TREND) + 1)
    ]
    correlation, least = fits[-1].correlation, _ROUNDING * float(ordered.w @ ordered.y**2) or 1.0
    dof = max(
        (len(ordered) - 2 * harmonics - len(fits)) * (1 - correlation) / (1 + correlation),
        min(len(ordered) / 2, _FEWEST_INDEPENDENT),
    )
    return int(np.argmin([dof / 2 * math.log(max(fit.sse, least)) + CLEAR * degree for degree, fit in enumerate(fits)]))


def _find_period(model: Fourier, data: Data) -> _FoundPeriod:
    sample, span, lowest = data.sample, _only_span(data), model.trend or 0
    length = 2 * span.half
    smooth = _FoundPeriod(
        replace(model, period=rounded(2 * length, _DIGITS), trend=lowest),
        ("No repeating pattern stands out, so the period is twice the range of x, which gives a smooth curve.",),
        estimated=False,
    )
    distinct, fastest = resolvable_cycles(sample, length)
    harmonics = min(model.harmonics, max((distinct - lowest - _SPARE_POINTS) // 2, 1))
    if distinct < lowest + _SPARE_POINTS or sample.y_range[0] == sample.y_range[1]:
        return smooth
    degree = max(lowest, _HIGHEST_TREND) if distinct > _CURVED_TREND_POINTS else lowest
    trend = WinsorisedTrend.of(sample, span, degree, _ROBUST_WINSOR_WIDTH if data.robust else _WINSOR_WIDTH)
    peaks, strength = strongest_tones(sample, trend, fastest)
    # A strong signal shows in a few thousand points. Only the last steps need them all.
    enough = int(np.clip(_SIGNAL_POINTS / strength, _FEWEST_POINTS, _MOST_POINTS))
    few = _in_order(trend.winsorise(sample.subset(enough)))
    search = _Search(few, span, lowest, harmonics, fastest)
    if search.trend_sse < _EXACT_TREND * (few.w @ few.y**2) or search.trend_sse == math.inf:
        return smooth  # the trend leaves only rounding
    ranked = search.ranked(peaks)
    if model.trend is None:
        search, ranked = _with_trend(search, ranked, peaks, distinct)
        model = replace(model, trend=search.trend)
    best, *others = ranked
    chance = harmonics + math.sqrt(harmonics) + 2  # the merit that noise alone seldom exceeds
    others = [each for each in others if each.cycles > 1 and each.merit > max(best.merit * _FAINTEST_RIVAL, chance)]
    others = [each for each in others if not _divides(each.cycles, best.cycles, harmonics)]
    rivals = tuple(rounded(length / each.cycles, 6) for each in others[:_RIVALS])
    if best.merit < chance or best.cycles < search.slowest * 1.001:
        return replace(smooth, others=rivals)

    steps, tolerance = (12, 1e-8) if few.count == sample.count else (4, 0.02)
    close = best
    if sample.count > 2 * _MOST_POINTS > 2 * few.count:  # then one step on all of them is enough
        # The robust limit clips the crests unevenly, which shifts the period by more than that step may be long.
        wide = WinsorisedTrend.of(sample, span, degree, _WINSOR_WIDTH)
        close = replace(search, sample=wide.winsorise(sample.subset(_MOST_POINTS // 2))).refine(best.cycles, 2)
    last = replace(search, sample=sample, final=True).refine(close.cycles, steps, harmonics, tolerance)
    # Least squares on all the points decides, unless wild ones drown the signal.
    cycles = last.cycles if last.merit > min(2 * chance, best.merit / 2) else best.cycles
    notes: tuple[str, ...] = ()
    if best.merit < 2 * chance:
        notes = ("The pattern is faint, so this period may be chance.",)
    elif cycles < 1:
        notes = ("The data cover less than one period, so the period is poorly known.",)
    elif cycles > fastest * 0.999:
        notes = ("The period is at the end of its range: the shortest that these x can show.",)
    elif others and others[0].merit > best.merit - _AS_GOOD:
        notes = (f"A period of {rivals[0]:.6g} fits about as well.",)
    return _FoundPeriod(replace(model, period=rounded(length / cycles, _DIGITS)), notes, True, rivals)


def _with_trend(
    level: _Search, ranked: list[_Candidate], peaks: list[float], distinct: int
) -> tuple[_Search, list[_Candidate]]:
    """The search under the trend that the data call for, given the one under none."""
    degree = min(_SOUGHT_TREND, distinct // _POINTS_PER_TERM - 2 * level.harmonics - 1)
    if degree < 1:
        return level, ranked
    if peaks and peaks[0] > _PLAIN_CYCLES:
        # A higher degree would find waves in any drift, so it is only for a tone that is plain above it.
        higher = replace(level, trend=_best_trend(level.sample, level.span, 1, 2 * level.span.half / peaks[0]))
        if higher.trend > degree and higher.refine(peaks[0], 1).sse < (1 - _PLAIN_SHARE) * higher.trend_sse:
            degree = higher.trend
    # A trend passes for a slow wave, and hides the true ones, so the period is sought under one as well.
    curved = replace(level, trend=degree)
    found = {0: ranked, degree: curved.ranked(peaks)}
    least = _ROUNDING * level.trend_sse
    gain = level.sample.count / 2 * math.log(max(ranked[0].sse, least) / max(found[degree][0].sse, least))
    # Harmonics that never repeat can follow the waves and their trend together, so then a tie is enough.
    imitated = ranked[0].cycles <= _ONCE and found[degree][0].cycles > _PLAIN_CYCLES
    cycles = found[degree if gain > (-level.idle_gain if imitated else CLEAR) else 0][0].cycles
    harmonics = max(min(level.harmonics, int(level.fastest / cycles)), 1)
    search = replace(level, trend=_best_trend(level.sample, level.span, harmonics, 2 * level.span.half / cycles))
    return search, found.get(search.trend) or search.ranked(peaks)


def _divides(slow: float, fast: float, harmonics: int) -> bool:
    """Whether one frequency is merely a subharmonic of another."""
    return any(abs(slow * k - fast) < 3 * _SAME_CYCLES for k in range(2, harmonics + 1))


def _by_merit(candidates: Iterable[_Candidate]) -> list[_Candidate]:
    return sorted(candidates, key=lambda each: -each.merit)


def _distinct(candidates: list[_Candidate]) -> list[_Candidate]:
    kept: list[_Candidate] = []
    for candidate in candidates:
        if all(abs(candidate.cycles - other.cycles) > _SAME_CYCLES for other in kept):
            kept.append(candidate)
    return kept
