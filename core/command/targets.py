"""The files that the command writes: their names, and whether they may be written."""

import argparse
import os
import sys
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from core.errors import Refusal
from core.files.atomic import check_not_input, is_same_file
from core.files.overwriting import WouldLose, check_no_data_lost, check_no_work_lost, source_paths
from core.files.project import SUFFIX, Project, is_project


def add_overwrite_option(parser: argparse.ArgumentParser) -> None:
    meaning = "let --save and --export replace other data or work, though never an input"
    parser.add_argument("--overwrite", action="store_true", default=False, help=meaning)


class Targets:
    def __init__(self, options: Namespace) -> None:
        self._overwrite: bool = options.overwrite
        self._files: list[str] = options.files
        self._settings: list[str] = [getattr(options, name) for name in ("like", "penalty") if name in options]
        self._taken: set[str] = set()

    def for_export(self, pattern: str, file: str, project: Project, output: str, series: str) -> Path:
        path = self._named(pattern, file, output, series)
        self._check(path, self._files + _sources(file, project), None)
        return path

    def for_project(self, pattern: str, file: str, project: Project) -> Path:
        path = self._named(pattern if pattern.lower().endswith(SUFFIX) else pattern + SUFFIX, file)
        if is_project(Path(file)) and is_same_file(path, file):
            check_not_input(path, self._settings)  # a project saved onto itself keeps all its data and work
        else:
            self._check(path, self._files + _sources(file, project), project)
        return path

    def _named(self, pattern: str, file: str, output: str = "", series: str = "") -> Path:
        output, series = ("".join(c if c.isalnum() else "_" for c in name) for name in (output, series))
        path = Path(pattern.replace("{y}", output).replace("{series}", series).replace("{name}", Path(file).stem))
        if (real := os.path.normcase(os.path.realpath(path))) in self._taken:
            raise Refusal(f"Several fits would be written to “{path}”. Put {{name}}, {{y}} or {{series}} in the name.")
        self._taken.add(real)
        return path

    def _check(self, path: Path, inputs: list[str], project: Project | None) -> None:
        check_not_input(path, [*inputs, *self._settings, *(_standard_input() if "-" in inputs else [])])
        if self._overwrite:
            return
        try:
            if project:
                check_no_work_lost(path, project)
            else:
                check_no_data_lost(path)
        except WouldLose as loss:
            raise Refusal(f"{loss} Choose another name, or add --overwrite.") from None


def _sources(file: str, project: Project) -> list[str]:
    return source_paths(project.document.source, Path(file) if is_project(Path(file)) else None)


def _standard_input() -> list[int]:
    """Its descriptor, which stands for the file that is redirected into it."""
    with suppress(OSError):
        return [sys.stdin.fileno()] if sys.stdin else []
    return []
