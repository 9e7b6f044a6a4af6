"""Pinning fits for comparison, and adopting one."""

from typing import Any

from core.document import edits
from core.document.settings import Fit
from core.models.model import Model
from core.records import replace
from gui.state.session import Session

MOST_PINNED = 20


def pin(session: Session, *fits: Fit) -> None:
    document = edits.pin(session.document, *(fits or [session.document.fit]))
    if len(document.pinned) > MOST_PINNED:
        session.complain(f"At most {MOST_PINNED} fits can be pinned. Unpin some first.")
    elif document.pinned != session.document.pinned:
        session.apply("Pin fits" if fits else "Pin fit", document)
        session.say("Pinned. Change the model, and what is pinned stays on the plot. Compare has the scores.")
    else:
        session.say("That is pinned already.")


def unpin(session: Session, *fits: Fit) -> None:
    if fits:
        session.apply("Unpin fits" if len(fits) > 1 else "Unpin fit", edits.unpin(session.document, *fits))


def adopt(session: Session, fit: Fit) -> None:
    if fit != session.document.fit:
        session.apply("Change model", replace(session.document, fit=fit))


def choose_model(session: Session, model: Model, **settings: Any) -> None:
    """Typed derived quantities name the parameters of one kind of model, and go with it."""
    fit = session.document.fit
    session.change_fit(
        "Change model", model=model, derive=fit.derive if model.kind == fit.model.kind else (), **settings
    )


def choose_suggested(session: Session, model: Model) -> None:
    """As it was tried: with its own λ. The columns and the levels stay the user's."""
    penalty = model.usual_penalty(len(session.document.fit.x))
    choose_model(session, model, ridge=model.default_ridge, penalty=penalty, bayes=False)
