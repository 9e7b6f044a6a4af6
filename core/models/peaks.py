"""Peaks or dips on a polynomial baseline."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Annotated, Self

from core.formatting import counted
from core.models.model import Data, Model
from core.models.nonlinear import Minimum, Nonlinear, one_input
from core.models.peak_shapes import Shape, fit_peaks, peaks_curve
from core.models.settings import Count, OneOf, Places
from core.records import replace
from core.solver.nonlinear.peaks import MOST_PEAKS

_HIGHEST_BASELINE = 6  # a more flexible one would follow the peaks themselves
_TRIED_BASELINES = 0, 1, 3  # level, sloping and curved
_OF_A_PEAK = "height", "center", "fwhm", "eta"  # how its parameters' names begin


class Peaks(Nonlinear):
    family = "peaks"
    label = "Peaks"
    description = "Peaks or dips on a baseline, each with its height, centre, width and area."
    addable = "peak"

    peaks: Annotated[
        int | None,
        Count(
            "Peaks", "How many peaks or dips there are.", "N", "number of peaks",
            "As many as stand out from the noise.", least=0, most=MOST_PEAKS, slider_top=lambda _: 10,
        ),
    ] = None  # fmt: skip
    shape: Annotated[
        str, OneOf("Shape", "Of each peak. Voigt is the pseudo-Voigt.", "NAME", choices=tuple(map(str, Shape)))
    ] = "gaussian"
    baseline: Annotated[
        int,
        Count(
            "Baseline degree", "The degree of the polynomial under the peaks.", "D",
            least=0, most=_HIGHEST_BASELINE, slider_top=lambda _: _HIGHEST_BASELINE,
        ),
    ] = 0  # fmt: skip
    peak_at: Annotated[tuple[float, ...], Places("Places", "Start a peak at this x. Repeats.", "X")] = ()
    numbered_at: Annotated[
        tuple[float, ...],
        Places("Numbering", "Where peak 1 is, then peak 2 and so on, for those fixed or bounded. Repeats.", "X"),
    ] = ()

    @property
    def title(self) -> str:
        noun = f"{self.shape.capitalize()} peak"
        name = f"{noun}s" if self.peaks is None else counted(self.peaks, noun)
        return self._title(f"{name}, baseline {self.baseline}" if self.baseline else name)

    def most_terms(self, inputs: int, points: int) -> int:
        count = MOST_PEAKS if self.peaks is None else self.peaks
        return len(peaks_curve(count, Shape(self.shape), self.baseline).function().parameters) + 1

    def candidates(self, inputs: int, resolve: Callable[[Self], Self | None]) -> Iterator[Iterable[Model]]:
        yield [replace(self, baseline=degree) for degree in _TRIED_BASELINES if inputs == 1]

    def for_other_x(self) -> Self:
        return replace(super().for_other_x(), peak_at=())

    def with_one_more(self, x: float, values: Mapping[str, float]) -> Self:
        """The peaks that are there stay where they are."""
        centres = _centres(values) or self.numbered_at
        return replace(self.keeping_names(values), peaks=len(centres) + 1, peak_at=(*centres, x))

    def keeping_names(self, values: Mapping[str, float]) -> Self:
        """Numbered along x, the peaks would pass their constraints on whenever one came or went."""
        if not any(name.startswith(_OF_A_PEAK) for name, _ in (*self.fix, *self.bound)):
            return replace(self, numbered_at=())
        return replace(self, numbered_at=_centres({**values, **self.fixed_values})) if values else self

    def freed(self) -> Self:
        return replace(super().freed(), numbered_at=())

    def held_like(self, other: Nonlinear) -> Self:
        return replace(super().held_like(other), numbered_at=other.numbered_at if isinstance(other, Peaks) else ())

    def _minimum(self, data: Data) -> Minimum:
        sample, shape = one_input(data, self.label), Shape(self.shape)
        curve, outcome = fit_peaks(
            sample,
            self.peaks,
            shape,
            self.baseline,
            self.constraints,
            self.peak_at,
            data.robust,
            self.numbered_at[:MOST_PEAKS],
        )
        count = len(curve.derived)
        notes = (
            ("No peak stands out from the noise. Give their number, or add one.",)
            if self.peaks is None and not count
            else ()
        )
        return Minimum(
            model=replace(self, peaks=count), notes=notes, curve=curve, function=curve.function(), outcome=outcome
        )


def _centres(values: Mapping[str, float]) -> tuple[float, ...]:
    return tuple(value for name, value in values.items() if name.startswith("center"))
