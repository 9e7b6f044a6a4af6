"""A nonlinear model's joint minimum over all series, and its profile intervals."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from core.arrays import Floats
from core.errors import Refusal
from core.fitting.estimate import Estimator
from core.fitting.following import MOST_POINTS
from core.fitting.pipeline import data_of
from core.fitting.result import Result
from core.models.nonlinear import Minimum
from core.records import Record, field, replace
from core.solver.nonlinear.descent import CLOSE, EXACT
from core.solver.nonlinear.doubts import runaways
from core.solver.nonlinear.outcome import Outcome
from core.solver.nonlinear.profile import profile_end
from core.solver.nonlinear.search import search
from core.solver.nonlinear.shared import FEW_SAMPLES, Joint, Member, OtherSamples, joint_minimum, minimum_beside
from core.solver.parameter import Interval
from core.solver.sample import Sample
from core.solver.triangle import reduce

_UNSETTLED = "The shared values did not settle, so do not trust them. Share fewer."
_OWN_ORIGINS = "Each series measures x from its own first point, so its amplitude and phase are those there."
_ROUGH = 0.01  # standard errors: near enough to compare minima
_STEPS_IN_A_PROBE = 20  # any more would creep along a flat valley
_MISLED = 4  # times the SSE of its separate fit, and of a typical series: it may be in the wrong valley
_MOST_PROFILED_POINTS = 20_000  # with more the profile is a parabola, to well within its width
_MOST_REFITTED = 4  # series; with more, a profile of one's own parameter takes the others as linear


class JointFit(Record, eq=False):
    members: list[Member]
    joint: Joint
    results: list[Result]  # each with its Jacobian at the joint minimum
    on_bound: tuple[str, ...]
    _intervals: dict[tuple[int | None, str], Interval] = field(default_factory=dict)

    @classmethod
    def of(cls, separate: Sequence[Result], names: tuple[str, ...]) -> JointFit:
        members = [_member(result, _fitted(result).used(), names) for result in separate]
        few = [replace(member, sample=_thinned(member.sample)) for member in members]
        best = min(_rough_minima(few, [result.values for result in separate]), key=lambda joint: joint.misfit)
        small = sum(len(member.sample) for member in members) <= _MOST_PROFILED_POINTS
        tolerance = CLOSE if not small else EXACT if len(members) <= FEW_SAMPLES else CLOSE**2
        joint = joint_minimum(members, _searched_again(few, separate, best), best.shared, tolerance)
        if not math.isfinite(joint.misfit):
            raise Refusal("With these parameters shared, the formula is undefined at some points. Share fewer.")
        region, places = members[0].region, members[0].places
        bound = (joint.shared == region.lower[places]) | (joint.shared == region.upper[places])
        on_bound = tuple(name for name, held in zip(names, bound, strict=True) if held)
        results, notes = [], [] if joint.converged else [_UNSETTLED]
        notes += [_OWN_ORIGINS] if len({_found(result).origin for result in separate}) > 1 else []
        for result, member, outcome in zip(separate, few, joint.outcomes, strict=True):
            runaway = runaways(member.function, member.sample, member.holding(joint.shared), outcome) if small else ()
            outcome = replace(outcome, on_bound=(*outcome.on_bound, *on_bound), runaway=runaway)
            results.append(_result_at(result, outcome, _fitted(result), notes))
        return cls(members, joint, results, on_bound)

    @staticmethod
    def followed(latest: Result, own: Result, names: tuple[str, ...], others: OtherSamples) -> Result:
        """One series, on from its latest values."""
        stride = len(own.document) // MOST_POINTS + 1
        sample = own.points_in(own.document, np.arange(0, len(own.document), stride)).used()
        if own.robustness:
            sample = sample.reweighted(own.robustness.weights(own.weighted_residuals(sample)))
        member = _member(own, replace(sample, w=sample.w * stride).used(), names)
        joint = minimum_beside(member, others, latest.values, _ROUGH)
        result = _result_at(own, joint.outcomes[0], member.sample, ())
        result.problem.triangle = replace(result.problem.triangle, totals=own.problem.triangle.totals)
        return replace(result, sample=None, reduction=None)

    def profile(self, index: int, result: Any) -> Callable[[str], Interval]:
        """For the parameters of one series, whose result in the global fit this is."""

        def interval(name: str) -> Interval:
            key = None if name in self.members[0].shared else index, name
            if key not in self._intervals:
                self._intervals[key] = self._interval(index, result, name)
            return self._intervals[key]

        return interval

    @np.errstate(all="ignore")
    def _interval(self, index: int, result: Any, name: str) -> Interval:
        members, joint, member = self.members, self.joint, self.members[index]
        place, values = member.function.parameters.index(name), joint.outcomes[index].values
        gradient = result.basis.to_user[result.shown][place]
        step = result.critical_value * float(np.hypot.reduce(gradient @ result.curve.covariance_root))
        if not step > 0:
            return math.nan, math.nan
        roots = result.basis.to_user[result.shown] @ result.error_root
        error = float(np.hypot.reduce(roots[place]))
        reach, trace = step / error, roots @ (roots[place] / error) / error  # the first is in √SSE
        lower, upper = member.region.lower[place], member.region.upper[place]
        exact = reach < 1e-13 * max(map(abs, member.sample.y_range))
        if exact or sum(len(each.sample) for each in members) > _MOST_PROFILED_POINTS:
            return max(values[place] - step, lower), min(values[place] + step, upper)
        starts, others = [outcome.values for outcome in joint.outcomes], None
        held = member.shared.index(name) if name in member.shared else None
        if held is None and len(members) > _MOST_REFITTED and not self.on_bound:
            members, starts, others, index = [member], [values], result.others().rows, 0

        def probe(start: Floats) -> tuple[Floats, float]:
            tried, begun = list(members), list(starts)
            begun[index] = start
            if held is None:
                tried[index] = replace(member, constraints=member.constraints.fixing(name, float(start[place])))
            if others:
                found = minimum_beside(tried[index], others, start, _ROUGH)
            else:
                found = joint_minimum(tried, begun, start[member.places], _ROUGH, held, _STEPS_IN_A_PROBE)
            return found.outcomes[index].values, math.sqrt(max(found.misfit**2 - joint.misfit**2, 0)) / reach

        low, high = (
            profile_end(probe, values, place, trace, side, bound, place in member.region.linear)
            for side, bound in ((-step, lower), (step, upper))
        )
        return float(low), float(high)


def _found(result: Result) -> Minimum:
    found = result.basis.found_as(result.found)
    assert isinstance(found, Minimum)
    return found


def _fitted(result: Result) -> Sample:
    """With any robust weights."""
    assert result.reduction is not None
    return result.reduction.sample


def _member(result: Result, sample: Sample, names: tuple[str, ...]) -> Member:
    return Member(_found(result).function, sample, _found(result).constraints, names)


def _thinned(sample: Sample) -> Sample:
    few = sample.subset(MOST_POINTS)
    return sample if len(sample) <= MOST_POINTS else replace(few, w=few.w * (len(sample) / len(few)))


def _rough_minima(members: Sequence[Member], own: Sequence[Floats]) -> list[Joint]:
    """From the median of the separate values, and among few series from those of each."""
    values = np.array([each[member.places] for member, each in zip(members, own, strict=True)])
    starts = [np.median(values, axis=0), *(values if len(members) <= FEW_SAMPLES else ())]
    return [joint_minimum(members, own, start, _ROUGH) for start in starts]


def _searched_again(members: Sequence[Member], separate: Sequence[Result], joint: Joint) -> list[Floats]:
    """Each series' values. Its own are sought afresh for the shared ones, unless among many it fits well enough."""
    typical, starts = np.median([outcome.sse for outcome in joint.outcomes]), []
    for member, result, outcome in zip(members, separate, joint.outcomes, strict=True):
        constraints, best = member.holding(joint.shared), outcome
        doubted = len(members) <= FEW_SAMPLES or outcome.sse > _MISLED * max(result.sse, typical)
        if doubted and len(constraints.region(member.function).nonlinear):
            with suppress(Refusal):
                found = search(member.function, member.sample, constraints, outcome.values[None])
                best = found if found.sse < outcome.sse * (1 - CLOSE) else outcome
        starts.append(best.values)
    return starts


def _result_at(own: Result, outcome: Outcome, sample: Sample, notes: Sequence[str]) -> Result:
    found = replace(_found(own), outcome=outcome)
    found = replace(found, notes=(*notes, *found.doubts()))
    basis = found.basis(data_of(own.document, own.fit, sample))
    reduction = reduce(basis, sample)
    result = Estimator.of(own.document, own.fit, found, basis).estimate(reduction.triangle, None, own.robustness)
    return replace(result, sample=own.sample, reduction=reduction)
