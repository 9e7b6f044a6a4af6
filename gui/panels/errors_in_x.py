"""The column of known errors in x. It is offered only beside known errors in y."""

from PySide6.QtWidgets import QWidget

from gui.state.session import Change, Session
from gui.widgets.controls import Choice, row
from gui.widgets.text import text_label

_MOST_LISTED = 1000  # columns: a longer list would hold the window up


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
            listed = (c for n, c in enumerate(document.columns) if n < _MOST_LISTED or c.name == fit.sigma_x)
            spare = {
                c.name: c.title
                for c in listed
                if c.name == fit.sigma_x or (c.name not in (*fit.x, fit.y) and c.numeric)
            }
        self.setVisible(bool(spare))
        self.choice.offer({"": "None"} | spare)
        self.choice.show_key(fit.sigma_x)
