"""A fit in a few short lines: its parameters with their errors, and how well it fits."""

from collections.abc import Sequence

from core.analysis.review import Review
from core.formatting import UNDEFINED, isolated, powered, short, with_error
from core.solver.parameter import Parameter
from core.text.glossary import metric_text

_MOST_PARAMETERS = 12  # of one series: more would make a table, which the report has


def highlights(review: Review) -> list[str]:
    result, metrics = review.result, review.metrics
    parameters = result.parameters
    lines = [estimate_line(each) for each in parameters[:_MOST_PARAMETERS]]
    if more := len(parameters[_MOST_PARAMETERS:]):
        lines.append(f"and {more:,} more")
    key, label = ("reduced_chi2", "χ²/dof") if "reduced_chi2" in metrics else ("r2", "R²")
    return [*lines, f"{label} = {metric_text(key, metrics[key])}"]


def series_highlights(reviews: Sequence[Review]) -> list[list[str]]:
    """For each series, under its name if there are several."""
    named = len(reviews) > 1
    return [
        [*([isolated(series.name)] if named and (series := each.result.document.series) else []), *highlights(each)]
        for each in reviews
    ]


def estimate_line(parameter: Parameter) -> str:
    """Such as `EC50 = (2.31 ± 0.14)×10⁻⁷ M`."""
    value, error = with_error(parameter.value, parameter.error)
    exponent = value.partition("e")[2]
    if parameter.fixed or error == UNDEFINED:
        text = powered(short(parameter.value))
    elif exponent and parameter.error:
        unit = 10.0 ** int(exponent.replace("−", "-"))
        text = "({} ± {})×".format(*with_error(parameter.value / unit, parameter.error / unit)) + powered(
            f"1e{exponent}"
        )
    else:
        text = f"{powered(value)} ± {powered(error)}"
    return " ".join(filter(None, [f"{parameter.label} = {text}", parameter.unit, "(fixed)" if parameter.fixed else ""]))
