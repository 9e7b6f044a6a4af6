"""The equation on screen. Each number has the digits that it needs for the equation to redraw the curve."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from core.arrays import Floats
from core.document.column import Column
from core.document.display import moment
from core.fitting.bases import Custom, Fourier, Polynomial, Radial, Span
from core.fitting.result import Result
from core.formatting import short
from core.formula.notation import POWER, Notation, raised, symbol
from core.formula.parsing import parse

MOST_TERMS = 60  # with more, only the form of the sum is shown
_LEAST_DIGITS, _EASY_DIGITS, _MOST_DIGITS = 4, 9, 14
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
KERNELS = {
    name: parse(text, {"r": "r"})
    for name, text in {
        "gaussian": "exp(-r^2)",
        "multiquadric": "sqrt(1 + r^2)",
        "inverse-multiquadric": "1/sqrt(1 + r^2)",
        "thin-plate": "r^2*ln(r)",
        "cubic": "r^3",
    }.items()
}

Term = tuple[float, str, float]  # a coefficient, what it multiplies, and the greatest size of that
Sum = tuple[list[Term], list[str]]  # the terms, and definitions of the symbols in them


@np.errstate(all="ignore")
def equation_text(result: Result) -> str:
    """The equation, and on further lines whatever its symbols stand for."""
    basis, symbols = result.basis, tuple(symbol(column.name) for column in result.inputs)
    values = [0.0] * (not result.fit.intercept) + result.values.tolist()
    output, slack = result.output.name, _slack(result)
    terms: list[Term] = []
    if basis.terms > MOST_TERMS:
        definitions = [f"fⱼ are the {len(result.values):,} terms, and bⱼ their coefficients"]
    elif isinstance(basis, Polynomial):
        terms, definitions = _polynomial(basis, values, result.solution.coefficients, symbols, output, slack)
    elif isinstance(basis, Fourier):
        terms, definitions = _fourier(basis, values, result.solution.coefficients, symbols, output, slack)
    elif isinstance(basis, Radial):
        terms, definitions = _radial(basis, values, symbols, output, slack)
    else:
        assert isinstance(basis, Custom)
        terms, definitions = _custom(basis, values, symbols), []
    total = _written(terms, slack) if terms else f"Σ bⱼ·fⱼ({', '.join(symbols)})"
    clocks = [clock_text(column) for column in (*result.inputs, result.output) if column.clock]
    return "\n".join([f"{output} = {total}", *definitions, *clocks])


def clock_text(column: Column) -> str:
    assert column.clock
    return f"{column.name} is the time in {column.clock.unit} since {moment(column.clock, 0)}"


def spare_letter(letters: str, taken: Sequence[str]) -> str:
    """The first letter that is not, alone or numbered, a column's name."""
    stems = {name.rstrip("0123456789₀₁₂₃₄₅₆₇₈₉") for name in taken}
    return next((letter for letter in letters if letter not in stems), letters)


def round_span(span: Span) -> tuple[float, float]:
    """Short numbers near a span's middle and half-width."""
    return round(span.middle, 1 - math.floor(math.log10(span.half))) + 0.0, float(f"{span.half:.2g}")


def moved_span(span: Span, origin: float, unit: float) -> Span:
    """The span of (x − origin)/unit."""
    middle, half = (span.middle - origin) / unit, span.half / unit
    return Span(middle - half, middle + half)


def _slack(result: Result) -> float:
    """How far the rounding of one number may move the curve. All together, it is under 1/2000 of the range of y."""
    spread = result.spread
    level = abs(float(result.solution.coefficients[0]))
    return 5e-4 * (spread if spread > 1e-14 * level else level or 1.0) / result.basis.terms


def _digits(value: float, size: float, slack: float) -> int:
    """How many digits keep value · size within the slack."""
    if not 0 < (ratio := size / (2 * slack)) < math.inf or not math.isfinite(value):
        return 99
    return math.floor(math.log10(abs(value))) + 1 + math.ceil(math.log10(ratio)) if value else 0


def _number(value: float, size: float, slack: float) -> str:
    return short(value, min(max(_digits(value, size, slack), _LEAST_DIGITS), 17))


def _longest(terms: list[Term], slack: float) -> int:
    return max(_digits(value, size, slack) for value, _, size in terms)


def _written(terms: list[Term], slack: float) -> str:
    text = ""
    for value, label, size in terms:
        if not abs(value) * size < 1e-10 * slack:  # less is only the solver's rounding
            text += (" − " if value < 0 else " + ") + _number(abs(value), size, slack) + f"·{label}" * (label != "1")
    return "−" * text.startswith(" −") + text[3:] or "0"


def _less(name: str, origin: str) -> str:
    return name if origin == "0" else f"({name} + {origin[1:]})" if origin[0] == "−" else f"({name} − {origin})"


def _polynomial(
    basis: Polynomial, values: list[float], working: Floats, symbols: tuple[str, ...], output: str, slack: float
) -> Sum:
    raw = _powers(basis, values, symbols)
    # The constant's digits are the data's own where y is far from 0, and centring x would save none.
    if not basis.degree or (raw_digits := _longest(raw[1:], slack)) <= _EASY_DIGITS:
        return raw, []
    letter = spare_letter("uvz", (*symbols, output))
    units = tuple(letter + str(k).translate(_LOWERED) * (len(symbols) > 1) for k in range(1, len(symbols) + 1))
    maps, centred = _centred(basis)
    terms, notes = _powers(centred, (centred.to_user @ working).tolist(), units), []
    digits = _longest(terms[1:], slack)
    if raw_digits <= min(digits + 1, _MOST_DIGITS):
        return raw, []
    if digits > _MOST_DIGITS:
        maps, notes = [(span.middle, span.half) for span in basis.spans], ["Tₖ are the Chebyshev polynomials"]
        factors = [zip(row, units, strict=True) for row in basis.powers.tolist()]
        labels = ["·".join(f"T{str(k).translate(_LOWERED)}({u})" for k, u in row if k) or "1" for row in factors]
        terms = [(value, label, 1.0) for value, label in zip(working.tolist(), labels, strict=True)]
    return terms, [
        f"{unit} = {_less(name, _whole(middle))}/{_whole(half)}"
        for unit, name, (middle, half) in zip(units, symbols, maps, strict=True)
    ] + notes


def _whole(value: float) -> str:
    return next(text for digits in (15, 16, 17) if float((text := short(value, digits)).replace("−", "-")) == value)


@lru_cache(maxsize=8)
def _centred(basis: Polynomial) -> tuple[list[tuple[float, float]], Polynomial]:
    """Each input's origin and unit for u, and the same basis as a function of u."""
    maps = [round_span(span) for span in basis.spans]
    spans = tuple(moved_span(span, *pair) for span, pair in zip(basis.spans, maps, strict=True))
    return maps, Polynomial(spans, basis.degree)


def _powers(basis: Polynomial, values: list[float], symbols: tuple[str, ...]) -> list[Term]:
    return list(zip(values, *_labels_and_sizes(basis, symbols), strict=True))


@lru_cache(maxsize=8)
def _labels_and_sizes(basis: Polynomial, symbols: tuple[str, ...]) -> tuple[list[str], list[float]]:
    farthest = np.array([abs(span.middle) + span.half for span in basis.spans])
    blanks = [raised(name) for name in basis.names([f"{{{k}}}" for k in range(len(symbols))])]
    return [blank.format(*symbols) for blank in blanks], np.prod(farthest**basis.powers, axis=1).tolist()


def _fourier(
    basis: Fourier, values: list[float], working: Floats, symbols: tuple[str, ...], output: str, slack: float
) -> Sum:
    first, span, period = basis.waves.start, basis.spans[0], basis.period
    terms, definitions = _polynomial(basis.trend, values[:first], working[:first], symbols, output, slack)
    rate = math.tau / period * sum(abs(value) * (index // 2 + 1) for index, value in enumerate(values[first:]))
    letter, name, reach = spare_letter("PTL", (*symbols, output)), symbols[0], abs(span.middle) + span.half
    origin = ""
    if reach > 100 * span.half and _digits(period, rate * reach / period, slack) > _EASY_DIGITS:
        # Whole periods are taken off x, which leaves the coefficients as they are.
        start, reach = span.middle - math.remainder(span.middle, period), span.half + period
        name = spare_letter("tsz", (*symbols, output))
        origin = f", {name} = {_less(symbols[0], _number(start, rate, slack))}"
    for index, value in enumerate(values[first:]):
        angle = f"{index // 2 * 2 + 2}π{'·' * (len(name) > 1)}{name}/{letter}"
        terms.append((value, f"{'sin' if index % 2 else 'cos'}({angle})", 1.0))
    return terms, [f"{letter} = {_number(period, rate * reach / period, slack)}{origin}", *definitions]


def _radial(basis: Radial, values: list[float], symbols: tuple[str, ...], output: str, slack: float) -> Sum:
    height, scales = 1 / float(basis.to_user[1, 1]), basis.scales
    # No kernel's slope is above 3 times its height, over a width or over the data, whichever is less.
    slopes = [3 * height / min(scale, span.half) for scale, span in zip(scales, basis.spans, strict=True)]
    terms = [(values[0], "1", 1.0)]
    for value, *center in zip(values[1:], *basis.centers, strict=True):
        places = (_number(c, abs(value) * slope, slack) for c, slope in zip(center, slopes, strict=True))
        terms.append((value, f"φ({', '.join(places)})", height))
    widths = [_number(scale, 3 * height * sum(map(abs, values[1:])) / scale, slack) for scale in scales]
    c, r = spare_letter("cmk", (*symbols, output)), spare_letter("rdq", (*symbols, output))
    if len(symbols) == 1:
        centers, distance = [c], f"|{symbols[0]} − {c}|/{widths[0]}"
    else:
        centers = [c + str(k).translate(_LOWERED) for k in range(1, len(symbols) + 1)]
        steps = (f"(({name} − {at})/{width})²" for name, at, width in zip(symbols, centers, widths, strict=True))
        distance = f"sqrt({' + '.join(steps)})"
    kernel = Notation({"r": r})(KERNELS[basis.kernel])
    return terms, [f"φ({', '.join(centers)}) = {kernel}, {r} = {distance}"]


def _custom(basis: Custom, values: list[float], symbols: tuple[str, ...]) -> list[Term]:
    write = Notation(dict(zip(basis.inputs, symbols, strict=True)))
    labels = [write(tree, POWER) for _, tree in basis.formulas]
    sizes = [abs(mean) + 10 * deviation for mean, deviation in zip(basis.means, basis.deviations, strict=True)]
    return list(zip(values, ["1", *labels], [1.0, *sizes], strict=True))
