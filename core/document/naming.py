"""Finding columns by what users call them: a name, a position or a formula."""

import re
from functools import partial

import numpy as np

from core.document.column import Column
from core.document.document import Document
from core.document.settings import Fit
from core.errors import Refusal
from core.formula.parsing import FormulaError, parse
from core.formula.tree import Apply, Node, Variable, evaluate, variables_in

_SEARCHED_FOR_SIGMA = 1000  # columns: it is asked after every edit


def column_names(document: Document) -> dict[str, str]:
    """Every spelling of a measured column in a formula, with the column's name."""
    measured = [column for column in document.columns if not column.formula]
    return {c.header: c.name for c in measured if c.header} | {c.name: c.name for c in measured}


def formula_of(document: Document, column: Column) -> Node:
    return parse(column.formula, column_names(document))


def sources_of(document: Document, name: str) -> tuple[str, ...]:
    """The measured columns behind a column: itself, or those in its formula."""
    column = document.column(name)
    return variables_in(formula_of(document, column)) if column.formula else (name,)


def measured_behind(document: Document, y: str, x: tuple[str, ...]) -> list[str]:
    """The measured columns behind y that are behind none of the inputs."""
    inputs = {source for name in x for source in sources_of(document, name)}
    return [name for name in sources_of(document, y) if name not in inputs]


def variables_of(document: Document, fit: Fit) -> dict[str, str]:
    """The names in a model's formulas. `x` is its first input, and `x1`, `x2`… its inputs in order."""
    inputs = {f"x{number}": name for number, name in enumerate(fit.x, 1)}
    columns = column_names(document)
    if not fit.model.linear:
        # y cannot depend on itself, so its name, such as A for absorbance, is free for a parameter.
        outputs = {fit.y} if document.series else {fit.y, *fit.outputs}
        columns = {spelling: name for spelling, name in columns.items() if name not in outputs}
    return inputs | columns | dict.fromkeys(("x", *fit.own_x), fit.x[0])


def inputs_of(document: Document, fit: Fit) -> tuple[str, ...]:
    """The fit's x columns, and then any others that its model's formulas name."""
    return tuple(dict.fromkeys([*fit.x, *fit.model.named_columns(partial(variables_of, document, fit))]))


def likely_sigma(document: Document) -> str:
    """An unused column whose name says that it holds y's uncertainty, if the fit has no weights. It is only offered."""
    fit = document.fit
    if fit.weighting != "equal":
        return ""
    names = "|".join(re.escape(name) for name in (*sources_of(document, fit.y), "y"))
    marks = r"σ|±|sigma|sd|std(?:ev)?|err(?:or)?|unc(?:ertainty)?"
    pattern = rf"(?i)(?:{marks})|(?:{marks}|[dδΔsu])[ _(]*(?:{names})\)?|(?:{names})[ _]?(?:{marks})"
    used = {*fit.x, fit.y, *fit.outputs, *fit.own_x, fit.group}
    named = (c for c in document.columns[:_SEARCHED_FOR_SIGMA] if c.name not in used and re.fullmatch(pattern, c.name))
    return next((column.name for column in named if column.numeric), "")


def find_column(document: Document, wanted: str) -> Column:
    """The column that `wanted` means. For a new formula it is a new column, not yet in the document."""
    wanted = wanted.strip()
    if wanted.isdecimal():
        if not 1 <= int(wanted) <= len(document.columns):
            raise Refusal(f"There is no column {wanted}: the table has {len(document.columns)}.")
        return document.columns[int(wanted) - 1]
    if wanted in document.names:
        return document.names[wanted]
    for spell in (str, str.casefold):
        for column in document.columns:
            if spell(wanted) in (spell(column.name), spell(column.title), spell(column.header) or None):
                return column
    for column in document.columns:
        if wanted == (column.formula or column.first_heading.name):
            return column
    try:
        tree = parse(wanted, column_names(document))
    except FormulaError as error:
        raise FormulaError(f"There is no column “{wanted}”. {error}", error.start, error.end) from None
    sources = [document.column(name) for name in variables_in(tree)]

    def computed(part: str) -> Column:
        values = evaluate(tree, {source.name: getattr(source, part).array for source in sources})
        return Column.of(wanted, np.broadcast_to(np.where(np.isfinite(values), values, np.nan), len(document)))

    now = computed("values")
    untouched = all(source.values is source.measured for source in sources)
    measured = now if untouched else computed("measured")
    return Column(wanted, now.values, measured.values, unit_of_formula(document, tree), formula=wanted)


def unit_of_formula(document: Document, tree: Node) -> str:
    """Only that of a plain square, cube or reciprocal. No unit is better than a wrong one."""
    match tree:
        case Apply("^", (Variable(name), 2.0 | 3.0 as power)):
            form = "{}²" if power == 2 else "{}³"
        case Apply("/", (1.0, Variable(name))):
            form = "1/{}"
        case _:
            return ""
    unit = document.column(name).unit
    return unit and form.format(unit if unit.isalpha() else f"({unit})")
