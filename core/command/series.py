"""The options that make series."""

import argparse
from collections.abc import Callable
from typing import Any

from core.document.document import Document
from core.document.view import View
from core.errors import Refusal
from core.formatting import listed, shortened
from core.records import replace
from core.series.layout import common_name
from core.series.split import Split
from core.series.suggestion import runs_of

_MOST_NAMED = 8


def add_series_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("series", "repeated --y gives series on one x").add_argument
    add("--group", metavar="COL", help="one series for each value of COL; an empty COL pools them")
    add("--pair", action="append", nargs=2, metavar=("X", "Y"), help="a series with its own x; repeats")
    add("--replicates", action=argparse.BooleanOptionalAction, help="the y columns are repeats of one series")
    add("--share", action="append", metavar="NAME", help="one value for all series; repeats; an empty NAME shares none")
    add("--series", metavar="NAME", help="the one that the others are compared with (default: the first)")


def series_changes(
    document: Document, given: dict[str, Any], column: Callable[[str], str], columns: dict[str, Any]
) -> dict[str, Any]:
    """`columns` are the changes that --x and --y make."""
    fit, changes = document.fit, dict[str, Any]()
    outputs = columns.get("outputs", fit.outputs)
    if "group" in given:
        changes["group"] = given["group"] and column(given["group"])
    pairs = {}
    if "pair" in given:
        if given.keys() & {"x", "y"}:
            raise Refusal("--pair names a series’ x and y. Give it in place of --x and --y, once for each series.")
        pairs = {column(y): column(x) for x, y in given["pair"]}
        if len(pairs) < len({(column(x), column(y)) for x, y in given["pair"]}):
            raise Refusal("Each --pair needs a y column of its own.")
    elif "y" in given and "x" not in given and len(fit.x) == 1:
        runs, chosen = runs_of(document), outputs or (columns["y"],)
        pairs = {y: runs[y] for y in chosen} if runs.keys() >= set(chosen) else {}
    elif "x" in given:
        changes["own_x"] = ()
    if pairs:
        outputs, own_x = tuple(pairs), tuple(pairs.values())
        changes |= {"x": own_x[:1], "y": outputs[0], "own_x": own_x if len(set(own_x)) > 1 else ()}
        outputs = changes["outputs"] = outputs if len(pairs) > 1 else ()
    if "replicates" in given:
        changes["replicates"] = (common_name(outputs),) * len(outputs) if given["replicates"] else ()
    if "share" in given:
        changes["share"] = tuple(dict.fromkeys(filter(None, map(str.strip, given["share"]))))
    return changes


def with_active(view: View, split: Split, options: argparse.Namespace) -> View:
    if "series" not in options:
        return view
    if options.series not in split.places:
        names = [f"“{shortened(name, 30)}”" for name in list(split.places)[:_MOST_NAMED]]
        more = ["more"] if len(split) > _MOST_NAMED else []
        raise Refusal(f"There is no series “{options.series}”. There are {listed([*names, *more])}.")
    return replace(view, series=options.series)
