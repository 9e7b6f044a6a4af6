"""A fit's summary as a readable table."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain, repeat
from typing import Any

import numpy as np

from core.command.number_columns import aligned, lines_of
from core.export.point_results import PointResults
from core.fitting.result import Result
from core.formatting import UNDEFINED, counted, isolated, name_rows, percent, short, with_error
from core.series.fits import SeriesFits
from core.series.replicates import LackOfFit
from core.text.equation import equation_text
from core.text.glossary import METRICS, POINT_QUANTITIES, metric_label, metric_text
from core.text.models import model_name
from core.text.parameters import component_table, end_text, parameter_rows, rough_error
from core.text.series import comparison_method, difference_lines, lack_of_fit_sentence, parameter_lines, verdict_of

_DIGITS = 6
_NUMBER_WIDTH = len("-1.23456e-05")
_ROW_WIDTH = len("10000000")


def readable(result: Result, summary: dict[str, Any]) -> Iterator[str]:
    """In parts, since the points may be too many to hold as one text."""
    points = _points(summary["points"]) if "points" in summary else []
    return chain([_joined(_results(result, summary))], points, [_joined(_remarks(summary), "\n\n")])


def _joined(sections: list[str], before: str = "") -> str:
    text = "\n\n".join(filter(None, sections))
    # A name from a file must not be able to steer the terminal.
    return text and before + text.translate(dict.fromkeys((*range(10), *range(11, 32), *range(127, 160)), " "))


def _results(result: Result, summary: dict[str, Any]) -> list[str]:
    level, inputs = percent(result.fit.level), ", ".join(isolated(column.title) for column in result.inputs)
    series = f"{isolated(summary['series'])}: " if summary.get("series", summary["y"]) != summary["y"] else ""
    subject = series + isolated(result.output.title)
    heading = [
        f"{summary['file']}: {subject} against {inputs}, {counted(summary['n'], 'point')}",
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
    return [
        "\n".join(filter(None, heading)),
        f"{model_name(result.resolved)}\n{equation_text(result)}",
        f"{terms}\n{summary['errors_are']}",
        _table(
            ["derived", "value", "± error", f"{level} interval"], [row[:-1] for row in parameter_rows(result.derived)]
        ),
        _table([], metrics),
        lack_of_fit_sentence(LackOfFit(**test), result.fit.level) if (test := summary.get("lack_of_fit")) else "",
        _table(*component_table(result.components)) if result.components else "",
        *_readings(summary, level),
    ]


def _remarks(summary: dict[str, Any]) -> list[str]:
    sections = []
    for key, title in ("outliers", "Possible outliers (none removed)"), ("influential", "Alone, and pulling hard"):
        if summary[key]:
            sections.append(f"{title}: {name_rows(np.array(summary[key]) - 1, 20)}")
    return [*sections, "\n".join(f"Note: {note}" for note in summary["notes"])]


def readable_comparison(fits: SeriesFits, reference: int) -> str:
    """The series side by side."""
    refusals = (f"{isolated(fits.name(index))} has no fit. {why}" for index, why in fits.refusals.items())
    test = f"{verdict_of(fits)}\n{comparison_method(fits.comparison)}" if fits.comparison else ""
    return _joined(
        [_table(*parameter_lines(fits)), "\n".join(refusals), _table(*difference_lines(fits, reference)), test]
    )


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
    unknowns = [
        [isolated(u["label"]), _number(u["y"]), str(u["replicates"]), _number(u["dilution"]),
         *with_error(_float(u["x"]), _float(u["se"])), _range(u["interval"]), "; ".join(u["remarks"])]
        for u in summary.get("unknowns", ())
    ]  # fmt: skip
    limits = summary.get("limits") if solutions or unknowns else None
    return [
        _table(["x", "y", f"{level} confidence", f"{level} prediction", "slope"], predictions),
        _table(["y", "x", "± error", f"{level} interval"], solutions),
        _table(["unknown", "y", "m", "dilution", "x", "± error", f"{level} interval", ""], unknowns),
        f"Detection limit {_number(limits['detection'], 3)}, quantitation limit {_number(limits['quantitation'], 3)}"
        f" (σ is {limits['sigma_is']})" if limits else "",
    ]  # fmt: skip


def _points(points: PointResults) -> Iterator[str]:
    for number, block in enumerate(points.blocks()):
        inputs = np.atleast_2d(block["x"].T)
        quantities = {POINT_QUANTITIES[key].label: block[key] for key in POINT_QUANTITIES if key in block}
        labels = [*(["x"] if len(inputs) == 1 else [f"x{n + 1}" for n in range(len(inputs))]), "y", *quantities]
        widths = [max(len(label), _NUMBER_WIDTH) for label in labels]
        if number == 0:
            yield "\n\n" + "  ".join(["row".ljust(_ROW_WIDTH), *map(str.rjust, labels, widths)])
        columns = map(aligned, [*inputs, block["y"], *quantities.values()], repeat(_DIGITS), (w + 2 for w in widths))
        rows = np.strings.ljust(block["row"].astype(bytes), _ROW_WIDTH)
        yield lines_of([rows, *columns, np.where(block["included"], b"", b"  excluded")])


def _float(value: float | None) -> float:
    return math.nan if value is None else value


def _number(value: float | list[float] | None, digits: int = _DIGITS) -> str:
    if isinstance(value, list):
        return ", ".join(short(each, digits) for each in value)
    return short(_float(value), digits)


def _range(interval: list[float | None] | None) -> str:
    if not interval:
        return UNDEFINED
    low, high = (
        open_end if end is None else end for end, open_end in zip(interval, (-math.inf, math.inf), strict=True)
    )
    return " to ".join(end_text(end, rough_error((low, high))) for end in (low, high))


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
