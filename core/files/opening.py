"""From what was read to what the document holds."""

from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from core.document import edits
from core.document.column import Column
from core.document.document import Document
from core.document.settings import Fit
from core.document.source import Source
from core.errors import Refusal
from core.files.importing import Table, head_lines, read_grid, read_number
from core.models.model import MAX_TERMS


def document_of(table: Table, name: str, path: Path | None = None) -> Document:
    names = [column.name for column in table.columns]
    source = Source(
        name,
        str(path.resolve()) if path else "",
        table.summary,
        tuple(note.text for note in table.notes),
        tuple((row, names[column], text) for (row, column), text in table.unreadable.items()),
        options=table.overrides,
        responses=tuple(names[place] for place in table.responses if place != table.sigma),
        sigma=None if table.sigma is None else (names[table.y], names[table.sigma]),
        exclusions=tuple(reason for _, reason in table.exclusions),
        emptied=table.emptied,
    )
    document = Document.of(table.columns, Fit(x=(names[table.x],), y=names[table.y]), source)
    for rows, reason in table.exclusions:
        document = edits.exclude(document, rows, reason)
    return document


def read_penalty(source: Path | str) -> tuple[tuple[float, ...], ...]:
    """The matrix Γ, from a file or from pasted text."""
    if isinstance(source, Path) and not source.is_file():
        raise Refusal(f"The penalty must be scaled, plain, curvature or a file, and there is no file “{source}”.")
    gamma = read_grid(source if isinstance(source, str) else "\n".join(head_lines(source, 5 * MAX_TERMS)), matrix=True)
    if not gamma.size or not np.isfinite(gamma).all():
        raise Refusal("The penalty matrix Γ must be rows of numbers, all of one length, with no header.")
    return tuple(map(tuple, gamma.tolist()))


def read_value(text: str, column: Column) -> float | None:
    """A typed value for a column: a number or, in a column of times, an ISO date or a clock time."""
    if (number := read_number(text)) is not None or not column.clock:
        return number
    try:
        day = "" if column.clock.dated else f"{column.clock.origin.date()} "
        at = datetime.fromisoformat(day + text.strip())
    except ValueError:
        return None
    return column.clock.elapsed(at.astimezone(UTC).replace(tzinfo=None) if at.tzinfo else at)
