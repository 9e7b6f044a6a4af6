"""The Compare page: error against size and λ, the pinned fits side by side, and suggested models."""

from core.analysis.selection.scores import overlay_fits
from core.document.settings import Fit
from core.scene.paths import size_of
from gui.drawer.compare.errors import Errors, size_label
from gui.drawer.compare.scores import Pinned, Suggested
from gui.drawer.page import Page, Parts, on_demand
from gui.state import fits
from gui.state.session import Change, Session
from gui.widgets.controls import USUAL, button, column, row


class ComparePage(Page):
    pinned = on_demand(Pinned)
    suggested = on_demand(Suggested)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.errors = Errors(session)
        self.parts = Parts(
            "Compare view",
            {"Errors": lambda: self.errors, "Pinned": lambda: self.pinned, "Suggested": lambda: self.suggested},
        )
        self.tabs = self.parts.tabs
        self._overlay = button("Overlay", "Pin the present fit at a range of sizes.", self._overlay_sizes)
        suggest = button("Suggest a model", "Rank the models by how well they predict.", self._suggest)
        self.setLayout(column(row(self.tabs, 1, suggest), self.parts, margin=USUAL))
        self.errors.footer.addWidget(self._overlay)

    def refresh(self, change: Change) -> None:
        if Change.RESULT in change and not self.session.gesture:
            linear = self.session.document.fit.model.linear  # or else it has neither a size nor a λ to vary
            self.tabs.buttons["Errors"].setVisible(linear)
            if not linear and self.tabs.key == "Errors":
                self.parts.choose("Pinned")
            sizes = self._overlays()
            self._overlay.setVisible(len(sizes) > 1)
            if len(sizes) > 1:
                name = size_label(sizes[0]).lower().removesuffix("s")
                self._overlay.setText(f"Overlay {name}s {size_of(sizes[0]):g} to {size_of(sizes[-1]):g}")

    def _overlays(self) -> list[Fit]:
        result = self.session.fitter.result
        return overlay_fits(result) if result and result.fit == self.session.document.fit else []

    def _overlay_sizes(self) -> None:
        fits.pin(self.session, *self._overlays())
        self.parts.choose("Pinned")

    def _suggest(self) -> None:
        self.parts.choose("Suggested")
        self.suggested.try_again()
