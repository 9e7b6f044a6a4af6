"""Numbers as people and programs write them."""

import math
import re
import unicodedata
from contextlib import suppress

import numpy as np

from core.arrays import Floats
from core.files.importing.cells.units import prefix_exponent
from core.records import Record

MARKS = {"point": ".", "comma": ",", "both": ".,"}

_LOOKALIKES = dict.fromkeys("\u2212\u2010\u2012\u2013", "-") | {"’": "'"}
_NUMERAL = re.compile(
    r"(?P<sign>[-+]?) ?[$€£¥]? ?(?P<late_sign>-?)"
    r"(?P<digits>\d{1,3}(?:[ ']\d{3})+(?:[.,]\d*)?|[.,]?\d[\d.,]*)"
    r"(?:(?:[eEdD]| ?[x×*·] ?10\^)(?P<exponent>[-+]?\d{1,4})|(?P<minus>-)(?![^\W\d]))?"
    r" ?(?P<unit>(?:[^\W\d]|[%°‰$€£¥])[^\s,;|:]*(?: [^\W\d]+)?)?"
)
_PLAIN = re.compile(r"(-?)([0-9]+\.(?![0-9]{3}$)[0-9]+)")  # most cells, which can be read in only one way
_GROUPED = {
    ".": re.compile(r"[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}(?:\.\d*)?"),  # also in lakhs
    ",": re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+(?:,\d*)?"),
}
_MISSING = re.compile(
    r"[\W_]*|[-+]?(?:nan|inf(?:inity)?|1\.#\w+)|n[./]?[ad]\.?|<na>|nat|none|null|nil|missing|#[\w/]+[!?]|#n/?[av]|"
    r"err(?:or)?|over\w*|ovr\w*|under\w*|[<>][-\w .,=]*",
    re.IGNORECASE,
)


def to_ascii(text: str) -> str:
    """The text with typographic signs, spaces and digits in their ASCII form."""
    if text.isascii():
        return text
    text = unicodedata.normalize("NFKC", text)
    for fancy, simple in _LOOKALIKES.items():
        text = text.replace(fancy, simple)
    return text


def is_missing(cell: str) -> bool:
    """Whether the cell says that there is no value."""
    return bool(_MISSING.fullmatch(cell.strip()))


class Numeral(Record):
    negative: bool
    readings: dict[str, str]  # for each decimal mark under which the digits make sense, the digits for float()
    exponent: int
    unit: str

    @property
    def ambiguous(self) -> bool:
        """Whether it is like 1,234."""
        return len(set(self.readings.values())) > 1

    def value(self, mark: str, power: int = 0) -> float:
        # Under both marks, the reading with decimals is meant.
        digits = self.readings.get(mark) or max(self.readings.values(), key=len)
        return float(f"{'-' if self.negative else ''}{digits}e{self.exponent + power}")


def numeral(cell: str) -> Numeral | None:
    if plain := _PLAIN.fullmatch(cell):
        return Numeral(bool(plain[1]), {".": plain[2]}, 0, "")
    # Normalising would run a raised exponent into its base.
    text = to_ascii(cell if cell.isascii() else re.sub(r"(?<=\d)(?=[⁻⁺⁰¹²³⁴-⁹¼½¾])", "^", cell))
    text = text.partition(" #")[0].strip().removeprefix("'").removeprefix("=").strip('"')
    in_brackets = text.startswith("(") and text.endswith(")")  # as accountants write negative numbers
    if not (match := _NUMERAL.fullmatch(text[1:-1] if in_brackets else text)):
        return None
    signs = match["sign"] + match["late_sign"] + (match["minus"] or "") + ("-" if in_brackets else "")
    digits = match["digits"].replace(" ", "").replace("'", "")
    readings = {}
    for mark, other in (".,", ",."):
        unspaced = other in digits and not match["exponent"] and digits == match["digits"]
        grouped = unspaced and _GROUPED[mark].fullmatch(digits)
        if grouped or (other not in digits and digits.count(mark) <= 1):
            readings[mark] = digits.replace(other, "").replace(mark, ".")
    if not readings or len(signs) > 1:
        return None
    return Numeral(signs == "-", readings, int(match["exponent"] or 0), match["unit"] or "")


def read_number(text: str) -> float | None:
    """One typed number, in which a lone comma or point is the decimal mark."""
    found = numeral(text)
    if found is None or found.unit:
        return None
    value = found.value("." if "." in text else ",")
    return value if math.isfinite(value) else None


def _all_grouped(mark: str, group: str) -> str:
    """A pattern for lines in which `group` occurs only between thousands."""
    return rf"(?:(?: *-?[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+(?:[{mark}]\d+)? *|[^{group}\n]*)\n)*+"


class NumberFormat(Record):
    """How the numbers of one column are written."""

    mark: str = "."
    unit: str = ""  # which its cells may carry

    def read(self, cells: list[str]) -> Floats:
        """NaN where a cell is not a number."""
        simple = self._simplified(cells)
        with suppress(ValueError):
            return np.array(simple, np.float64)
        values = []
        for easy, cell in zip(simple, cells, strict=True):
            try:
                values.append(float(easy) if cell else math.nan)
            except ValueError:
                values.append(self._read_cell(cell))
        return np.array(values)

    def _simplified(self, cells: list[str]) -> list[str]:
        """The cells in a form that float() either reads rightly or rejects."""
        original = "\n".join(cells) + "\n"
        text = original.replace("_", "?").replace("−", "-")
        if self.unit:
            text = text.replace(f"{self.unit}\n", "\n")
        for group in (*{".", ","}.difference(self.mark), "'", "\xa0", "\u202f"):
            if group in text and re.fullmatch(_all_grouped(self.mark, group), text):
                text = text.replace(group, "")
        if self.mark == ",":
            text = text.replace(".", "?")
        if "," in self.mark:
            text = text.replace(",", ".")
        return cells if text == original else text.split("\n")[:-1]

    def _read_cell(self, cell: str) -> float:
        if not (found := numeral(cell)):
            return math.nan
        power = prefix_exponent(found.unit, to_ascii(self.unit)) if found.unit else 0
        return math.nan if power is None else found.value(self.mark, power)
