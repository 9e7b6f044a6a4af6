"""From a file and the command line's options to a document."""

import re
from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np

from core.arrays import Rows
from core.command.series import series_changes
from core.document import edits
from core.document.column import Column
from core.document.document import Document
from core.document.naming import sources_of
from core.document.settings import WEIGHTINGS_BY_COLUMN, Fit
from core.document.states import excluded_throughout, for_new_outputs
from core.errors import Refusal
from core.files.opening import read_penalty, read_value
from core.files.project import open_project
from core.formatting import listed
from core.models import MODELS
from core.models.model import Model
from core.models.settings import Limits, Repeated
from core.records import field_names


def configure(document: Document, options: Namespace) -> Document:
    """The document under the options that were given."""
    if "like" in options:
        document = edits.apply_settings(document, open_project(Path(options.like)).document)

    def column(wanted: str) -> str:
        nonlocal document
        document, name = edits.with_column(document, wanted)
        return name

    given = vars(options)
    changes: dict[str, Any] = {name: given[name] for name in field_names(Fit) if name in given}
    x = tuple(dict.fromkeys(map(column, given.get("x", ()))))
    y = tuple(dict.fromkeys(map(column, given.get("y", ()))))
    for weighting in WEIGHTINGS_BY_COLUMN:
        if weighting in given:
            changes |= {"weighting": weighting, "weight_column": column(given[weighting])}
    group = column(given["group"]) if given.get("group") else ""
    if x or y or "weight_column" in changes or group:
        changes |= _columns(document, x, y, changes.get("weight_column", ""), group)
    changes |= series_changes(document, given, column, changes)
    if given.get("penalty", "plain") not in ("scaled", "plain", "curvature"):
        changes |= {"penalty": "matrix", "gamma": read_penalty(Path(options.penalty))}
    changes |= _model_changes(document.fit, given)
    if "sigma_x" in given:
        changes["sigma_x"] = column(given["sigma_x"])
    for key in given.keys() & {"x_range", "area"}:
        changes[key] = _limits(given[key], document.column(changes.get("x", document.fit.x)[0]))
    if "derive" in given:
        changes["derive"] = tuple(
            pair for pair in (dict(document.fit.derive) | dict(given["derive"])).items() if pair[1]
        )
    if "prior_sd" in given or "noise_sd" in given:
        changes.setdefault("bayes", True)
    document = for_new_outputs(edits.change_fit(document, **changes), document.fit, afresh=False)
    for rows in given.get("exclude", ()):
        document = excluded_throughout(document, _rows(rows, len(document)))
    return document


def _model_changes(fit: Fit, given: dict[str, Any]) -> dict[str, Any]:
    """An option of one family chooses that family. None is ever silently ignored."""
    keys = [key for key in given if any(key in model.settings() for model in MODELS.values())]
    # Options that many models share, such as --fix, choose none.
    own = [kind for kind in MODELS if any(len(_owners(key)) == 1 and kind in _owners(key) for key in keys)]
    kinds = [given["kind"]] if "kind" in given else own or [fit.model.kind]
    for kind in kinds:
        if all(key in MODELS[kind].settings() for key in keys):
            return {"kind": kind} | {key: _value(fit.model_of_kind(kind), key, given[key]) for key in keys}
    unsuited = [key for key in keys if len(kinds) > 1 or key not in MODELS[kinds[0]].settings()]
    uses = listed([f"--{key.replace('_', '-')} is for {_described(_owners(key))}" for key in unsuited])
    chosen = f", and the model is {kinds[0]}" if len(kinds) == 1 else ""
    raise Refusal(f"{uses}{chosen}. Give the options of one model.")


def _owners(key: str) -> list[str]:
    return [kind for kind, model in MODELS.items() if key in model.settings()]


def _described(kinds: list[str]) -> str:
    return f"--model {kinds[0]}" if len(kinds) == 1 else "nonlinear models"


def _value(model: Model, key: str, given: Any) -> Any:
    setting = model.settings()[key]
    return setting.merged(getattr(model, key), given) if isinstance(setting, Repeated) else given


def _limits(text: str, x: Column) -> Limits:
    """A:B, or A..B for times, which have colons of their own."""
    ends = text.split(".." if ".." in text else ":")
    values = [read_value(end, x) if end.strip() else None for end in ends]
    if len(ends) != 2 or any(value is None and end.strip() for value, end in zip(values, ends, strict=True)):
        raise Refusal(f"“{text}” is not a range such as 0:10, 5: or :5. Between times write .. instead.")
    return values[0], values[1]


def _columns(document: Document, x: tuple[str, ...], y: tuple[str, ...], *others: str) -> dict[str, Any]:
    """The chosen columns. Where only some were named, the others give way to them."""
    fit = document.fit
    taken = {source for name in (*x, *y, *others) if name for source in sources_of(document, name)}
    numeric = [c.name for c in document.columns if not c.formula and np.isfinite(c.values.parts[0]).any()]

    def spare(usual: str, other: str) -> str:
        return next((name for name in (usual, other, *numeric) if name not in taken), usual)

    for name in y if len(y) > 1 else ():
        if document.column(name).labels is not None:
            raise Refusal(f"There are no numbers in the column “{name}”. Choose another.")
    if not x:
        x = fit.x if taken.isdisjoint(fit.x) else (spare(fit.x[0], fit.y),)
    taken.update(x)
    y = y or (fit.outputs if fit.outputs and taken.isdisjoint(fit.outputs) else (spare(fit.y, fit.x[0]),))
    return {"x": x, "y": fit.y if fit.y in y and y == fit.outputs else y[0], "outputs": y if len(y) > 1 else ()}


def _rows(text: str, count: int) -> Rows:
    rows = []
    for piece in text.split(","):
        if not (match := re.fullmatch(r"\s*(\d+)\s*(?:-\s*(\d+)\s*)?", piece)):
            raise Refusal(f"--exclude takes rows such as 3,7-9, not “{text}”.")
        first, last = sorted((int(match[1]), int(match[2] or match[1])))
        if first < 1 or last > count:
            raise Refusal(f"There is no row {last if first else 0} to exclude: the rows are 1 to {count}.")
        rows.append(np.arange(first - 1, last))
    return np.unique(np.concatenate(rows))
