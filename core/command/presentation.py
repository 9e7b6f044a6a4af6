"""The options for a figure's style and a report's heading."""

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from typing import Any

from core.command.values import typed
from core.document.presentation import LEGEND_PLACES, PRESETS, FigureStyle, ReportHeading
from core.document.view import View
from core.models.settings import limits
from core.records import Record, field_names, replace


def add_presentation_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("figures and reports", "Each changes what a project has saved.").add_argument
    add("--preset", choices=PRESETS, action="append", help="a figure's size and look; repeats")
    add("--size", type=_size, metavar="WxH", help="a figure's width and height in mm (default: 160x110)")
    add("--title", metavar="TEXT", help="of a figure or a report")
    for axis in "xy":
        add(f"--{axis}-label", metavar="TEXT", help=f"the title of the {axis} axis")
        add(f"--{axis}-limits", type=typed(limits), metavar="A:B", help=f"the range of the {axis} axis")
        add(f"--log-{axis}", action=BooleanOptionalAction, help=f"draw {axis} on a log axis")
    add("--font", metavar="NAME", help="(default: Arial)")
    add("--font-size", dest="font_points", type=float, metavar="PT", help="(default: 9)")
    add("--legend", choices=LEGEND_PLACES, help="(default: auto)")
    add("--grid", action=BooleanOptionalAction, help="draw a grid")
    add("--with-residuals", dest="residuals", action="store_true", help="draw the residuals under a figure")
    add("--with-equation", dest="equation", action="store_true", help="write the equation on a figure")
    add("--with-parameters", dest="parameters", action="store_true", help="and the parameters, with R² or χ²")
    for name in "author", "date", "notes":
        add(f"--{name}", metavar="TEXT", help="of a report")


def presented(view: View, options: Namespace) -> View:
    given = vars(options)

    def given_for(kind: type[Record]) -> dict[str, Any]:
        return {name: given[name] for name in field_names(kind) if name in given}

    figure = view.figure
    for preset in given.get("preset", []):
        figure = figure.with_preset(preset)
    figure = replace(figure, **given_for(FigureStyle), **given.get("size", {}))
    for axis in "xy":
        # A saved range is in the coordinates of the other kind of axis.
        if (log := given.get(f"log_{axis}")) not in (None, getattr(view, f"log_{axis}")):
            changes: dict[str, Any] = {f"log_{axis}": log, f"{axis}_range": ()}
            view = replace(view, **changes)
    return replace(view, figure=figure, report=replace(view.report, **given_for(ReportHeading)))


def _size(text: str) -> dict[str, float]:
    try:
        return dict(zip(("width_mm", "height_mm"), map(float, text.lower().split("x")), strict=True))
    except ValueError:
        raise ArgumentTypeError(f"“{text}” is not a size such as 85x70") from None
