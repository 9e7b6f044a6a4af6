"""`tugfit fit`: the window's fit, with no window."""

import errno
import glob
import os
import stat
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from core.analysis.review import Review, review
from core.command.configure import configure
from core.command.options import parse_fit
from core.command.printing import readable
from core.command.reading import load
from core.command.targets import Targets
from core.document.view import View
from core.errors import Refusal
from core.export.conventions import DECIMAL_COMMA, STANDARD
from core.export.summary import summarise
from core.failures import as_refusal
from core.files.opening import read_value
from core.files.project import Project, save_project
from core.fitting.pipeline import fit_outputs
from core.fitting.result import Result

# Writes one export. It is handed in, since figures need Qt and the core must not.
Export = Callable[[Review, View, Path, Namespace], None]

REFUSED = 2


def run(arguments: Sequence[str], export: Export) -> int:
    options = parse_fit(arguments)
    fits: list[dict[str, Any]] = []
    failures: list[dict[str, str]] = []
    texts: list[Iterable[str]] = []
    options.files = [match for pattern in options.files for match in _matches(pattern)]
    targets = Targets(options)
    for file in _with_progress(options.files):
        try:
            project = load(file, options)
            document = configure(project.document, options)
            view = replace(project.view, unknowns="\n".join(map(repr, options.solve_for)) or project.view.unknowns)
            for result in fit_outputs(document, document.fit.outputs or [document.fit.y]):
                reviewed = review(result)
                at = [_place(text, result) for text in options.at]
                fits.append(summarise(reviewed, at, options.solve_for, options.points) | {"file": file})
                if not (options.json or options.summary):
                    texts += [["\n\n"] if texts else [], readable(result, fits[-1])]
                for pattern in options.export:
                    export(reviewed, view, targets.for_export(pattern, file, project, result.fit.y), options)
            if options.save:
                project = Project(document, view)
                save_project(project, targets.for_project(options.save, file, project))
        except (Refusal, MemoryError, OSError) as error:
            refusal = as_refusal(error)
            print(f"{file}: {refusal}", file=sys.stderr)
            failures.append({"file": file, "error": str(refusal)})
    # Only now, so that a reader who stops early, such as `head`, cannot stop a file from being written.
    if options.json and (fits or len(options.files) > 1):
        from core.command.json_output import json_parts

        _print(json_parts({"fits": fits} | ({"failures": failures} if failures else {})))
    elif options.summary:
        from core.export.summary_table import summary_csv

        table = summary_csv([*fits, *failures], DECIMAL_COMMA if options.decimal_commas else STANDARD).removesuffix(
            "\n"
        )
        # Without the mark Excel misreads all but ASCII, and with it some scripts misread the first heading.
        _print(["\ufeff" + table if _prints_to_new_file() and not table.isascii() else table])
    elif texts:
        _print(chain.from_iterable(texts))
    return REFUSED if failures else 0


def _prints_to_new_file() -> bool:
    with suppress(OSError, AttributeError):  # there may be no real stream
        status = os.fstat(sys.stdout.fileno())
        return stat.S_ISREG(status.st_mode) and not status.st_size
    return False


def _print(parts: Iterable[str]) -> None:
    try:
        for part in parts:
            print(part, end="")
        print(flush=True)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the exit would try again
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # the reader has gone; Windows says EINVAL
            raise Refusal(f"The result could not be printed: {error.strerror}.") from None


def _matches(pattern: str) -> list[str]:
    """Windows' shells leave wildcards to the program."""
    return [pattern] if os.path.exists(pattern) else sorted(glob.glob(pattern)) or [pattern]  # noqa: PTH110, PTH207


def _with_progress(files: Sequence[str]) -> Iterator[str]:
    shown = len(files) > 1 and sys.stderr is not None and sys.stderr.isatty()
    for number, file in enumerate(files, 1):
        if shown:
            print(f"[{number}/{len(files)}] {file}", file=sys.stderr)
        yield file


def _place(text: str, result: Result) -> list[float]:
    """One `--at`: a value for each input. A date x takes ISO dates too."""
    pieces = text.split(",")
    if len(pieces) != len(result.inputs):
        raise Refusal(f"--at needs one value for each input ({len(result.inputs)}), and “{text}” has {len(pieces)}.")
    values = [read_value(piece, column) for piece, column in zip(pieces, result.inputs, strict=True)]
    if None in values:
        raise Refusal(f"--at takes numbers, not “{text}”.")
    return [value for value in values if value is not None]
