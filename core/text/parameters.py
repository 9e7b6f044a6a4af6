"""Parameters as the cells of a table, for the report and the command alike."""

import math
from collections.abc import Sequence

from core.formatting import UNDEFINED, short, with_error
from core.models.model import Components
from core.solver.parameter import Interval, Parameter

_SMALLEST_P = 1e-15  # a smaller one says only that the noise is not normal that far out


def label_of(parameter: Parameter) -> str:
    return f"{parameter.label} ({parameter.unit})" if parameter.unit else parameter.label


def estimate_texts(parameter: Parameter) -> tuple[str, str]:
    value, error = with_error(parameter.value, parameter.error)
    return value, "fixed" if parameter.fixed else error


def end_texts(parameter: Parameter) -> list[str]:
    """The ends of its interval, rounded as its value is."""
    return [end_text(end, parameter.error) for end in parameter.interval]


def end_text(end: float, error: float) -> str:
    return "∞" if end == math.inf else "−∞" if end == -math.inf else with_error(end, error)[0]


def rough_error(interval: Interval) -> float:
    """To which an interval with no stated error is rounded: about one standard error. NaN if an end is open."""
    low, high = interval
    return (high - low) / 4 if high - low < math.inf else math.nan


def parameter_rows(parameters: Sequence[Parameter]) -> list[list[str]]:
    """For each, its label, value, error, interval and p."""
    rows = []
    for each in parameters:
        ends, p = end_texts(each), each.p_value
        interval = UNDEFINED if UNDEFINED in ends else " to ".join(ends)
        rows.append([label_of(each), *estimate_texts(each), interval, "< 1e−15" if p < _SMALLEST_P else short(p, 2)])
    return rows


def component_table(components: Components) -> tuple[list[str], list[list[str]]]:
    """The headings, and a row for each component."""
    headings = [components.noun, *(text for heading in components.headings for text in (heading, "± error"))]
    rows = enumerate(components.rows, 1)
    return headings, [[str(number), *(text for each in row for text in estimate_texts(each))] for number, row in rows]
