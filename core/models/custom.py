"""Terms typed by the user, standardised over the included points."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Annotated, Self

import numpy as np

from core.arrays import EPSILON, Floats, blocks
from core.bad_rows import BadRows
from core.formatting import shortened
from core.formula.equation import Equation, Fitted, times
from core.formula.parsing import parse_terms
from core.formula.tree import Node, evaluate, substituted, variables_in
from core.models.model import Data, Model, ModelBasis
from core.models.settings import FormulaText
from core.records import Record, replace
from core.solver.basis import Span
from core.solver.sample import Inputs, Sample

_FARTHEST = 10  # standard deviations from its mean, within which a term is taken to stay
_KNOTS = 257  # nothing is known of where a typed term turns


class Custom(Model):
    family = "custom"
    label = "Custom"
    description = "A sum of terms that you type."
    featured = True
    removable_terms = True

    terms: Annotated[str, FormulaText("Terms", "Terms in x or the columns’ names, with ; between them.", "TERMS")] = "x"

    @property
    def title(self) -> str:
        return shortened(self.terms, 29)

    def named_columns(self, variables: Callable[[], Mapping[str, str]]) -> tuple[str, ...]:
        return tuple(name for _, term in parse_terms(self.terms, variables()) for name in variables_in(term))

    def most_terms(self, inputs: int, points: int) -> int:
        return self.terms.count(";") + 2

    def basis(self, data: Data) -> Terms:
        return Terms(data.spans, data.inputs, parse_terms(self.terms, data.variables())).standardised(data.sample)

    def candidates(self, inputs: int, resolve: Callable[[Self], Self | None]) -> Iterator[Iterable[Model]]:
        return iter(())


class Terms(ModelBasis, Record):
    spans: tuple[Span, ...]
    inputs: tuple[str, ...]
    formulas: tuple[tuple[str, Node], ...]
    means: tuple[float, ...] = ()
    deviations: tuple[float, ...] = ()

    def standardised(self, sample: Sample) -> Terms:
        """With each term's mean and SD over the sample. Refuses a term that is undefined at a point."""
        anchor, sums, squares = None, np.zeros(len(self.formulas)), np.zeros(len(self.formulas))
        for block in sample.used_blocks():
            if len(block):
                values = self._values(block.x)
                if not np.isfinite(values).all():
                    raise self._undefined(sample, int(np.argmin(np.isfinite(values).all(axis=1))))
                anchor = values.mean(axis=1) if anchor is None else anchor
                values -= anchor[:, None]
                sums += values.sum(axis=1)
                squares += np.einsum("ij,ij->i", values, values)
        assert anchor is not None
        means = sums / sample.count + anchor
        deviations = np.sqrt(np.maximum(squares / sample.count - (sums / sample.count) ** 2, 0))
        # A term that varies only by rounding is a constant, and must not be blown up into noise.
        deviations = np.where(deviations > 8 * EPSILON * np.abs(means), deviations, np.abs(means) + (means == 0))
        return replace(self, means=tuple(means.tolist()), deviations=tuple(deviations.tolist()))

    def _undefined(self, sample: Sample, term: int) -> BadRows:
        defined = np.concatenate([np.isfinite(self._values(sample[b].x)[term]) for b in blocks(len(sample))])
        rows = np.flatnonzero(~defined & (sample.w > 0))
        return BadRows(f"The term {self.formulas[term][0]} is undefined in", rows, "Change it, or exclude the points.")

    def _values(self, x: Inputs) -> Floats:
        values, named = np.empty((len(self.formulas), len(x[0]))), dict(zip(self.inputs, x, strict=True))
        for row, (_, tree) in zip(values, self.formulas, strict=True):
            row[:] = evaluate(tree, named)
        return values

    @property
    def terms(self) -> int:
        return len(self.formulas) + 1

    def names(self, symbols: Sequence[str]) -> list[str]:
        return ["1", *(text for text, _ in self.formulas)]

    def dimensioned_terms(self, inputs: Sequence[Node]) -> Sequence[Node]:
        named = dict(zip(self.inputs, inputs, strict=True))
        return [1.0, *(substituted(tree, named) for _, tree in self.formulas)]

    def expression(self, equation: Equation, values: Floats, working: Floats) -> list[Node]:
        constant, *others = values.tolist()
        inputs = dict(zip(self.inputs, equation.inputs, strict=True))
        terms: list[Node] = [Fitted(constant, 1.0)]
        for value, (_, tree), mean, deviation in zip(others, self.formulas, self.means, self.deviations, strict=True):
            terms.append(times(Fitted(value, abs(mean) + _FARTHEST * deviation), substituted(tree, inputs)))
        return terms

    def fill(self, x: Inputs, out: Floats) -> None:
        out[0] = 1
        out[1:] = (self._values(x) - np.array(self.means)[:, None]) / np.array(self.deviations)[:, None]

    def second_derivative(self, x: Floats) -> Floats:
        span = self.spans[0]
        # Five-point differences that never step outside the data, where a term may be undefined.
        step = np.clip(np.minimum(x - span.low, span.high - x) / 2, 1e-5 * span.half, 1e-3 * span.half)
        x = np.clip(x, span.low + 2 * step, span.high - 2 * step)
        values = np.stack([self.design((x + k * step,)).T for k in range(-2, 3)])
        second = np.tensordot([-1, 16, -30, 16, -1], values, 1) / 12
        rounding = 64 * EPSILON * np.abs(values).max() * (1 + abs(span.middle) / span.half)
        return np.asarray(np.where(np.abs(second) > rounding, second, 0) * (span.half / step) ** 2)

    @cached_property
    def to_user(self) -> Floats:
        matrix = np.diag([1.0, *(1 / np.array(self.deviations))])
        matrix[0, 1:] = -np.array(self.means) / self.deviations
        return matrix

    @property
    def knots(self) -> Floats:
        return np.linspace(self.spans[0].low, self.spans[0].high, _KNOTS)

    def user_design(self, x: Inputs) -> Floats:
        return np.vstack([np.ones(len(x[0])), self._values(x)]).T
