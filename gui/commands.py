"""Every command, as data. The menus, the toolbar, the keys and the help are all made from this table."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings

from core.arrays import NO_ROWS
from core.text.glossary import POINT_QUANTITIES
from gui.drawer.drawer import PAGES
from gui.files.saving import recent_files
from gui.state import fits, points
from gui.theme import THEMES, apply_theme
from gui.widgets.text import menu_text
from resources.examples import EXAMPLES

if TYPE_CHECKING:
    from gui.window import Window


@dataclass(frozen=True)
class Command:
    key: str
    text: str
    run: Callable[[], object]
    shortcuts: tuple[str, ...] = ()
    hint: str = ""
    enabled: Callable[[], object] = lambda: True
    checked: Callable[[], bool] | None = None


@dataclass(frozen=True)
class Menu:
    """A `live` menu is filled each time that it opens."""

    text: str
    entries: Callable[[], Iterator[MenuItem]]
    live: bool = False


MenuItem = Command | Menu | None  # None is a separator

TOOLBAR = ("open", "save", None, "undo", "redo", None, "locked", "show_all", None, "pin", "export")
CONTEXT = (
    "toggle",
    "exclude_why",
    "heavier",
    "lighter",
    "restore",
    "delete",
    None,
    "select_all",
    "show_all",
    "copy_figure",
)


def menus(window: Window) -> list[Menu]:
    parts = {"&File": _file, "&Edit": _edit, "&Points": _points, "&View": _view, "E&xamples": _examples, "&Help": _help}
    return [Menu(text, partial(entries, window)) for text, entries in parts.items()]


def _file(window: Window) -> Iterator[MenuItem]:
    session, opening, importing, saving = window.session, window.opening, window.importing, window.saving

    def recent() -> Iterator[MenuItem]:
        for path in recent_files():
            yield Command("", menu_text(f"{path.name}  —  {path.parent}"), partial(opening.open, path))

    def has_points() -> int:
        return len(session.document)

    yield Command("new", "&New", opening.new, ("Ctrl+N",))
    yield Command("new_window", "New &window", window.spawn, ("Ctrl+Shift+N",))
    yield Command("open", "&Open…", opening.choose_file, ("Ctrl+O",), "Open data or a project.")
    yield Menu("Open &recent", recent, live=True)
    yield Command("read_as", "Rea&d as…", importing.preview, enabled=lambda: importing.origin)
    yield None
    yield Command("refit", "&Fit new data with these settings…", opening.refit_new_data, enabled=has_points)
    yield Command("take_settings", "&Take settings from a project…", opening.take_settings, enabled=has_points)
    yield None
    yield Command("save", "&Save", saving.save, ("Ctrl+S",), "Save the project. The data file is never changed.")
    yield Command("save_as", "Save &as…", saving.save_as, ("Ctrl+Shift+S",))
    hint = "A figure, a report, a table or the equation."
    yield Command("export", "&Export…", window.exporting.choose, ("Ctrl+E",), hint, lambda: session.fitter.result)
    yield None
    yield Command("close", "&Close window", window.close, ("Ctrl+W", "Ctrl+Q"))


def copies(window: Window) -> Iterator[MenuItem]:
    from core.export.equations import FORMATS
    from core.export.tables import TABLES

    exporting, has_fit = window.exporting, lambda: window.session.fitter.result
    for form, label in FORMATS.items():
        yield Command("", f"Equation: {label}", partial(exporting.copy_equation, form), enabled=has_fit)
    yield None
    for kind, label in TABLES.items():
        yield Command("", f"Table: {label}", partial(exporting.copy_table, kind), enabled=has_fit)
    yield Command("", "Figure", exporting.copy_figure, enabled=has_fit)


def _edit(window: Window) -> Iterator[MenuItem]:
    session = window.session

    def has_fit() -> object:
        return session.fitter.result

    yield Command(
        "undo", "&Undo", session.undo, ("Ctrl+Z",), enabled=lambda: session.history.undo_name or session.gesture
    )
    yield Command("redo", "&Redo", session.redo, ("Ctrl+Shift+Z", "Ctrl+Y"), enabled=lambda: session.history.redo_name)
    yield None
    yield Menu("&Copy", partial(copies, window), live=True)
    yield Command("copy_figure", "Copy &figure", window.exporting.copy_figure, ("Ctrl+C",), enabled=has_fit)
    yield Command("paste", "&Paste as new data", window.importing.paste, ("Ctrl+V",))
    yield None
    yield Command("select_all", "Select &all", partial(points.select_all, session), ("Ctrl+A",))
    yield Command("select_none", "Select &none", partial(session.select, NO_ROWS), ("Ctrl+Shift+A",))
    yield None
    hint = "Keep this fit on the plot while you try others."
    yield Command("pin", "P&in fit", partial(fits.pin, session), ("Ctrl+P",), hint, has_fit)
    yield Command(
        "unpin",
        "Unpin a&ll fits",
        lambda: fits.unpin(session, *session.document.pinned),
        enabled=lambda: session.document.pinned,
    )


def _points(window: Window) -> Iterator[MenuItem]:
    session = window.session

    def selected(key: str, text: str, run: Callable[[], object], *shortcuts: str) -> Command:
        return Command(key, text, run, shortcuts, enabled=lambda: len(session.selection))

    yield selected("toggle", "E&xclude or include", partial(points.toggle, session), "X")
    yield selected("exclude_why", "Exclude with a &reason…", window.exclude_with_reason, "Shift+X")
    yield selected("heavier", "&Heavier", partial(points.reweight, session, 1), "+", "=")
    yield selected("lighter", "&Lighter", partial(points.reweight, session, -1), "-")
    yield selected("restore", "Restore as &measured", partial(points.restore, session), "R")
    yield selected("delete", "&Delete", partial(points.delete, session), "Del", "Backspace")
    yield None
    yield Command("next", "&Next point", partial(points.step, session, 1), ("]",))
    yield Command("previous", "&Previous point", partial(points.step, session, -1), ("[",))
    yield Command("next_suspect", "Next &suspect", partial(points.step_suspect, session, 1), ("N",))
    yield Command("previous_suspect", "Pre&vious suspect", partial(points.step_suspect, session, -1), ("Shift+N",))
    yield None
    yield _switch(window, "locked", "Loc&k points", "Ctrl+L", hint="Turn off adding and moving points.")


def _switch(window: Window, key: str, text: str, *shortcuts: str, hint: str = "") -> Command:
    def is_on() -> bool:
        return bool(getattr(window.session.view, key))

    return Command(key, text, lambda: window.session.change_view(**{key: not is_on()}), shortcuts, hint, checked=is_on)


def _view(window: Window) -> Iterator[MenuItem]:
    session, canvas, drawer = window.session, window.canvas, window.drawer

    def quantities(key: str, usual: str) -> Iterator[MenuItem]:
        labels = {
            name: POINT_QUANTITIES[name].label for name in ("residual", "leverage", "studentized", "cooks_distance")
        }
        for name, label in ({"": usual} | labels).items():
            current = getattr(session.view, key) == name
            yield Command("", label, partial(session.change_view, **{key: name}), checked=partial(bool, current))

    def use_theme(name: str) -> None:
        QSettings().setValue("theme", name)
        apply_theme(name)

    def themes() -> Iterator[MenuItem]:
        for name in THEMES:
            current = QSettings().value("theme", "system") == name
            yield Command("", f"&{name.capitalize()}", partial(use_theme, name), checked=partial(bool, current))

    yield Command("show_all", "Show &all", canvas.show_all, ("Home",), "Bring every point into view.")
    yield Command("zoom_in", "Zoom &in", partial(canvas.zoom, 0.7), ("Ctrl++", "Ctrl+="))
    yield Command("zoom_out", "Zoom &out", partial(canvas.zoom, 1 / 0.7), ("Ctrl+-",))
    yield _switch(window, "log_x", "Logarithmic &x")
    yield _switch(window, "log_y", "Logarithmic &y")
    yield None
    yield _switch(window, "confidence", "&Confidence band")
    yield _switch(window, "prediction", "&Prediction band")
    yield _switch(window, "draws", "Curves &drawn from the posterior")
    yield _switch(window, "basis", "Weighted &basis functions")
    yield _switch(window, "sticks", "Residual &sticks")
    yield _switch(window, "residuals", "&Residual plot")
    yield Menu("Si&ze points by", partial(quantities, "size_by", "Weight"), live=True)
    yield Menu("Co&lour points by", partial(quantities, "color_by", "Nothing"), live=True)
    yield None
    for number, name in enumerate(PAGES, 1):
        is_open = partial(lambda page: drawer.tabs.key == page, name)
        yield Command(name.lower(), name, partial(drawer.toggle, name), (f"Ctrl+{number}",), checked=is_open)
    yield Command("focus_plot", "&Go to the plot", canvas.setFocus, ("Ctrl+0",))
    yield None
    yield Menu("&Theme", themes, live=True)


def _examples(window: Window) -> Iterator[MenuItem]:
    for example in EXAMPLES:
        yield Command("", example.title, partial(window.opening.open_example, example))


def _help(window: Window) -> Iterator[MenuItem]:
    yield Command("guide", "&Guide", partial(window.show_help, "Guide"), ("F1",))
    yield Command("gestures", "Gestures and &keys", partial(window.show_help, "Gestures and keys"))
    yield Command("numbers", "What the &numbers mean", partial(window.show_help, "Numbers"))
    yield Command("about", "&About Tugfit", partial(window.show_help, "About"))
