"""What every export says about where its numbers came from."""

import re
from collections.abc import Callable

from core import __version__
from core.arrays import NO_ROWS, Rows
from core.document.changes import Changes, changes_of
from core.document.display import moment
from core.document.document import Document
from core.fitting.result import Result
from core.formatting import counted, exact, listed, name_rows
from core.records import replace
from core.text.models import model_name

MAKER = f"Tugfit {__version__}"

# Controls, line breaks, marks that reorder text, and what XML or UTF-8 cannot hold.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def one_line(text: str) -> str:
    """A user's text, unable to end a comment's line or a table's row."""
    return _UNPRINTABLE.sub(" ", text)


def declared_changes(document: Document) -> Changes:
    """Where no point was imported, being added by hand sets none apart."""
    changes = changes_of(document)
    return changes if document.imported else replace(changes, added=NO_ROWS)


def declaration(document: Document) -> str:
    """A sentence on the points that were changed, if any were."""
    changes = declared_changes(document)
    what = "Points changed from the measured data" if document.imported else "Points changed"
    return f"{what}: {changes}." if changes else ""


def skipped_note(document: Document, skipped: Rows, most: int = 6) -> str:
    """A sentence on the rows that lack a number, which names the first few."""
    named = name_rows(document.table_rows(skipped), most)
    return f"{counted(len(skipped), 'row')} skipped, for want of a number: {named}."


def source_phrase(document: Document) -> str:
    return f"from {document.source.name or 'a table'}" if document.imported else "entered by hand"


def origin(result: Result) -> str:
    document, source = result.document, source_phrase(result.document)
    series = f" of the series “{document.series.name}”" if document.series else ""
    names = listed([each.label for each in result.raw_coefficients if each.shared])
    shared = f", with {names} shared between the series" if names else ""
    return f"{model_name(result.resolved)}, fitted to {counted(result.count, 'point')}{series} {source}{shared}."


def valid_range(result: Result, written: Callable[[float], str] = exact) -> str:
    ranges = []
    for column, span in zip(result.inputs, result.spans, strict=True):
        text = f"{column.title} from {written(span.low)} to {written(span.high)}"
        if clock := column.clock:
            text += f" ({moment(clock, span.low)} to {moment(clock, span.high)})"
        ranges.append(text)
    return f"Valid for {', and '.join(ranges)}."
