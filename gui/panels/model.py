"""The model, and how it is fitted."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QWidget

from core.document.settings import Fit
from core.errors import Refusal
from core.files.opening import read_penalty
from core.fitting.result import Result
from core.models import MODELS
from core.models.formula import as_formula
from core.models.model import Model
from gui.panels.formula_editor import FormulaEditor, formula_variables
from gui.panels.gallery import Gallery
from gui.panels.model_settings import ModelSettings
from gui.panels.model_summary import ConstraintList, ModelSummary
from gui.state import fits, parameters
from gui.state.session import Change, Session
from gui.widgets.controls import Choice, NumberField, check, column, flat_button, holder, row
from gui.widgets.number_setting import NumberSetting, Scale
from gui.widgets.segments import SegmentedButtons
from gui.widgets.text import heading, text_label

_FEATURED = {kind: model.label for kind, model in MODELS.items() if model.featured}
_TYPED = next(kind for kind in _FEATURED if MODELS[kind].typed)  # the button of every model that is typed
_OTHERS = "others"
_PENALTIES = {"scaled": "Scaled", "plain": "Plain", "curvature": "Curvature"}
_MATRIX_SOURCES = {"file": "Γ from a file…", "paste": "Γ from the clipboard"}
_PENALTY_HINT = (
    "What λ holds down. Scaled: the coefficients, whatever the units, with the constant free. "
    "Plain: the coefficients as shown. Curvature: the curve’s bending. Γ: any matrix, with a column for each term."
)
_EVIDENCE = "The value of greatest evidence."
# Each number's label, meaning, and the rule that finds it, if there is one.
_SETTINGS = {
    "ridge": ("Ridge λ", "The strength of the penalty. More gives a calmer curve.", "The λ that predicts best."),
    "prior_sd": ("Prior SD", "How large the coefficients are expected to be, before the data.", _EVIDENCE),
    "noise_sd": ("Noise SD", "How far points are expected to scatter about the curve.", _EVIDENCE),
}


class ModelPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown: object = None
        self.family = SegmentedButtons("Model family", _FEATURED | {_OTHERS: "More…"}, fill=True)
        self.summary, self.editor, self.constraints = (
            ModelSummary(session),
            FormulaEditor(session),
            ConstraintList(session),
        )
        self.gallery: Gallery | None = None  # made when it is first opened
        self._models: dict[type, ModelSettings] = {}  # each made when it is first needed
        self._basic, self._advanced = column(spacing=0), column(spacing=0)
        self.settings = {key: NumberSetting(session, key, *texts) for key, texts in _SETTINGS.items()}
        self.penalty = Choice("Penalty", hint=_PENALTY_HINT)
        self.level = NumberField("Level of the intervals, in percent", 52)
        self.switches = {
            key: check(label, hint, partial(self._switch, key, label))
            for key, label, hint in (
                ("robust", "Robust", "Follow the majority of the points, and ignore the outliers."),
                ("bayes", "Bayesian", "Put a prior on the coefficients, and show the posterior."),
                ("intercept", "Constant term", "Without it, the model has no term that is 1 everywhere."),
            )
        }
        self.bands = {
            key: check(key.capitalize(), hint, partial(self._show_band, key))
            for key, hint in (("confidence", "Where the true curve lies."), ("prediction", "Where a new point falls."))
        }
        self.more = flat_button("▸ More", "The constant, the penalty, and the level of the intervals.", checkable=True)
        self.more.setAccessibleName("More settings")
        self._penalty = holder(row(text_label("Penalty"), self.penalty))
        self._more = holder(
            column(
                self.switches["intercept"],
                self._advanced,
                self._penalty,
                row(text_label("Level of intervals"), 1, self.level, text_label("%")),
            )
        )
        self.setLayout(
            column(
                heading("Model"), self.family, self.summary, self.editor, self._basic, self.constraints,
                row(self.switches["robust"], self.switches["bayes"]), *self.settings.values(),
                heading("Bands"), row(*self.bands.values()), row(self.more, 1), self._more,
            )
        )  # fmt: skip
        self._more.hide()
        self.more.toggled.connect(self._show_more)
        self.family.chosen.connect(self._choose_family)
        self.summary.edit_wanted.connect(self._edit_as_formula)
        self.penalty.chosen.connect(self._choose_penalty)
        self.level.entered.connect(lambda percent: session.try_fit("Change level", level=percent / 100))
        self.level.rejected.connect(session.complain)
        session.changed.connect(self.refresh)

    def refresh(self, change: Change) -> None:
        session = self._session
        if not change & (Change.RESULT | Change.VIEW):
            return
        fit, result = session.document.fit, session.fitter.result
        result = result if result and result.fit.model.kind == fit.model.kind else None
        found, view = result.resolved if result else fit, session.view
        shown = fit, found, view.confidence, view.prediction, view.apart, session.adding, session.gesture or result
        if shown == self._shown:
            return
        self._shown = shown
        self.family.show_key(_button_of(fit.model))
        self.summary.show_model(fit.model)
        self.editor.show_text(fit.model.typed)
        self.constraints.show_model(fit.model)
        for widget in self.switches["bayes"], self.switches["intercept"], self._penalty:
            widget.setVisible(fit.model.linear)
        present = self._settings_of(fit)
        for each in self._models.values():
            each.basic.setVisible(each is present)
            each.advanced.setVisible(each is present)
        present.show(fit.model, result)
        if present.needs_advanced:
            self.more.setChecked(True)
        scales = _scales(fit, result)
        for key in _SETTINGS:
            self.settings[key].setVisible(key in scales)
            if key in scales:
                self.settings[key].show_value(getattr(fit, key), getattr(found, key), scales[key])
        for key, box in self.switches.items():
            box.setChecked(getattr(fit, key))
        for key, box in self.bands.items():
            box.setChecked(getattr(session.view, key))
        matrix = {"matrix": f"Γ, {len(fit.gamma)} × {len(fit.gamma[0])}"} if fit.gamma else {}
        self.penalty.offer(_PENALTIES | matrix | _MATRIX_SOURCES)
        self.penalty.show_key(fit.penalty)
        self.level.show_value(round(100 * fit.level, 10))

    def _settings_of(self, fit: Fit) -> ModelSettings:
        family = type(fit.model)
        if family not in self._models:
            self._models[family] = made = ModelSettings(self._session, fit.model)
            self.settings |= made.numbers
            self._basic.addWidget(made.basic)
            self._advanced.addWidget(made.advanced)
        return self._models[family]

    def _choose_family(self, key: str) -> None:
        if key == _OTHERS:
            self.open_gallery()
            return
        fit = self._session.document.fit
        latest = (model for model in (fit.model, *reversed(fit.earlier_models)) if _button_of(model) == key)
        fits.choose_model(self._session, next(latest, MODELS[key]))
        if key == _TYPED:
            self.editor.start_typing()

    def open_gallery(self) -> None:
        if self.gallery is None:
            self.gallery = Gallery(self.window(), self._session)
            self.gallery.chosen.connect(partial(fits.choose_suggested, self._session))
            self.gallery.typing_wanted.connect(partial(self._choose_family, _TYPED))
        self.gallery.open_beside(self.family)

    def _edit_as_formula(self) -> None:
        if result := parameters.adjustable(self._session):
            model = as_formula(result.found, formula_variables(self._session.table))
            self._session.change_fit("Edit as formula", model=model)
            self.editor.start_typing()
            self.editor.field.end(False)

    def _switch(self, key: str, label: str, on: bool) -> None:
        self._session.change_fit(f"{label} {'on' if on else 'off'}", **{key: on})

    def _show_band(self, key: str, on: bool) -> None:
        self._session.change_view(**{key: on})

    def _show_more(self, on: bool) -> None:
        self.more.setText("▾ More" if on else "▸ More")
        self._more.setVisible(on)

    def _choose_penalty(self, key: str) -> None:
        session = self._session
        try:
            if key not in _MATRIX_SOURCES:
                session.change_fit("Change penalty", penalty=key)
            elif key == "paste":
                session.change_fit(
                    "Change penalty", penalty="matrix", gamma=read_penalty(QGuiApplication.clipboard().text())
                )
            elif name := QFileDialog.getOpenFileName(self, "Open the penalty matrix Γ")[0]:
                session.change_fit("Change penalty", penalty="matrix", gamma=read_penalty(Path(name)))
        except Refusal as refusal:
            session.complain(str(refusal))
        else:
            if not session.document.fit.penalised:
                session.say("The penalty acts once λ is above 0.")
        self.penalty.show_key(session.document.fit.penalty)


def _button_of(model: Model) -> str:
    return _TYPED if model.typed is not None else model.kind if model.featured else _OTHERS


def _scales(fit: Fit, result: Result | None) -> dict[str, Scale]:
    """The numbers that this fit has, and the range of each one's slider."""
    count = result.count if result else 10
    if not fit.model.linear:
        return {}
    if not fit.bayes:
        return {"ridge": Scale(1e-10, 10.0 ** max(3, len(str(count)) + 1), log=True, zero=True, digits=2)}
    spread = (result.spread if result else 0) or 1.0
    prior = {"prior_sd": Scale(spread / 1e3, spread * 1e3, log=True)}
    return prior if fit.known_noise else prior | {"noise_sd": Scale(spread / 1e3, spread * 10, log=True)}
