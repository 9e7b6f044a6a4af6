"""Series that a table holds without being told: groups that clearly differ, runs side by side, and replicates."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

import numpy as np

from core.arrays import Floats, Rows
from core.document import edits
from core.document.column import RUNS, UNNAMED, Column
from core.document.document import Document
from core.errors import Refusal
from core.fitting.metrics import aicc
from core.fitting.points import sample_of
from core.series.groups import MAX_SERIES, groups_of
from core.series.layout import common_name, series_of
from core.solver.sample import Sample

_GROUP_NAME = re.compile(
    r"(?:group|series|run|block|batch|well|sample|subject|animal|patient|trial|rep(?:licate)?|plate|treatment|"
    r"condition|experiment|channel|sensor|id)s?[ _.]?(?:#|no\.?|nr\.?|number|id)?",
    re.IGNORECASE,
)
_REPEAT = re.compile(r"(.*?)[ _.#(-]*(?:rep(?:licate|eat)?)?[ _.#]*(?:\d+|(?<=[ _.(-])[a-h])?\)?", re.IGNORECASE)
_NAMED_REPEAT = re.compile(r"\brep(?:licate|eat)?s?(?:\b|\d)|_rep", re.IGNORECASE)
_NAMED_RUN = re.compile(r"run|well|sample|ch(?:annel)?|sensor|series|[A-P]", re.IGNORECASE)

_LETTERS = tuple("ABCDEF")
_MOST_CELLS = 2_000_000  # that are fitted unasked
_EXAMINED = 20_000  # rows
_MOST_CANDIDATES = 8  # columns
_FEWEST_POINTS = 3  # in a typical group
_OVERLAP = 0.5  # of the range of x, that a typical group covers: otherwise the labels only name stretches of one curve
_DEGREES = (1, 2, 3, 5)
_DECISIVE_AICC = 10
_PLAINLY_CLOSER = 0.7  # the variance about separate curves, over that about one
_MOST_REPLICATES = 6
_STEADY = 0.75  # of the squared deviations from their mean, that lies in the columns' own offsets
_AGREEMENT = 0.2  # the scatter among replicates, over the SD of their means


@np.errstate(all="ignore")
def differing_groups(document: Document) -> str:
    """The column whose groups differ most clearly, if any do."""
    fit = document.fit
    evidence = {}
    for column in _candidates(document):
        rows = _examined(document)
        try:
            groups = list(groups_of(_some_rows(column, rows)).values())
            evidence[column.name] = _evidence(sample_of(document, fit, rows), groups)
        except Refusal:
            continue
    return max((name for name, gain in evidence.items() if gain > _DECISIVE_AICC), key=evidence.__getitem__, default="")


def _candidates(document: Document) -> list[Column]:
    fit = document.fit
    used = {*fit.x, fit.y, *fit.outputs, *fit.weight_columns}
    named = (c for c in document.columns if c.labels is not None or _GROUP_NAME.fullmatch(c.name))
    return [column for column in named if column.name not in used][:_MOST_CANDIDATES]


def _examined(document: Document) -> Rows:
    """Not every nth row, since groups may take turns."""
    count = len(document)
    return np.sort(np.random.default_rng(0).choice(count, min(count, _EXAMINED), replace=False))


def _some_rows(column: Column, rows: Rows) -> Column:
    if len(rows) == len(column.values):
        return column
    labels = None if column.labels is None else column.labels[rows[rows < len(column.labels)]]
    return Column.of(column.name, column.values.take(rows), labels=labels)


def _evidence(sample: Sample, groups: Sequence[Rows]) -> float:
    """The gain in AICc from a curve for each group. They are polynomials in the rank of x, whatever the model."""
    groups = [rows for rows in (rows[sample.w[rows] > 0] for rows in groups) if len(rows)]
    if len(groups) < 2 or np.median(list(map(len, groups))) < _FEWEST_POINTS:
        return 0.0
    rank = np.unique(sample.x[0], return_inverse=True)[1].astype(float)
    everything = np.concatenate(groups)
    u = 2 * rank / max(rank[everything].max(), 1) - 1
    if np.median([np.ptp(u[rows]) for rows in groups]) < _OVERLAP * np.ptp(u[everything]):
        return 0.0
    design = np.polynomial.legendre.legvander(u, max(_DEGREES))
    (one, pooled), (many, apart) = (
        min(_scored(design[:, : degree + 1], sample.y, each) for degree in _DEGREES) for each in ([everything], groups)
    )
    return one - many if apart < _PLAINLY_CLOSER * pooled else 0.0


def _scored(design: Floats, y: Floats, groups: Sequence[Rows]) -> tuple[float, float]:
    """AICc, and the variance of the residuals."""
    count, sse, parameters = sum(map(len, groups)), 0.0, 1
    for rows in groups:
        coefficients, _, rank, _ = np.linalg.lstsq(design[rows], y[rows] - y[rows[0]])
        sse += float(np.sum((y[rows] - y[rows[0]] - design[rows] @ coefficients) ** 2))
        parameters += int(rank)
    if count <= parameters + 1 or not sse < math.inf:
        return math.inf, math.inf
    sse = max(sse, 1e-20 * float(np.nanvar(y)) * count, 1e-300)  # exact fits are all equally good
    return aicc(count * math.log(sse), parameters, count), sse / (count - parameters + 1)


def _stem(column: Column) -> tuple[str, str]:
    """Its name without a number or letter that counts it, and its unit."""
    match = _REPEAT.fullmatch(column.name)
    return (match[1] if match else column.name).casefold(), column.unit


def _kind(column: Column) -> tuple[str, str]:
    """What a column has in common with its counterparts in other runs."""
    name, unit = column.first_heading  # or a renamed run would lose its own x
    return re.sub(r"[\d\W_]+", "", name).casefold(), unit


def runs_of(document: Document) -> dict[str, str]:
    """Where like sets of columns stand side by side, each starting with its own x: the x of every other column."""
    if len(document.columns) > 2 * MAX_SERIES:
        return {}
    columns = [column for column in document.columns if not column.formula and column.numeric]
    x = next((place for place, column in enumerate(columns) if column.name == document.fit.x[0]), None)
    if x is None:
        return {}
    kinds = list(map(_kind, columns))
    starts = [place for place, kind in enumerate(kinds) if kind == kinds[x]]
    if len(starts) == len(columns) and len(columns) % 2 == 0:  # the names say nothing
        starts = starts[::2] if all(map(_rises, columns[::2])) and _alike_ranges(columns) else []
    widths = {end - start for start, end in pairwise([*starts, len(columns)])}
    if len(starts) < 2 or len(widths) > 1 or widths == {1}:
        return {}
    width = widths.pop()
    return {columns[start + k].name: columns[start].name for start in starts for k in range(1, width)}


def _rises(column: Column) -> bool:
    values = column.values.parts[0]
    return bool((np.diff(values[~np.isnan(values)]) > 0).all())


def _alike_ranges(columns: Sequence[Column]) -> bool:
    """Whether every second column covers much the same values as the first, and those between do not."""
    ends = np.array([[np.nanmin(c.values.array), np.nanmax(c.values.array)] for c in columns])
    distances = np.abs(ends - ends[0]).sum(axis=1)
    return bool(distances[::2].max() < min(np.ptp(ends[0]), distances[1::2].min() / 2))


def _sets(columns: Sequence[Column]) -> list[list[Column]]:
    """By stem. An unnamed column goes with the one before it, as under a merged heading, and so do A, B and C."""
    sets: dict[tuple[str, str], list[Column]] = {}
    key = None
    for column in columns:
        stem, unit = _stem(column)
        if stem != UNNAMED or key is None:
            key = "" if column.name in _LETTERS else stem, unit
        sets.setdefault(key, []).append(column)
    return list(sets.values())


def replicate_names(document: Document, outputs: tuple[str, ...]) -> tuple[str, ...]:
    """For y columns that are repeats, the series of each: one for each stem if they come in sets, or else one."""
    sets, names = _sets(list(map(document.column, outputs))), dict[str, str]()
    for columns in sets:
        named = tuple(column.name for column in columns if _stem(column)[0] != UNNAMED)
        name = named[0] if len(named) == 1 else common_name(named) if named else "y"
        names |= dict.fromkeys((column.name for column in columns), name)
    in_sets = min(map(len, sets)) > 1 and len(set(names.values())) == len(sets)
    return tuple(names[name] if in_sets else common_name(outputs) for name in outputs)


def outputs_settings(document: Document, outputs: tuple[str, ...]) -> dict[str, Any]:
    """For fitting these y columns. That of a run brings its x."""
    fit, runs = document.fit, runs_of(document)
    known = dict(zip(fit.outputs, fit.own_x, strict=False))
    own_x = tuple(known.get(y) or runs.get(y, fit.x[0]) for y in outputs) if len(fit.x) == 1 else ()
    if len(outputs) == 1:
        return {"x": own_x or fit.x, "y": outputs[0], "outputs": ()}
    replicates = replicate_names(document, outputs) if fit.replicates else ()
    settings: dict[str, Any] = {"x": own_x[:1] or fit.x, "y": outputs[0], "outputs": outputs, "replicates": replicates}
    return settings | {"own_x": own_x if len(set(own_x)) > 1 else ()}


def runs_settings(document: Document, runs: dict[str, str]) -> dict[str, Any]:
    """For fitting the present y's counterpart in every run."""
    y, count = document.fit.y, len(set(runs.values()))
    if y not in runs or count > MAX_SERIES:
        return {}
    place = [name for name in runs if runs[name] == runs[y]].index(y)
    return outputs_settings(document, tuple(runs)[place :: len(runs) // count])


def with_suggested_series(document: Document) -> Document:
    changed = edits.change_fit(document, **suggested_series(document))
    try:
        series_of(changed)
    except Refusal:  # too many
        return document
    return changed


def suggested_series(document: Document) -> dict[str, Any]:
    """The settings with which the window opens a table."""
    fit = document.fit
    if settings := runs_settings(document, runs_of(document)):
        return settings
    x, responses = document.column(fit.x[0]), [name for name in document.source.responses if name != RUNS]
    if _GROUP_NAME.fullmatch(x.name) and len(responses) > 1 and _numbers_runs(x):
        return {"group": x.name, "x": (responses[0],), "y": responses[1]}
    if group := _stacked_runs(document) or differing_groups(document):
        return {"group": group}
    return _like_columns(document)


def _numbers_runs(column: Column) -> bool:
    head = column.values.parts[0]
    return bool(1 < len(np.unique(head)) <= len(head) / _FEWEST_POINTS)


def _stacked_runs(document: Document) -> str:
    """The column that numbers them, or rather one that names them."""
    if RUNS not in document.names or RUNS in (*document.fit.x, document.fit.y):
        return ""
    rows = _examined(document)
    with suppress(Refusal):
        runs = groups_of(_some_rows(document.column(RUNS), rows)).values()
        for column in _candidates(document):
            groups = groups_of(_some_rows(column, rows)).values()
            if len(groups) == len(runs) and all(map(np.array_equal, groups, runs)) and column.name != RUNS:
                return column.name
        return differing_groups(document) or RUNS
    return ""


def _like_columns(document: Document) -> dict[str, Any]:
    """Numbered y columns of one quantity are series, or if they are few and agree, replicates."""
    fit = document.fit
    offered = [c for c in map(document.column, document.source.responses) if c.name not in fit.x]
    outputs, sets = tuple(column.name for column in offered), _sets(offered)
    if fit.y not in outputs or len(outputs) > MAX_SERIES or len(outputs) * len(document) > _MOST_CELLS:
        return {}
    if min(map(len, sets)) < 2 or len({columns[0].unit for columns in sets}) > 1:
        return {}
    if all(map(_are_replicates, sets)):
        return {"outputs": outputs, "replicates": replicate_names(document, outputs)}
    stems = {_stem(column)[0] for column in offered}
    numbered = len(stems) == 1 and len(outputs) > 2 and UNNAMED not in stems
    return {"outputs": outputs} if numbered or all(map(_is_named_run, offered)) else {}


def _is_named_run(column: Column) -> bool:
    return column.name not in _LETTERS and bool(_NAMED_RUN.fullmatch(_stem(column)[0]))


@np.errstate(all="ignore")
def _are_replicates(columns: Sequence[Column]) -> bool:
    if all(_NAMED_REPEAT.search(column.name) for column in columns):
        return True
    values = np.array([column.values.parts[0] for column in columns])
    values = values[:, np.isfinite(values).all(axis=0)]
    if len(columns) > _MOST_REPLICATES or values.shape[1] < _FEWEST_POINTS or _is_named_run(columns[0]):
        return False
    deviations = values - values.mean(axis=0)
    # Replicates scatter about their mean. Columns that keep to one side of it are different things.
    steady = np.sum(deviations.mean(axis=1) ** 2) * values.shape[1] > _STEADY * np.sum(deviations**2)
    return bool(not steady and np.sqrt(np.mean(deviations**2)) < _AGREEMENT * values.mean(axis=0).std())
