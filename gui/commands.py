"""Every command, as data. The menus, the toolbar, the keys and the help are all made from this table."""

from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtWidgets import QWidget

from core.arrays import NO_ROWS
from core.records import Record
from core.scene.means import MEANS
from core.text.glossary import POINT_QUANTITIES
from gui.dialogs.prompts import ask_text
from gui.dialogs.quantities import ask_area, ask_derived, ask_range
from gui.dialogs.renaming import ask_name
from gui.drawer.drawer import PAGES, Drawer
from gui.files.exporting import Exporting
from gui.files.opening import Opening
from gui.files.saving import Saving, recent_files
from gui.menus import Actions, Command, Menu, MenuItem
from gui.plot.canvas import Canvas
from gui.state import fit_range, fits, naming, points, series
from gui.state.session import Session
from gui.theme import THEMES, choose_theme, chosen_theme
from gui.widgets.text import menu_text
from resources.examples import EXAMPLES


class WindowParts(Record):
    """What the commands act on."""

    window: QWidget
    actions: Actions
    session: Session
    opening: Opening
    saving: Saving
    exporting: Exporting
    canvas: Canvas
    drawer: Drawer
    new_window: Callable[[], object]

    def has_points(self) -> bool:
        return len(self.session.document) > 0

    def has_fit(self) -> bool:
        return self.session.fitter.result is not None

    def has_series(self) -> bool:
        return len(self.session.split) > 1


_ZOOM_STEP = 0.7  # two steps halve the range

TOOLBAR = ("open", "save", None, "undo", None, "locked", "show_all", "range", None, "pin", "export")
CONTEXT = (
    "toggle",
    "exclude_why",
    "heavier",
    "lighter",
    "restore",
    "delete",
    None,
    "range",
    "select_all",
    "show_all",
    "copy_figure",
)


def menus(parts: WindowParts) -> list[Menu]:
    makers = {
        "&File": _file,
        "&Edit": _edit,
        "&Points": _points,
        "&View": _view,
        "E&xamples": _examples,
        "&Help": _help,
    }
    return [Menu(text, partial(entries, parts)) for text, entries in makers.items()]


def _file(parts: WindowParts) -> Iterator[MenuItem]:
    session, opening, importing, saving = parts.session, parts.opening, parts.opening.importing, parts.saving

    def recent() -> Iterator[MenuItem]:
        for path in recent_files():
            yield Command("", menu_text(f"{path.name}  —  {path.parent}"), partial(opening.open, path))

    def has_any_fit() -> object:
        return session.fitter.result or session.fitter.series.fits

    yield Command("new", "&New", opening.new, ("Ctrl+N",))
    yield Command("new_window", "New &window", parts.new_window, ("Ctrl+Shift+N",))
    yield Command("open", "&Open…", opening.choose_file, ("Ctrl+O",), "Open data or a project.")
    yield Menu("Open &recent", recent, live=True)
    yield Command("read_as", "Rea&d as…", importing.preview, enabled=lambda: importing.origin)
    yield None
    yield Command("add_series", "Add f&iles as series…", opening.add_series, enabled=parts.has_points)
    yield Command("refit", "&Fit new data with these settings…", opening.refit_new_data, enabled=parts.has_points)
    yield Command("take_settings", "&Take settings from a project…", opening.take_settings, enabled=parts.has_points)
    yield None
    yield Command("save", "&Save", saving.save, ("Ctrl+S",), "Save the project. The data file is never changed.")
    yield Command("save_as", "Save &as…", saving.save_as, ("Ctrl+Shift+S",))
    hint = "A figure, a report, a table or the equation."
    yield Command("export", "&Export…", parts.exporting.choose, ("Ctrl+E",), hint, has_any_fit)
    yield None
    yield Command("close", "&Close window", parts.window.close, ("Ctrl+W", "Ctrl+Q"))


def copies(parts: WindowParts) -> Iterator[MenuItem]:
    from core.export.equations import FORMATS
    from core.export.tables import TABLES

    exporting, has_fit = parts.exporting, parts.has_fit
    for form, label in FORMATS.items():
        yield Command("", f"Equation: {label}", partial(exporting.copy_equation, form), enabled=has_fit)
    yield None
    for kind, label in TABLES.items():
        if kind != "series" or parts.has_series():
            yield Command("", f"Table: {label}", partial(exporting.copy_table, kind), enabled=has_fit)
    yield Command("", "Figure", exporting.copy_figure, enabled=has_fit)


def _edit(parts: WindowParts) -> Iterator[MenuItem]:
    session = parts.session

    yield Command(
        "undo", "&Undo", session.undo, ("Ctrl+Z",), enabled=lambda: session.history.undo_name or session.gesture
    )
    yield Command("redo", "&Redo", session.redo, ("Ctrl+Shift+Z", "Ctrl+Y"), enabled=lambda: session.history.redo_name)
    yield None
    yield Menu("&Copy", partial(copies, parts), live=True)
    yield Command("copy_figure", "Copy &figure", parts.exporting.copy_figure, ("Ctrl+C",), enabled=parts.has_fit)
    yield Command("paste", "&Paste as new data", parts.opening.importing.paste, ("Ctrl+V",))
    add = parts.opening.importing.add_pasted
    yield Command(
        "paste_series", "Paste as another &series", add, ("Ctrl+Shift+V",), enabled=lambda: len(session.table)
    )
    yield None
    yield Command("select_all", "Select &all", partial(points.select_all, session), ("Ctrl+A",))
    yield Command("select_none", "Select &none", partial(session.select, NO_ROWS), ("Ctrl+Shift+A",))
    yield None
    yield Menu("Rena&me", partial(_renamings, parts), live=True)
    yield None
    yield from _readings(parts)
    yield None
    hint = "Keep this fit on the plot while you try others."
    yield Command("pin", "P&in fit", partial(fits.pin, session), ("Ctrl+P",), hint, parts.has_fit)
    yield Command(
        "unpin",
        "Unpin a&ll fits",
        lambda: fits.unpin(session, *session.document.pinned),
        enabled=lambda: session.document.pinned,
    )


def _renamings(parts: WindowParts) -> Iterator[MenuItem]:
    for label, target in naming.nameables(parts.session):
        yield Command("", menu_text(f"{label}…"), partial(ask_name, parts.window, parts.session, target))


def _readings(parts: WindowParts) -> Iterator[MenuItem]:
    session, window = parts.session, parts.window

    def has_one_input() -> bool:
        return session.fitter.result is not None and len(session.fitter.result.inputs) == 1

    def toggle_range() -> None:
        fit_range.toggle(session)
        parts.actions.refresh()  # Qt has ticked it, even if there is no range to be had

    hint = "Fit only a part of x: that of the selected points, or between two edges that you drag."
    limited = partial(fit_range.is_limited, session)
    yield Command("range", "Ran&ge", toggle_range, ("Ctrl+R",), hint, parts.has_points, limited)
    yield Command("type_range", "&Type a range…", partial(ask_range, window, session), enabled=parts.has_points)
    derive = partial(ask_derived, window, session)
    yield Command("derive", "&Derive a quantity…", derive, enabled=parts.has_fit)
    yield Command("area", "Area under the cur&ve…", partial(ask_area, window, session), enabled=has_one_input)


def _points(parts: WindowParts) -> Iterator[MenuItem]:
    session = parts.session

    def selected(key: str, text: str, run: Callable[[], object], *shortcuts: str) -> Command:
        return Command(key, text, run, shortcuts, enabled=lambda: len(session.selection))

    yield selected("toggle", "E&xclude or include", partial(points.toggle, session), "X")
    yield selected("exclude_why", "Exclude with a &reason…", partial(_exclude_with_reason, parts), "Shift+X")
    yield selected("heavier", "&Heavier", partial(points.reweight, session, 1), "+", "=")
    yield selected("lighter", "&Lighter", partial(points.reweight, session, -1), "-")
    yield selected("restore", "Restore as &measured", partial(points.restore, session), "R")
    yield selected("delete", "&Delete", partial(points.delete, session), "Del", "Backspace")
    yield None
    yield Command("next", "&Next point", partial(points.step, session, 1), ("]",))
    yield Command("previous", "&Previous point", partial(points.step, session, -1), ("[",))
    yield Command("next_suspect", "Next &suspect", partial(points.step_suspect, session, 1), ("N",))
    yield Command("previous_suspect", "Pre&vious suspect", partial(points.step_suspect, session, -1), ("Shift+N",))
    for key, text, direction, shortcut in (
        ("next_series", "Next s&eries", 1, "Ctrl+]"),
        ("previous_series", "Previous ser&ies", -1, "Ctrl+["),
    ):
        step = partial(series.step, session, direction)
        yield Command(key, text, step, (shortcut,), enabled=parts.has_series)
    yield None
    yield _switch(parts, "locked", "Loc&k points", "Ctrl+L", hint="Turn off adding and moving points.")


def _exclude_with_reason(parts: WindowParts) -> None:
    session, rows = parts.session, parts.session.selection
    title, question = f"Exclude {points.these(rows)}", "Why? The reason is saved, and given in reports."
    ask_text(
        parts.window, title, question, partial(points.exclude, session, rows), session.document.reason(int(rows[0]))
    )


def _switch(parts: WindowParts, key: str, text: str, *shortcuts: str, hint: str = "") -> Command:
    def is_on() -> bool:
        return bool(getattr(parts.session.view, key))

    return Command(key, text, lambda: parts.session.change_view(**{key: not is_on()}), shortcuts, hint, checked=is_on)


def _option(text: str, run: Callable[[], object], current: bool) -> Command:
    """In a live menu, of whose entries one is ticked."""
    return Command("", text, run, checked=lambda: current)


def _view(parts: WindowParts) -> Iterator[MenuItem]:
    session, canvas, drawer = parts.session, parts.canvas, parts.drawer

    def quantities(key: str, usual: str) -> Iterator[MenuItem]:
        labels = {
            name: POINT_QUANTITIES[name].label for name in ("residual", "leverage", "studentized", "cooks_distance")
        }
        for name, label in ({"": usual} | labels).items():
            yield _option(label, partial(session.change_view, **{key: name}), getattr(session.view, key) == name)

    def means() -> Iterator[MenuItem]:
        for key, label in MEANS.items():
            yield _option(label, partial(session.change_view, means=key), session.view.means == key)

    def themes() -> Iterator[MenuItem]:
        for name in THEMES:
            yield _option(f"&{name.capitalize()}", partial(choose_theme, name), chosen_theme() == name)

    def show_all() -> None:
        before = canvas.frame
        canvas.show_all()
        if canvas.frame == before:
            session.say("Every point is in view already.")

    yield Command("show_all", "Show &all", show_all, ("Home",), "Bring every point into view.")
    yield Command("zoom_in", "Zoom &in", partial(canvas.zoom, _ZOOM_STEP), ("Ctrl++", "Ctrl+="))
    yield Command("zoom_out", "Zoom &out", partial(canvas.zoom, 1 / _ZOOM_STEP), ("Ctrl+-",))
    yield _switch(parts, "log_x", "Logarithmic &x")
    yield _switch(parts, "log_y", "Logarithmic &y")
    yield None
    yield _switch(parts, "confidence", "&Confidence band")
    yield _switch(parts, "prediction", "&Prediction band")
    yield _switch(parts, "draws", "Curves &drawn from the posterior")
    yield _switch(parts, "basis", "Weighted &basis functions")
    yield _switch(parts, "sticks", "Residual &sticks")
    yield _switch(parts, "mark_unknowns", "Marks of &unknowns")
    yield _switch(parts, "residuals", "&Residual plot")
    yield Menu("R&eplicates", means, live=True)
    yield Menu("Si&ze points by", partial(quantities, "size_by", "Weight"), live=True)
    yield Menu("Co&lour points by", partial(quantities, "color_by", "Nothing"), live=True)
    yield None
    for number, name in enumerate(PAGES, 1):
        applies = partial(lambda page: page != "Series" or parts.has_series(), name)
        is_open = partial(lambda page: drawer.tabs.key == page, name)
        yield Command(name.lower(), name, partial(drawer.toggle, name), (f"Ctrl+{number}",), "", applies, is_open)
    yield Command("focus_plot", "&Go to the plot", canvas.setFocus, ("Ctrl+0",))
    yield None
    yield Menu("&Theme", themes, live=True)


def _examples(parts: WindowParts) -> Iterator[MenuItem]:
    for example in EXAMPLES:
        yield Command("", example.title, partial(parts.opening.open_example, example))


def _help(parts: WindowParts) -> Iterator[MenuItem]:
    yield Command("guide", "&Guide", partial(_show_help, parts, "Guide"), ("F1",))
    yield Command("gestures", "Gestures and &keys", partial(_show_help, parts, "Gestures and keys"))
    yield Command("numbers", "What the &numbers mean", partial(_show_help, parts, "Numbers"))
    yield Command("about", "&About Tugfit", partial(_show_help, parts, "About"))


def _show_help(parts: WindowParts, page: str) -> None:
    from gui.dialogs.help import HelpDialog

    HelpDialog(parts.window, parts.actions.values(), page).show()
