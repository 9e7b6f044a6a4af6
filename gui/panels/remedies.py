"""In place of a result: the settings that may stand in the way of one, each with a button that lifts it."""

from functools import partial

from PySide6.QtWidgets import QWidget

from gui.state import fit_range, parameters, series
from gui.state.session import Session
from gui.widgets.controls import button, column
from gui.widgets.text import text_label


class Remedies(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        remove = partial(session.change_fit, "Remove derived quantities", derive=(), area=None)
        self._free = button(
            "Free all parameters", "Drop every fixed value and bound.", partial(parameters.free_all, session)
        )
        self._widen = button("Fit all points", "Turn the range off.", partial(fit_range.clear, session))
        self._remove = button("Remove derived quantities", "One may name a parameter that is gone.", remove)
        self._unshare = button("Share nothing", "Fit each series by itself.", partial(series.share_nothing, session))
        title = text_label("No fit. The line above the plot says why.", muted=True, wrap=True)
        self.setLayout(column(title, self._free, self._widen, self._remove, self._unshare))
        self.hide()

    def refresh(self) -> None:
        session, fit = self._session, self._session.document.fit
        self.setVisible(failed := bool(session.fitter.refusal and len(session.document)))
        if failed:
            self._free.setVisible(bool(fit.model.fixed_values or fit.model.bounds))
            self._widen.setVisible(fit_range.is_limited(session))
            self._remove.setVisible(bool(fit.derive or fit.area))
            self._unshare.setVisible(bool(fit.share))
