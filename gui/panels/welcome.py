"""What the empty canvas says."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from gui.plot.canvas import Canvas
from gui.state.session import Session
from gui.widgets.controls import button, row

MESSAGE = "Click anywhere to add a point.\n\nOr drop a file here, or paste from a spreadsheet."


class Welcome(QWidget):
    def __init__(self, canvas: Canvas, session: Session, open_file: QAction, paste: QAction, examples: QMenu) -> None:
        super().__init__(canvas, cursor=Qt.CursorShape.ArrowCursor)
        self._canvas, self._session = canvas, session
        example = QPushButton("Try an example")
        example.setMenu(examples)
        opener = button("Open a file…", "Text, a spreadsheet or a project.", open_file.trigger)
        self.setLayout(row(opener, button("Paste", "Cells from the clipboard.", paste.trigger), example, spacing=8))
        canvas.installEventFilter(self)
        session.changed.connect(self.refresh)

    def refresh(self) -> None:
        empty = not len(self._session.document)
        self._canvas.message = MESSAGE if empty else ""
        self.setVisible(empty)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            frame = self._canvas.frame
            self.adjustSize()
            self.move(round(frame.left + (frame.width - self.width()) / 2), round(frame.top + frame.height / 2) + 44)
        return False
