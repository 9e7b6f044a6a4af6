"""The toolbar, with line icons that are drawn in the theme's ink."""

from PySide6.QtCore import QEvent, QPointF, QSize, Qt
from PySide6.QtGui import QActionEvent, QColor, QIcon, QPainter, QPalette, QPen, QPixmap
from PySide6.QtWidgets import QToolBar

from gui.widgets.controls import TIGHT

_SIZE = 16  # pixels, and the side of the grid that the icons are drawn on
_SCALES = 1, 2, 3  # of the screen
_PEN_WIDTH = 1.2
# By a command's key: lines through x,y pairs, with a bar between one line and the next.
_ICONS = {
    "open": "1,13 1,2 5,2 7,4 12,4 12,7 | 1,13 4,7 15,7 12,13 1,13",
    "save": "2,2 11,2 13,4 13,13 2,13 2,2 | 5,2 5,5 10,5 10,2 | 5,13 5,9 10,9 10,13",
    "undo": "5,2 2,5 5,8 | 2,5 9,5 11,5.5 12.5,7 13,9 12.5,11 11,12.5 9,13 5,13",
    "locked": "3,7 12,7 12,14 3,14 3,7 | 5,7 5,4 5.7,2.6 7.5,1.8 9.3,2.6 10,4 10,7 | 7.5,10 7.5,11",
    "show_all": "2,5 2,2 5,2 | 10,2 13,2 13,5 | 13,10 13,13 10,13 | 5,13 2,13 2,10 | 5,10 10,5",
    "range": "1,2 1,13 | 14,2 14,13 | 4,7.5 11,7.5 | 6,5.5 4,7.5 6,9.5 | 9,5.5 11,7.5 9,9.5",
    "pin": "4,1 12,1 | 6,1 6,6 3,9 13,9 10,6 10,1 | 8,9 8,14",
    "export": "2,9 2,13 14,13 14,9 | 8,10 8,2 | 5,5 8,2 11,5",
}


class Toolbar(QToolBar):
    def __init__(self) -> None:
        super().__init__("Tools", movable=False, iconSize=QSize(_SIZE + TIGHT, _SIZE))
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toggleViewAction().setVisible(False)

    def actionEvent(self, event: QActionEvent) -> None:
        super().actionEvent(event)
        if event.type() == QEvent.Type.ActionAdded:
            self._draw_icons(event.action().objectName())

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:
            self._draw_icons(*_ICONS)

    def _draw_icons(self, *keys: str) -> None:
        ink = self.palette().color(QPalette.ColorGroup.Active, QPalette.ColorRole.ButtonText)
        for action in self.actions():
            if action.objectName() in keys and not action.isSeparator():
                action.setIcon(_icon(_ICONS[action.objectName()], ink))
                action.setIconVisibleInMenu(False)


def _icon(drawing: str, ink: QColor) -> QIcon:
    lines = [[QPointF(*map(float, pair.split(","))) for pair in line.split()] for line in drawing.split("|")]
    icon = QIcon()
    for scale in _SCALES:
        picture = QPixmap((_SIZE + TIGHT) * scale, _SIZE * scale)  # with a gap before the text
        picture.fill(Qt.GlobalColor.transparent)
        with QPainter(picture) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(scale, scale)
            painter.translate(0.5, 0.5)  # to the middle of a pixel
            painter.setPen(QPen(ink, _PEN_WIDTH, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin))
            for line in lines:
                painter.drawPolyline(line)
        icon.addPixmap(picture)
    return icon
