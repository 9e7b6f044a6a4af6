"""The unknowns that the command is given."""

import math
from argparse import Namespace
from typing import Any

from core.document.view import View
from core.errors import Refusal
from core.export.readings import unknowns_remark, x_from_y
from core.export.summary import for_json
from core.fitting.result import Result
from core.records import replace


def with_unknowns(view: View, options: Namespace) -> View:
    """In place of a project's own, for the report, the figure and the saved project."""
    if not (lines := [*map(repr, options.solve_for), *options.unknown]):
        return view
    return replace(view, unknowns="\n".join(lines), average_unknowns=bool(options.unknown), dilution=1.0)


def add_unknowns(summary: dict[str, Any], result: Result, lines: list[str]) -> None:
    rows = x_from_y(result, View(unknowns="\n".join(lines), average_unknowns=True))
    if unreadable := [row.text for row in rows if not row.readable]:
        raise Refusal(f'“{unreadable[0]}” is not a number. Give an unknown as in --unknown "S1 0.41 0.43 x10".')
    summary["unknowns"] = for_json(
        [
            {"label": row.label, "y": row.y, "replicates": row.replicates, "dilution": row.dilution}
            | {"x": row.x, "se": row.error, "interval": None if math.isnan(row.interval[0]) else row.interval}
            | {"remarks": list(filter(None, (row.flag, row.note)))}
            for row in rows
        ]
    )
    summary["notes"] += filter(None, [unknowns_remark(result, rows)])
