"""Every exported equation is run, and compared with the fit."""

import ast
import csv
import re
import shutil
import subprocess
from datetime import date

import numpy as np
import pytest

from core.document.column import Column
from core.document.document import Document
from core.document.naming import sources_of
from core.document.settings import Fit
from core.errors import Refusal
from core.export.conventions import DECIMAL_COMMA
from core.export.equations import FORMATS, equations_as
from core.fitting.pipeline import fit_document
from core.formula.notation import symbol
from core.formula.parsing import parse
from core.formula.tree import OPERATIONS, evaluate

COMPILER = shutil.which("gcc") or shutil.which("clang")
needs_compiler = pytest.mark.skipif(not COMPILER, reason="There is no C compiler.")
needs_gnumeric = pytest.mark.skipif(not shutil.which("ssconvert"), reason="There is no Gnumeric to calculate with.")
needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="There is no pdflatex.")


def equation_as(result, *options):
    return equations_as([result], *options)


def arguments(result):
    names = dict.fromkeys(name for column in result.inputs for name in sources_of(result.document, column.name))
    return [result.document.column(name) for name in names]


def assert_is_the_curve(values, result, share=1e-10):
    curve = result.predict(tuple(column.values.array for column in result.inputs))
    assert np.shape(values) == curve.shape
    assert np.abs(values - curve).max() <= share * np.ptp(curve) + 2e-14 * np.abs(curve).max()


def run_python(result):
    scope = {}
    exec(compile(equation_as(result, "python").encode(), "curve.py", "exec"), scope)
    return scope


def run_c(result, folder):
    table = np.transpose([column.values.array for column in arguments(result)])
    calls = "".join(f'printf("%.17g\\n", curve({", ".join(map(repr, row))}));\n' for row in table.tolist())
    source = f"{equation_as(result, 'c')}#include <stdio.h>\nint main(void) {{\n{calls}return 0; }}\n"
    (folder / "curve.c").write_text(source, encoding="utf-8")
    strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]
    subprocess.run([COMPILER, *strict, "curve.c", "-o", "curve.exe", "-lm"], cwd=folder, check=True)
    return np.array(subprocess.check_output([folder / "curve.exe"]).split(), float)


def cell_values(column):
    """As a spreadsheet holds them: a date is its days since 1899-12-30."""
    if not column.clock:
        return column.values.array
    moments = (np.datetime64(column.clock.moment(value)) for value in column.values.array)
    return np.array([(at - np.datetime64("1899-12-30")) / np.timedelta64(1, "D") for at in moments])


def test_python_is_the_curve(result):
    assert_is_the_curve(run_python(result)["curve"](*(c.values.array for c in arguments(result))), result)


@needs_compiler
def test_c_is_the_curve(result, tmp_path):
    assert_is_the_curve(run_c(result, tmp_path), result)


def test_text_is_the_curve(result):
    equation, *definitions = equation_as(result, "text").split("\n\n")[0].replace("^", "**").split("\n")
    scope = OPERATIONS | {"pi": np.pi} | {symbol(column.name): column.values.array for column in arguments(result)}
    scope["ln"] = lambda values: np.log(np.maximum(values, 1e-300))
    for name, _, meaning in (line.partition(" = ") for line in definitions):
        name, _, parameters = name.removesuffix(")").partition("(")
        scope[name] = eval(f"lambda {parameters}: {meaning}" if parameters else meaning, scope)
    assert_is_the_curve(eval(equation.partition(" = ")[2], scope) + np.zeros(result.count), result)


def test_the_spreadsheet_formula_is_the_curve(result):
    formula = equation_as(result, "spreadsheet")
    assert formula.startswith("=") and "\n" not in formula
    bare = re.sub(r'\+N\("[^"]{1,255}"\)', "", formula[1:])
    assert not re.search(r"(^|[-+*/(^])-[\w.]+\^", bare), "A spreadsheet would negate before it raises."
    scope = {name.upper(): function for name, function in OPERATIONS.items() if name not in ("cbrt", "log2")}
    bare = bare.replace("=0,", "==0,")
    scope |= {"IF": np.where, "PI": lambda: np.pi, "DATE": lambda *day: (date(*day) - date(1899, 12, 30)).days}
    scope |= {f"{letter}2": cell_values(column) for letter, column in zip("AB", arguments(result), strict=False)}
    assert_is_the_curve(eval(bare.replace("^", "**"), scope) + np.zeros(result.count), result, 1e-9)


def calculated(formula, row, folder):
    with (folder / "in.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["head"] * (len(row) + 1), [*row, formula]])
    subprocess.run(["ssconvert", "--recalc", "in.csv", "out.csv"], cwd=folder, check=True, capture_output=True)
    return float((folder / "out.csv").read_text().split()[-1].split(",")[-1])


@needs_gnumeric
def test_a_real_spreadsheet_agrees(result, tmp_path):
    at = len(result.document) * 2 // 5 - 3
    row = [float(cell_values(column)[at]) for column in arguments(result)]
    found = calculated(equation_as(result, "spreadsheet"), row, tmp_path)
    expected = result.predict(tuple(column.values.array[at : at + 1] for column in result.inputs))[0]
    assert found == pytest.approx(expected, rel=0, abs=1e-8)


@needs_gnumeric
@pytest.mark.parametrize("hill", [1.3, -0.8])
def test_a_spreadsheet_gives_the_plateau_at_a_dose_of_0(hill, tmp_path):
    dose = np.geomspace(0.1, 1000, 12)
    columns = [Column.of("x", dose), Column.of("y", 5 + 90 / (1 + (10 / dose) ** hill))]
    formula = equation_as(fit_document(Document.of(columns, Fit().with_changes(kind="dose-response"))), "spreadsheet")
    assert [calculated(formula, [x], tmp_path) for x in (0, 10)] == pytest.approx([5 if hill > 0 else 95, 50])


def test_only_a_curve_that_needs_it_has_a_case_for_0(fit_of):
    assert equation_as(fit_of(kind="hill"), "spreadsheet", DECIMAL_COMMA).startswith("=IF(A2=0;")
    for kind in "polynomial", "michaelis-menten", "logarithm":
        assert "IF(" not in equation_as(fit_of(kind=kind), "spreadsheet")


def typeset(text, folder):
    document = "\\documentclass{article}\\usepackage{amsmath}\\begin{document}\n" + text + "\\end{document}\n"
    (folder / "page.tex").write_text(document, encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-draftmode", "-no-shell-escape", "page.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert not done.returncode, done.stdout[-800:]
    return done.stdout


@needs_latex
def test_latex_typesets_within_the_margins(result, tmp_path):
    assert "Overfull" not in typeset(equation_as(result, "latex"), tmp_path)


def test_latex_has_the_numbers_of_the_text(result):
    latex = re.sub(r"\\times10\^\{(-?\d+)\}", r"e\1", equation_as(result, "latex"))
    numbers = [
        sorted(map(float, re.findall(r"\d+\.\d{6,}(?:e-?\+?\d+)?", text)))
        for text in (latex, equation_as(result, "text"))
    ]
    assert numbers[0] == numbers[1]
    assert not re.search(r"\d\\,\d", latex)


def test_a_line_keeps_its_own_coefficients(fit_of):
    line = fit_of()
    intercept, slope = line.values.tolist()
    assert equation_as(line, "text").startswith(f"y = {intercept!r} {'-' if slope < 0 else '+'} {abs(slope)!r}*a\n")


def test_python_takes_dates_and_single_numbers(fit_of):
    result = fit_of(x=("when",), degree=2)
    scope = run_python(result)
    assert scope["x_at"](["2024-03-02T12:30", "2024-03-01 13:00"]).tolist() == [24, 0.5]
    assert scope["curve"](24) == pytest.approx(result.predict((np.array([24.0]),))[0])


def test_c_says_how_to_count_from_unix_time(fit_of):
    rule = re.search(r"clock, x = (.*)\.\n", equation_as(fit_of(x=("when",)), "c"))[1]
    seconds = np.datetime64("2024-03-02T12:30:00").astype(float)
    assert evaluate(parse(rule, {"seconds": "seconds"}), {"seconds": seconds}) == 24


def test_hundreds_of_terms_run_as_code_but_are_refused_as_a_formula(fit_of):
    result = fit_of(kind="rbf", centers=1000, width=0.5, ridge=0.01)
    assert_is_the_curve(run_python(result)["curve"](result.inputs[0].values.array), result)
    with pytest.raises(Refusal, match="8,192"):
        equation_as(result, "spreadsheet")


@pytest.mark.parametrize("format", FORMATS)
def test_the_range_and_the_changes_are_stated(edited, format):
    text = equation_as(edited.result, format)
    assert "Valid for conc (mg/L) from 1 to 12." in text
    assert "1 excluded, 1 moved, 1 added, 1 reweighted and 1 deleted" in text


def test_names_stay_text_in_python_and_formulas(hostile):
    result = hostile[0].result
    assert [type(node) for node in ast.parse(equation_as(result, "python").encode()).body] == [
        ast.Import,
        ast.FunctionDef,
    ]
    assert re.fullmatch(r'=[-+*.\dA]+(\+N\("[^"\t\n]*"\))+', equation_as(result, "spreadsheet"))
    assert not any(line.startswith("=") for line in equation_as(result, "text").splitlines())


@needs_compiler
def test_names_stay_text_in_c(hostile, tmp_path):
    assert_is_the_curve(run_c(hostile[0].result, tmp_path), hostile[0].result)


@needs_latex
def test_names_stay_text_in_latex(hostile, tmp_path):
    typeset(equation_as(hostile[0].result, "latex"), tmp_path)
