"""Formulas such as `ln(counts)`: parsed against an allow-list, and never executed."""

from __future__ import annotations

import ast
import math
import re
from collections.abc import Mapping

from core.errors import Refusal
from core.formula.tree import FUNCTIONS, Apply, Node, Variable

MAX_LENGTH = 500
MAX_DEPTH = 40

_SYNONYMS = {"log": "ln", "arcsin": "asin", "arccos": "acos", "arctan": "atan"}
_CONSTANTS = {"pi": math.pi, "π": math.pi, "e": math.e}
_BINARY = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^"}
_SPELLINGS = {"^": "**", "−": "-", "×": "*", "·": "*"}
_RAISED = {"²": 2.0, "³": 3.0}
_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_WORD = r"[^\W\d²³][^\W²³]*"


class FormulaError(Refusal):
    """A mistake, with the place in the text where it is."""

    def __init__(self, message: str, start: int, end: int) -> None:
        super().__init__(message)
        self.start, self.end = start, end


def parse(text: str, variables: Mapping[str, str]) -> Node:
    """Read a formula. `variables` maps each name that may be typed to the name that it stands for."""
    if len(text) > MAX_LENGTH:
        raise FormulaError(f"A formula may have at most {MAX_LENGTH} characters.", MAX_LENGTH, len(text))
    source, places, atoms = _translate(text, variables)
    try:
        tree = ast.parse(source, mode="eval").body
    except SyntaxError as error:
        place = places[min((error.offset or len(places)) - 1, len(places) - 1)] if places else 0
        hint = "Check its brackets, and write every product with *, as in 2*x."
        raise FormulaError(f"“{text.strip()}” is not a complete formula. {hint}", place, place + 1) from None

    def convert(node: ast.expr, depth: int) -> Node:
        start, end = places[node.col_offset], places[(node.end_col_offset or 1) - 1] + 1
        if depth > MAX_DEPTH:
            raise FormulaError(f"A formula may be nested at most {MAX_DEPTH} deep.", start, end)
        match node:
            case ast.Name(id=name) if name in atoms:
                return atoms[name]
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _BINARY:
                return Apply(_BINARY[type(op)], (convert(left, depth + 1), convert(right, depth + 1)))
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return Apply("negative", (convert(operand, depth + 1),))
            case ast.UnaryOp(op=ast.UAdd(), operand=operand):
                return convert(operand, depth + 1)
            case ast.Call(func=ast.Name(id=name), args=[argument], keywords=[]) if name in FUNCTIONS:
                return Apply(name, (convert(argument, depth + 1),))
        hint = "Write products with *, and functions as sin(x)."
        raise FormulaError(f"“{text[start:end]}” is not allowed in a formula. {hint}", start, end)

    return convert(tree, 0)


def parse_terms(text: str, variables: Mapping[str, str]) -> tuple[tuple[str, Node], ...]:
    """Read `x^2; sin(x)` into each term's text and tree."""
    if len(text) > 10 * MAX_LENGTH:
        raise FormulaError(f"The terms may have at most {10 * MAX_LENGTH} characters.", 10 * MAX_LENGTH, len(text))
    terms = []
    for piece in re.finditer(r"[^;]*[^;\s][^;]*", text):
        try:
            terms.append((piece[0].strip(), parse(piece[0], variables)))
        except FormulaError as error:
            raise FormulaError(str(error), error.start + piece.start(), error.end + piece.start()) from None
    return tuple(terms)


def _translate(text: str, variables: Mapping[str, str]) -> tuple[str, list[int], dict[str, Node]]:
    """Python source in which every name and number is a placeholder, and each character's place in `text`."""
    folded = {name.casefold(): meant for name, meant in variables.items()}
    # Column names may hold spaces and signs, so they are matched first, longest first.
    odd = sorted((name for name in variables if not re.fullmatch(f"{_WORD}|{_NUMBER}", name)), key=len, reverse=True)
    named = "".join(rf"{re.escape(name)}(?![^\W²³])|" for name in odd)
    source, places = "", list[int]()
    atoms: dict[str, Node] = {}
    for token in re.finditer(rf"\[[^\]]*\]|{named}{_NUMBER}|{_WORD}|\*\*|\S", text, re.IGNORECASE):
        word, atom = token[0], f"a{len(atoms)}"
        name = word[1:-1] if word[0] == "[" and word not in variables else word
        function = _SYNONYMS.get(word.lower(), word.lower())
        if re.fullmatch(_NUMBER, word):
            atoms[atom] = float(word)
        elif function in FUNCTIONS and text[token.end() :].lstrip().startswith("("):
            atom = function
        elif name in variables or (name.casefold() in folded and name not in _CONSTANTS):
            atoms[atom] = Variable(variables.get(name) or folded[name.casefold()])
        elif word.lower() in _CONSTANTS:
            atoms[atom] = _CONSTANTS[word.lower()]
        elif word in _RAISED:
            atoms[atom], atom = _RAISED[word], f"** {atom}"
        elif word in _SPELLINGS or word in ("+", "-", "*", "/", "**", "(", ")"):
            atom = _SPELLINGS.get(word, word)
        else:
            raise FormulaError(_unknown(word, text[token.end() :], variables), *token.span())
        source += atom + " "
        places += [token.start()] + [token.end() - 1] * len(atom)
    return source, places, atoms


def _unknown(word: str, rest: str, variables: Mapping[str, str]) -> str:
    if word.lower() in FUNCTIONS:
        return f"“{word}” needs brackets, as in {word}(x)."
    if not re.match(rf"{_WORD}|\[", word):
        return f"“{word}” is not allowed in a formula." + " Put ; between terms, and use a decimal point." * (
            word == ","
        )
    if rest.lstrip().startswith("("):
        return f"“{word}” is an unknown function. There are: {', '.join(FUNCTIONS)}."
    names = list(variables)
    return f"“{word}” is an unknown name. There are: {', '.join(names[:20])}{', …' * (len(names) > 20)}."
