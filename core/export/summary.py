"""A reviewed fit as plain data: the JSON of `tugfit fit`, from which its other outputs are made too."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from core.analysis.prediction.calibration import detection_limits, solve_for
from core.analysis.prediction.extremes import extremes_of
from core.analysis.prediction.intervals import predict
from core.analysis.review import Review
from core.arrays import Rows
from core.document.changes import changes_of
from core.document.document import Document
from core.export.point_results import PointResults
from core.export.provenance import declaration, skipped_note
from core.fitting.points import skipped_rows
from core.fitting.result import Result
from core.formatting import short
from core.records import asdict
from core.solver.parameter import Interval, Parameter
from core.text.notes import error_basis, remarks_of, warnings_of


@np.errstate(all="ignore")
def summarise(
    reviewed: Review,
    at: Sequence[Sequence[float]] = (),
    readings: Sequence[float] = (),
    points: bool = False,
    brief: bool = False,
) -> dict[str, Any]:
    """A `brief` one lacks what a row of a table has no place for and is slow to find: intervals and extremes."""
    result, document = reviewed.result, reviewed.result.document
    skipped, changes = skipped_rows(document, result.fit), changes_of(document)
    notes = [*document.source.notes, *warnings_of(result, reviewed.influence), *remarks_of(result)]
    if len(skipped):
        notes.append(skipped_note(document, skipped))
    if changes and document.imported:
        notes.append(declaration(document))
    if reviewed.outliers.verdict:
        notes.append(reviewed.outliers.verdict)
    summary: dict[str, Any] = {"file": document.source.name, "x": [column.name for column in result.inputs]}
    summary |= {"y": result.output.name, "n": result.count, "skipped": _numbered(document, skipped)}
    if series := document.series:
        summary |= {"series": series.name} | ({"replicates": series.y} if len(series.y) > 1 else {})
    summary["units"] = {column.name: column.unit for column in (*result.inputs, result.output) if column.unit}
    if clock := result.inputs[0].clock:
        summary |= {"x_origin": clock.origin.isoformat(), "x_unit": clock.unit}
    summary |= {
        "read_as": document.source.summary,
        "model": _model(result),
        "coefficients": [_coefficient(each, brief) for each in result.raw_coefficients],
        "derived": [_derived(each) for each in result.derived],
        "extremes": [] if brief else [each._asdict() for each in extremes_of(result)],
        "errors_are": error_basis(result),
        "scatter": {"uneven": result.allowed_for.uneven, "correlated": result.allowed_for.correlated},
        "metrics": reviewed.metrics,
        "outliers": _numbered(document, np.sort(reviewed.outliers.rows)),
        "influential": _numbered(document, reviewed.influential),
        "changes": {kind: _numbered(document, rows) for kind, rows in asdict(changes).items() if len(rows)},
        "predictions": _predictions(result, at, notes) if at else [],
        "solutions": _solutions(result, readings, notes) if readings else [],
    }
    if components := result.basis.components(result.curve):
        summary[components.key] = [_component(components.noun, *row) for row in enumerate(components.rows, 1)]
    if test := reviewed.lack_of_fit:
        summary["lack_of_fit"] = test._asdict()
    if limits := detection_limits(result):
        summary["limits"] = asdict(limits)
    summary = {key: for_json(value) for key, value in summary.items()}
    if points:
        summary["points"] = PointResults(result)
    return summary | {"notes": notes}


def _model(result: Result) -> dict[str, Any]:
    fit = result.resolved
    keys = ["intercept", "ridge", "penalty", "weighting", *(["weight_column"] if fit.weight_columns else [])]
    keys += ["robust", "bayes", "errors", "level", "fdr", *(["prior_sd", "noise_sd"] if fit.bayes else [])]
    settings = {"kind": fit.model.kind} | fit.model.values | {key: getattr(fit, key) for key in keys}
    given = {"range": fit.has_range and fit.x_range, "sigma_x": fit.sigma_x, "area": fit.area}
    settings |= {key: value for key, value in given.items() if value}
    return settings | result.found.details(result.shape_parameters) | result.basis.details


def _coefficient(each: Parameter, brief: bool) -> dict[str, Any]:
    return {"term": each.name, "value": each.value, "se": each.error} if brief else described(each)


def described(each: Parameter) -> dict[str, Any]:
    return (
        {"term": each.name, "value": each.value, "se": each.error, "interval": _ends(each.interval), "p": each.p_value}
        | ({"unit": each.unit} if each.unit else {})
        | ({"fixed": True} if each.fixed else {})
        | ({"shared": True} if each.shared else {})
    )


def _derived(quantity: Parameter) -> dict[str, Any]:
    described = {
        "name": quantity.name,
        "value": quantity.value,
        "se": quantity.error,
        "interval": _ends(quantity.interval),
    }
    return described | ({"unit": quantity.unit} if quantity.unit else {})


def _component(noun: str, number: int, quantities: Sequence[Parameter]) -> dict[str, Any]:
    pairs = (pair for each in quantities for pair in ((each.name, each.value), (f"{each.name}_se", each.error)))
    return {noun: number} | dict(pairs)


def _ends(interval: Interval) -> list[float] | None:
    return None if math.isnan(interval[0]) or math.isnan(interval[1]) else list(interval)


def _interval(value: float, half_width: float) -> list[float] | None:
    return [value - half_width, value + half_width] if math.isfinite(value + half_width) else None


def _predictions(result: Result, at: Sequence[Sequence[float]], notes: list[str]) -> list[dict[str, Any]]:
    inputs = tuple(np.array(at, float).T)
    found = predict(result, inputs)
    if found.outside.any():
        places = "; ".join(", ".join(short(v, 6) for v in at[i]) for i in np.flatnonzero(found.outside)[:5])
        notes.append(f"Extrapolated, outside the range of the data: x = {places}.")
    slopes, errors = (
        np.transpose([of(inputs, k) for k in range(len(inputs))])
        for of in (result.curve.slope_at, result.curve.slope_error_at)
    )
    return [
        {"x": _single(x), "y": y, "confidence": _interval(y, curve), "prediction": _interval(y, new)}
        | {"slope": _single(slope), "slope_se": _single(error)}
        for x, y, curve, new, slope, error in zip(
            at, found.y, found.confidence, found.prediction, slopes, errors, strict=True
        )
    ]


def _single(values: Sequence[float]) -> Any:
    """One number for one input, and a list for several."""
    return values[0] if len(values) == 1 else values


def _solutions(result: Result, readings: Sequence[float], notes: list[str]) -> list[dict[str, Any]]:
    found = solve_for(result, readings)
    notes += [roots.note for roots in found if roots.note]
    return [
        {
            "y": roots.y,
            "x": roots.x,
            "se": roots.se,
            "interval": [_ends((low, high)) for low, high in roots.intervals.tolist()],
        }
        for roots in found
    ]


def _numbered(document: Document, rows: Rows) -> list[int]:
    return list((document.table_rows(rows) + 1).tolist())


def for_json(value: Any) -> Any:
    """With lists for arrays, and None for what JSON cannot hold."""
    if isinstance(value, dict):
        return {key: for_json(each) for key, each in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [for_json(each) for each in value]
    if isinstance(value, float):
        return float(value) + 0.0 if math.isfinite(value) else None
    return value
