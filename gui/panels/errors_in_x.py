"""The column of known errors in x. It is offered only beside known errors in y."""

from PySide6.QtWidgets import QWidget

from gui.state.session import Change, Session
from gui.widgets.columns import column_titles
from gui.widgets.controls import Choice, row
from gui.widgets.text import text_label


class ErrorsInX(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.choice = Choice(
            "Column of errors in x", hint="Known errors in x. They count in the fit, and show as bars."
        )
        self.choice.setObjectName("sigma_x")
        label = text_label("σ of x")
        label.setMinimumWidth(text_label("Weights").sizeHint().width())  # in line with the choices above
        self.setLayout(row(label, self.choice))
        self.choice.chosen.connect(lambda name: session.try_fit("Change errors in x", sigma_x=name))
        session.changed.connect(self.refresh)

    def refresh(self, change: Change) -> None:
        document, fit = self._session.table, self._session.table.fit
        if Change.DOCUMENT not in change or self._session.gesture:
            return
        spare = {}
        if fit.weighting == "sigma" and len(fit.x) == 1:
            taken = {*fit.x, fit.y} - {fit.sigma_x}
            spare = {name: title for name, title in column_titles(document, [fit.sigma_x]).items() if name not in taken}
        self.setVisible(bool(spare))
        self.choice.offer({"": "None"} | spare)
        self.choice.show_key(fit.sigma_x)
