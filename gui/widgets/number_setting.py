"""One number of the fit: a field, a slider, and where it can be found from the data, an Auto switch."""

import math

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QSlider, QStyle, QWidget

from core.records import Record
from gui.state.session import Session
from gui.widgets.controls import TIGHT, NumberField, check, column, named, row
from gui.widgets.text import text_label, tip

_LOG_STEPS = 200
_AUTOMATIC_DIGITS = 4  # that are shown; the fit uses them all


class Scale(Record):
    low: float
    high: float
    log: bool = False  # else whole numbers
    zero: bool = False  # the first step of a log scale is 0
    digits: int = 3

    @property
    def steps(self) -> tuple[int, int]:
        return (-1 if self.zero else 0, _LOG_STEPS) if self.log else (int(self.low), int(self.high))

    def value(self, step: int) -> float:
        if not self.log:
            return step
        return 0.0 if step < 0 else float(f"{self.low * (self.high / self.low) ** (step / _LOG_STEPS):.{self.digits}g}")

    def step(self, value: float) -> int:
        if not self.log:
            return int(value)
        if not value:
            return -1
        return max(round(_LOG_STEPS * (math.log(value) - math.log(self.low)) / math.log(self.high / self.low)), 0)


class Slider(QSlider):
    """Goes straight to where it is clicked, and leaves the wheel to its panel unless it has the focus."""

    def __init__(self, name: str) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        named(self, name).setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.setSliderDown(True)
            handle = self.style().pixelMetric(QStyle.PixelMetric.PM_SliderLength)
            now = QStyle.sliderPositionFromValue(self.minimum(), self.maximum(), self.value(), self.width() - handle)
            if abs(event.position().x() - handle / 2 - now) > handle / 2:
                self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            handle = self.style().pixelMetric(QStyle.PixelMetric.PM_SliderLength)
            at = round(event.position().x() - handle / 2)
            self.setValue(QStyle.sliderValueFromPosition(self.minimum(), self.maximum(), at, self.width() - handle))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()

    def show_step(self, step: int, limits: tuple[int, int]) -> None:
        if not self.isSliderDown():
            self.blockSignals(True)
            self.setRange(*limits)
            self.setValue(min(step, limits[1]))
            self.blockSignals(False)


class NumberSetting(QWidget):
    def __init__(self, session: Session, key: str, label: str, hint: str, auto_hint: str) -> None:
        super().__init__(toolTip=tip(hint))
        self._session, self._key = session, key
        self._name = f"Change {label[0].lower()}{label[1:]}"
        self._scale, self._value = Scale(0, 1), 0.0
        self.field, self.slider = NumberField(label), Slider(f"{label} slider")
        self.field.setMinimumWidth(self.fontMetrics().horizontalAdvance("0.001234 "))
        self.field.setObjectName(key)
        self.slider.setObjectName(f"{key}_slider")
        self.auto = check("Auto", auto_hint, lambda on: self._set(None if on else self._value))
        self.auto.setAccessibleName(f"Automatic {label}")
        self.auto.setObjectName(f"{key}_auto")
        self.setLayout(column(row(text_label(label), 1, self.auto, self.field), self.slider, spacing=TIGHT))
        self.auto.setVisible(bool(auto_hint))
        self.field.entered.connect(self._set)
        self.field.rejected.connect(session.complain)
        self.slider.sliderPressed.connect(lambda: session.begin(self._name))
        self.slider.sliderReleased.connect(session.commit)
        self.slider.valueChanged.connect(lambda step: self._set(self._scale.value(step), burst=True))

    def show_value(self, asked: float | None, resolved: float | None, scale: Scale) -> None:
        value = resolved if asked is None else asked
        self._scale = self._scale if self.slider.isSliderDown() else scale
        self._value = scale.value(sum(scale.steps) // 2) if value is None else value
        self.auto.setChecked(asked is None)
        self.field.show_value(value, _AUTOMATIC_DIGITS if asked is None and scale.log else None)
        self.slider.show_step(scale.step(self._value), scale.steps)

    def _set(self, value: float | None, burst: bool = False) -> None:
        if value is not None and not self._scale.log and value == int(value):
            value = int(value)
        self._session.try_fit(self._name, burst, **{self._key: value})
