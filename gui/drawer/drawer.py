"""The drawer under the plot: a row of tabs, and the page of the one that is down."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget

from gui.drawer.page import Page
from gui.drawer.points import PointsPage
from gui.state.session import Change, Session
from gui.state.worker import gui_priority
from gui.widgets.segments import SegmentedButtons

PAGES = ("Points", "Outliers", "Compare", "Predict", "Matrices", "Series")
_FEW_SERIES = 4


class Drawer(QStackedWidget):
    switched = Signal()
    copy_wanted, export_wanted = Signal(), Signal()  # the parameters by series

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.tabs = SegmentedButtons("Drawer", {name: name for name in PAGES})
        self.points = PointsPage(session)
        self._pages: dict[str, Page] = {"Points": self.points}
        self.addWidget(self.points)
        self.tabs.chosen.connect(self.toggle)
        self._count = 0  # of the series
        session.changed.connect(self._follow_series)
        self.hide()

    def _follow_series(self, change: Change) -> None:
        """Their page opens by itself when they become too many to compare by eye."""
        before, count = 1 if Change.LOADED in change else self._count, len(self._session.split)
        self._count = count
        self.tabs.buttons["Series"].setVisible(count > 1)
        if count == 1 and self.tabs.key == "Series":
            self.toggle("Series")
        elif count > _FEW_SERIES >= before and not self.tabs.key:
            self.open("Series", focus=False)

    def toggle(self, name: str) -> None:
        if name == self.tabs.key:
            self.tabs.show_key("")
            self.hide()
            self.switched.emit()
        else:
            self.open(name)

    def open(self, name: str, focus: bool = True) -> None:
        gui_priority.claim()
        if name not in self._pages:
            self._pages[name] = self._new_page(name)
            self.addWidget(self._pages[name])
        self.setCurrentWidget(self._pages[name])
        self.tabs.show_key(name)
        self.show()
        self.switched.emit()
        if focus:
            self._pages[name].take_focus()

    def _new_page(self, name: str) -> Page:
        """Imported on first use, which keeps the launch short."""
        from gui.drawer import compare, matrices, outliers, predict, series

        if name == "Series":
            page = series.SeriesPage(self._session)
            page.copy_wanted.connect(self.copy_wanted)
            page.export_wanted.connect(self.export_wanted)
            return page
        pages = {
            "Outliers": outliers.OutliersPage,
            "Compare": compare.ComparePage,
            "Predict": predict.PredictPage,
            "Matrices": matrices.MatricesPage,
        }
        return pages[name](self._session)
