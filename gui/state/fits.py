"""Pinning fits for comparison, and adopting one."""

from dataclasses import replace

from core.document import edits
from core.document.settings import Fit
from gui.state.session import Session

MOST_PINNED = 20


def pin(session: Session, *fits: Fit) -> None:
    document = edits.pin(session.document, *(fits or [session.document.fit]))
    if len(document.pinned) > MOST_PINNED:
        session.complain(f"At most {MOST_PINNED} fits can be pinned. Unpin some first.")
    elif document.pinned != session.document.pinned:
        session.apply("Pin fits" if fits else "Pin fit", document)


def unpin(session: Session, *fits: Fit) -> None:
    if fits:
        session.apply("Unpin fits" if len(fits) > 1 else "Unpin fit", edits.unpin(session.document, *fits))


def adopt(session: Session, fit: Fit) -> None:
    if fit != session.document.fit:
        session.apply("Change model", replace(session.document, fit=fit))
