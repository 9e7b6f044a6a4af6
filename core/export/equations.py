"""The equation at full precision, for people, spreadsheets and programs."""

import re
import textwrap
from collections.abc import Callable
from datetime import UTC, datetime, time

from core.document.column import SECONDS_IN, Clock
from core.errors import Refusal
from core.export import languages
from core.export.expression import Expression, expression_of, signed
from core.export.provenance import MAKER, declaration, one_line, origin, valid_range
from core.fitting.result import Result
from core.formatting import exact
from core.formula.notation import ATOM, PRODUCT, Notation, symbol
from core.formula.tree import Apply, Variable, variables_in
from core.text.equation import clock_text

FORMATS = {"text": "Text", "spreadsheet": "Spreadsheet formula", "latex": "LaTeX", "python": "Python", "c": "C"}

_LONGEST_FORMULA, _LONGEST_STRING = 8192, 250  # Excel's limits
_CODE_WIDTH, _LATEX_WIDTH = 100, 62


def equation_as(result: Result, format: str) -> str:
    writers: dict[str, Callable[[Result, Expression], str]]
    writers = {"text": _text, "spreadsheet": _spreadsheet, "latex": _latex, "python": _python, "c": _c}
    return writers[format](result, expression_of(result))


def _pieces(model: Expression, write: Notation) -> list[str]:
    """The terms, each but the first with its sign."""
    first, *others = model.terms
    return [write(first), *(write.signs[sign] + write(term, PRODUCT) for sign, term in map(signed, others))]


def _own_names(model: Expression) -> dict[str, str]:
    return {name: name for name in (*model.arguments, *model.steps, "r")}


def _clocks(result: Result, model: Expression) -> list[str]:
    return [clock_text(column) + "." for column in (*model.arguments.values(), result.output) if column.clock]


def _notes(result: Result, *more: str) -> list[str]:
    notes = *more, valid_range(result), origin(result), declaration(result.document)
    return [one_line(note) for note in notes if note]


def _text(result: Result, model: Expression) -> str:
    write = languages.Text(_own_names(model) | {key: symbol(column.name) for key, column in model.arguments.items()})
    lines = [f"{symbol(result.output.name)} = {''.join(_pieces(model, write))}"]
    lines += [f"{name} = {write(step)}" for name, step in model.steps.items()]
    lines += [f"phi(r) = {write(model.phi)}"] if model.phi else []
    return "\n".join([*map(one_line, lines), "", *_notes(result, *_clocks(result, model))]) + "\n"


def _spreadsheet(result: Result, model: Expression) -> str:
    """One cell, to be filled down. N() of a text is 0, so the notes travel inside it."""
    names, meanings = {}, []
    for number, (key, column) in enumerate(model.arguments.items()):
        cell, clock = f"{_column_letters(number)}2", column.clock
        if clock and clock.origin >= datetime(1900, 3, 1):  # a spreadsheet's calendar is right only from then on
            names[key], meaning = _elapsed_in_cell(cell, clock), f"{column.name}, as a date or time"
        else:
            names[key], meaning = cell, f"{column.title}, where {clock_text(column)}" if clock else column.title
        meanings.append(f"{cell} is {meaning}")
    write = languages.Spreadsheet(names, model.phi)
    names |= {name: write(step, ATOM) for name, step in model.steps.items()}
    notes = _notes(result, f"{result.output.title}, where {', '.join(meanings)}.")
    strings = (part for note in notes for part in textwrap.wrap(note.replace('"', "”"), _LONGEST_STRING))
    text = "=" + "".join(_pieces(model, write)) + "".join(f'+N("{string}")' for string in strings)
    if len(text) > _LONGEST_FORMULA:
        raise Refusal(
            f"This formula would have {len(text):,} characters, and a spreadsheet takes {_LONGEST_FORMULA:,}. "
            "Use fewer terms, or export the curve as a table."
        )
    return text


def _column_letters(number: int) -> str:
    return (_column_letters(number // 26 - 1) if number >= 26 else "") + chr(ord("A") + number % 26)


def _elapsed_in_cell(cell: str, clock: Clock) -> str:
    start = clock.origin
    seconds = (start - datetime.combine(start, time())).total_seconds()
    days = cell + f"-DATE({start.year},{start.month},{start.day})" * clock.dated
    days += f"-{exact(seconds)}/86400" * bool(seconds)
    return f"({days})" if clock.unit == "d" else f"(({days})*{86400 // SECONDS_IN[clock.unit]})"


def _latex(result: Result, model: Expression) -> str:
    names = _own_names(model) | {key: symbol(column.name) for key, column in model.arguments.items()}
    write = languages.Latex({key: languages.latex_symbol(name) for key, name in names.items()})
    total = _broken("".join(_pieces(model, write)))
    lines = [f"{languages.latex_symbol(result.output.name)} &= {total}"]
    lines += [f"{write(Variable(name))} &= {write(step)}" for name, step in model.steps.items()]
    lines += [rf"\varphi(r) &= {write(model.phi)}"] if model.phi else []
    body = " \\\\\n".join(lines)
    notes = "\n".join(map(languages.latex_text, _notes(result, *_clocks(result, model))))
    head = f"% Written by {MAKER}. It needs \\usepackage{{amsmath}}."
    return f"{head}\n{{\\allowdisplaybreaks\n\\begin{{align*}}\n{body}\n\\end{{align*}}}}%\n\\noindent\n{notes}\n"


def _broken(latex: str) -> str:
    """A long sum on several lines, broken before signs that are outside every brace."""
    parts, depth = [""], 0
    for token in re.findall(r"\\.| [-+] |.", latex):
        depth += (token == "{") - (token == "}")
        if token in (" + ", " - ") and not depth:
            parts.append("")
        parts[-1] += token
    lines = parts[:1]
    for part in parts[1:]:
        if len(re.sub(r"\\[a-z,]+|[{}^_]", "", lines[-1] + part)) > _LATEX_WIDTH:
            lines.append("")
        lines[-1] += part
    return " \\\\\n&\\quad{}".join(lines)


def _header(result: Result, model: Expression, mark: str) -> list[str]:
    """The first two lines hold no text of the user's, since Python would obey a `coding:` there."""
    meanings = [f"{key} is {column.title}." for key, column in model.arguments.items()]
    notes = _notes(result, f"The result is {result.output.title}.", *meanings, *_clocks(result, model))
    return [f"{mark} {line}".rstrip() for line in (f"A curve fitted with {MAKER}.", "", *notes)]


def _wrapped(pieces: list[str]) -> list[str]:
    """A sum on one line if that is short, and else with a line for each term."""
    if len("".join(pieces)) <= _CODE_WIDTH:
        return ["".join(pieces)]
    glued = (re.sub(r"([-+]) ", "\\1\0", piece.strip()) for piece in pieces)
    lines = (textwrap.wrap(piece, _CODE_WIDTH, break_long_words=False, break_on_hyphens=False) for piece in glued)
    return [line.replace("\0", " ") for each in lines for line in each]


def _python(result: Result, model: Expression) -> str:
    write = languages.Python(_own_names(model))
    lines = [*_header(result, model, "#"), "", "import numpy as np"]
    for key, column in model.arguments.items():
        if clock := column.clock:
            start = f'np.datetime64("{clock.origin.isoformat()}")'
            lines += ["", "", f"def {key}_at(moment):", f'    """{key} for ISO dates or datetimes."""']
            lines += [f'    elapsed = np.asarray(moment, dtype="datetime64[us]") - {start}']
            lines += [f'    return elapsed / np.timedelta64({SECONDS_IN[clock.unit]}, "s")']
    if model.phi:
        lines += ["", "", "def phi(r):", f"    return {write(model.phi)}"]
    lines += ["", "", f"def curve({', '.join(model.arguments)}):"]
    lines += [f"    {key} = np.asarray({key}, dtype=float)" for key in model.arguments]
    lines += [f"    {name} = {write(step)}" for name, step in model.steps.items()]
    # An argument that no term uses still gives the result its shape.
    pieces = _pieces(model, write) + [f" + np.zeros_like({key})" for key in _unused(model)]
    first, *others = total = _wrapped(pieces)
    lines += ["    return (", *(f"        {line}" for line in total), "    )"] if others else [f"    return {first}"]
    return "\n".join(lines) + "\n"


def _c(result: Result, model: Expression) -> str:
    write, lines = languages.C(_own_names(model)), _header(result, model, "//")
    for key, column in model.arguments.items():
        if (clock := column.clock) and clock.dated:
            start = clock.origin.replace(tzinfo=UTC).timestamp()
            elapsed = f"(seconds {'-' if start >= 0 else '+'} {abs(start)!r})/{SECONDS_IN[clock.unit]}.0"
            lines += [f"// From seconds since 1970-01-01 on the same clock, {key} = {elapsed}."]
    lines += ["", "#include <math.h>", ""]
    if model.phi:
        lines += ["static double phi(double r)", "{", f"    return {write(model.phi)};", "}", ""]
    lines += [f"double curve({', '.join(f'double {key}' for key in model.arguments)})", "{"]
    lines += [f"    (void){key};" for key in _unused(model)]
    lines += [f"    const double {name} = {write(step)};" for name, step in model.steps.items()]
    lines += ["    return " + "\n        ".join(_wrapped(_pieces(model, write))) + ";", "}"]
    return "\n".join(lines) + "\n"


def _unused(model: Expression) -> list[str]:
    used = variables_in(Apply("+", (*model.terms, *model.steps.values())))
    return [key for key in model.arguments if key not in used]
