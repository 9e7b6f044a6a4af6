"""Quantities that follow from a fit's parameters, with their errors by the delta method."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from core.arrays import Floats
from core.errors import Refusal
from core.formatting import short
from core.formula.parsing import FormulaError, parse
from core.formula.tree import Node, substituted, variables_in
from core.solver.curve import Curve
from core.solver.nonlinear.function import Function
from core.solver.parameter import Parameter
from core.solver.quadrature import gauss_legendre

_NODES = 8  # in each panel
_PANELS = 64  # besides those between the curve's own knots
_HALVINGS = 30  # of the panel at each end, where a root or a logarithm may be steep


def with_typed(
    built_in: Mapping[str, Node], typed: Sequence[tuple[str, str]], aliases: Mapping[str, str]
) -> dict[str, Node]:
    """Each quantity as a formula of the parameters, which `aliases` name. A typed one may use those before it."""
    formulas = dict(built_in)
    for name, text in typed:
        if name in aliases:
            raise Refusal(f"“{name}” is a parameter’s name. Call the derived quantity something else.")
        try:
            tree = parse(text, {each: each for each in formulas} | dict(aliases))
        except FormulaError as error:
            raise FormulaError(f"In “{name}”: {error}", error.start, error.end) from None
        formulas[name] = substituted(tree, formulas)
    return formulas


@np.errstate(all="ignore")
def evaluated(curve: Curve, parameters: Mapping[str, tuple[float, Floats]], tree: Node) -> tuple[float, float]:
    """The value and the error of a formula of parameters, each given as its value and its working gradient."""
    function = _function(tree, tuple(parameters))
    values, gradients = zip(*map(parameters.__getitem__, function.parameters), strict=True)
    value, slopes = function.linearised((np.zeros(1),), np.array(values))
    return float(value[0]), float(curve.errors_of(slopes.T @ np.array(gradients))[0])


@lru_cache(maxsize=128)
def _function(tree: Node, parameters: tuple[str, ...]) -> Function:
    """Of only the parameters that it uses, since a spectrum has dozens."""
    return Function(tree, ("",), variables_in(tree) or parameters[:1])


@np.errstate(all="ignore")
def area_under(curve: Curve, low: float | None, high: float | None) -> Parameter:
    """By Gauss–Legendre quadrature. An end that is not given is that of the fitted points."""
    if len(curve.basis.spans) > 1:
        raise Refusal("An area needs a model with one input.")
    span, knots = curve.basis.spans[0], curve.basis.knots
    low, high = span.low if low is None else low, span.high if high is None else high
    start, end = sorted((low, high))
    near = (end - start) / _PANELS / 2.0 ** np.arange(1, _HALVINGS)
    inner = knots[(knots > start) & (knots < end)]
    edges = np.unique(np.r_[np.linspace(start, end, _PANELS + 1), inner, start + near, end - near])
    x, weights = gauss_legendre(edges, _NODES)
    gradient = curve.weighted_sum((x,), weights if low <= high else -weights)
    value, error = float(gradient @ curve.coefficients), float(curve.errors_of(gradient[None])[0])
    meaning = f"The integral of the curve from x = {short(low, 8)} to {short(high, 8)}."
    return Parameter("area", "area", value, error, meaning=meaning)
