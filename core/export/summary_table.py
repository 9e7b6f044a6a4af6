"""The summaries of many fits as one table."""

from collections.abc import Sequence
from typing import Any

from core.export.conventions import STANDARD, Conventions
from core.export.tables import quoted_cell
from core.formatting import exact
from core.models import MODELS
from core.models.settings import Length


def summary_csv(entries: Sequence[dict[str, Any]], conventions: Conventions = STANDARD) -> str:
    """A row for each fit's summary, or for each {"file", "error"}. Its fields are those that any row has."""
    rows = [_summary_groups(entry) for entry in entries]
    keys = list(dict.fromkeys((group, key) for row in rows for group, fields in enumerate(row) for key in fields))
    keys.sort(key=lambda key: key[0])
    lines: list[list[Any]] = [[key for _, key in keys], *([row[group].get(key) for group, key in keys] for row in rows)]
    return "".join(conventions.list_separator.join(_cell(each, conventions) for each in line) + "\n" for line in lines)


def _summary_groups(entry: dict[str, Any]) -> list[dict[str, Any]]:
    """A summary's fields, in groups that stay together however the rows differ."""
    model = entry.get("model", {})
    settings = MODELS[model["kind"]].settings() if model else {}
    lengths = [key + end for key, setting in settings.items() if isinstance(setting, Length) for end in ("", "_se")]
    found = {key: model[key] for key in (*lengths, "ridge") if model.get(key)}
    coefficients: dict[str, Any] = {}
    readings: dict[str, Any] = {}
    for each in entry.get("coefficients", ()):
        coefficients |= {f"value[{each['term']}]": each["value"], f"se[{each['term']}]": each["se"]}
    for each in entry.get("derived", ()):
        coefficients |= {f"value[{each['name']}]": each["value"], f"se[{each['name']}]": each["se"]}
    for each in entry.get("predictions", ()):
        at = _as_text(each["x"])
        readings[f"y[x={at}]"] = each["y"]
        for band in ("confidence", "prediction"):
            low, high = each[band] or (None, None)
            readings |= {f"{band}_low[x={at}]": low, f"{band}_high[x={at}]": high}
    for each in entry.get("solutions", ()):
        readings |= {f"x[y={_as_text(each['y'])}]": each["x"], f"x_se[y={_as_text(each['y'])}]": each["se"]}
    for each in entry.get("unknowns", ()):
        name = each["label"] or f"y={_as_text(each['y'])}"
        while f"x[{name}]" in readings:  # a second root, or the same sample at another dilution
            name += "′"
        readings |= {
            f"x[{name}]": each["x"],
            f"x_se[{name}]": each["se"],
            f"remarks[{name}]": "; ".join(each["remarks"]),
        }
    limits = {
        f"{key}_limit": value for key in ("detection", "quantitation") if (value := entry.get("limits", {}).get(key))
    }
    names = ("file", *(["series"] if "series" in entry else []), "x", "y", "n")
    opening = {key: entry.get(key) for key in names} | {"model": model.get("kind")}
    tests = {
        f"{test}_{key}": entry[test][key] for test in ("lack_of_fit", "comparison") if test in entry for key in "fp"
    }
    clock: dict[str, Any] = {key: entry[key] for key in ("x_origin", "x_unit") if key in entry}
    closing = {
        "outliers": entry.get("outliers"),
        "notes": " ".join(entry.get("notes", ())),
        "error": entry.get("error"),
    }
    return [opening, clock, found, coefficients, entry.get("metrics", {}), tests, limits, readings, closing]


def _as_text(value: Any) -> str:
    if isinstance(value, list):
        return "; ".join(map(_as_text, value))
    return "" if value is None else exact(value) if isinstance(value, float) else str(value)


def _cell(value: Any, conventions: Conventions) -> str:
    single = value[0] if isinstance(value, list) and len(value) == 1 else value
    return conventions.number(_as_text(single)) if isinstance(single, int | float) else quoted_cell(_as_text(single))
