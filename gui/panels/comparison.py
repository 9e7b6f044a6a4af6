"""With several series: which one the results are of, and whether they differ."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from core.formatting import counted, shortened
from core.text.series import comparison_method
from gui.state.series import share_nothing
from gui.state.session import Session
from gui.widgets.controls import TIGHT, Choice, button, column, flat_button, holder, row
from gui.widgets.text import heading, text_label, tip

_LONGEST_NAME = 60
_WHICH = "Tick Share beside a parameter to test it alone."
_STILL_SHARED = "What is shown is still the shared fit."


class ComparisonPanel(QObject):
    """Its two parts go above and below the coefficients."""

    table_wanted = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._listed: object = None
        self.active = Choice(
            "Active series", hint="The series that these results, the residuals and the drawer are of."
        )
        self.active.chosen.connect(lambda name: session.activate(session.split.places[name]))
        self.table = flat_button("All ▸", "The parameters of every series, in one table.")
        self.table.clicked.connect(self.table_wanted)
        self.verdict, self.doubtful = text_label(wrap=True, bold=True), text_label(muted=True, wrap=True)
        self.verdict.setObjectName("comparison")
        self.above = holder(row(heading("Series"), self.active, self.table))
        self.advice = text_label(muted=True, wrap=True)
        self.apart = button("Fit them apart", "Share nothing.", partial(share_nothing, session))
        self.below = holder(column(self.verdict, self.advice, row(self.apart, 1), self.doubtful, spacing=TIGHT))

    def refresh(self) -> None:
        session, series = self._session, self._session.fitter.series
        several = len(session.split) > 1
        self.above.setVisible(several)
        self.below.setVisible(several)
        if not several:
            return
        if session.split.series is not self._listed:
            self._listed = session.split.series
            self.active.offer({name: shortened(name, _LONGEST_NAME) for name in session.split.places})
        self.active.setCurrentIndex(session.active)
        overview = series.overview
        test = overview.fits.comparison if overview else None
        self.verdict.setText(overview.verdict if overview else "")
        self.verdict.setToolTip(tip(comparison_method(test) if test else ""))
        self.verdict.setEnabled(overview is not None and series.is_current(overview.fits))
        self.verdict.setVisible(bool(self.verdict.text()))
        differs, shared = bool(test and test.differs), bool(test and test.shared)
        self.advice.setText(_STILL_SHARED if shared else _WHICH)
        self.advice.setVisible(differs)
        self.apart.setVisible(differs and shared)
        count = series.doubtful_count
        self.doubtful.setText(f"{counted(count, 'fit')} of {len(session.split):,} to check: see All.")
        self.doubtful.setVisible(count > 0)
