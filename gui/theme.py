"""Colours: light, dark and paper. They come from Okabe and Ito's palette, which colour-blind readers can tell apart."""

from functools import cache

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from core.records import Record

THEMES = ("system", "light", "dark")
STALE_OPACITY = 0.4  # of a table or a card that is out of date


class Colors(Record, eq=False):
    window: str
    paper: str
    ink: str
    muted: str
    grid: str
    rule: str
    axis: str  # ticks and their labels
    point: str
    dense: str
    curve: str
    flag: str
    selected: str
    accent: str
    warning_paper: str
    pins: tuple[str, ...]
    series: tuple[str, ...]
    ramp: tuple[str, ...]

    def __call__(self, role: str, alpha: float = 1.0) -> QColor:
        if role[-1].isdigit():
            return _color((self.pins if role[:-1] == "pin" else self.series)[int(role[-1])], alpha)
        return _color(getattr(self, role), alpha)


@cache
def _color(name: str, alpha: float) -> QColor:
    color = QColor(name)
    color.setAlphaF(alpha)
    return color


LIGHT = Colors(
    window="#f4f5f7", paper="#ffffff", ink="#1d232b", muted="#606a76", grid="#eceef1", rule="#c9ced6",
    axis="#606a76",
    point="#0072b2", dense="#9fdcff", curve="#d55e00", flag="#b0268c", selected="#ffd24d", accent="#0b66b3",
    warning_paper="#fff3d6",
    pins=("#009e73", "#7a52c7", "#c99400", "#3d9fd6", "#cc6699"),
    series=("#0072b2", "#d55e00", "#009e73", "#b8569a", "#c99400", "#3d4654", "#45a5dc"),
    ramp=("#a9d3ec", "#3f8fc5", "#5b3a9e", "#b3124f"),
)  # fmt: skip
DARK = Colors(
    window="#23272e", paper="#181b20", ink="#e6e9ee", muted="#9aa4b1", grid="#262a31", rule="#454c57",
    axis="#9aa4b1",
    point="#56b4e9", dense="#174a75", curve="#ff9440", flag="#f58ad6", selected="#9c7c10", accent="#6cb8f0",
    warning_paper="#43361a",
    pins=("#2fcf9f", "#b49af5", "#f0e442", "#9ad4f5", "#e79ac4"),
    series=("#56b4e9", "#ff9440", "#2fcf9f", "#e79ac4", "#f0e442", "#d5dae2", "#8f9bff"),
    ramp=("#35597a", "#4aa3d8", "#b8e07a", "#ffe94d"),
)  # fmt: skip


def colors_for(palette: QPalette) -> Colors:
    return DARK if palette.color(QPalette.ColorRole.Window).lightness() < 128 else LIGHT


@cache
def blend(stops: tuple[str, ...], share: float) -> QColor:
    """The colour at a share, from 0 to 1, of the way along some colours."""
    index = min(int(share * (len(stops) - 1)), len(stops) - 2)
    part, a, b = share * (len(stops) - 1) - index, QColor(stops[index]), QColor(stops[index + 1])
    channels = (QColor.red, QColor.green, QColor.blue)
    return QColor(*(round(get(a) + (get(b) - get(a)) * part) for get in channels))


def chosen_theme() -> str:
    return str(QSettings().value("theme", "system"))


def choose_theme(name: str) -> None:
    QSettings().setValue("theme", name)
    apply_theme(name)


def apply_theme(name: str) -> None:
    system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    colors = DARK if name == "dark" or (name == "system" and system_is_dark) else LIGHT
    role = QPalette.ColorRole
    palette = QPalette(QColor("#2a2f37" if colors is DARK else "#fafbfc"), colors("window"))
    roles = {
        "ink": (role.WindowText, role.Text, role.ButtonText, role.ToolTipText),
        "paper": (role.Base, role.ToolTipBase, role.HighlightedText),
        "window": (role.AlternateBase,),
        "muted": (role.PlaceholderText,),
        "accent": (role.Highlight, role.Link, role.LinkVisited, role.Accent),
        "rule": (role.Mid,),
    }
    for color, uses in roles.items():
        for use in uses:
            palette.setColor(use, colors(color))
    for use in roles["ink"]:
        palette.setColor(QPalette.ColorGroup.Disabled, use, colors("muted", 0.6))
    QApplication.setPalette(palette)
    # Fusion draws no frame that shows on a dark window, so there a check box is filled instead.
    palette.setColor(role.Base, colors("rule" if colors is DARK else "paper"))
    QApplication.setPalette(palette, "QCheckBox")  # type: ignore[arg-type]
