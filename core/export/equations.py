"""The equation at full precision, for people, spreadsheets and programs."""

import math
import re
import textwrap
from collections.abc import Sequence
from datetime import UTC, datetime, time
from functools import partial

import numpy as np

from core.document.column import SECONDS_IN, Clock, Column
from core.document.naming import formula_of, sources_of
from core.errors import Refusal
from core.export import languages
from core.export.checks import check_lines
from core.export.conventions import STANDARD, Conventions
from core.export.provenance import MAKER, declaration, one_line, origin, valid_range
from core.fitting.result import Result
from core.formatting import exact
from core.formula.equation import FUNCTION, Equation, Subroutine, total
from core.formula.notation import ATOM, symbol
from core.formula.tree import Apply, Node, Variable, evaluate, substituted, variables_in
from core.records import Record, replace
from core.text.equation import clock_text, equation_of

FORMATS = {"text": "Text", "spreadsheet": "Spreadsheet formula", "latex": "LaTeX", "python": "Python", "c": "C"}

_LONGEST_FORMULA, _LONGEST_STRING = 8192, 250  # Excel's limits
_CODE_WIDTH, _LATEX_WIDTH = 100, 62


class _Program(Record):
    """An equation as a function of the measured columns."""

    arguments: dict[str, Column]  # as x or x1, x2…
    equation: Equation
    suffix: str = ""  # of its functions' names, where one file holds several series

    @classmethod
    def of(cls, result: Result) -> "_Program":
        document = result.document
        names = list(dict.fromkeys(name for column in result.inputs for name in sources_of(document, column.name)))
        names = names or [result.inputs[0].name]
        keys = {name: Variable(f"x{number}" if len(names) > 1 else "x") for number, name in enumerate(names, 1)}
        arguments = {key.name: document.column(name) for name, key in keys.items()}
        inputs = [keys.get(c.name) or substituted(formula_of(document, c), keys) for c in result.inputs]
        return cls(arguments, equation_of(result, inputs, list(arguments.values()), rounded=False))

    @property
    def symbols(self) -> dict[str, str]:
        return {key: symbol(column.name) for key, column in self.arguments.items()}

    def arguments_in(self, *nodes: Node) -> list[str]:
        used = variables_in(Apply("+", nodes))
        return [key for key in self.arguments if key in used]

    @property
    def function_arguments(self) -> list[str]:
        """Those that code has to hand to the equation's function, before its own parameters."""
        function = self.equation.function
        return self.arguments_in(function.body, *function.steps.values()) if function else []

    @property
    def unused(self) -> list[str]:
        used = *self.arguments_in(*self.equation.terms, *self.equation.steps.values()), *self.function_arguments
        return [key for key in self.arguments if key not in used]


def equations_as(results: Sequence[Result], format: str, conventions: Conventions = STANDARD) -> str:
    """One series after another. In code their functions are numbered. Only a spreadsheet follows `conventions`."""
    suffixes = [f"_{number}" for number in range(1, len(results) + 1)] if len(results) > 1 else [""]
    programs = [replace(_Program.of(result), suffix=suffix) for result, suffix in zip(results, suffixes, strict=True)]
    spreadsheet = partial(_spreadsheet, conventions=conventions)
    write = {"text": _text, "latex": _latex, "python": _python, "c": _c}.get(format, spreadsheet)
    parts = list(map(write, results, programs))
    if format == "python" and len(results) > 1:
        names = (result.document.series.name if result.document.series else result.fit.y for result in results)
        entries = (f"    {name!r}: curve{suffix},\n" for name, suffix in zip(names, suffixes, strict=True))
        parts.append(f"\ncurves = {{\n{''.join(entries)}}}\n")
    return "\n".join(parts)


def _clocks(result: Result, program: _Program) -> list[str]:
    return [clock_text(column) + "." for column in (*program.arguments.values(), result.output) if column.clock]


def _notes(result: Result, *more: str) -> list[str]:
    notes = *more, valid_range(result), origin(result), declaration(result.document)
    return [one_line(note) for note in notes if note]


def _text(result: Result, program: _Program) -> str:
    write = languages.PlainText(program.symbols)
    lines = [f"{symbol(result.output.name)} = {''.join(write.pieces(program.equation.terms))}"]
    equation = program.equation
    if function := equation.function:  # in one expression, which other programs can read
        equation = replace(equation, function=Subroutine(function.parameters, {}, function.of(function.variables)))
    lines += write.definitions(equation)
    return "\n".join([*map(one_line, lines), "", *_notes(result, *_clocks(result, program))]) + "\n"


def _spreadsheet(result: Result, program: _Program, conventions: Conventions) -> str:
    """One cell, to be filled down. N() of a text is 0, so the notes travel inside it."""
    names, meanings = {}, []
    for number, (key, column) in enumerate(program.arguments.items()):
        cell, clock = f"{_column_letters(number)}2", column.clock
        if clock and clock.origin >= datetime(1900, 3, 1):  # a spreadsheet's calendar is right only from then on
            names[key], meaning = _elapsed_in_cell(cell, clock, conventions), f"{column.name}, as a date or time"
        else:
            names[key], meaning = cell, f"{column.title}, where {clock_text(column)}" if clock else column.title
        meanings.append(f"{cell} is {meaning}")
    write = languages.Spreadsheet(names, program.equation.function, conventions)
    # A cell cannot name a step. `write` shares `names`, and so writes each out wherever it is used.
    names |= {name: write(step, ATOM) for name, step in program.equation.steps.items()}
    notes = _notes(result, f"{result.output.title}, where {', '.join(meanings)}.")
    strings = (part for note in notes for part in textwrap.wrap(note.replace('"', "”"), _LONGEST_STRING))
    curve = "".join(write.pieces(program.equation.terms))
    if (limit := _limit_at_zero(program)) is not None:
        x = names["x"]
        curve = f"IF({conventions.list_separator.join([f'{x}=0', write(limit), curve])})"
    text = f"={curve}" + "".join(f'+N("{string}")' for string in strings)
    if len(text) > _LONGEST_FORMULA:
        raise Refusal(
            f"This formula would have {len(text):,} characters, and a spreadsheet takes {_LONGEST_FORMULA:,}. "
            "Use fewer terms, or export the curve as a table."
        )
    return text


def _limit_at_zero(program: _Program) -> float | None:
    """Where the curve passes through infinity to a finite value, as (EC50/x)^hill does at a dose of 0.

    Programs follow it there, but a spreadsheet stops with #DIV/0!.
    """
    equation = program.equation
    if len(program.arguments) > 1 or equation.function:
        return None
    values = {"x": np.zeros(1)}
    for name, step in equation.steps.items():
        values[name] = evaluate(step, values) * np.ones(1)

    def overflows(node: Node) -> bool:
        return isinstance(node, Apply) and (
            np.isinf(evaluate(node, values)).any() or any(map(overflows, node.arguments))
        )

    curve = total(equation.terms)
    limit = float(np.ravel(evaluate(curve, values))[0])
    return limit if math.isfinite(limit) and any(map(overflows, (curve, *equation.steps.values()))) else None


def _column_letters(number: int) -> str:
    return (_column_letters(number // 26 - 1) if number >= 26 else "") + chr(ord("A") + number % 26)


def _elapsed_in_cell(cell: str, clock: Clock, conventions: Conventions) -> str:
    start = clock.origin
    seconds = (start - datetime.combine(start, time())).total_seconds()
    date = conventions.list_separator.join(map(str, (start.year, start.month, start.day)))
    days = f"{cell}-DATE({date})" if clock.dated else cell
    if seconds:
        days += f"-{conventions.number(exact(seconds))}/86400"
    return f"({days})" if clock.unit == "d" else f"(({days})*{86400 // SECONDS_IN[clock.unit]})"


def _latex(result: Result, program: _Program) -> str:
    equation, own = program.equation, list(program.equation.steps)
    if function := equation.function:
        own += [*function.parameters, *function.steps]
    names = {name: name for name in own} | program.symbols
    write = languages.Latex({key: languages.latex_symbol(name) for key, name in names.items()})
    lines = [f"{languages.latex_symbol(result.output.name)} &= {_broken(''.join(write.pieces(equation.terms)))}"]
    # Lined up by their equals signs, a long name would push every other line to the right.
    lines += [f"&{line}" for line in write.definitions(equation)]
    body = " \\\\\n".join(lines)
    notes = "\n".join(map(languages.latex_text, _notes(result, *_clocks(result, program))))
    head = f"% Written by {MAKER}. It needs \\usepackage{{amsmath}}."
    return f"{head}\n{{\\allowdisplaybreaks\n\\begin{{align*}}\n{body}\n\\end{{align*}}}}%\n\\noindent\n{notes}\n"


def _broken(latex: str) -> str:
    """A long sum on several lines, broken before signs and after commas that are outside every brace."""
    parts, depth = [""], 0
    for token in re.findall(r"\\.| [-+] |, |.", latex):
        depth += (token == "{") - (token == "}")
        if token in (" + ", " - ") and not depth:
            parts.append("")
        parts[-1] += token
        if token == ", " and not depth:
            parts.append("")
    lines = parts[:1]
    for part in parts[1:]:
        if len(re.sub(r"\\(left|right|frac|text|varphi|,)?|[{}^_]", "", lines[-1] + part)) > _LATEX_WIDTH:
            lines.append("")
        lines[-1] += part
    return " \\\\\n&\\quad{}".join(lines)


def _header(result: Result, program: _Program, mark: str) -> list[str]:
    """The first two lines hold no text of the user's, since Python would obey a `coding:` there."""
    meanings = [f"{key} is {column.title}." for key, column in program.arguments.items()]
    notes = _notes(result, f"The result is {result.output.title}.", *meanings, *_clocks(result, program))
    return [f"{mark} {line}".rstrip() for line in (f"A curve fitted with {MAKER}.", "", *notes)]


def _wrapped(pieces: list[str]) -> list[str]:
    """A sum on one line if that is short, and else with a line for each term."""
    if len("".join(pieces)) <= _CODE_WIDTH:
        return ["".join(pieces)]
    glued = (re.sub(r"([-+]) ", "\\1\0", piece.strip()) for piece in pieces)
    lines = (textwrap.wrap(piece, _CODE_WIDTH, break_long_words=False, break_on_hyphens=False) for piece in glued)
    return [line.replace("\0", " ") for each in lines for line in each]


def _python(result: Result, program: _Program) -> str:
    write = languages.Python(program.function_arguments, program.suffix)
    lines = ["import numpy as np"]
    for key, column in program.arguments.items():
        if clock := column.clock:
            start = f'np.datetime64("{clock.origin.isoformat()}")'
            lines += ["", "", f"def {key}_at{program.suffix}(moment):", f'    """{key} for ISO dates or datetimes."""']
            lines += [f'    elapsed = np.asarray(moment, dtype="datetime64[us]") - {start}']
            lines += [f'    return elapsed / np.timedelta64({SECONDS_IN[clock.unit]}, "s")']
    if function := program.equation.function:
        lines += [
            "",
            "",
            f"def {FUNCTION}{program.suffix}({', '.join([*program.function_arguments, *function.parameters])}):",
        ]
        lines += [f"    {name} = {write(step)}" for name, step in function.steps.items()]
        lines += [f"    return {write(function.body)}"]
    lines += ["", "", f"def curve{program.suffix}({', '.join(program.arguments)}):"]
    lines += [f"    {key} = np.asarray({key}, dtype=float)" for key in program.arguments]
    lines += [f"    {name} = {write(step)}" for name, step in program.equation.steps.items()]
    # An argument that no term uses still gives the result its shape.
    pieces = write.pieces(program.equation.terms) + [f" + np.zeros_like({key})" for key in program.unused]
    first, *others = total = _wrapped(pieces)
    lines += ["    return (", *(f"        {line}" for line in total), "    )"] if others else [f"    return {first}"]
    standard = ["import math", ""] if write.needs_math else []
    return "\n".join([*_header(result, program, "#"), "", *standard, *lines]) + "\n"


def _c(result: Result, program: _Program) -> str:
    write, lines = languages.C(program.function_arguments, program.suffix), _header(result, program, "//")
    for key, column in program.arguments.items():
        if (clock := column.clock) and clock.dated:
            start = clock.origin.replace(tzinfo=UTC).timestamp()
            elapsed = f"(seconds {'-' if start >= 0 else '+'} {abs(start)!r})/{SECONDS_IN[clock.unit]}.0"
            lines += [f"// From seconds since 1970-01-01 on the same clock, {key} = {elapsed}."]
    checks = check_lines(result, program.equation, program.arguments, f"curve{program.suffix}")
    lines += ["//", *(f"// {line}" for line in checks), "", "#include <math.h>", ""]

    def defined(head: str, parameters: list[str], unused: list[str], steps: dict[str, Node], value: str) -> list[str]:
        return [
            f"{head}({', '.join(f'double {name}' for name in parameters)})",
            "{",
            *(f"    (void){key};" for key in unused),
            *(f"    const double {name} = {write(step)};" for name, step in steps.items()),
            f"    return {value};",
            "}",
        ]

    equation = program.equation
    if function := equation.function:
        parameters = [*program.function_arguments, *function.parameters]
        lines += [
            *defined(f"static double {FUNCTION}{program.suffix}", parameters, [], function.steps, write(function.body)),
            "",
        ]
    total = "\n        ".join(_wrapped(write.pieces(equation.terms)))
    lines += defined(f"double curve{program.suffix}", list(program.arguments), program.unused, equation.steps, total)
    return "\n".join(lines) + "\n"
