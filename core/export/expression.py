"""A fitted model as expression trees, in a form that keeps its accuracy in ordinary arithmetic."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce

import numpy as np

from core.arrays import Floats
from core.document.column import Column
from core.document.naming import formula_of, sources_of
from core.fitting.bases import Custom, Fourier, Polynomial, Radial, Span
from core.fitting.result import Result
from core.formula.tree import Apply, Node, Variable
from core.text.equation import KERNELS, moved_span, round_span, spare_letter

_MOST_CANCELLATION = 1e4  # how far the terms of a polynomial may exceed the variation that they add up to


@dataclass
class Expression:
    """The curve is the sum of `terms`. They use the arguments, the steps, and the function `phi`."""

    arguments: dict[str, Column]  # measured columns, as x or x1, x2…
    output: Column
    terms: list[Node] = field(default_factory=list)
    steps: dict[str, Node] = field(default_factory=dict)
    phi: Node | None = None  # of the variable r

    def define(self, letters: str, value: Node, number: int | None = None) -> Variable:
        name = spare_letter(letters, [column.name for column in (*self.arguments.values(), self.output)]) + str(
            number or ""
        )
        self.steps[name] = value
        return Variable(name)


@np.errstate(all="ignore")
def expression_of(result: Result) -> Expression:
    document, basis = result.document, result.basis
    measured = dict.fromkeys(name for column in result.inputs for name in sources_of(document, column.name))
    measured = measured or {result.inputs[0].name: None}
    keys = {name: Variable(f"x{number}" if len(measured) > 1 else "x") for number, name in enumerate(measured, 1)}
    model = Expression({key.name: document.column(name) for name, key in keys.items()}, result.output)
    x = [keys.get(c.name) or substituted(formula_of(document, c), keys) for c in result.inputs]
    values = np.concatenate([[0.0] * (not result.fit.intercept), result.values])
    if isinstance(basis, Polynomial):
        terms = _polynomial(model, basis, x, values, result.solution.coefficients)
    elif isinstance(basis, Fourier):
        terms = _fourier(model, basis, x[0], values, result.solution.coefficients)
    elif isinstance(basis, Radial):
        terms = _radial(model, basis, x, values.tolist())
    else:
        assert isinstance(basis, Custom)
        factors = (substituted(tree, dict(zip(basis.inputs, x, strict=True))) for _, tree in basis.formulas)
        terms = [float(values[0]), *map(_times, values[1:].tolist(), factors)]
    model.terms = _without_zero(terms)
    return model


def substituted(node: Node, meanings: Mapping[str, Node]) -> Node:
    if isinstance(node, Apply):
        return Apply(node.operation, tuple(substituted(argument, meanings) for argument in node.arguments))
    return meanings.get(node.name, node) if isinstance(node, Variable) else node


def signed(term: Node) -> tuple[str, Node]:
    """The operation that joins a term to a sum, and what follows it."""
    match term:
        case float() if term < 0:
            return "-", -term
        case Apply("*", (float(factor), rest)) if factor < 0:
            return "-", _times(-factor, rest)
    return "+", term


def _total(terms: Sequence[Node]) -> Node:
    first, *others = _without_zero(terms)
    return reduce(lambda total, term: Apply(term[0], (total, term[1])), map(signed, others), first)


def _without_zero(terms: Sequence[Node]) -> list[Node]:
    return [term for term in terms if term != 0] or [0.0]


def _times(left: Node, right: Node) -> Node:
    return Apply("*", (right, left) if isinstance(right, float) else (left, right))


def _over(left: Node, right: float) -> Node:
    return left if right == 1 else Apply("/", (left, right))


def _polynomial(model: Expression, basis: Polynomial, x: list[Node], values: Floats, working: Floats) -> list[Node]:
    """Nested powers of x, or else of u, or else Newton's form in u: the first that loses few digits."""
    allowed = _MOST_CANCELLATION * np.abs(working[1:]).sum() + 4 * abs(working[0])

    def accurate(coefficients: Floats, spans: Sequence[Span]) -> bool:
        farthest = np.array([abs(span.middle) + span.half for span in spans])
        return bool(np.abs(coefficients) @ np.prod(farthest**basis.powers, axis=1) <= allowed)

    if accurate(values, basis.spans):
        return _nested(basis, values, lambda index, _: x[index])
    u, spans = [], []
    for number, (value, span) in enumerate(zip(x, basis.spans, strict=True), 1):
        origin, unit = round_span(span)
        u.append(model.define("uvz", _over(_total([value, -origin]), unit), number if len(x) > 1 else None))
        spans.append(moved_span(span, origin, unit))
    centred = Polynomial(tuple(spans), basis.degree).to_user @ working
    if accurate(centred, spans):
        return _nested(basis, centred, lambda index, _: u[index])
    nodes, matrix = [_leja_points(span, basis.degree) for span in spans], np.array(1.0)
    for span, points, powers in zip(spans, nodes, basis.powers.T, strict=True):
        matrix = matrix * _chebyshev_in_newton(span, points)[np.ix_(powers, powers)]
    return _nested(basis, matrix @ working, lambda index, k: _total([u[index], -float(nodes[index][k])]))


def _nested(basis: Polynomial, coefficients: Floats, factor: Callable[[int, int], Node]) -> list[Node]:
    """Horner's scheme in several inputs. `factor(i, k)` takes input i from power k to k + 1."""
    by_powers = dict(zip(map(tuple, basis.powers.tolist()), coefficients.tolist(), strict=True))

    def multiples(powers: tuple[int, ...], first: int) -> list[Node]:
        terms: list[Node] = [by_powers[powers]]
        for i in range(first, len(powers)) if sum(powers) < basis.degree else ():
            higher = (*powers[:i], powers[i] + 1, *powers[i + 1 :])
            terms.append(_times(factor(i, powers[i]), _total(multiples(higher, i))))
        return terms

    return multiples((0,) * len(basis.spans), 0)


def _leja_points(span: Span, count: int) -> Floats:
    """Each as far as can be from those before it, which makes Newton's form stable at any degree."""
    grid, points = np.linspace(span.low, span.high, 2001).round(3), np.empty(0)
    for _ in range(count):
        points = np.append(points, grid[np.argmax(np.abs(grid[:, None] - points).prod(axis=1))])
    return points


def _chebyshev_in_newton(span: Span, points: Floats) -> Floats:
    """Column k holds the span's T_k in terms of 1, (u − p₀), (u − p₀)(u − p₁), …"""
    size = len(points) + 1
    times_unit = np.diag(span.unit(np.append(points, 0))) + np.eye(size, k=-1) / span.half
    columns = [np.eye(size)[0], times_unit[:, 0]]
    while len(columns) < size:
        columns.append(2 * times_unit @ columns[-1] - columns[-2])
    return np.stack(columns, axis=1)


def _fourier(model: Expression, basis: Fourier, x: Node, values: Floats, working: Floats) -> list[Node]:
    first, span = basis.waves.start, basis.spans[0]
    terms = _polynomial(model, basis.trend, [x], values[:first], working[:first])
    if abs(span.middle) > 100 * span.half:
        origin = round_span(span)[0]
        x, values = _total([x, -origin]), replace(basis, spans=(moved_span(span, origin, 1),)).to_user @ working
    angle = model.define("taq", _over(_times(Apply("*", (2.0, math.pi)), x), float(basis.period)))
    for index, value in enumerate(values[first:].tolist()):
        multiple = _times(index // 2 + 1.0, angle) if index > 1 else angle
        terms.append(_times(value, Apply("sin" if index % 2 else "cos", (multiple,))))
    return terms


def _radial(model: Expression, basis: Radial, x: list[Node], values: list[float]) -> list[Node]:
    model.phi = KERNELS[basis.kernel]
    if basis.kernel == "thin-plate":
        model.phi = Apply("*", (Apply("^", (Variable("r"), 2.0)), Apply("finite_ln", (Variable("r"),))))
    terms: list[Node] = [values[0]]
    for value, *center in zip(values[1:], *basis.centers, strict=True):
        gaps = [_total([each, -float(at)]) for each, at in zip(x, center, strict=True)]
        if len(x) == 1:
            distance = _over(Apply("abs", (gaps[0],)), float(basis.scales[0]))
        else:
            squares = [Apply("^", (_over(g, float(s)), 2.0)) for g, s in zip(gaps, basis.scales, strict=True)]
            distance = Apply("sqrt", (_total(squares),))
        terms.append(_times(value, Apply("phi", (distance,))))
    return terms
