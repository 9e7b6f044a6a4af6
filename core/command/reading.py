"""How the command reads its files."""

import argparse
import sys
from argparse import Namespace
from dataclasses import fields
from pathlib import Path

from core.errors import Refusal
from core.files.importing import CHOICES, Ambiguous, Option, ReadOptions, read_bytes, read_file
from core.files.opening import document_of
from core.files.project import Project, is_project, open_project


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading", "all of these are found from the file unless given").add_argument
    add("--sheet", metavar="NAME|N", help="of a spreadsheet")
    add("--table", type=int, metavar="N", help="where the file holds several")
    add("--separator", choices=CHOICES[Option.SEPARATOR])
    add("--decimal", choices=CHOICES[Option.DECIMAL])
    add("--dates", choices=CHOICES[Option.DATES], help="the order of day, month and year")
    add("--skip", type=int, metavar="N", help="lines to ignore at the top")
    add("--header", action=argparse.BooleanOptionalAction, help="whether a row names the columns")


def read_options(options: Namespace) -> ReadOptions:
    return ReadOptions(**{f.name: getattr(options, f.name) for f in fields(ReadOptions) if f.name in options})


def standard_input() -> bytes:
    return sys.stdin.buffer.read() if sys.stdin else b""  # a windowed program has none


def load(file: str, options: Namespace) -> Project:
    path = None if file == "-" else Path(file)
    if path and is_project(path):
        return open_project(path)
    try:
        table = read_file(path, read_options(options)) if path else read_bytes(standard_input(), read_options(options))
    except Ambiguous as doubt:
        flags = " or ".join(_flag(doubt.option, choice) for choice in doubt.choices)
        raise Refusal(f"{doubt} Choose with {flags}.") from None
    overrides = dict.fromkeys(f"--{note.option}" for note in table.notes if note.option)
    if overrides and not (options.json or options.summary):
        print(f"{file}: to read it another way, use {' or '.join(overrides)}.", file=sys.stderr)
    return Project(document_of(table, path.name if path else "standard input", path))


def _flag(option: Option, choice: str | bool) -> str:
    if isinstance(choice, bool):
        return f"--{option}" if choice else f"--no-{option}"
    return f"--{option} {choice}"
