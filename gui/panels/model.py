"""The model, and how it is fitted."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QWidget

from core.document.settings import KERNELS, Fit
from core.errors import Refusal
from core.files.opening import read_penalty
from core.fitting.result import Result
from core.formatting import short
from gui.panels.terms import TermsEditor
from gui.state.session import Change, Session
from gui.widgets.controls import Choice, NumberField, check, column, flat_button, holder, row
from gui.widgets.segments import Segments
from gui.widgets.setting import Scale, Setting
from gui.widgets.text import heading, text_label

FAMILIES = {"polynomial": "Poly", "fourier": "Fourier", "rbf": "RBF", "custom": "Custom"}
_PENALTIES = {"scaled": "Scaled", "plain": "Plain", "curvature": "Curvature"}
_MATRIX_SOURCES = {"file": "Γ from a file…", "paste": "Γ from the clipboard"}
_PENALTY_HINT = (
    "What λ holds down. Scaled: the coefficients, whatever the units, with the constant free. "
    "Plain: the coefficients as shown. Curvature: the curve’s bending. Γ: any matrix, with a column for each term."
)
_EVIDENCE = "The value of greatest evidence."
# Each number's label, meaning, and the rule that finds it, if there is one.
_SETTINGS = {
    "degree": ("Degree", "The highest power of x.", ""),
    "harmonics": ("Harmonics", "How many multiples of the basic frequency there are.", ""),
    "period": ("Period", "The length of one cycle, in the unit of x.", "Search the data for the period."),
    "trend": ("Trend degree", "The degree of the polynomial under the waves.", ""),
    "centers": ("Centres", "How many bumps, evenly spaced.", "The fewest that predict about as well as any."),
    "width": ("Width", "Of each bump, in the unit of x.", "The width that predicts best."),
    "ridge": ("Ridge λ", "The strength of the penalty. More gives a calmer curve.", "The λ that predicts best."),
    "prior_sd": ("Prior SD", "How large the coefficients are expected to be, before the data.", _EVIDENCE),
    "noise_sd": ("Noise SD", "How far points are expected to scatter about the curve.", _EVIDENCE),
}


class ModelPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown: object = None
        change = session.change_fit
        self.family = Segments("Model family", FAMILIES, fill=True)
        self.settings = {key: Setting(session, key, *texts) for key, texts in _SETTINGS.items()}
        self.terms = TermsEditor(session)
        self.rivals = Choice("Rival periods", hint="Other periods that stand out in the data.")
        self.kernel = Choice("Kernel", {name: name.capitalize() for name in KERNELS}, "The shape of each bump.")
        self.penalty = Choice("Penalty", hint=_PENALTY_HINT)
        self.level = NumberField("Level of the intervals, in percent", 52)
        self.at_data = check("A centre at each point", "Instead of evenly spaced centres.", self._use_data_centers)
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
        self._kernel_row = holder(row(text_label("Kernel"), self.kernel))
        self.more = flat_button("▸ More", "The constant, the penalty, and the level of the intervals.", checkable=True)
        self.more.setAccessibleName("More settings")
        self._more = holder(
            column(
                self.switches["intercept"],
                self.at_data,
                self._kernel_row,
                row(text_label("Penalty"), self.penalty),
                row(text_label("Level of intervals"), 1, self.level, text_label("%")),
            )
        )
        numbers = list(self.settings.values())
        self.setLayout(
            column(
                heading("Model"), self.family, self.terms, *numbers[:3], self.rivals, *numbers[3:6],
                row(self.switches["robust"], self.switches["bayes"]), *numbers[6:],
                heading("Bands"), row(*self.bands.values()), row(self.more, 1), self._more,
                spacing=7,
            )
        )  # fmt: skip
        self._more.hide()
        self.more.toggled.connect(self._show_more)
        self.family.chosen.connect(lambda kind: change("Change model", kind=kind))
        self.kernel.chosen.connect(lambda kernel: change("Change kernel", kernel=kernel))
        self.rivals.chosen.connect(lambda text: text and change("Change period", period=float(text)))
        self.penalty.chosen.connect(self._choose_penalty)
        self.level.entered.connect(lambda percent: session.try_fit("Change level", level=percent / 100))
        self.level.rejected.connect(session.complain)
        session.changed.connect(self.refresh)

    def refresh(self, change: Change) -> None:
        session = self._session
        if not change & (Change.RESULT | Change.VIEW):
            return
        fit, result = session.document.fit, session.fitter.result
        found = result.resolved if result and result.fit.kind == fit.kind else fit
        shown = fit, found, session.view.confidence, session.view.prediction, session.gesture or result
        if shown == self._shown:
            return
        self._shown = shown
        self.family.show_key(fit.kind)
        self.terms.setVisible(fit.kind == "custom")
        self.terms.show_terms(fit.terms)
        scales = _scales(fit, result)
        for key, setting in self.settings.items():
            setting.setVisible(key in scales)
            if key in scales:
                value = getattr(found, key)  # of the last result, whose centres may have been "data"
                setting.show_value(getattr(fit, key), None if value == "data" else value, scales[key])
        rivals = result.period.rivals if result and result.period and fit.kind == "fourier" else ()
        self.rivals.offer({"": "Rival periods…"} | {repr(period): short(period, 6) for period in rivals})
        self.rivals.setVisible(bool(rivals))
        for key, box in self.switches.items():
            box.setChecked(getattr(fit, key))
        for key, box in self.bands.items():
            box.setChecked(getattr(session.view, key))
        self.at_data.setChecked(fit.centers == "data")
        self.at_data.setVisible(fit.kind == "rbf")
        self._kernel_row.setVisible(fit.kind == "rbf")
        self.kernel.show_key(fit.kernel)
        matrix = {"matrix": f"Γ, {len(fit.gamma)} × {len(fit.gamma[0])}"} if fit.gamma else {}
        self.penalty.offer(_PENALTIES | matrix | _MATRIX_SOURCES)
        self.penalty.show_key(fit.penalty)
        self.level.show_value(round(100 * fit.level, 10))
        if fit.kind == "rbf" and fit.centers == "data":
            self.more.setChecked(True)

    def _switch(self, key: str, label: str, on: bool) -> None:
        self._session.change_fit(f"{label} {'on' if on else 'off'}", **{key: on})

    def _show_band(self, key: str, on: bool) -> None:
        self._session.change_view(**{key: on})

    def _use_data_centers(self, on: bool) -> None:
        self._session.change_fit("Change centres", centers="data" if on else None)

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


def _scales(fit: Fit, result: Result | None) -> dict[str, Scale]:
    """The numbers that this fit has, and the range of each one's slider."""
    count = result.count if result else 10
    across = 2 * result.basis.spans[0].half if result and len(fit.x) == 1 else 2.0
    scales = {
        "polynomial": {"degree": Scale(0, max(15 if len(fit.x) == 1 else 6, fit.degree))},
        "fourier": {
            "harmonics": Scale(1, max(15, fit.harmonics)),
            "period": Scale(across / min(max(count, 20), 1000), 4 * across, log=True, digits=4),
            "trend": Scale(0, max(6, fit.trend)),
        },
        "rbf": {"centers": Scale(1, 60), "width": Scale(across / 300, 2 * across, log=True)},
        "custom": {},
    }[fit.kind]
    if fit.centers == "data":
        scales.pop("centers", None)
    if not fit.bayes:
        return scales | {"ridge": Scale(1e-10, 10.0 ** max(3, len(str(count)) + 1), log=True, zero=True, digits=2)}
    spread = (result.spread if result else 0) or 1.0
    scales["prior_sd"] = Scale(spread / 1e3, spread * 1e3, log=True)
    return scales if fit.known_noise else scales | {"noise_sd": Scale(spread / 1e3, spread * 10, log=True)}
