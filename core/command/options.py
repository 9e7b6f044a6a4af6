"""The command line's options."""

import argparse
from collections.abc import Iterable
from functools import partial
from typing import Any, NoReturn

from core import __version__
from core.command.presentation import add_presentation_options
from core.command.reading import add_reading_options
from core.command.series import add_series_options
from core.command.targets import add_overwrite_option
from core.command.values import typed
from core.document.settings import ERRORS, WEIGHTINGS_BY_CURVE, WEIGHTINGS_BY_RULE
from core.errors import Refusal
from core.models import MODELS
from core.models.settings import AUTOMATIC, Count, OneOf, Repeated, Setting, finite_number, named_value


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Refusal(f"{message[0].upper()}{message[1:]}. See {self.prog} --help.")


def parse_window(arguments: Iterable[str]) -> argparse.Namespace:
    return _window_parser().parse_args(_joined(arguments))


def parse_fit(arguments: Iterable[str]) -> argparse.Namespace:
    """Files may stand among the options, and after `--` their names may start with a dash."""
    parser, words = _fit_parser(), _joined(arguments)
    end = words.index("--") if "--" in words else len(words)
    options = parser.parse_intermixed_args(words[:end])
    options.files = [*options.files, *words[end + 1 :]]
    if not options.files:
        parser.error("name a FILE to fit")
    return options


def _joined(arguments: Iterable[str]) -> list[str]:
    """With a value such as -1e-3 or -ln(T) joined to its option, or argparse would take it for another."""
    words: list[str] = []
    for word in arguments:
        follows_option = words and words[-1].startswith("--") and "=" not in words[-1] and "--" not in words
        if follows_option and word.startswith("-") and not word.startswith("--") and word not in ("-", "-h"):
            words[-1] += f"={word}"
        else:
            words.append(word)
    return words


_number = typed(finite_number)


def _number_or_automatic(text: str) -> Any:
    return None if text.lower() == AUTOMATIC else _number(text)


def _share(text: str) -> Any:
    """0.95, 95 and 95% are the same."""
    value = _number(text.removesuffix("%"))
    return value / 100 if value >= 1 or text.endswith("%") else value


def _add_model_options(parser: argparse.ArgumentParser) -> None:
    rules = "An option of one family chooses that family. With a given --period, the default --trend is 0."
    add = parser.add_argument_group("model", rules).add_argument
    add("--model", dest="kind", choices=MODELS, metavar="NAME", help=f"{', '.join(MODELS)} (default: the first)")
    declared: dict[str, tuple[Setting, Any]] = {}
    for model in MODELS.values():
        declared = {key: (each, getattr(model, key)) for key, each in model.settings().items()} | declared
    for key, (setting, default) in sorted(declared.items()):
        words = [setting.metavar]
        if isinstance(setting, Count) and setting.keyword:
            words.append(setting.keyword.word)
        if setting.rule:
            words.append(AUTOMATIC)
        choices = f" One of {', '.join(setting.choices)}." if isinstance(setting, OneOf) else ""
        repeats = isinstance(setting, Repeated)
        usual = "" if repeats else f" Default: {AUTOMATIC if default is None else default}"
        add(
            f"--{key.replace('_', '-')}", action="append" if repeats else "store", type=typed(setting.parse),
            metavar="|".join(words), help=f"{setting.meaning}{choices}{usual}",
        )  # fmt: skip
    add("--intercept", action=argparse.BooleanOptionalAction, help="keep or drop the constant term")


def _window_parser() -> argparse.ArgumentParser:
    parser = _parser("tugfit", "[FILE]", "Fit curves by hand. For the same fit with no window, see: tugfit fit --help")
    parser.add_argument("file", nargs="?", default=None, metavar="FILE", help="data, a .tugfit project, or - for stdin")
    return parser


def _fit_parser() -> argparse.ArgumentParser:
    parser = _parser("tugfit fit", "FILE...", "Fit data files or projects, and print the result.")
    parser.add_argument(
        "files", nargs="*", default=[], metavar="FILE", help="data, a .tugfit project, or - for standard input"
    )
    add = parser.add_argument_group("results").add_argument
    add("--json", action="store_true", default=False, help="print JSON at full precision")
    add("--summary", action="store_true", default=False, help="print one CSV row for each fit")
    add("--points", action="store_true", default=False, help="add the per-point results")
    add("--at", action="append", default=[], metavar="X", help="predict y; repeats; several inputs: 1.5,2")
    add("--solve-for", action="append", default=[], type=_number, metavar="Y", help="find every x; repeats")
    add(
        "--unknown", action="append", default=[], metavar="LINE",
        help='find x for a sample, given as its label, replicates and dilution: "S1 0.41 0.43 x10"; repeats',
    )  # fmt: skip
    add("--save", default=None, metavar="FILE.tugfit", help="write the project")
    add(
        "--export", action="append", default=[], metavar="FILE.EXT",
        help="write a figure (.png .svg .pdf), report (.html .report.pdf), table (.csv .coefficients.csv .curve.csv "
        ".series.csv) or equation (.txt .tex .py .c .formula.txt); repeats; {name}, {y} and {series} stand for the "
        "file, the output and the series; without the last two, one file holds all the series",
    )  # fmt: skip
    add("--decimal-commas", action="store_true", default=False, help="in tables, with semicolons between cells")
    add("--dpi", type=int, default=300, help="a PNG's resolution (default: 300)")
    add_presentation_options(parser)
    add_overwrite_option(parser)
    return parser


def _parser(prog: str, files: str, description: str) -> argparse.ArgumentParser:
    """Options that are not given are absent, so that they leave a project's settings as they are."""
    parser = _Parser(prog, description=description, argument_default=argparse.SUPPRESS, allow_abbrev=False)
    parser.usage = f"%(prog)s {files} [options]"
    parser.add_argument("--version", action="version", version=f"Tugfit {__version__}")

    group = parser.add_argument_group("columns", "COL is a name, a position from 1, or a formula such as 'ln(counts)'")
    group.add_argument("--x", action="append", metavar="COL", help="the input; repeat for several")
    group.add_argument("--y", action="append", metavar="COL", help="the output; repeat for several")
    weights = group.add_mutually_exclusive_group().add_argument
    weights("--weight", metavar="COL", help="relative weights")
    weights("--sigma", metavar="COL", help="known standard deviations")
    weights("--weighting", choices=(*WEIGHTINGS_BY_CURVE, *WEIGHTINGS_BY_RULE, "equal"), help="weights from the data")
    add = group.add_argument
    add("--sigma-x", metavar="COL", help="known standard deviations of x, beside --sigma")
    add("--range", dest="x_range", metavar="A:B", help="fit only these x; an end may be empty; dates: A..B")
    add("--errors", choices=ERRORS, help="auto allows for uneven or correlated scatter where the data show it")
    add("--rescale", action=argparse.BooleanOptionalAction, help="take the noise from the scatter although σ is known")
    add("--carry-sigma", action=argparse.BooleanOptionalAction, help="carry σ through a formula y (default: yes)")
    add("--exclude", action="append", metavar="ROWS", help="such as 3,7-9, counted from 1 among the data rows")
    add("--like", metavar="FILE.tugfit", help="take the settings from a project")

    add_series_options(parser)
    _add_model_options(parser)

    add = parser.add_argument_group("solver").add_argument
    add("--ridge", type=_number_or_automatic, metavar="L|auto", help="default: 0, but auto for a smoother")
    add(
        "--penalty",
        metavar="scaled|plain|curvature|FILE",
        help="default: scaled, but curvature for a smoother; FILE holds the matrix Γ",
    )
    add("--robust", action=argparse.BooleanOptionalAction, help="the high-breakdown fit")
    add("--bayes", action=argparse.BooleanOptionalAction, help="the Bayesian fit")
    add("--prior-sd", type=_number_or_automatic, metavar="S", help="default: of greatest evidence")
    add("--noise-sd", type=_number_or_automatic, metavar="N", help="default: of greatest evidence")
    add("--derive", action="append", type=typed(partial(named_value, form="NAME=FORMULA")), metavar="NAME=FORMULA",
        help="a formula of the parameters, with its error; repeats")  # fmt: skip
    add("--area", metavar="A:B", help="the integral of the curve; an empty end is that of the data")
    add("--level", type=_share, metavar="P", help="of the intervals (default: 95%%)")
    add("--fdr", type=_share, metavar="P", help="the outlier test's false discovery rate (default: 1%%)")
    add_reading_options(parser)
    return parser
