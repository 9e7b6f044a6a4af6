"""How a spreadsheet expects numbers and lists to be written, which depends on the user's language."""

from typing import NamedTuple


class Conventions(NamedTuple):
    decimal_mark: str = "."

    @property
    def list_separator(self) -> str:
        """Between the cells of a CSV, and between the arguments of a function."""
        return ";" if self.decimal_mark == "," else ","

    def number(self, text: str) -> str:
        return text.replace(".", self.decimal_mark)


STANDARD = Conventions()
DECIMAL_COMMA = Conventions(",")
