"""The kinds of setting that a model can declare. Its panel, options, JSON and project entry all follow from them."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from core.errors import Refusal
from core.records import Record

AUTOMATIC = "auto"  # as it is typed; the value is None

Limits = tuple[float | None, float | None]  # None is an open end


class Extent(NamedTuple):
    """As much of the data as decides which settings are worth offering."""

    points: int = 10
    inputs: int = 1
    length: float = 2.0  # of the range of x; with several inputs, each is mapped to [−1, 1]


class Keyword(NamedTuple):
    """A word that may stand for a setting's number."""

    word: str
    label: str
    meaning: str


class Setting(Record):
    label: str
    meaning: str
    metavar: str = ""
    noun: str = ""  # in a sentence, if that is not the label
    rule: str = ""  # how it is found from the data, if it can be
    advanced: bool = False  # folded away in the window

    def parse(self, text: str) -> Any:
        """The value of a command-line option. Raises ValueError with a phrase that says what is wrong."""
        return None if self.rule and text.lower() == AUTOMATIC else self._parse(text)

    def check(self, value: Any) -> None:
        if not (value is None and self.rule) and (demand := self._demand(value)):
            raise Refusal(f"The {self.noun or self.label.lower()} must be {demand}.")

    def _parse(self, text: str) -> Any:
        return text

    @abstractmethod
    def _demand(self, value: Any) -> str:
        """What an unfit value should have been; empty for a fit one."""


class Count(Setting, kw_only=True):
    least: int
    most: int
    slider_top: Callable[[Extent], int]
    keyword: Keyword | None = None

    def _parse(self, text: str) -> int | str:
        if self.keyword and text == self.keyword.word:
            return text
        try:
            return int(text)
        except ValueError:
            words = f", “{self.keyword.word}” or “{AUTOMATIC}”" if self.keyword else ""
            raise ValueError(f"“{text}” is not a whole number{words}") from None

    def _demand(self, value: Any) -> str:
        fits = self.least <= value <= self.most if isinstance(value, int) else self.keyword and value == self.keyword[0]
        return "" if fits else f"a whole number from {self.least} to {self.most}, not {value}"


class Length(Setting, kw_only=True):
    """A distance along x, in its unit."""

    slider_range: Callable[[Extent], tuple[float, float]]
    digits: int = 3  # of the slider's steps

    def _parse(self, text: str) -> float:
        return finite_number(text)

    def _demand(self, value: Any) -> str:
        return "" if 0 < value < math.inf else f"a number above 0, not {value:g}"


class OneOf(Setting, kw_only=True):
    choices: tuple[str, ...]

    def _demand(self, value: Any) -> str:
        return "" if value in self.choices else f"one of {', '.join(self.choices)}, not “{value}”"


class FormulaText(Setting):
    """Its mistakes show only beside a table, whose columns it may name."""

    def _demand(self, value: Any) -> str:
        return ""


class Repeated(Setting):
    """A tuple, of which each use of the option gives one item. The window sets it by gestures, not by a control."""

    @staticmethod
    def merged(present: Iterable[Any], given: Iterable[Any]) -> tuple[Any, ...]:
        return tuple(given)


class Places(Repeated):
    def _parse(self, text: str) -> float:
        return finite_number(text)

    def _demand(self, value: Any) -> str:
        return "" if all(map(math.isfinite, value)) else "numbers"


class ParameterValues(Repeated):
    """Pairs of a parameter's name and a number. One that is given no number is taken out."""

    @staticmethod
    def merged(present: Iterable[Any], given: Iterable[Any]) -> tuple[Any, ...]:
        return tuple(sorted(pair for pair in (dict(present) | dict(given)).items() if pair[1] is not None))

    def _parse(self, text: str) -> tuple[str, Any]:
        name, value = named_value(text, self.metavar)
        return name, self._value(value) if value else None

    def _value(self, text: str) -> Any:
        return finite_number(text)

    def _demand(self, value: Any) -> str:
        return "" if all(math.isfinite(number) for _, number in value) else "numbers"


class ParameterRanges(ParameterValues):
    def _value(self, text: str) -> Limits:
        return limits(text)

    def _demand(self, value: Any) -> str:
        return "" if all(is_ordered(ends) for _, ends in value) else "given with the lower end first"


def named_value(text: str, form: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (equals and name.strip()):
        raise ValueError(f"“{text}” is not of the form {form}")
    return name.strip(), value.strip()


def limits(text: str) -> Limits:
    """Of A:B, where either may be left out."""
    if text.count(":") != 1:
        raise ValueError(f"“{text}” is not a range such as 0:10, 5: or :5")
    low, high = (finite_number(end) if end.strip() else None for end in text.split(":"))
    return low, high


def is_ordered(ends: Limits) -> bool:
    given = [end for end in ends if end is not None]
    return all(map(math.isfinite, given)) and given == sorted(given)


def finite_number(text: str) -> float:
    try:
        if math.isfinite(value := float(text)):
            return value
    except ValueError:
        pass
    raise ValueError(f"“{text}” is not a number")
