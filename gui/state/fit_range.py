"""The range of x within which points are fitted."""

import numpy as np

from core.arrays import NO_ROWS
from core.document import edits
from core.document.document import DELETED
from gui.state.session import Session

WHOLE = None, None


def is_limited(session: Session) -> bool:
    return session.document.fit.x_range != WHOLE


def toggle(session: Session) -> None:
    """Selected points give the range. Without them it is turned off, or on with its edges at the ends of the data."""
    document, from_selection = session.document, len(session.selection) > 1
    if is_limited(session) and not from_selection:
        clear(session)
        return
    rows = session.selection if from_selection else None
    table = session.table
    whole = [(table, name) for name in dict.fromkeys(table.fit.own_x or table.fit.x[:1])]
    columns = [(document, document.fit.x[0]), *([] if from_selection or table is document else whole)]
    x = np.concatenate([each.column(name).values.take(rows) for each, name in columns])
    known = np.isfinite(x) & np.concatenate([each.status.take(rows) != DELETED for each, _ in columns])
    low, high = float(x.min(where=known, initial=np.inf)), float(x.max(where=known, initial=-np.inf))
    if not low < high:
        session.complain("A range needs points at two or more x.")
        return
    session.apply("Set range", edits.change_fit(document, x_range=(low, high)), select=NO_ROWS)
    session.say("Only the points between the dashed edges are fitted. Drag an edge to move it.")


def clear(session: Session) -> None:
    session.change_fit("Clear range", x_range=WHOLE)
