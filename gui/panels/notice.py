"""The line above the plot: why there is no fit, why to doubt it, or else how the data were read."""

import numpy as np
from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QWidget

from core.analysis.outliers.detection import Verdict
from core.arrays import NO_ROWS
from core.document import edits
from core.document.display import moment
from core.document.document import Document
from core.document.edits import excluded_on_import
from core.document.naming import likely_sigma
from core.fitting.points import sigma_source
from core.formatting import counted
from core.scene.first_view import suits_log_x
from core.text.notes import exceeds_sigma, is_too_flexible, warnings_of
from core.text.series import layout_sentence
from gui.state import series
from gui.state.session import Change, Session
from gui.theme import colors_for
from gui.widgets.controls import USUAL, WIDE, flat_button, row
from gui.widgets.message import Message
from gui.widgets.text import menu_text, tip

_PASSING_MS = 6000


def _sigma_to_offer(document: Document) -> str:
    """By its name or, in a file without names, by its values."""
    y, sigma = document.source.sigma or ("", "")
    fit = document.fit
    return likely_sigma(document) or (sigma if fit.weighting == "equal" and fit.y == y and sigma not in fit.x else "")


class Notice(QWidget):
    """It grows only for a long warning, and never in a drag, so that the plot does not move under the pointer."""

    skipped_wanted = Signal()
    models_wanted = Signal()
    outliers_wanted = Signal()
    reading_wanted = Signal()
    codes_wanted = Signal()  # the cells that were left empty because they hold a code

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._passing: tuple[str, bool] | None = None
        self._warning = False
        self._sigma = ""
        self._excluded = NO_ROWS
        self._shown: object = None
        self._timer = QTimer(self, singleShot=True, interval=_PASSING_MS)
        self.label = Message()
        self.label.setObjectName("notice")
        self.skipped = flat_button("", "List the rows that lack a number that the fit needs.")
        self.reading = flat_button("Read as…", "See how the file was read, and change it.")
        self.resume = flat_button("Fit again", "Start the fit that was stopped.")
        self.use_sigma = flat_button("", "This column looks like uncertainties. Use it for weights and error bars.")
        self.use_sigma.clicked.connect(
            lambda: session.change_fit("Change weights", weighting="sigma", weight_column=self._sigma)
        )
        self.restore = flat_button("", "Fit what was taken for a total, a code for a missing value or a hidden row.")
        self.restore.clicked.connect(self._restore)
        self.pool = flat_button("Pool", "Fit all the groups as one series.")
        self.pool.clicked.connect(lambda: series.pool(session))
        self.separate = flat_button("Separate", "These columns are no replicates: fit each as a series of its own.")
        self.separate.clicked.connect(lambda: series.separate_replicates(session))
        self.models = flat_button("Try other models…", "See which models follow these points best.")
        self.models.clicked.connect(self.models_wanted)
        self.rescale = flat_button("Use the scatter", "Keep the weights, and take the noise’s size from the scatter.")
        self.rescale.clicked.connect(lambda: session.change_fit("Rescale errors", rescale=True))
        self.group = flat_button("Show them", "Select and list the points that are shifted together.")
        self.group.clicked.connect(self._show_group)
        self.log_x = flat_button(
            "Log x axis", "Spread out the points that are heaped up near 0. The fit stays the same."
        )
        self.log_x.clicked.connect(lambda: session.change_view(log_x=True))
        layout = row(
            self.label,
            self.label.more,
            self.models,
            self.rescale,
            self.group,
            self.log_x,
            self.resume,
            self.pool,
            self.separate,
            self.restore,
            self.use_sigma,
            self.skipped,
            self.reading,
        )
        layout.setContentsMargins(WIDE, 0, USUAL, 0)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self._wanted_height = 0
        self._make_room(self.label.usual_height)
        self.label.height_wanted.connect(self._make_room)
        self.reading.hide()
        self.skipped.clicked.connect(self.skipped_wanted)
        self.reading.clicked.connect(self.reading_wanted)
        self.resume.clicked.connect(session.refit)
        self._timer.timeout.connect(self._forget)
        session.said.connect(self._pass_on)
        session.changed.connect(self.refresh)

    def _make_room(self, height: int) -> None:
        self._wanted_height = height
        if not self._session.gesture:
            self.setFixedHeight(height + USUAL)

    def _restore(self) -> None:
        if len(self._excluded):
            self._session.apply("Restore rows", edits.include(self._session.document, self._excluded))
        else:
            self.codes_wanted.emit()

    def _show_group(self) -> None:
        """Once they are selected, the plot has the fit without them, and they can be excluded."""
        if findings := self._session.fitter.findings:
            self._session.select(np.sort(findings.review.outliers.group))
        self.outliers_wanted.emit()

    def _pass_on(self, message: str, complaint: bool) -> None:
        self._passing = message, complaint
        self._timer.start()
        self.refresh(Change.RESULT)

    def _forget(self) -> None:
        self._passing = None
        self.refresh(Change.RESULT)

    def refresh(self, change: Change) -> None:
        self._make_room(self._wanted_height)
        if Change.LOADED in change:
            self.label.more.setChecked(False)
        if change & (Change.DOCUMENT | Change.VIEW) and not self._session.gesture:
            session = self._session  # a log axis would bend a straight line, so it is offered for the laws alone
            pointless = session.view.log_x or session.document.fit.model.linear
            self.log_x.setVisible(not pointless and suits_log_x(session.document))
        if Change.RESULT not in change:
            return
        fitter, document = self._session.fitter, self._session.document
        if Change.DOCUMENT in change and self._session.gesture and not fitter.refusal and not self._warning:
            return  # within a gesture, a new warning can wait for the next findings
        if Change.DOCUMENT in change:
            self._passing = None
        if Change.DOCUMENT in change and not self._session.gesture:
            self._sigma, self._excluded = _sigma_to_offer(self._session.table), excluded_on_import(document)
        restorable = counted(len(self._excluded), "row") if len(self._excluded) else ""
        restorable = restorable or (counted(document.source.emptied, "cell") if document.source.emptied else "")
        skipped = len(fitter.findings.skipped) if fitter.findings else 0
        warnings, facts = self._warnings(), self._facts()
        shown = warnings, facts, self._passing, skipped, self._sigma, restorable
        if shown == self._shown:
            return
        self._shown = shown
        self.skipped.setText(f"{counted(skipped, 'row')} skipped")
        self.skipped.setAccessibleName(self.skipped.text())
        self.skipped.setVisible(skipped > 0)
        self.restore.setText(f"Restore {restorable}")
        self.restore.setAccessibleName(self.restore.text())
        self.restore.setVisible(bool(restorable))
        self.pool.setVisible(bool(document.fit.group))
        self.separate.setVisible(bool(document.fit.replicates))
        self._offer_remedies()
        self.resume.setVisible(fitter.stopped)
        self.use_sigma.setText(f"Use {menu_text(self._sigma[:20])} as σ")
        self.use_sigma.setVisible(bool(self._sigma))
        text, self._warning = self._passing or ("\n".join([*warnings, facts]), bool(warnings))
        self.label.show_text(f"⚠  {text}" if self._warning else text, self._warning or bool(self._passing))
        self.label.setToolTip(tip("\n\n".join(filter(None, [*warnings, facts]))))
        role = QPalette.ColorRole
        self.label.setForegroundRole(role.WindowText if warnings or self._passing else role.PlaceholderText)
        self.update()

    def _warnings(self) -> list[str]:
        fitter = self._session.fitter
        if fitter.refusal and len(self._session.split) > 1 and not fitter.series.refusal:
            return [f"“{self._session.split.series[self._session.active].name}” has no fit. {fitter.refusal}"]
        if fitter.refusal:
            return [fitter.refusal] if len(fitter.document) else []
        if fitter.stopped:
            return ["The work was stopped, so what is shown faint, or not at all, is out of date."]
        found = warnings_of(fitter.result, fitter.influence) if fitter.result else []
        return [*found, *filter(None, [self._verdict(minor=False)])]

    def _offer_remedies(self) -> None:
        fitter = self._session.fitter
        result = None if self._passing or fitter.refusal or fitter.stopped else fitter.result
        finding = fitter.findings.review.outliers.finding if result and fitter.findings else None
        self.models.setVisible(
            bool(result and fitter.findings and fitter.findings.review.outliers.misfit)
            or bool(result and is_too_flexible(result, fitter.influence))
        )
        self.rescale.setVisible(bool(result and exceeds_sigma(result)))
        self.group.setVisible(finding is Verdict.GROUP)

    def _verdict(self, minor: bool) -> str:
        """A pattern in residuals that are a sliver of the data is worth a remark, but no alarm."""
        findings = self._session.fitter.findings
        if findings is None or not findings.review.outliers.judged:
            return ""
        return findings.review.outliers.verdict if findings.review.close == minor else ""

    def _facts(self) -> str:
        session, findings = self._session, self._session.fitter.findings
        document, x = session.document, session.projection.along
        changed = findings and findings.changes and document.imported
        source = sigma_source(document, document.fit)
        parts = [
            layout_sentence(session.split),
            *document.source.notes,
            f"{x.name} is fitted in {x.clock.unit} since {moment(x.clock, 0)}." if x.clock else "",
            f"Points changed: {findings.changes}." if findings and changed else document.source.summary,
            f"σ is that of {source}, carried through {document.fit.y}." if source else "",
            self._verdict(minor=True),
        ]
        return "   ".join(filter(None, parts))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colors_for(self.palette())("warning_paper" if self._warning else "paper"))
