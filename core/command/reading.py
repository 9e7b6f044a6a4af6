"""How the command reads its files."""

import argparse
import re
import sys
from argparse import Namespace
from pathlib import Path

from core.document.source import Span
from core.errors import Refusal
from core.files.importing import CHOICES, Ambiguous, Option, ReadOptions, read_table
from core.files.opening import document_of
from core.files.project import Project, is_project, open_project
from core.records import field_names, replace


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading", "all of these are found from the file unless given").add_argument
    add("--sheet", metavar="NAME|N", help="of a spreadsheet")
    add("--table", type=int, metavar="N", help="where the file holds several")
    add("--separator", choices=CHOICES[Option.SEPARATOR])
    add("--decimal", choices=CHOICES[Option.DECIMAL])
    add("--dates", choices=CHOICES[Option.DATES], help="the order of day, month and year")
    add("--skip", type=int, metavar="N", help="lines to ignore at the top")
    add("--header", action=argparse.BooleanOptionalAction, help="whether a row names the columns")
    add("--header-line", type=int, metavar="N", help="the line that names the columns")
    add("--lines", type=_span, metavar="A:B", help="the table's first and last line; without B, to its end")
    add("--fields", type=_span, metavar="A:B", help="the table's first and last cell on each line")
    add("--transpose", action=argparse.BooleanOptionalAction, help="whether the series run along the rows")
    add("--unwrap", action=argparse.BooleanOptionalAction, help="read the cells as one series, wrapped over lines")
    add("--keep-all", action=argparse.BooleanOptionalAction, help="also fit totals, codes like -999 and hidden rows")


def _span(text: str) -> Span:
    if not (match := re.fullmatch(r"(\d*):(\d*)", text)):
        raise argparse.ArgumentTypeError(f"“{text}” is not a range such as 5:40 or 5:")
    return int(match[1] or 1), int(match[2]) if match[2] else None


def read_options(options: Namespace) -> ReadOptions:
    """Those that were given, over those of the project that `--like` names."""
    given = {name: getattr(options, name) for name in field_names(ReadOptions) if name in options}
    saved = open_project(Path(options.like)).document.source.options if "like" in options else ReadOptions()
    if given.keys() & {"table", "lines", "header_line"}:
        saved = replace(saved, table=None, lines=None, header_line=None, anchor=None)
    return replace(saved, **given)


def standard_input() -> bytes:
    return sys.stdin.buffer.read() if sys.stdin else b""  # a windowed program has none


def load(file: str, options: Namespace) -> Project:
    path = None if file == "-" else Path(file)
    if path and is_project(path):
        return open_project(path)
    try:
        table = read_table(path or standard_input(), read_options(options))
    except Ambiguous as doubt:
        flags = " or ".join(_flag(doubt.option, choice) for choice in doubt.choices)
        raise Refusal(f"{doubt} Choose with {flags}.") from None
    overrides = dict.fromkeys(
        _flag(note.option, note.option is not Option.TRANSPOSE) for note in table.notes if note.option
    )
    if overrides and not (options.json or options.summary):
        print(f"{file}: to read it another way, use {' or '.join(overrides)}.", file=sys.stderr)
    return Project(document_of(table, path.name if path else "standard input", path))


def _flag(option: Option, choice: str | bool) -> str:
    name = option.replace("_", "-")
    if isinstance(choice, bool):
        return f"--{name}" if choice else f"--no-{name}"
    return f"--{name} {choice}"
