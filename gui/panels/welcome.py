"""What an empty window offers."""

from PySide6.QtGui import QAction, QPalette
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from gui.widgets.controls import button, row

INVITATION = "Click anywhere to add a point.\n\nOr drop a file here, paste from a spreadsheet, or try an example."


class Welcome(QWidget):
    """Stands above the plot, out of the way of the first clicks."""

    def __init__(self, open_file: QAction, paste: QAction, examples: QMenu) -> None:
        super().__init__(autoFillBackground=True)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        example = QPushButton("Try an example")
        example.setMenu(examples)
        opener = button("Open a file…", "Text, a spreadsheet or a project.", open_file.trigger)
        self.setLayout(row(1, opener, button("Paste", "Cells from the clipboard.", paste.trigger), example, 1))
