"""The drawer under the plot: a row of tabs, and the page of the one that is down."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget

from gui.drawer.page import Page
from gui.drawer.points import PointsPage
from gui.state.session import Session
from gui.widgets.segments import Segments

PAGES = ("Points", "Outliers", "Compare", "Predict", "Matrices")


class Drawer(QStackedWidget):
    switched = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.tabs = Segments("Drawer", {name: name for name in PAGES})
        self.points = PointsPage(session)
        self._pages: dict[str, Page] = {"Points": self.points}
        self.addWidget(self.points)
        self.tabs.chosen.connect(self.toggle)
        self.hide()

    def toggle(self, name: str) -> None:
        if name == self.tabs.key:
            self.tabs.show_key("")
            self.hide()
            self.switched.emit()
        else:
            self.open(name)

    def open(self, name: str) -> None:
        if name not in self._pages:
            self._pages[name] = _page_type(name)(self._session)
            self.addWidget(self._pages[name])
        self.setCurrentWidget(self._pages[name])
        self.tabs.show_key(name)
        self.show()
        self.switched.emit()
        self._pages[name].take_focus()


def _page_type(name: str) -> type[Page]:
    """Imported on first use, which keeps the launch short."""
    from gui.drawer import compare, matrices, outliers, predict

    pages = outliers.OutliersPage, compare.ComparePage, predict.PredictPage, matrices.MatricesPage
    return pages[PAGES.index(name) - 1]
