"""Choosing the separator."""

import re
from collections import Counter

from core.files.importing.cells.numerals import to_ascii
from core.files.importing.cells.splitting import SEPARATORS, is_value, split
from core.files.importing.sources.text import Text
from core.files.importing.structure.shapes import LineShapes
from core.files.importing.table import Ambiguous, Option
from core.progress import checkpoint

_LIKE_A_VALUE = re.compile(r"[-+.\s]*\d")
_DECIMAL_COMMA = re.compile(r"\s*([-+]?\d[\d.]*),(\d+)([eE][-+]?\d+)?\s*")
_SPACE_DISCOUNT = 0.8  # spaces also pad other separators, which should then win
_SCORED_CELLS = 50  # of a line: more would only take longer
_ONE_COLUMN = "tab"  # any separator that does not occur would do


def choose_separator(text: Text, shapes: LineShapes, decimal: str | None) -> str:
    declared = re.fullmatch(r'"?sep=(.)"?[,;\t]*', text[0], re.IGNORECASE) if shapes.sample else None
    for name, separator in SEPARATORS.items():
        if declared and declared[1] == separator:  # Excel's hint
            return name
    name = likeliest_separator(shapes.sample)
    return _ONE_COLUMN if name == "comma" and _is_one_column(text, shapes, decimal) else name


def likeliest_separator(sample: list[str]) -> str:
    """The separator that gives the most lines of equal length made of whole values.

    A wrong one leaves fragments: `1,5;2,25` cut at its commas has `5;2` in the middle.
    """
    scores = {}
    for name, separator in SEPARATORS.items():
        by_length: Counter[int] = Counter()
        for line in sample:
            checkpoint()
            cells = split(line, separator)
            if len(cells) > 1 or name == _ONE_COLUMN:
                by_length[len(cells)] += _split_score(cells[:_SCORED_CELLS])
        scores[name] = max(by_length.values(), default=0) * (_SPACE_DISCOUNT if name == "space" else 1)
    return max(scores, key=scores.__getitem__)


def _split_score(cells: list[str]) -> int:
    """From 0 to 100: the squared share of whole values among the cells with digits. One value scores little."""
    others = [cell for cell in cells if not is_value(cell)]
    if not (values := len(cells) - len(others)) or len(cells) == 1:
        return 10 * values
    fragments = sum(bool(_LIKE_A_VALUE.match(to_ascii(cell))) for cell in others)
    return round((100 if values > 1 else 15) * (values / (values + fragments)) ** 2)


def _is_one_column(text: Text, shapes: LineShapes, decimal: str | None) -> bool:
    """Whether lines like `1,5` are single numbers with a decimal comma."""
    lines = [to_ascii(line).strip() for line in shapes.sample]
    pairs = [match for line in lines if (match := _DECIMAL_COMMA.fullmatch(line))]
    number, first = next(
        ((n, line) for n, line in sorted(shapes.first_of_shape.items()) if re.search(r"\d,\d", line)), (0, "")
    )
    above = text[number - 1].strip() if number else ""
    others = [line for line in lines if "," in line and not _DECIMAL_COMMA.fullmatch(line)]
    if decimal == "point" or not pairs or others or "," in above or not all(is_value(pair[0]) for pair in pairs):
        return False
    if decimal == "comma" or any(pair[1] == "-0" or re.match(r"0\d", pair[2]) for pair in pairs):
        return True
    # Decimals are padded with zeros to one length, or not at all.
    if len({len(pair[2]) for pair in pairs}) > 1 and any(pair[2].endswith("0") for pair in pairs):
        return False
    whole = sum(line.lstrip("-").isdigit() for line in lines[1:-1])
    if whole and whole >= len(lines) / 20 and (number < 2 or is_value(above)):
        return True
    if not above or re.search(r"^#|[:=]", above):
        return False
    # The line above is the header of one column, or else a title over two, of which the first would keep rising.
    firsts = [float(pair[1].replace(".", "")) for pair in pairs]
    if number == 1 and firsts != sorted(firsts) and firsts != sorted(firsts, reverse=True):
        return True
    if number > 1 and len(set(firsts)) == len(firsts):
        return False
    message = f"“{first.strip()}” on line {number + 1} could be two numbers, or one with a decimal comma."
    raise Ambiguous(message, Option.DECIMAL, ("point", "comma"))
