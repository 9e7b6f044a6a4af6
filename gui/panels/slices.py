"""How a model of several inputs is shown. With one input this panel is hidden."""

from functools import partial

from PySide6.QtWidgets import QWidget

from core.formatting import shortened
from core.solver.basis import Span
from gui.state.session import Change, Session
from gui.widgets.controls import TIGHT, Choice, NumberField, column, holder, row
from gui.widgets.number_setting import Slider
from gui.widgets.segments import SegmentedButtons
from gui.widgets.text import heading, text_label, tip

_STEPS = 100
_LONGEST_NAME = 19  # letters


class _Held(QWidget):
    """Where the slice cuts one input."""

    def __init__(self, session: Session, name: str) -> None:
        super().__init__(toolTip=tip(f"The curve is drawn for this value of {name}, and the points adjusted to it."))
        self._session, self._name, self._span = session, name, Span(0, 1)
        self.field, self.slider = NumberField(f"Slice at {name}"), Slider(f"Slice at {name} slider")
        label = text_label(shortened(name, _LONGEST_NAME))
        self.setLayout(column(row(label, 1, self.field), self.slider, spacing=TIGHT))
        self.field.entered.connect(self._hold)
        self.field.rejected.connect(session.complain)
        self.slider.valueChanged.connect(self._slid)

    def show_value(self, value: float, span: Span) -> None:
        self._span = span
        self.field.show_value(float(f"{value:.10g}"))
        share = min(max((value - span.low) / (2 * span.half), 0), 1)
        self.slider.show_step(round(share * _STEPS), (0, _STEPS))

    def _slid(self, step: int) -> None:
        self._hold(self._span.low + 2 * self._span.half * step / _STEPS)

    def _hold(self, value: float) -> None:
        self._session.change_view(held=tuple((dict(self._session.view.held) | {self._name: value}).items()))


class SlicePanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.held: dict[str, _Held] = {}
        self.mode = SegmentedButtons("View", {"slice": "Slice", "observed": "Predicted", "contour": "Map"}, fill=True)
        self.along = Choice("Input on the horizontal axis")
        self._along_row = holder(row(text_label("Along"), self.along))
        self._layout = column(heading("View"), self.mode, self._along_row)
        self.setLayout(self._layout)
        self.mode.chosen.connect(partial(self._look, "mode"))
        self.along.chosen.connect(partial(self._look, "along"))
        session.changed.connect(self.refresh)

    def _look(self, key: str, value: str) -> None:
        self._session.change_view(**{key: value})

    def refresh(self, change: Change) -> None:
        projection = self._session.projection
        if not change & (Change.RESULT | Change.VIEW):
            return
        self.setVisible(projection.mode != "curve")
        if projection.mode == "curve" or projection.result is None:
            return
        self.mode.show_key(projection.mode)
        self.mode.buttons["contour"].setVisible(len(projection.inputs) == 2)
        self.along.offer({each.name: each.title for each in projection.inputs})
        self.along.show_key(projection.along.name)
        self._along_row.setVisible(projection.mode != "observed")
        wanted = projection.held if projection.mode == "slice" else {}
        for name in self.held.keys() - wanted.keys():
            self.held.pop(name).deleteLater()
        for each, span in zip(projection.inputs, projection.result.spans, strict=True):
            if each.name in wanted:
                if each.name not in self.held:
                    self.held[each.name] = _Held(self._session, each.name)
                    self._layout.addWidget(self.held[each.name])
                self.held[each.name].show_value(wanted[each.name], span)
