"""What the window offers to rename."""

from collections.abc import Iterator

from core.formatting import shortened
from core.scene.series import axis_columns
from core.series.renaming import Nameable, series_column, shared_axis, table_column, whole_series
from gui.state.session import Session

_MOST_LISTED = 100  # columns. Any other is renamed once it is on an axis.
_LONGEST_ENTRY = 60


def axis(session: Session, vertical: bool) -> Nameable:
    if session.styles:
        return shared_axis(session.table, axis_columns(session.split)[vertical])
    projection = session.projection
    column = projection.upward if vertical or projection.mode == "observed" else projection.along
    return series_column(session.split, session.active, column.name)


def nameables(session: Session) -> Iterator[tuple[str, Nameable]]:
    """Each with its label in a menu."""
    yield "x axis", axis(session, False)
    yield "y axis", axis(session, True)
    if len(session.split) > 1:
        yield "This series", whole_series(session.split, session.active)
    for column in session.table.columns[:_MOST_LISTED]:
        yield f"Column {shortened(column.title, _LONGEST_ENTRY)}", table_column(session.table, column.name)
