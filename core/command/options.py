"""The command line's options."""

import argparse
import math
from collections.abc import Callable
from typing import Any, NoReturn

from core import __version__
from core.command.reading import add_reading_options
from core.document.settings import KERNELS, KINDS
from core.errors import Refusal


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Refusal(f"{message[0].upper()}{message[1:]}. See {self.prog} --help.")

    def _parse_optional(self, arg_string: str) -> Any:
        # argparse takes -1e-3 and -1.5,2 for options.
        return None if arg_string.lstrip("-.")[:1].isdigit() else super()._parse_optional(arg_string)


def _number(text: str) -> float:
    try:
        if math.isfinite(value := float(text)):
            return value
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"“{text}” is not a number")


def _share(text: str) -> float:
    """0.95, 95 and 95% are the same."""
    value = _number(text.removesuffix("%"))
    return value / 100 if value >= 1 or text.endswith("%") else value


def _or_auto(convert: Callable[[str], Any]) -> Callable[[str], Any]:
    return lambda text: None if text.lower() == "auto" else convert(text)


def _centers(text: str) -> int | str:
    if text != "data" and not text.isdecimal():
        raise argparse.ArgumentTypeError(f"“{text}” is not a whole number, “data” or “auto”")
    return text if text == "data" else int(text)


def window_parser() -> argparse.ArgumentParser:
    parser = _parser("tugfit", "Fit curves by hand. For the same fit with no window, see: tugfit fit --help")
    parser.add_argument("file", nargs="?", default=None, metavar="FILE", help="data, a .tugfit project, or - for stdin")
    return parser


def fit_parser() -> argparse.ArgumentParser:
    parser = _parser("tugfit fit", "Fit data files or projects, and print the result.")
    parser.add_argument("files", nargs="+", metavar="FILE", help="data, a .tugfit project, or - for standard input")
    add = parser.add_argument_group("results").add_argument
    add("--json", action="store_true", default=False, help="print JSON at full precision")
    add("--summary", action="store_true", default=False, help="print one CSV row for each fit")
    add("--points", action="store_true", default=False, help="add the per-point results")
    add("--at", action="append", default=[], metavar="X", help="predict y; repeats; several inputs: 1.5,2")
    add("--solve-for", action="append", default=[], type=_number, metavar="Y", help="find every x; repeats")
    add("--save", default=None, metavar="FILE.tugfit", help="write the project")
    add(
        "--export", action="append", default=[], metavar="FILE.EXT",
        help="write a figure (.png .svg .pdf), report (.html .report.pdf), table (.csv .coefficients.csv .curve.csv) "
        "or equation (.txt .tex .py .c .formula.txt); repeats; {name} and {y} stand for the file and the output",
    )  # fmt: skip
    add("--dpi", type=int, default=300, help="a PNG's resolution (default: 300)")
    add("--with-residuals", action="store_true", default=False, help="draw the residuals under an exported figure")
    add("--with-equation", action="store_true", default=False, help="write the equation on an exported figure")
    return parser


def _parser(prog: str, description: str) -> argparse.ArgumentParser:
    """Options that are not given are absent, so that they leave a project's settings as they are."""
    parser = _Parser(prog, description=description, argument_default=argparse.SUPPRESS, allow_abbrev=False)
    parser.usage = "%(prog)s FILE... [options]" if prog.endswith(" fit") else "%(prog)s [FILE] [options]"
    parser.add_argument("--version", action="version", version=f"Tugfit {__version__}")

    group = parser.add_argument_group("columns", "COL is a name, a position from 1, or a formula such as 'ln(counts)'")
    group.add_argument("--x", action="append", metavar="COL", help="the input; repeat for several")
    group.add_argument("--y", action="append", metavar="COL", help="the output; repeat for several")
    weights = group.add_mutually_exclusive_group().add_argument
    weights("--weight", metavar="COL", help="relative weights")
    weights("--sigma", metavar="COL", help="known standard deviations")
    weights("--weighting", choices=("1/x", "1/x2", "1/y", "1/y2", "equal"), help="relative weights from the data")
    add = group.add_argument
    add("--rescale", action=argparse.BooleanOptionalAction, help="take the noise from the scatter although σ is known")
    add("--carry-sigma", action=argparse.BooleanOptionalAction, help="carry σ through a formula y (default: yes)")
    add("--exclude", action="append", metavar="ROWS", help="such as 3,7-9, counted from 1 among the data rows")
    add("--like", metavar="FILE.tugfit", help="take the settings from a project")

    add = parser.add_argument_group("model").add_argument
    add("--model", dest="kind", choices=KINDS, help="default: polynomial")
    add("--degree", type=int, metavar="D", help="default: 1")
    add("--harmonics", type=int, metavar="K", help="default: 3")
    add("--period", type=_or_auto(_number), metavar="P|auto", help="default: auto")
    add("--trend", type=int, metavar="D", help="the degree of the trend under a Fourier series (default: 0)")
    add("--centers", type=_or_auto(_centers), metavar="N|data|auto", help="default: auto")
    add("--width", type=_or_auto(_number), metavar="W|auto", help="default: auto")
    add("--kernel", choices=KERNELS, metavar="NAME", help=", ".join(KERNELS))
    add("--terms", metavar="TERMS", help="custom terms, such as 'x^2; sin(x)'")
    add("--intercept", action=argparse.BooleanOptionalAction, help="keep or drop the constant term")

    add = parser.add_argument_group("solver").add_argument
    add("--ridge", type=_or_auto(_number), metavar="L|auto", help="default: 0, but auto for RBF")
    add("--penalty", metavar="scaled|plain|curvature|FILE", help="default: scaled; FILE holds the matrix Γ")
    add("--robust", action=argparse.BooleanOptionalAction, help="the high-breakdown fit")
    add("--bayes", action=argparse.BooleanOptionalAction, help="the Bayesian fit")
    add("--prior-sd", type=_or_auto(_number), metavar="S", help="default: of greatest evidence")
    add("--noise-sd", type=_or_auto(_number), metavar="N", help="default: of greatest evidence")
    add("--level", type=_share, metavar="P", help="of the intervals (default: 95%%)")
    add("--fdr", type=_share, metavar="P", help="the outlier test's false discovery rate (default: 1%%)")
    add_reading_options(parser)
    return parser
