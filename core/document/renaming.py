"""Renaming columns and setting their units. Whatever names a column follows it, and keeps its meaning."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial

from core.document.column import Column, Heading, is_unnamed
from core.document.document import Document
from core.document.naming import column_names, formula_of, unit_of_formula, variables_of
from core.document.settings import Fit
from core.errors import Refusal
from core.formatting import shortened
from core.formula.parsing import FormulaError, parse, parse_model, parse_terms, respelled
from core.formula.tree import Node, Variable, substituted, variables_in
from core.models.model import Model
from core.models.settings import FormulaText
from core.records import replace

LONGEST_NAME = 200  # characters

_Names = Mapping[str, str]
_Reader = Callable[[str, _Names], tuple[list[Node], tuple[str, ...]]]  # gives a text's trees and its parameters


def tidied(heading: Heading) -> Heading:
    """As typed, on one line."""
    name, unit = (" ".join(text.split()) for text in heading)
    if not name:
        raise Refusal("A name cannot be empty.")
    if max(len(name), len(unit)) > LONGEST_NAME:
        raise Refusal(f"A name or a unit may have at most {LONGEST_NAME} characters.")
    return Heading(name, unit)


def is_renamed(before: Document, after: Document) -> bool:
    """Whether the two differ only in names and units, so that their columns and series correspond by place."""
    return before.source is not after.source and before.status is after.status


def with_columns_renamed(document: Document, headings: Mapping[str, Heading]) -> Document:
    """`headings` has the new one for each of some present names. All change at once, so that two can swap.

    The result has a source of its own, by which a fit knows that it cannot go on from an earlier one.
    """
    names = {old: new.name for old, new in headings.items() if new.name != old}
    columns = [_headed(column, headings.get(column.name, column.heading)) for column in document.columns]
    _refuse_clash(columns)
    after = replace(document, columns=tuple(columns))
    columns = [
        _following(document, after, old, new, names) if old.formula else new
        for old, new in zip(document.columns, columns, strict=True)
    ]
    _refuse_clash(columns)
    after = replace(document, columns=tuple(columns))
    names = {old.name: new.name for old, new in zip(document.columns, columns, strict=True) if old.name != new.name}

    def now(name: str) -> str:
        return names.get(name, name)

    source = document.source
    return replace(
        after,
        fit=_renamed_fit(document, after, document.fit, names),
        pinned=tuple(_renamed_fit(document, after, fit, names) for fit in document.pinned),
        states={
            now(y): replace(state, values={now(name): cells for name, cells in state.values.items()})
            for y, state in document.states.items()
        },
        source=replace(
            source,
            unreadable=tuple((row, now(name), text) for row, name, text in source.unreadable),
            responses=tuple(map(now, source.responses)),
            sigma=source.sigma and (now(source.sigma[0]), now(source.sigma[1])),
        ),
    )


def _headed(column: Column, heading: Heading) -> Column:
    if heading == column.heading:
        return column
    if column.clock and heading.unit != column.unit:
        raise Refusal(f"“{column.name}” holds dates or clock times, which are counted in {column.unit}.")
    first = column.first_heading
    return replace(column, name=heading.name, unit=heading.unit, imported_as=() if heading == first else tuple(first))


def _refuse_clash(columns: list[Column]) -> None:
    seen = set()
    for column in columns:
        if column.name in seen:
            raise Refusal(f"There is already a column “{column.name}”. Choose another name.")
        seen.add(column.name)


def _following(before: Document, after: Document, old: Column, new: Column, names: _Names) -> Column:
    """A formula column's name and unit follow its sources', unless it was given others."""
    formula = _rewritten(old.formula, _read_formula, column_names(before), column_names(after), names)
    if formula != old.formula and formula in column_names(after):  # a bare column, such as [1]
        formula = f"[{formula}]"
    was, unit = unit_of_formula(before, formula_of(before, old)), new.unit
    if unit == was:
        unit = unit_of_formula(after, parse(formula, column_names(after)))
    return replace(new, formula=formula, name=formula if new.name == old.formula else new.name, unit=unit)


def _renamed_fit(before: Document, after: Document, fit: Fit, names: _Names) -> Fit:
    def now(columns: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(names.get(name, name) for name in columns)

    y, group, weight_column, sigma_x = now((fit.y, fit.group, fit.weight_column, fit.sigma_x))
    new = replace(
        fit, x=now(fit.x), y=y, outputs=now(fit.outputs), own_x=now(fit.own_x), group=group,
        weight_column=weight_column, sigma_x=sigma_x,
        # A set of one goes by its column's name.
        replicates=tuple(
            names.get(name, name) if name == output and fit.replicates.count(name) == 1 else name
            for name, output in zip(fit.replicates, fit.outputs, strict=False)
        ),
    )  # fmt: skip

    def follow(model: Model) -> Model:
        texts = {key: getattr(model, key) for key, each in model.settings().items() if isinstance(each, FormulaText)}
        if not texts:
            return model
        old_variables, new_variables = (
            variables_of(table, Fit(each.x, each.y, each.outputs, each.own_x, model=model))
            for table, each in ((before, fit), (after, new))
        )
        read = _read_terms if model.linear else _read_model
        rewrite = partial(_rewritten, read=read, before=old_variables, after=new_variables, names=names)
        return replace(model, **{key: rewrite(text) for key, text in texts.items()})

    earlier = list(fit.earlier_models)
    for place, model in enumerate(earlier):
        with suppress(Refusal):  # one that is out of sight forbids no name
            earlier[place] = follow(model)
    model = follow(fit.model)
    # A typed term is shared under its own text.
    terms = dict(zip(_pieces(fit.model), _pieces(model), strict=False))
    return replace(new, model=model, earlier_models=tuple(earlier), share=tuple(terms.get(t, t) for t in fit.share))


def _pieces(model: Model) -> list[str]:
    return [piece.strip() for piece in (model.typed or "").split(";")]


def _read_formula(text: str, variables: _Names) -> tuple[list[Node], tuple[str, ...]]:
    return [parse(text, variables)], ()


def _read_terms(text: str, variables: _Names) -> tuple[list[Node], tuple[str, ...]]:
    return [tree for _, tree in parse_terms(text, variables)], ()


def _read_model(text: str, variables: _Names) -> tuple[list[Node], tuple[str, ...]]:
    tree, parameters = parse_model(text, variables)
    return [tree], parameters


def _rewritten(text: str, read: _Reader, before: _Names, after: _Names, names: _Names) -> str:
    """With the new names. It is read again, and accepted only if it still means the same."""
    try:
        trees, parameters = read(text, before)
    except FormulaError:
        return text
    # As a first input, `x` needs no new name.
    spellings = {
        word: names[name]
        for word, name in before.items()
        if name in names and (word != "x" or after.get(word) != names[name])
    }
    meant = [
        substituted(tree, {v: Variable(v if v in parameters else names.get(v, v)) for v in variables_in(tree)})
        for tree in trees
    ]
    exact = {word: name for word, name in spellings.items() if word in names}
    folded = {word.casefold(): name for word, name in spellings.items()}
    for new_name in exact.get, lambda word: spellings.get(word) or folded.get(word.casefold()):
        with suppress(FormulaError):
            if read(new := respelled(text, before, new_name), after) == (meant, parameters):
                return new
    raise Refusal(f"That name would change the meaning of “{shortened(text.strip(), 60)}”. Choose another.")


def with_names_of(document: Document, template: Document) -> Document:
    """New data, with the names and units that were given to the same columns of another table."""
    measured = [column for column in document.columns if not column.formula]
    by_import = {c.first_heading.name.casefold(): c for c in measured} | {c.first_heading.name: c for c in measured}
    headings, details = {}, {}
    for place, given in enumerate(template.columns):
        if given.formula or not (given.imported_as or given.quantity or given.label_names):
            continue
        name, unit = given.first_heading
        own = by_import.get(name) or by_import.get(name.casefold()) or document.names.get(given.name)
        if own is None and is_unnamed(name) and place < len(measured):
            own = measured[place]
        if own is not None:
            # A file that states another unit than the first one did is believed.
            believed = own.clock or given.clock or own.first_heading.unit not in ("", unit)
            headings[own.name] = Heading(given.name, own.unit if believed else given.unit)
            details[own.name] = replace(own, quantity=given.quantity, label_names=given.label_names)
    if not headings:
        return document
    return with_columns_renamed(replace(document, columns=tuple({**document.names, **details}.values())), headings)
