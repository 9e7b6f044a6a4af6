"""Fixing, bounding and freeing the parameters of a model, and adding to it."""

from core.errors import Refusal
from core.fitting.result import Result
from core.models.settings import Limits
from gui.state.session import Session


def adjustable(session: Session) -> Result | None:
    """The result on show, if its parameters can be fixed and are still those of the document's model."""
    result, model = session.fitter.result, session.document.fit.model
    return result if result and not model.linear and model.continues(result.fit.model) else None


def begin_fixing(session: Session, name: str) -> None:
    session.begin(f"Fix {name}")


def fix(session: Session, name: str, value: float) -> None:
    """As a step of its own, or as part of the drag in progress."""
    model = session.document.fit.model.fixing(name, value)
    session.try_fit(f"Fix {name}", model=model.keeping_names(_values(session)))


def free(session: Session, name: str) -> None:
    model = session.document.fit.model.fixing(name, None)
    session.change_fit(f"Free {name}", model=model.keeping_names(_values(session)))


def bound(session: Session, name: str, ends: Limits) -> None:
    """A fixed value would override the bounds, so it is let go."""
    model, lifted = session.document.fit.model, ends == (None, None)
    model = (model if lifted else model.fixing(name, None)).bounding(name, *ends)
    session.change_fit(f"{'Unbound' if lifted else 'Bound'} {name}", model=model.keeping_names(_values(session)))


def free_all(session: Session) -> None:
    session.change_fit("Free all parameters", model=session.document.fit.model.freed())


def add_part(session: Session, x: float) -> None:
    """One more of what the model is made of, such as a peak."""
    model, values = session.document.fit.model, _values(session)
    session.arm_adding(False)
    try:
        session.change_fit(f"Add {model.addable}", model=model.with_one_more(x, values))
    except Refusal as refusal:
        session.complain(str(refusal))


def _values(session: Session) -> dict[str, float]:
    result = adjustable(session)
    return {each.name: each.value for each in result.coefficients} if result else {}
