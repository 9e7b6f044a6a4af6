"""The main window. It lays the views out around one session, and joins what they ask of each other."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QResizeEvent
from PySide6.QtWidgets import QMainWindow, QMenu, QSplitter

from gui import commands
from gui.dialogs.renaming import ask_name
from gui.drawer.drawer import Drawer
from gui.files.exporting import Exporting
from gui.files.opening import Opening
from gui.files.saving import Saving
from gui.menus import Actions, Menu
from gui.panels.data import DataPanel
from gui.panels.model import ModelPanel
from gui.panels.notice import Notice
from gui.panels.results import ResultsPanel
from gui.panels.slices import SlicePanel
from gui.panels.status import StatusBar
from gui.panels.welcome import INVITATION, Welcome
from gui.plot.canvas import Canvas
from gui.plot.key import DiagnosticKey
from gui.plot.residuals import ResidualPlot
from gui.plot.tugging import FitRange, ParameterHandles
from gui.state.session import Change, Session
from gui.state.worker import Worker
from gui.widgets.controls import TIGHT, USUAL, WIDE, column, holder, row
from gui.widgets.side_panel import SidePanel
from gui.widgets.text import tip
from gui.widgets.toolbar import Toolbar

_USUAL_SIZE = QSize(1366, 800)
_FRAME_HEIGHT = 60  # pixels that the system's title bar and borders may need
# The rest are in lines of text, so that they follow the font.
_LEAST_PANEL_WIDTHS, _ROOMY_PANEL_WIDTHS = (16, 18.5), (17, 23)  # left and right
_ROOMY_WINDOW_WIDTH = 85
_RESIDUALS_HEIGHT, _DRAWER_HEIGHT = 6, 17
_BELOW_PLOT = 15  # left free at first, and the least that the drawer then opens with
_HEIGHT_FOR_ALL = 48  # with less, the residuals give way to the drawer, so that the plot still dominates
_MOST_DRAWER_SHARE = 0.4  # of the height, when it opens

_open_windows: set["Window"] = set()  # nothing else keeps them alive


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        _open_windows.add(self)
        self._leaving = self._drawer_was_open = False
        self.session = session = Session(self)
        self.saving = Saving(self, session)
        self.opening = Opening(self, session, self.saving)
        self.importing = self.opening.importing
        self.exporting = Exporting(self, session, self.saving)

        self.canvas, self.residuals, self.notice = Canvas(session), ResidualPlot(session), Notice(session)
        self.data, self.model, self.slices = DataPanel(session), ModelPanel(session), SlicePanel(session)
        self.results, self.drawer, self.status = ResultsPanel(session), Drawer(session), StatusBar(self, session)
        self.fit_range, self.handles = FitRange(self.canvas, session), ParameterHandles(self.canvas, session)
        self.key = DiagnosticKey(self.canvas, session)
        self.setStatusBar(self.status)
        self._add_commands()
        self._lay_out()

        self.canvas.read.connect(self.status.readout.setText)
        self.results.outliers_wanted.connect(partial(self.drawer.toggle, "Outliers"))
        self.results.comparison.table_wanted.connect(partial(self.drawer.toggle, "Series"))
        self.drawer.copy_wanted.connect(partial(self.exporting.copy_table, "series"))
        self.drawer.export_wanted.connect(partial(self.exporting.choose, ".series.csv"))
        self.data.series.files_wanted.connect(self.opening.add_series)
        self.data.series.paste_wanted.connect(self.importing.add_pasted)
        self.notice.outliers_wanted.connect(partial(self.drawer.open, "Outliers"))
        self.notice.reading_wanted.connect(self.importing.preview)
        self.notice.models_wanted.connect(self.model.open_gallery)
        self.notice.codes_wanted.connect(self.importing.keep_all)
        self.importing.tables_found.connect(self.data.tables.offer)
        self.data.tables.chosen.connect(self.importing.choose_table)
        self.notice.skipped_wanted.connect(self._list_skipped)
        self.opening.opened.connect(self._opened)
        self.drawer.switched.connect(self._drawer_switched)
        session.changed.connect(self._refresh)
        session.load(session.project)
        self.canvas.setFocus()

    def _lay_out(self) -> None:
        text, settings = self.fontMetrics().height(), QSettings()
        left = holder(column(self.data, self.slices, self.model, 1, spacing=WIDE, margin=USUAL))
        self._rows = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=3)
        for widget in self.canvas, self.residuals, self.drawer:
            self._rows.addWidget(widget)
        self._rows.setStretchFactor(0, 1)
        self._rows.setCollapsible(1, True)
        middle = holder(
            column(self.welcome, self.notice, self._rows, row(self.drawer.tabs, 1, margin=TIGHT), spacing=0)
        )
        self._columns = QSplitter(childrenCollapsible=False, handleWidth=3)
        self._columns.addWidget(SidePanel(left, round(_LEAST_PANEL_WIDTHS[0] * text)))
        self._columns.addWidget(middle)
        self._right = SidePanel(self.results, round(_LEAST_PANEL_WIDTHS[1] * text))
        self._columns.addWidget(self._right)
        self._columns.setStretchFactor(1, 1)
        self.setCentralWidget(self._columns)
        room = self.screen().availableSize()
        self.resize(_USUAL_SIZE.boundedTo(room))
        if room.height() < _USUAL_SIZE.height() + _FRAME_HEIGHT:
            self.setWindowState(Qt.WindowState.WindowMaximized)
        panels = _ROOMY_PANEL_WIDTHS if self.width() > _ROOMY_WINDOW_WIDTH * text else _LEAST_PANEL_WIDTHS
        sides = [round(width * text) for width in panels]
        self._columns.setSizes([sides[0], self.width() - sum(sides), sides[1]])
        self._rows.setSizes([self.height() - _BELOW_PLOT * text, _RESIDUALS_HEIGHT * text, _BELOW_PLOT * text])
        for key, (_, restore) in self._remembered.items():
            if isinstance(state := settings.value(key), QByteArray):
                restore(state)

    @property
    def _remembered(self) -> dict[str, tuple[Callable[[], QByteArray], Callable[[QByteArray], bool]]]:
        splitters = {"columns": self._columns, "rows": self._rows}
        parts = {key: (splitter.saveState, splitter.restoreState) for key, splitter in splitters.items()}
        return {"geometry": (self.saveGeometry, self.restoreGeometry), **parts}

    def _add_commands(self) -> None:
        self.commands = actions = Actions(self)
        parts = commands.WindowParts(
            self, actions, self.session, self.opening, self.saving, self.exporting, self.canvas, self.drawer, self.spawn
        )
        menus = {described.text: actions.menu(described) for described in commands.menus(parts)}
        for menu in menus.values():
            self.menuBar().addMenu(menu)
        self.addToolBar(toolbar := Toolbar())
        actions.add_to(toolbar, commands.TOOLBAR)
        self.context_menu = QMenu(self)
        actions.add_to(self.context_menu, commands.CONTEXT)
        self.canvas.menu_wanted.connect(self.context_menu.popup)
        self.canvas.name_wanted.connect(lambda target: ask_name(self, self.session, target))
        self.results.copy.setMenu(actions.menu(Menu("Copy", partial(commands.copies, parts), live=True)))
        self.welcome = Welcome(actions["open"], actions["paste"], menus["E&xamples"])
        self.welcome.setFixedHeight(self.notice.height())

    def _refresh(self, change: Change) -> None:
        session = self.session
        if session.gesture or not change & ~(Change.HOVER | Change.GHOST | Change.RANGE):
            return
        self.commands.refresh()
        empty = not len(session.table)
        self.canvas.message = INVITATION if empty else ""
        self.welcome.setVisible(empty)
        self.notice.setVisible(not empty)
        self.residuals.setVisible(session.view.residuals and session.projection.mode != "contour")
        for key, name in ("undo", session.history.undo_name), ("redo", session.history.redo_name):
            text = f"{key.capitalize()} {name[:1].lower()}{name[1:]}".strip()
            self.commands[key].setText(f"&{text}")
            self.commands[key].setToolTip(tip(text))

    def _opened(self) -> None:
        self.notice.reading.setVisible(self.importing.origin is not None)
        self.commands.refresh()
        self.canvas.setFocus()

    def _drawer_switched(self) -> None:
        self.commands.refresh()
        text, height, (_, residuals, drawer) = self.fontMetrics().height(), self._rows.height(), self._rows.sizes()
        if self.drawer.isHidden():
            self.canvas.setFocus()
            residuals = residuals or _RESIDUALS_HEIGHT * text
        elif not self._drawer_was_open:
            residuals = residuals if height > _HEIGHT_FOR_ALL * text else 0
            drawer = max(drawer, min(_DRAWER_HEIGHT * text, int(height * _MOST_DRAWER_SHARE)))
        self._rows.setSizes([height - residuals - drawer, residuals, drawer])
        self._drawer_was_open = not self.drawer.isHidden()

    def _list_skipped(self) -> None:
        self.drawer.open("Points")
        self.drawer.points.list_skipped()

    def spawn(self) -> "Window":
        window = Window()
        window.show()
        return window

    def offer_recovery(self) -> None:
        self.opening.offer_recovery(lambda: self.spawn().opening)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """As the window narrows, the side panels give way before the plot has less than half of it."""
        super().resizeEvent(event)
        left, middle, right = self._columns.sizes()
        if self.width() < event.oldSize().width() and (lacking := (self.width() + 1) // 2 - middle) > 0:
            taken = min(lacking, right - self._right.minimumSizeHint().width())
            self._columns.setSizes([max(left - lacking + taken, 1), middle + lacking, right - taken])

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.source() is None and (event.mimeData().hasUrls() or event.mimeData().hasText()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.importing.receive(event.mimeData())

    def closeEvent(self, event: QCloseEvent) -> None:
        self.saving.settle()
        leaving, self._leaving = self._leaving, False
        if self.exporting.writing:
            event.ignore()
            self.session.say("The window will close when the export has been written.")
            self.exporting.after_writing(self.close)
            return
        if not (leaving or self.saving.safe_to_lose):
            event.ignore()
            self.saving.before_losing(self.leave)
            return
        self.drawer.toggle(self.drawer.tabs.key)  # the next window starts with it closed
        for key, (save, _) in self._remembered.items():
            QSettings().setValue(key, save())
        self.saving.finish()
        self.session.fitter.cancel()
        for worker in self.findChildren(Worker):
            worker.cancel()
            worker.join()
        _open_windows.discard(self)

    def leave(self) -> None:
        """Close without asking."""
        self._leaving = True
        self.close()
