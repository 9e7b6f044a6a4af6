"""Any number of peaks on a polynomial baseline, as a named curve.

The Voigt is the pseudo-Voigt: a Lorentzian and a Gaussian of one height, centre and width, mixed as eta to 1 − eta.
"""

from __future__ import annotations

from collections.abc import Sequence
from enum import StrEnum
from functools import lru_cache

from core.models.library import (
    GAUSSIAN,
    GAUSSIAN_AREA,
    LORENTZIAN,
    LORENTZIAN_AREA,
    POSITIVE,
    NamedCurve,
    far_origin,
    sideways,
    vertical,
)
from core.records import replace
from core.solver.nonlinear.constraints import NO_CONSTRAINTS, Constraints
from core.solver.nonlinear.outcome import Outcome
from core.solver.nonlinear.peaks import search_peaks
from core.solver.sample import Sample


class Shape(StrEnum):
    GAUSSIAN = "gaussian"
    LORENTZIAN = "lorentzian"
    VOIGT = "voigt"


def peak_formula(shape: Shape, number: int) -> str:
    """Of one peak alone, counted from 1."""
    gaussian, lorentzian = (form.format(f"center{number}", f"fwhm{number}") for form in (GAUSSIAN, LORENTZIAN))
    return {
        Shape.GAUSSIAN: f"height{number}*{gaussian}",
        Shape.LORENTZIAN: f"height{number}/{lorentzian}",
        Shape.VOIGT: f"height{number}*({gaussian}*(1 - eta{number}) + eta{number}/{lorentzian})",
    }[shape]


def baseline_formula(degree: int, origin: float = 0.0, at: str = "x") -> str:
    x = f"({at} {'-' if origin > 0 else '+'} {abs(origin)!r})" if origin else at
    return " + ".join(["c0", f"c1*{x}", *(f"c{power}*{x}^{power}" for power in range(2, degree + 1))][: degree + 1])


@lru_cache(maxsize=128)
def peaks_curve(count: int, shape: Shape = Shape.GAUSSIAN, degree: int = 0, origin: float = 0.0) -> NamedCurve:
    """The baseline is in powers of x − origin. The centres are in x itself."""
    numbers, areas, handles = range(1, count + 1), {}, []
    for k in numbers:
        mixed = f"((1 - eta{k})*{GAUSSIAN_AREA} + eta{k}*{LORENTZIAN_AREA})"
        unit_area = {Shape.GAUSSIAN: GAUSSIAN_AREA, Shape.LORENTZIAN: LORENTZIAN_AREA, Shape.VOIGT: mixed}[shape]
        areas[f"area{k}"] = f"height{k}*fwhm{k}*{unit_area}"
        side = f"(center{k} + fwhm{k}/2)"
        under, beside = (baseline_formula(degree, origin, at) for at in (f"center{k}", side))
        handles += [
            vertical(f"height{k}", f"center{k}", f"{under} + height{k}", f"y - ({under})"),
            sideways(f"center{k}", f"center{k}", f"{under} + height{k}/2"),
            sideways(f"fwhm{k}", side, f"{beside} + height{k}/2", f"2*abs(x - center{k})"),
        ]
    shares = {f"eta{k}": (0.0, 1.0) for k in numbers if shape == Shape.VOIGT}
    return NamedCurve(
        "peaks",
        "Peaks",
        " + ".join([baseline_formula(degree, origin), *(peak_formula(shape, k) for k in numbers)]),
        "Peaks or dips on a baseline, each with its height, centre, full width at half height, and area.",
        areas,
        bounds={f"fwhm{k}": POSITIVE for k in numbers} | shares,
        handles=tuple(handles),
    )


def fit_peaks(
    sample: Sample,
    count: int | None = None,
    shape: Shape = Shape.GAUSSIAN,
    degree: int = 0,
    constraints: Constraints = NO_CONSTRAINTS,
    places: Sequence[float] = (),
    robust: bool = False,
    numbered_at: Sequence[float] = (),
) -> tuple[NamedCurve, Outcome]:
    """With no `count`, the peaks are counted, and may be none. A peak starts at each x in `places`.

    The curve's `bounds` are those that the search kept to, so that later descents and profiles can keep to them.
    """
    origin = far_origin(sample)
    found, bounds, outcome = search_peaks(
        lambda number: peaks_curve(number, shape, degree, origin).function(),
        sample, count, constraints, places, robust, numbered_at,
    )  # fmt: skip
    return replace(peaks_curve(found, shape, degree, origin), bounds=bounds), outcome
