"""Asking for a derived quantity, for the limits of an area, and for those of the fit range."""

from PySide6.QtWidgets import QWidget

from core.errors import Refusal
from core.fitting.derived import with_typed
from core.formatting import shortened
from gui.dialogs.prompts import ask_text
from gui.state.session import Session
from gui.widgets.limits import limits_text, typed_limits

_LONGEST_NAMES = 160  # letters, in the list of parameters


def ask_derived(parent: QWidget, session: Session, editing: str = "") -> None:
    """`editing` names a typed quantity to change or remove."""
    if (result := session.fitter.result) is None:
        return
    names = [name for name in result.aliases if name.isidentifier()]

    def use(text: str) -> None:
        typed, (name, equals, formula) = dict(session.document.fit.derive), map(str.strip, text.partition("="))
        if name != editing:
            typed.pop(editing, None)
        if text.strip():
            if not (equals and name.isidentifier()):
                raise Refusal("Give it a name of one word, then = and the formula.")
            typed[name] = formula
        with_typed(result.basis.derived_formulas, list(typed.items()), result.aliases)
        session.change_fit("Derive quantity", derive=tuple(typed.items()))

    question = (
        f"A name and a formula of the parameters, such as  inverse = 1/{next(reversed(names), 'a')}\n"
        f"Parameters: {shortened(', '.join(names), _LONGEST_NAMES)}"
    )
    if formula := dict(session.document.fit.derive).get(editing):
        ask_text(parent, "Derived quantity", f"{question}\nLeave it empty to remove it.", use, f"{editing} = {formula}")
    else:
        ask_text(parent, "Derived quantity", question, use)


def ask_area(parent: QWidget, session: Session) -> None:
    def use(text: str) -> None:
        session.change_fit("Change area", area=typed_limits(text) if text.strip() else None)

    question = (
        "The limits in x, such as 0:10. An empty end is that of the fitted points. Leave it all empty for no area."
    )
    ask_text(parent, "Area under the curve", question, use, limits_text(session.document.fit.area or (None, None)))


def ask_range(parent: QWidget, session: Session) -> None:
    def use(text: str) -> None:
        session.change_fit("Set range", x_range=typed_limits(text))

    question = "Fit only the points within these limits in x, such as 0:10. Either end may be empty."
    ask_text(parent, "Fit range", question, use, limits_text(session.document.fit.x_range))
