"""What can be done to the selected points, from a key, a menu or the mouse."""

import numpy as np

from core.arrays import NO_ROWS, Rows
from core.document import edits
from core.document.document import DELETED, INCLUDED
from core.formatting import counted
from gui.state.session import Session

WEIGHT_STEP = 2**0.5
LOCKED = "Points are locked. Turn off Lock points to add or move them."


def these(rows: Rows) -> str:
    return "point" if len(rows) == 1 else counted(len(rows), "point")


def measured_are_selected(session: Session) -> bool:
    """Whether the selection holds an imported point. If so, a click on the empty plot is meant to let go of it."""
    return len(session.selection) > 0 and bool(session.selection[0] < session.document.imported)


def add(session: Session, x: float, y: float) -> None:
    values = session.projection.new_point(x, y)
    if session.view.locked:
        session.say(LOCKED)
    if session.view.locked or values is None:
        session.select(NO_ROWS)
    else:
        document = session.document
        session.apply("Add point", edits.add_rows(document, 1, values), select=np.array([len(document)]))


def nudge(session: Session, right: float, up: float) -> None:
    rows = session.selection
    if session.view.locked:
        session.say(LOCKED)
    elif values := session.projection.moved(rows, right, up):
        session.apply(f"Nudge {these(rows)}", edits.set_values(session.document, rows, values), burst=True)


def reweight(session: Session, steps: float) -> None:
    rows = session.selection
    session.apply(f"Weight {these(rows)}", edits.scale_weights(session.document, rows, WEIGHT_STEP**steps), burst=True)


def included(session: Session) -> Rows:
    """Those of the selection. Excluding only these leaves the others their reasons."""
    return np.compress(session.document.status.take(session.selection) == INCLUDED, session.selection)


def toggle(session: Session) -> None:
    if len(rows := included(session)):
        exclude(session, rows)
    else:
        include(session, session.selection)


def exclude(session: Session, rows: Rows, reason: str = "") -> None:
    session.apply(f"Exclude {these(rows)}", edits.exclude(session.document, rows, reason.strip()))


def include(session: Session, rows: Rows) -> None:
    session.apply(f"Include {these(rows)}", edits.include(session.document, rows))


def delete(session: Session) -> None:
    session.apply(f"Delete {these(session.selection)}", edits.delete(session.document, session.selection))


def restore(session: Session) -> None:
    session.apply(f"Restore {these(session.selection)}", edits.restore(session.document, session.selection))


def select_all(session: Session) -> None:
    session.select(np.flatnonzero(session.document.status.array != DELETED))


def show(session: Session, row: int) -> None:
    session.select(np.array([row]))
    session.sought.emit(session.selection)


def step(session: Session, direction: int) -> None:
    """Select the next point to the right, or with −1 to the left. Points at one x go in row order."""
    x, y = session.projection.places()
    x = np.where(np.isnan(y), np.nan, x * direction)
    ahead = ~np.isnan(x)
    if len(session.selection) and ahead[row := int(session.selection[-1 if direction > 0 else 0])]:
        level = x == x[row]
        level[slice(row + 1) if direction > 0 else slice(row, None)] = False
        beyond = level | (x > x[row])
        ahead = beyond if beyond.any() else ahead
    if ahead.any():
        nearest = np.flatnonzero(ahead & (x == np.min(x, where=ahead, initial=np.inf)))
        show(session, int(nearest[0 if direction > 0 else -1]))


def step_suspect(session: Session, direction: int) -> None:
    findings = session.fitter.findings
    rows = findings.suspects if findings and session.fitter.reviewed else NO_ROWS
    if not len(rows):
        session.say("There are no suspect points.")
        return
    current = np.flatnonzero(rows == session.selection[0]) if len(session.selection) else NO_ROWS
    show(session, int(rows[(current[0] + direction) % len(rows) if len(current) else min(direction, 0)]))
