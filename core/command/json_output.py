"""Summaries as JSON, in parts, since their points may be too many to hold as one text."""

import json
from collections.abc import Iterator
from itertools import repeat
from typing import Any

import orjson

from core.export.point_results import PointResults


def json_parts(report: dict[str, Any]) -> Iterator[str]:
    postponed: list[PointResults] = []
    outline = json.dumps(report, indent=1, allow_nan=False, default=postponed.append)
    first, *rest = outline.split('"points": null')  # within a text, the quotes would be escaped
    yield first
    for points, text in zip(postponed, rest, strict=True):
        yield '"points": ['
        for number, block in enumerate(points.blocks()):
            rows = zip(*(column.tolist() for column in block.values()), strict=True)
            entries = orjson.dumps(list(map(dict, map(zip, repeat(list(block)), rows))))
            yield ("," if number else "") + entries[1:-1].decode()
        yield "]" + text
