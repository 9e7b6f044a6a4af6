"""The controls for one model's settings, made from what it declares."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from core.analysis.selection.scores import extent_of
from core.fitting.result import Result
from core.formatting import short
from core.models.model import Model
from core.models.settings import Count, Extent, FormulaText, Length, OneOf, Repeated, Setting
from gui.state.session import Session
from gui.widgets.controls import Choice, check, column, holder, row
from gui.widgets.number_setting import NumberSetting, Scale
from gui.widgets.text import text_label

Show = Callable[[Model, Result | None], None]  # gets the model as asked, and the latest result of its kind


class ModelSettings:
    def __init__(self, session: Session, model: Model) -> None:
        self._session = session
        self._basic, self._advanced = column(), column()
        self.basic, self.advanced = holder(self._basic), holder(self._advanced)
        self.needs_advanced = False  # to undo a setting that has hidden its own control
        self.numbers: dict[str, NumberSetting] = {}
        self._shows = [
            self._add(key, setting)
            for key, setting in model.settings().items()
            if not isinstance(setting, Repeated | FormulaText)
        ]

    def show(self, model: Model, result: Result | None) -> None:
        for show in self._shows:
            show(model, result)

    def _add(self, key: str, setting: Setting) -> Show:
        if isinstance(setting, OneOf):
            return self._add_choice(key, setting)
        assert isinstance(setting, Count | Length)
        return self._add_number(key, setting)

    def _add_choice(self, key: str, setting: OneOf) -> Show:
        choice = Choice(setting.label, {name: name.capitalize() for name in setting.choices}, setting.meaning)
        choice.setObjectName(key)
        choice.chosen.connect(partial(self._change, key, setting))
        self._place(setting, holder(row(text_label(setting.label), choice)))
        return lambda model, _: choice.show_key(getattr(model, key))

    def _add_number(self, key: str, setting: Count | Length) -> Show:
        self.numbers[key] = number = NumberSetting(self._session, key, setting.label, setting.meaning, setting.rule)
        title = f"Rival {setting.label.lower()}s"
        rivals = Choice(title, hint="Other values that stand out in the data.")
        rivals.setObjectName(f"{key}_rivals")
        rivals.chosen.connect(lambda text: self._change(key, setting, float(text)) if text else None)
        self._place(setting, number, rivals)
        switch = None
        if isinstance(setting, Count) and (keyword := setting.keyword):
            switch = check(
                keyword.label, keyword.meaning, lambda on: self._change(key, setting, keyword.word if on else None)
            )
            switch.setObjectName(f"{key}_{keyword.word}")
            self._advanced.addWidget(switch)

        def show(model: Model, result: Result | None) -> None:
            asked, found = getattr(model, key), getattr(result.resolved.model if result else model, key)
            by_keyword = isinstance(asked, str)
            number.setVisible(not by_keyword)
            if not by_keyword:
                scale = _scale(setting, asked, extent_of(result) if result else Extent())
                number.show_value(asked, None if isinstance(found, str) else found, scale)
            if switch:
                switch.setChecked(by_keyword)
                self.needs_advanced = by_keyword
            others = result.found.rivals.get(key, ()) if result else ()
            rivals.offer({"": f"{title}…"} | {repr(value): short(value, 6) for value in others})
            rivals.setVisible(bool(others))

        return show

    def _place(self, setting: Setting, *widgets: QWidget) -> None:
        for widget in widgets:
            (self._advanced if setting.advanced else self._basic).addWidget(widget)

    def _change(self, key: str, setting: Setting, value: object) -> None:
        self._session.change_fit(f"Change {setting.label.lower()}", False, **{key: value})


def _scale(setting: Count | Length, asked: int | None, extent: Extent) -> Scale:
    if isinstance(setting, Count):
        return Scale(setting.least, max(setting.slider_top(extent), asked or 0))
    return Scale(*setting.slider_range(extent), log=True, digits=setting.digits)
