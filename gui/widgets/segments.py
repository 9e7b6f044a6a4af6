"""A row of buttons of which one is down."""

from collections.abc import Mapping

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QToolButton, QWidget

from gui.theme import colors_for
from gui.widgets.controls import TIGHT, USUAL, WIDE, named, row


class Segment(QToolButton):
    def __init__(self, label: str) -> None:
        super().__init__()
        named(self, label).setText(label)
        self.setCheckable(True)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint() + QSize(WIDE, 0)

    def minimumSizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        return QSize(metrics.horizontalAdvance(self.text()) + USUAL, metrics.height() + WIDE - 2)

    def paintEvent(self, event: QPaintEvent) -> None:
        colors, box = colors_for(self.palette()), self.rect().toRectF().adjusted(0.5, 0.5, -0.5, -0.5)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(colors("ink") if self.hasFocus() else Qt.PenStyle.NoPen)
            painter.setBrush(
                colors("accent") if self.isChecked() else colors("muted", 0.22 if self.underMouse() else 0.1)
            )
            painter.drawRoundedRect(box, 4, 4)
            painter.setPen(colors("paper" if self.isChecked() else "ink"))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, self.text())


class SegmentedButtons(QWidget):
    chosen = Signal(str)

    def __init__(self, name: str, options: Mapping[str, str], fill: bool = False) -> None:
        super().__init__(accessibleName=name)
        self.key = ""
        self.buttons = {key: Segment(label) for key, label in options.items()}
        for key, segment in self.buttons.items():
            segment.clicked.connect(lambda _=False, key=key: self._clicked(key))
            segment.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            if fill:
                segment.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setLayout(row(*self.buttons.values(), spacing=TIGHT))

    def show_key(self, key: str) -> None:
        self.key = key
        for each, segment in self.buttons.items():
            segment.setChecked(each == key)

    def _clicked(self, key: str) -> None:
        self.show_key(self.key)  # the owner decides
        self.chosen.emit(key)
