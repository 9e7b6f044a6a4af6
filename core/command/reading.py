"""How the command reads its files."""

import argparse
import sys
from argparse import Namespace
from dataclasses import fields
from pathlib import Path

from core.files.importing import ReadOptions, read_bytes, read_file
from core.files.opening import document_of
from core.files.project import Project, is_project, open_project


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading", "all of these are found from the file unless given").add_argument
    add("--sheet", metavar="NAME|N", help="of a spreadsheet")
    add("--table", type=int, metavar="N", help="where the file holds several")
    add("--separator", choices=("comma", "semicolon", "tab", "bar", "space"))
    add("--decimal", choices=("point", "comma"))
    add("--dates", choices=("dmy", "mdy", "ymd"), help="the order of day, month and year")
    add("--skip", type=int, metavar="N", help="lines to ignore at the top")
    add("--header", action=argparse.BooleanOptionalAction, help="whether a row names the columns")


def read_options(options: Namespace) -> ReadOptions:
    return ReadOptions(**{f.name: getattr(options, f.name) for f in fields(ReadOptions) if f.name in options})


def standard_input() -> bytes:
    return sys.stdin.buffer.read() if sys.stdin else b""  # a windowed program has none


def load(file: str, options: Namespace) -> Project:
    if file == "-":
        return Project(document_of(read_bytes(standard_input(), read_options(options)), "standard input"))
    path = Path(file)
    if is_project(path):
        return open_project(path)
    return Project(document_of(read_file(path, read_options(options)), path.name, path))
