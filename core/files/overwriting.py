"""What would be lost if an existing file were replaced. docs/saving.md states the rules."""

import hashlib
import os
import re
from pathlib import Path

import numpy as np

from core.arrays import Rows
from core.document.changes import changes_of
from core.document.document import Document
from core.document.source import Source
from core.document.states import with_state
from core.errors import Refusal
from core.files.project import Project, open_project
from core.records import asdict

_DATA_SUFFIXES = (".csv", ".txt")  # exports share these with instruments' files
_HEAD_BYTES = 1_000_000  # holds the headings of the widest table, or the longest equation
_SIGNS_OF_AN_EXPORT = (
    rb"\A[^\n]*\bstatus\b[^\n]*\bpossible_outlier\b",  # the table of points
    rb"\A[^\n]*\bse_is\b",  # of coefficients
    rb"\A[^\n]*\bconfidence_[\d.]+_low\b",  # of the curve
    rb", fitted to [\d,]+ points? (from|entered by hand|of the series)",  # an equation
    rb"\A[^\n]*\bseries\b[^\n]*\bvalue\[[^\n]*\bcomparison\b",  # the parameters by series
)


class WouldLose(Refusal):
    """Replacing a file would destroy something, so the user has to insist."""


def source_paths(source: Source, project: Path | None) -> list[str]:
    """Where a project's data file may be: where it was, or beside the project if their folder has moved."""
    return [source.path, *source.added, *([str(project.parent / source.name)] if project and source.path else [])]


def check_no_data_lost(path: Path) -> None:
    """Refuse a file that may be raw data, which is any table or text that Tugfit did not export."""
    suffix, real = path.suffix.lower(), Path(os.path.realpath(path))
    if not has_content(real) or (suffix not in _DATA_SUFFIXES and suffix == real.suffix.lower()):
        return
    with real.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if not any(re.search(sign, head) for sign in _SIGNS_OF_AN_EXPORT):
        raise WouldLose(f"“{path.name}” is not one of Tugfit’s exports, and may be raw data.")


def check_no_work_lost(path: Path, new: Project) -> None:
    """Refuse a project of other data, or one with work that `new` lacks. Its settings may change."""
    if not has_content(path):
        return
    try:
        old = open_project(path)
    except Refusal as refusal:
        raise WouldLose(str(refusal)) from None
    if not _is_same_source(old.document.source, new.document.source):
        raise WouldLose(f"“{path.name}” is a project of other data ({old.document.source.name or 'entered by hand'}).")
    if not _keeps_work(old, new):
        raise WouldLose(f"“{path.name}” has changed points, pinned fits or typed values that would be lost.")


def _is_same_source(old: Source, new: Source) -> bool:
    return old.name == new.name and (old.path == new.path or not has_content(Path(old.path)))


def _changed_rows(document: Document) -> dict[tuple[str | None, str], Rows]:
    """By the y that they belong to, if any, and the kind of change."""
    tables = {None: document} | {y: with_state(document, state) for y, state in document.states.items()}
    return {(y, kind): rows for y, table in tables.items() for kind, rows in asdict(changes_of(table)).items()}


def _given_names(document: Document) -> set[object]:
    given = ((c.heading if c.imported_as else "", c.quantity, *c.label_names) for c in document.columns)
    return {name for names in given for name in names if name}


def _keeps_work(old: Project, new: Project) -> bool:
    before, after = _changed_rows(old.document), _changed_rows(new.document)
    return (
        all(np.isin(rows, after.get(kind, [])).all() for kind, rows in before.items())
        and set(old.document.reasons) <= set(new.document.reasons)
        and all(fit in new.document.pinned for fit in old.document.pinned)
        and _given_names(old.document) <= _given_names(new.document)
        and old.view.unknowns in ("", new.view.unknowns)
        and old.view.wanted_x in ("", new.view.wanted_x)
    )


def has_content(path: Path) -> bool:
    try:
        return path.is_file() and path.stat().st_size > 0
    except (OSError, ValueError):  # such as a name that is too long
        return False


def fingerprint(project: Path) -> str:
    """Differs if the project's content does, whatever its dates say. Empty if it is gone or cannot be read.

    The zip's own checksums are used, so it takes no longer for a large project.
    """
    from zipfile import BadZipFile, ZipFile

    try:
        with ZipFile(project) as archive:
            members = [(member.filename, member.file_size, member.CRC) for member in archive.infolist()]
    except (OSError, BadZipFile):
        return ""
    return hashlib.sha256(repr(members).encode()).hexdigest()
