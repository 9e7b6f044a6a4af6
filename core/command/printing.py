"""A fit's summary as a readable table."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from core.fitting.result import Result
from core.formatting import UNDEFINED, counted, isolated, name_rows, short, with_error
from core.text.equation import equation_text
from core.text.glossary import METRICS, POINT_QUANTITIES, metric_label, metric_text
from core.text.models import model_name
from core.text.parameters import component_table, parameter_rows

_DIGITS = 6


def readable(result: Result, summary: dict[str, Any]) -> str:
    level, inputs = f"{100 * result.fit.level:g}%", ", ".join(isolated(column.title) for column in result.inputs)
    heading = [
        f"{summary['file']}: {isolated(result.output.title)} against {inputs}, {counted(summary['n'], 'point')}",
        summary["read_as"] and f"Read as: {summary['read_as']}",
    ]
    values = {key: summary["metrics"][key] for key in METRICS if key in summary["metrics"]}
    metrics = [
        [
            metric_label(key, result),
            metric_text(key, _float(value), _DIGITS),
            METRICS[key].undefined if value is None else "",
        ]
        for key, value in values.items()
    ]
    terms = _table(["term", "value", "± error", f"{level} interval", "p"], parameter_rows(result.parameters))
    sections = [
        "\n".join(filter(None, heading)),
        f"{model_name(result.resolved)}\n{equation_text(result)}",
        f"{terms}\n{summary['errors_are']}",
        _table(
            ["derived", "value", "± error", f"{level} interval"], [row[:-1] for row in parameter_rows(result.derived)]
        ),
        _table([], metrics),
        _table(*component_table(result.components)) if result.components else "",
        *_readings(summary, level),
    ]
    for key, title in ("outliers", "Possible outliers (none removed)"), ("influential", "Alone, and pulling hard"):
        if summary[key]:
            sections.append(f"{title}: {name_rows(np.array(summary[key]) - 1, 20)}")
    sections.append("\n".join(f"Note: {note}" for note in summary["notes"]))
    # A name from a file must not be able to steer the terminal.
    text = "\n\n".join(filter(None, sections))
    return text.translate(dict.fromkeys((*range(10), *range(11, 32), *range(127, 160)), " "))


def _readings(summary: dict[str, Any], level: str) -> list[str]:
    predictions = [
        [_number(p["x"], 10), _number(p["y"]), _range(p["confidence"]), _range(p["prediction"]), _number(p["slope"])]
        for p in summary["predictions"]
    ]
    solutions = [
        [_number(s["y"], 10), *with_error(x, _float(se)), _range(interval)]
        for s in summary["solutions"]
        for x, se, interval in zip(s["x"], s["se"], s["interval"], strict=True)
    ]
    keys = [key for key in ("x", "y", *POINT_QUANTITIES) if key in (summary.get("points") or [{}])[0]]
    points = [
        [str(point["row"]), *(_number(point[key]) for key in keys), "" if point["included"] else "excluded"]
        for point in summary.get("points", [])
    ]
    limits = summary.get("limits") if solutions else None
    return [
        _table(["x", "y", f"{level} confidence", f"{level} prediction", "slope"], predictions),
        _table(["y", "x", "± error", f"{level} interval"], solutions),
        f"Detection limit {_number(limits['detection'], 3)}, quantitation limit {_number(limits['quantitation'], 3)}"
        f" (σ is {limits['sigma_is']})" if limits else "",
        _table(["row", *(POINT_QUANTITIES[k].label if k in POINT_QUANTITIES else k for k in keys), ""], points),
    ]  # fmt: skip


def _float(value: float | None) -> float:
    return math.nan if value is None else value


def _number(value: float | list[float] | None, digits: int = _DIGITS) -> str:
    if isinstance(value, list):
        return ", ".join(short(each, digits) for each in value)
    return short(_float(value), digits)


def _range(interval: list[float] | None) -> str:
    if not interval:
        return UNDEFINED
    return " to ".join(with_error(end, (interval[1] - interval[0]) / 4)[0] for end in interval)


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    if not rows:
        return ""
    lines = [header, *rows] if header else rows
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    right = range(1, len(widths) if header else 2)
    return "\n".join(
        "  ".join(
            cell.rjust(widths[i]) if i in right else cell.ljust(widths[i]) for i, cell in enumerate(line)
        ).rstrip()
        for line in lines
    )
