"""The table of coefficients. A nonlinear model's can be dragged, typed, bounded and freed in it."""

import math
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QContextMenuEvent, QFocusEvent, QKeyEvent, QMouseEvent

from core.errors import Refusal
from core.formatting import exact, short
from core.solver.parameter import Parameter
from gui.dialogs.prompts import ask_text
from gui.panels.copying import estimate_menu
from gui.plot.pointer import Drag, Press
from gui.state import parameters, series
from gui.state.session import Session
from gui.widgets.cells import SHARE
from gui.widgets.dragging import to_step
from gui.widgets.limits import limits_text, typed_limits, typed_number
from gui.widgets.sheet import Sheet

_VALUE = 1  # its column
_PIXELS_A_SPREAD = 100  # a drag this long would move the curve by the SD of y, were the others not refitted
_TYPING_KEYS = Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_F2


class Coefficients(Sheet):
    _press: Press | None = None

    def __init__(self, session: Session) -> None:
        super().__init__("Coefficients")
        self.setObjectName("coefficients")
        self.setMouseTracking(True)
        self._session = session

    def _parameter(self, line: int) -> Parameter | None:
        result = parameters.adjustable(self._session)
        return result.coefficients[line] if result and 0 <= line < len(result.coefficients) else None

    def _value_under(self, at: QPoint) -> Parameter | None:
        return self._parameter(self.rowAt(at.y())) if self.columnAt(at.x()) == _VALUE else None

    def _toggle(self, parameter: Parameter) -> None:
        if parameter.fixed:
            parameters.free(self._session, parameter.name)
        else:
            parameters.fix(self._session, parameter.name, parameter.value)

    def _share(self, line: int) -> None:
        session, result = self._session, self._session.fitter.result
        if result and len(session.split) > 1 and 0 <= line < len(result.raw_coefficients):
            series.toggle_shared(session, result.raw_coefficients[line].name)

    # Typing

    def _ask_value(self, parameter: Parameter) -> None:
        session, name = self._session, parameter.name

        def use(text: str) -> None:
            if (value := typed_number(text)) is None:
                parameters.free(session, name)
            else:
                parameters.fix(session, name, value)

        text = exact(parameter.value) if parameter.fixed else short(parameter.value, 6)
        self._ask(
            f"Fix {name}", f"Hold {name} at this value, and fit the others. Leave it empty to free it.", use, text
        )

    def _ask_bounds(self, parameter: Parameter) -> None:
        session, name = self._session, parameter.name
        question = f"Keep {name} within a range such as 0:10. Either end may be empty."
        text = limits_text(session.document.fit.model.bounds.get(name))
        self._ask(f"Bound {name}", question, lambda typed: parameters.bound(session, name, typed_limits(typed)), text)

    def _ask(self, title: str, question: str, use: Callable[[str], None], text: str) -> None:
        model = self._session.document.fit.model

        def use_if_same(typed: str) -> None:
            if not self._session.document.fit.model.continues(model):
                raise Refusal("The model has changed meanwhile.")
            use(typed)

        ask_text(self.window(), title, question, use_if_same, text)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self._cancel()
        by_key = event.reason() == QContextMenuEvent.Reason.Keyboard
        line, result = self.currentIndex().row() if by_key else self.rowAt(event.pos().y()), self._session.fitter.result
        if result is None or not 0 <= line < len(result.coefficients):
            return
        menu = estimate_menu(self, result.coefficients[line])
        if parameter := self._parameter(line):
            menu.addSeparator()
            menu.addAction("Free" if parameter.fixed else "Fix here", partial(self._toggle, parameter))
            menu.addAction("Fix at…", partial(self._ask_value, parameter))
            menu.addAction("Bounds…", partial(self._ask_bounds, parameter))
        menu.popup(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        parameter = self._parameter(self.currentIndex().row())
        if event.key() == Qt.Key.Key_Escape and self._press:
            self._cancel()
        elif event.key() == Qt.Key.Key_S and not event.modifiers():
            self._share(self.currentIndex().row())
        elif parameter and event.key() in _TYPING_KEYS:
            self._ask_value(parameter)
        elif parameter and event.key() == Qt.Key.Key_Space:
            self._toggle(parameter)
        else:
            super().keyPressEvent(event)

    # The mouse

    def _start_drag(self, line: int) -> Drag:
        session, result, parameter = self._session, parameters.adjustable(self._session), self._parameter(line)
        if result is None or parameter is None:
            return Drag(lambda right, down: None)
        step = (result.spread or 1.0) / _PIXELS_A_SPREAD / float(result.basis.term_sizes[result.shown][line])
        parameters.begin_fixing(session, parameter.name)

        def move(right: float, down: float) -> None:
            if session.gesture and math.isfinite(value := parameter.value + step * (right - down)):
                parameters.fix(session, parameter.name, to_step(value, step))

        return Drag(move, session.commit, session.cancel)

    def _cancel(self) -> None:
        press, self._press = self._press, None
        if press and press.drag:
            press.drag.cancel()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._cancel()
        super().mousePressEvent(event)
        at = event.position().toPoint()
        line, column = self.rowAt(at.y()), self.columnAt(at.x())
        if event.button() != Qt.MouseButton.LeftButton or min(line, column) < 0:
            return
        if self.table.headings[column] is SHARE:
            self._share(line)
            return
        if not (parameter := self._parameter(line)):
            return
        if column == _VALUE:
            self._press = Press(at.x(), at.y(), lambda: None, partial(self._start_drag, line))
        elif self.table.cells(line)[column].ticked is not None:
            self._toggle(parameter)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not event.buttons() & Qt.MouseButton.LeftButton:
            self._cancel()  # its release went elsewhere
        if self._press:
            self._press.move(event.position().x(), event.position().y())
            return
        draggable = self._value_under(event.position().toPoint())
        self.viewport().setCursor(Qt.CursorShape.SizeHorCursor if draggable else Qt.CursorShape.ArrowCursor)
        super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        press, self._press = self._press, None
        super().mouseReleaseEvent(event)
        if press:
            press.release()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if parameter := self._value_under(event.position().toPoint()):
            self._ask_value(parameter)
        else:
            self.mousePressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._cancel()
        super().focusOutEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.WindowDeactivate, QEvent.Type.WindowBlocked):
            self._cancel()
        return super().viewportEvent(event)
