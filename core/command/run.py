"""`tugfit fit`: the window's fit, with no window."""

import errno
import glob
import os
import shlex
import stat
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

from core.analysis.review import Review
from core.analysis.series import SeriesReview, review_series
from core.command.configure import configure
from core.command.options import parse_fit
from core.command.presentation import presented
from core.command.printing import readable, readable_comparison
from core.command.reading import load
from core.command.series import with_active
from core.command.targets import Targets
from core.command.unknowns import add_unknowns, with_unknowns
from core.document.view import View
from core.errors import Refusal
from core.export.comparison import comparison_summary
from core.export.conventions import DECIMAL_COMMA, STANDARD
from core.export.provenance import one_line
from core.export.subject import Several, active_place
from core.export.summary import summarise
from core.failures import REFUSED, as_refusal
from core.files.opening import read_value
from core.files.project import Project, save_project
from core.fitting.result import Result
from core.records import MutableRecord, field
from core.series.fits import fit_series
from core.series.split import Split
from core.series.suggestion import differing_groups
from core.text.series import pooling_note

# Writes one export. It is handed in, since figures need Qt and the core must not.
Export = Callable[[Review, View, Path, Namespace], None]


class _Answers(MutableRecord):
    """What is printed at the end."""

    fits: list[dict[str, Any]] = field(default_factory=list)
    comparisons: list[dict[str, Any]] = field(default_factory=list)
    failures: list[dict[str, str]] = field(default_factory=list)  # of files, and of single series
    texts: list[Iterable[str]] = field(default_factory=list)


def run(arguments: Sequence[str], export: Export) -> int:
    options = parse_fit(arguments)
    options.files = [match for pattern in options.files for match in _matches(pattern)]
    answers, targets, status = _Answers(), Targets(options), 0
    for file in _with_progress(options.files):
        try:
            project = load(file, options)
            split = Split(configure(project.document, options))
            view = presented(with_active(with_unknowns(project.view, options), split, options), options)
            reviewed = review_series(fit_series(split))
            _answer(answers, file, reviewed, view, options)
            for pattern in options.export:
                apart = "{series}" in pattern or ("{y}" in pattern and split.table.fit.outputs)
                for each in reviewed.reviews.values() if apart else [Several.of(reviewed, view)]:
                    y, series = each.result.fit.y, each.result.document.series
                    path = targets.for_export(pattern, file, project, y, series.name if series else y)
                    export(each, view, path, options)
            if options.save:
                project = Project(split.table, view)
                save_project(project, targets.for_project(options.save, file, project))
        except (Refusal, MemoryError, OSError) as error:
            refusal, status = as_refusal(error), REFUSED
            print(f"{file}: {refusal}", file=sys.stderr)
            answers.failures.append({"file": file, "error": str(refusal)})
    # Only now, so that a reader who stops early, such as `head`, cannot stop a file from being written.
    _print_answers(answers, options)
    return status


def _answer(answers: _Answers, file: str, reviewed: SeriesReview, view: View, options: Namespace) -> None:
    fits, table = reviewed.fits, reviewed.fits.split.table
    brief, reference = options.summary and not options.json, active_place(fits, view)
    more: dict[str, Any] = {"file": file}
    if brief and fits.comparison:
        more["comparison"] = {"f": fits.comparison.f, "p": fits.comparison.p}
    group = "" if table.fit.group or "group" in options else differing_groups(table)
    for each in reviewed.reviews.values():
        at = [_place(text, each.result) for text in options.at]
        summary = summarise(each, at, options.solve_for, options.points, brief) | more
        if options.unknown:
            add_unknowns(summary, each.result, options.unknown)
        if group:
            summary["notes"].append(f"{pooling_note(group)} To fit each, use --group {shlex.quote(group)}.")
        answers.fits.append(summary)
        if not (options.json or options.summary):
            answers.texts.append(readable(each.result, summary))
    for index, why in fits.refusals.items():
        print(f"{file}: {one_line(fits.name(index))}: {why}", file=sys.stderr)
        answers.failures.append({"file": file, "series": fits.name(index), "error": why})
    if len(fits.split) > 1 and options.json:
        answers.comparisons.append({"file": file} | comparison_summary(fits, reference))
    elif len(fits.split) > 1 and not options.summary:
        answers.texts.append([readable_comparison(fits, reference)])


def _print_answers(answers: _Answers, options: Namespace) -> None:
    fits, failures, texts = answers.fits, answers.failures, answers.texts
    if options.json and (fits or len(options.files) > 1):
        from core.command.json_output import json_parts

        report: dict[str, Any] = {"fits": fits}
        if answers.comparisons and len(options.files) > 1:
            report["comparisons"] = answers.comparisons
        elif answers.comparisons:
            report |= {key: value for key, value in answers.comparisons[0].items() if key != "file"}
        report |= {"failures": failures} if failures else {}
        _print(json_parts(report))
    elif options.summary:
        from core.export.summary_table import summary_csv

        table = summary_csv([*fits, *failures], DECIMAL_COMMA if options.decimal_commas else STANDARD).removesuffix(
            "\n"
        )
        # Without the mark Excel misreads all but ASCII, and with it some scripts misread the first heading.
        _print(["\ufeff" + table if _prints_to_new_file() and not table.isascii() else table])
    elif texts:
        _print(chain(texts[0], *(chain(["\n\n"], text) for text in texts[1:])))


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
