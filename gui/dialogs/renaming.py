"""Asking for the name and the unit of a column, a series or an axis."""

from PySide6.QtWidgets import QWidget

from core.document.column import Heading
from core.series.renaming import Nameable
from gui.dialogs.prompts import ask_texts
from gui.state.session import Session


def ask_name(parent: QWidget, session: Session, target: Nameable) -> None:
    def use(name: str, unit: str = target.heading.unit) -> None:
        if (table := target.renamed(session.table, Heading(name, unit))) is not session.table:
            session.apply(title, table)

    session.commit()
    title, fields = f"Rename {target.noun}", {"Name": target.heading.name}
    if target.has_unit:
        fields["Unit"] = target.heading.unit
    ask_texts(parent, title, "The unit is a label: no value is converted." if target.has_unit else "", use, fields)
