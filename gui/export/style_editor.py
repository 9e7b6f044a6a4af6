"""The controls for a figure's style, beside its preview."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QColor, QFontDatabase, QIcon, QPixmap
from PySide6.QtWidgets import QColorDialog, QDoubleSpinBox, QFormLayout, QLineEdit, QTabWidget, QWidget

from core.document.presentation import (
    FONT_RANGE_POINTS,
    LEGEND_PLACES,
    MARKERS,
    PRESETS,
    SCALE_RANGE,
    SIZE_RANGE_MM,
    FigureStyle,
)
from core.errors import Refusal
from core.records import replace
from gui.export.paper import paper_colors
from gui.widgets.controls import Choice, button, check, flat_button, holder, named, row
from gui.widgets.limits import limits_text, typed_limits

_SWATCH = 16  # pixels
_PRESET_HINTS = {
    "standard": "160 mm wide, with a grid and a caption.",
    "journal": "One column of a journal, 85 mm wide.",
    "slide": "A 16:9 slide, with large text.",
    "greyscale": "For printing without colour.",
}


class StyleEditor(QTabWidget):
    changed = Signal()
    refused = Signal(str)

    def __init__(self, style: FigureStyle, roles: Mapping[str, str]) -> None:
        """`roles` are the colours in use, each with what it draws."""
        super().__init__(usesScrollButtons=False)
        self.setAccessibleName("Figure")
        self.figure = style
        self.fields: dict[str, QWidget] = {}
        self._shows: list[Callable[[], object]] = []
        self._add_layout()
        self._add_text()
        self._add_marks(roles)
        self._show()

    def _add_layout(self) -> None:
        form = self._page("Layout")
        presets = [button(name.title(), _PRESET_HINTS[name], partial(self._preset, name)) for name in PRESETS]
        form.addRow(row(*presets[:2]))
        form.addRow(row(*presets[2:]))
        form.addRow("&Width", self._number("width_mm", "Width", SIZE_RANGE_MM, " mm", 10))
        form.addRow("&Height", self._number("height_mm", "Height", SIZE_RANGE_MM, " mm", 10))
        form.addRow("&Legend", self._choice("legend", "Legend", {p: _in_words(p) for p in LEGEND_PLACES}))
        form.addRow(row(self._switch("residuals", "&Residuals"), self._switch("equation", "E&quation")))
        caption = self._switch("caption", "Caption", "Changes to the data are declared even without it.")
        form.addRow(row(self._switch("parameters", "&Parameters", "With their errors, and R² or χ²."), caption))

    def _add_text(self) -> None:
        form = self._page("Text and axes")
        form.addRow("Title", self._text("title", "Title", "None"))
        for axis in "xy":
            form.addRow(f"{axis} label", self._text(f"{axis}_label", f"{axis} label", "The column’s name"))
            limits = self._text(f"{axis}_limits", f"{axis} range", "Such as 0:10", typed_limits, limits_text)
            form.addRow(f"{axis} range", limits)
        families = dict.fromkeys((FigureStyle().font, self.figure.font, *QFontDatabase.families()))
        form.addRow("Font", self._choice("font", "Font", {family: family for family in families}))
        form.addRow("Size", self._number("font_points", "Font size", FONT_RANGE_POINTS, " pt", 0.5, 1))

    def _add_marks(self, roles: Mapping[str, str]) -> None:
        form = self._page("Marks")
        form.addRow("Colours", row(*(self._swatch(*each) for each in roles.items()), 1, spacing=0))
        if "point" in roles:  # several series have a marker each
            form.addRow("Marker", self._choice("marker", "Marker", MARKERS))
        form.addRow("Marker size", self._number("marker_scale", "Marker size", SCALE_RANGE, " ×", 0.1, 2))
        form.addRow("Line width", self._number("line_scale", "Line width", SCALE_RANGE, " ×", 0.1, 2))
        form.addRow(row(self._switch("grid", "Grid"), self._switch("greyscale", "Greyscale")))
        form.addRow(self._switch("sticks", "Residual sticks", "From each point to the curve, if the window has them."))

    def point_to(self, key: str) -> None:
        """Put the cursor in a setting's field."""
        field = self.fields[key]
        self.setCurrentWidget(field.parentWidget() or field)
        field.setFocus()

    def _page(self, title: str) -> QFormLayout:
        form = QFormLayout()
        self.addTab(holder(form), title)
        return form

    def _preset(self, name: str) -> None:
        self._change(**PRESETS[name])

    def _change(self, **changes: Any) -> None:
        self.figure = replace(self.figure, **changes)
        self._show()
        self.changed.emit()

    def _show(self) -> None:
        for show in self._shows:
            show()

    def _follow(self, key: str, field: QWidget, show: Callable[[Any], object]) -> QWidget:
        def quietly() -> None:
            with QSignalBlocker(field):
                show(getattr(self.figure, key))

        self.fields[key] = field
        self._shows.append(quietly)
        return field

    def _number(
        self, key: str, name: str, limits: tuple[float, float], unit: str, step: float, decimals: int = 0
    ) -> QWidget:
        box = QDoubleSpinBox(minimum=limits[0], maximum=limits[1], singleStep=step, suffix=unit, decimals=decimals)
        box.valueChanged.connect(lambda value: self._change(**{key: value}))

        def show(value: float) -> None:
            if value != box.value():  # or the cursor would jump in a number that is being typed
                box.setValue(value)

        return self._follow(key, named(box, name), show)

    def _switch(self, key: str, label: str, hint: str = "") -> QWidget:
        box = check(label, hint, lambda on: self._change(**{key: on}))
        box.setAccessibleName(label.replace("&", ""))
        return self._follow(key, box, box.setChecked)

    def _choice(self, key: str, name: str, options: Mapping[str, str]) -> QWidget:
        choice = Choice(name, options)
        choice.chosen.connect(lambda value: self._change(**{key: value}))
        return self._follow(key, choice, choice.show_key)

    def _text(
        self, key: str, name: str, usual: str, read: Callable[[str], Any] = str, write: Callable[[Any], str] = str
    ) -> QWidget:
        field = named(QLineEdit(placeholderText=usual), name)
        if (value := getattr(self.figure, key)) != getattr(FigureStyle(), key):
            field.setText(write(value))

        def typed(text: str) -> None:
            try:
                self._change(**{key: read(text)})
            except Refusal as refusal:
                self.refused.emit(str(refusal))

        field.textEdited.connect(typed)
        self.fields[key] = field
        return field

    def _swatch(self, role: str, what: str) -> QWidget:
        swatch = flat_button("", f"Choose the colour of {what}.")
        swatch.setAccessibleName(f"Colour of {what}")

        def color() -> QColor:
            return paper_colors(self.figure.greyscale, self.figure.colors)(role)

        def show(_: object) -> None:
            patch = QPixmap(_SWATCH, _SWATCH)
            patch.fill(color())
            swatch.setIcon(QIcon(patch))

        def chosen(new: QColor) -> None:
            self._change(colors=tuple((dict(self.figure.colors) | {role: new.name()}).items()))

        def choose() -> None:
            dialog = QColorDialog(color(), self)
            dialog.colorSelected.connect(chosen)
            dialog.finished.connect(dialog.deleteLater)
            dialog.open()

        swatch.clicked.connect(choose)
        return self._follow("colors", swatch, show)


def _in_words(place: str) -> str:
    return "Automatic" if place == "auto" else place.replace("-", " ").capitalize()
