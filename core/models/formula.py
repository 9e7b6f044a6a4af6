"""A typed formula, in which every name that is not a column is a parameter."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Annotated, Self

from core.formatting import exact, shortened
from core.formula.parsing import FormulaError, parse_model
from core.formula.tree import Node, variables_in
from core.models.custom import Custom
from core.models.library import NamedCurve
from core.models.model import Data, Found, Model
from core.models.nonlinear import Minimum, Nonlinear
from core.models.settings import FormulaText
from core.records import replace
from core.solver.nonlinear.function import Function
from core.solver.nonlinear.search import search

_NAME = r"(?<![\w.])[^\W\d]\w*"


class Formula(Nonlinear):
    family = "formula"
    label = "Formula"
    description = "Any formula that you type. Its parameters are found with no starting values."

    formula: Annotated[
        str, FormulaText("Formula", "Any name that is not x, a column or a function is a parameter.", "FORMULA")
    ] = "a + b*x"

    @property
    def title(self) -> str:
        return self._title(shortened(self.formula, 29))

    def named_columns(self, variables: Callable[[], Mapping[str, str]]) -> tuple[str, ...]:
        tree, parameters = _parsed(self.formula, tuple(variables().items()))
        return tuple(name for name in variables_in(tree) if name not in parameters)

    def most_terms(self, inputs: int, points: int) -> int:
        return len(set(re.findall(_NAME, self.formula))) + 1

    def _minimum(self, data: Data) -> Minimum:
        tree, parameters = _parsed(self.formula, tuple(data.variables().items()))
        function, curve = Function(tree, data.inputs, parameters), NamedCurve(self.family, self.label, self.formula, "")
        return Minimum(
            model=self, curve=curve, function=function, outcome=search(function, data.sample, self.constraints)
        )

    def candidates(self, inputs: int, resolve: Callable[[Self], Self | None]) -> Iterator[Iterable[Model]]:
        return iter(())


@lru_cache(maxsize=32)
def _parsed(text: str, variables: tuple[tuple[str, str], ...]) -> tuple[Node, tuple[str, ...]]:
    tree, parameters = parse_model(text, dict(variables))
    if not parameters:
        advice = "Give it one, as the a in a*x. A name that is also a column’s stands for the column."
        raise FormulaError(f"“{shortened(text.strip(), 40)}” has no parameter to fit. {advice}", 0, len(text))
    return tree, parameters


def typed_model(text: str, present: Model, variables: Mapping[str, str]) -> Model:
    """What a line of text asks for: terms, or if it has parameters a formula. Raises FormulaError if it is neither."""
    parameters = () if ";" in text or not text.strip() else parse_model(text, variables)[1]
    if not parameters:
        terms = Custom(text)
        terms.named_columns(lambda: variables)
        return terms
    if not isinstance(present, Formula):
        return Formula(formula=text)
    kept = {key: tuple(each for each in getattr(present, key) if each[0] in parameters) for key in Nonlinear.settings()}
    return replace(present, formula=text, **kept)


def as_formula(found: Found, variables: Mapping[str, str]) -> Formula:
    """The same model, to be edited. A parameter that is named like a column gets another name."""
    assert isinstance(found, Minimum)
    renamed = {name: name for name in found.function.parameters}
    for name in renamed:
        while renamed[name] in variables or (renamed[name] != name and renamed[name] in renamed):
            renamed[name] += "_"
    x = f"(x {'-' if found.origin > 0 else '+'} {exact(abs(found.origin))})" if found.origin else "x"
    text = re.sub(_NAME, lambda name: (renamed | {"x": x}).get(name[0], name[0]), found.curve.formula)
    model, constraints = Formula(formula=text), found.constraints
    for name, value in constraints.fixed.items():
        model = model.fixing(renamed[name], value)
    for name, ends in constraints.bounds.items():
        model = model.bounding(renamed[name], *(end if abs(end) < float("inf") else None for end in ends))
    starts = zip(renamed.values(), found.outcome.values.tolist(), strict=True)
    return replace(model, start=tuple(sorted(starts)))
