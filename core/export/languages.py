"""How each language spells an expression."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from core.export.conventions import Conventions
from core.export.provenance import one_line
from core.formula.equation import FUNCTION, Subroutine
from core.formula.notation import ATOM, NEGATIVE, POWER, PRODUCT, Notation, Printed
from core.formula.tree import FUNCTIONS, Node, Variable

_ASCII = {"+": " + ", "-": " - ", "*": "*", "/": "/", "^": "^", "negative": "-"}
TINY = 1e-30  # keeps r²·ln(r) at 0 where r is 0, in 32-bit floats too


class PlainText(Notation):
    signs = _ASCII
    calls: Mapping[str, str] = {"finite_ln": "ln({0})"}
    pi = "pi"

    def power(self, base: Node, exponent: Node) -> str:
        return self(base, ATOM) + self.signs["^"] + self(exponent, ATOM)


class _Code(PlainText):
    def __init__(self, function_arguments: Sequence[str], suffix: str) -> None:
        super().__init__({})
        self._handed_on = tuple(map(Variable, function_arguments))
        self._suffix = suffix

    def applied(self, operation: str, *arguments: Node) -> Printed:
        if operation == FUNCTION:
            return super().applied(FUNCTION + self._suffix, *self._handed_on, *arguments)
        return super().applied(operation, *arguments)


class Python(_Code):
    signs = _ASCII | {"^": "**"}
    calls = {name: f"np.{function.__name__}({{0}})" for name, function in FUNCTIONS.items()} | {
        "abs": "np.abs({0})",
        "min": "np.minimum({0}, {1})",
        "max": "np.maximum({0}, {1})",
        "erf": "np.vectorize(math.erf, otypes=[float])({0})",
        "finite_ln": f"np.log({{0}} + {TINY})",
    }
    pi = "np.pi"
    needs_math = False  # for what has been written so far

    def applied(self, operation: str, *arguments: Node) -> Printed:
        self.needs_math |= operation == "erf"
        return super().applied(operation, *arguments)

    def number(self, value: float) -> Printed:
        return repr(value).replace("inf", "np.inf"), ATOM


class C(_Code):
    calls: Mapping[str, str] = {
        "^": "pow({0}, {1})",
        "abs": "fabs({0})",
        "min": "fmin({0}, {1})",
        "max": "fmax({0}, {1})",
        "ln": "log({0})",
        "finite_ln": f"log({{0}} + {TINY})",
        "sign": "(double)((({0}) > 0) - (({0}) < 0))",
    }
    pi = "3.141592653589793"  # M_PI is not in standard C

    def number(self, value: float) -> Printed:
        return repr(value).replace("inf", "HUGE_VAL"), ATOM


class Spreadsheet(PlainText):
    signs = _ASCII | {"+": "+", "-": "-"}
    calls = {name: f"{name.upper()}({{0}})" for name in FUNCTIONS} | {
        "cbrt": "(SIGN({0})*ABS({0})^(1/3))",
        "min": "MIN({0},{1})",
        "max": "MAX({0},{1})",
        "erf": "ERF({0})",
        "log2": "(LN({0})/LN(2))",
        "finite_ln": f"LN({{0}}+{TINY})",
    }
    pi = "PI()"

    def __init__(self, names: Mapping[str, str], function: Subroutine | None, conventions: Conventions) -> None:
        super().__init__(names)
        self._function, self._conventions = function, conventions
        self.calls = {name: call.replace(",", conventions.list_separator) for name, call in self.calls.items()}

    def number(self, value: float) -> Printed:
        return self._conventions.number(super().number(value)[0]), ATOM

    def applied(self, operation: str, *arguments: Node) -> Printed:
        if operation == FUNCTION and self._function:  # a cell cannot define one
            return self.printed(self._function.of(arguments))
        if operation == "negative":  # a spreadsheet reads -x^2 as (-x)^2
            return "-" + self(arguments[0], ATOM), NEGATIVE
        return super().applied(operation, *arguments)


class Latex(PlainText):
    """Braces hold together what must not be broken across lines."""

    signs = _ASCII | {"*": r"\,"}
    calls: Mapping[str, str] = {
        "abs": r"{{\left|{0}\right|}}",
        "sqrt": r"\sqrt{{{0}}}",
        "cbrt": r"\sqrt[3]{{{0}}}",
    }
    functions: Mapping[str, str] = {
        "log10": r"\log_{10}", "log2": r"\log_{2}", "asin": r"\arcsin", "acos": r"\arccos", "atan": r"\arctan",
        "sign": r"\operatorname{sgn}", "erf": r"\operatorname{erf}", FUNCTION: r"\varphi", "finite_ln": r"\ln",
    }  # fmt: skip
    pi = r"\pi"

    def bracketed(self, text: str) -> str:
        return rf"{{\left({text}\right)}}" if r"\frac" in text else f"({text})"

    def number(self, value: float) -> Printed:
        mantissa, _, exponent = super().number(value)[0].partition("e")
        return (rf"{mantissa}\times10^{{{int(exponent)}}}", PRODUCT) if exponent else (mantissa, ATOM)

    def applied(self, operation: str, *arguments: Node) -> Printed:
        if operation == "/":
            return rf"\frac{{{self(arguments[0])}}}{{{self(arguments[1])}}}", POWER
        if operation not in self.calls and operation not in self.signs:
            name = self.functions.get(operation, "\\" + operation)
            call = name + self.bracketed(", ".join(map(self, arguments)))
            return call if len(arguments) > 2 else f"{{{call}}}", ATOM  # many numbers need more than one line
        text, binding = super().applied(operation, *arguments)
        return re.sub(r"\\,(?=\d|\\frac\{\d)", r"\\cdot ", text), binding  # or two numbers would read as one

    def power(self, base: Node, exponent: Node) -> str:
        return f"{self(base, ATOM)}^{{{self(exponent)}}}"


_LATEX_SPECIALS = {character: "\\" + character for character in "#$%&_{}"} | {
    "\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "<": r"\textless{}",
    ">": r"\textgreater{}", "|": r"\textbar{}", "−": r"\ensuremath{-}",
}  # fmt: skip
_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"


def _greek_name(letter: str) -> str:
    return unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")


def latex_text(text: str) -> str:
    """Text that LaTeX prints and never obeys."""

    def escaped(character: str) -> str:
        if character not in _GREEK:
            return _LATEX_SPECIALS.get(character, character)
        name = _greek_name(character)
        return rf"\ensuremath{{\{name.title() if character.isupper() else name}}}"

    return "".join(map(escaped, one_line(text)))


def latex_symbol(name: str) -> str:
    if (greek := re.fullmatch(r"([a-z]+)([0-9]*)", name)) and greek[1] in map(_greek_name, _GREEK):
        return rf"{{\{greek[1]}}}_{{{greek[2]}}}" if greek[2] else rf"{{\{name}}}"
    if simple := re.fullmatch(r"([A-Za-z])([0-9]*)", name):
        return f"{simple[1]}_{{{simple[2]}}}" if simple[2] else name
    return rf"\text{{{latex_text(name)}}}"
