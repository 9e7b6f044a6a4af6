"""Pinning fits for comparison, and adopting one."""

from dataclasses import replace

from core.analysis.compare import SIZE_SETTING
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


def size_range(session: Session) -> list[Fit]:
    """The present fit at a telling range of sizes."""
    fit, result = session.document.fit, session.fitter.result
    if result is None or fit.kind not in SIZE_SETTING:
        return []
    degrees = range(not fit.intercept, min(result.count, 10 if len(fit.x) == 1 else 4))
    sizes = {"polynomial": degrees, "fourier": range(1, 6), "rbf": (3, 5, 8, 13, 21)}[fit.kind]
    held = fit.with_changes(period=result.resolved.period) if fit.kind == "fourier" else fit
    return [held.with_changes(**{SIZE_SETTING[fit.kind]: size}) for size in sizes]
