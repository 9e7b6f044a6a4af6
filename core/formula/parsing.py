"""Formulas such as `ln(counts)`: parsed against an allow-list, and never executed."""

from __future__ import annotations

import ast
import difflib
import math
import re
from collections.abc import Callable, Mapping

from core.errors import Refusal
from core.formula.tree import FUNCTIONS, OF_TWO_ARGUMENTS, SPECIAL_FUNCTIONS, Apply, Node, Variable, variables_in

MAX_LENGTH = 500
MAX_MODEL_LENGTH = 5000  # room for twenty peaks
MAX_DEPTH = 40
MAX_CHAIN = 100  # operations that each wait for the last, which keeps every walk of a tree far from the stack's end
MAX_PARAMETERS = 100

_CALLABLE = (*FUNCTIONS, *SPECIAL_FUNCTIONS)
_SYNONYMS = {"log": "ln", "arcsin": "asin", "arccos": "acos", "arctan": "atan"}
_CONSTANTS = {"pi": math.pi, "π": math.pi, "e": math.e}
_BINARY = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^"}
_SPELLINGS = {"^": "**", "−": "-", "×": "*", "·": "*"}
_SUPERSCRIPTS = {"²": 2.0, "³": 3.0}
_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_WORD = r"[^\W\d²³][^\W²³]*"

_Meaning = Callable[[str, str], Node | None]  # of a word, given the text after it


class FormulaError(Refusal):
    """A mistake, with the place in the text where it is."""

    def __init__(self, message: str, start: int, end: int) -> None:
        super().__init__(message)
        self.start, self.end = start, end


def parse(text: str, variables: Mapping[str, str]) -> Node:
    """Read a formula. `variables` maps each name that may be typed to the name that it stands for."""
    _check_length(text, MAX_LENGTH)
    folded = {name.casefold(): meant for name, meant in variables.items()}

    def meaning(word: str, _: str) -> Node | None:
        name = _unbracketed(word, variables)
        if name in variables or (name.casefold() in folded and name not in _CONSTANTS):
            return Variable(variables.get(name) or folded[name.casefold()])
        return _CONSTANTS.get(word.lower())

    return _read(text, variables, meaning)


def parse_model(text: str, variables: Mapping[str, str]) -> tuple[Node, tuple[str, ...]]:
    """Read a formula in which every other name is a parameter. Returns it, and those in order of first appearance.

    Letter case tells names apart, so `T` is a parameter beside a column `t`. Only a formula that would otherwise have
    no variable may spell one in another case. No parameter has a name that is a key or a value of `variables`.
    """
    _check_length(text, MAX_MODEL_LENGTH)
    text = _without_output(text)
    known = {meant: meant for meant in variables.values()} | dict(variables)

    def meaning(word: str, rest: str) -> Node | None:
        if (name := _unbracketed(word, known)) in known:
            return Variable(known[name])
        if word in ("pi", "PI", "π") or (word == "e" and rest.startswith(("^", "**", *_SUPERSCRIPTS))):
            return _CONSTANTS[word.lower()]
        # `min` and `max` are common names for plateaus.
        is_name = re.fullmatch(_WORD, word) and not rest.startswith("(") and _SYNONYMS.get(word, word) not in FUNCTIONS
        return Variable(word) if is_name else None

    tree = _read(text, known, meaning)
    names = variables_in(tree)
    if not any(name in known for name in names):
        folded = {name.casefold(): meant for name, meant in known.items()}
        if alike := [name for name in names if name.casefold() in folded]:
            likeliest = max(alike, key=lambda name: (len(name), name == "X"))
            known[likeliest] = folded[likeliest.casefold()]
            tree = _read(text, known, meaning)
    parameters = tuple(name for name in names if name not in known)
    if len(parameters) > MAX_PARAMETERS:
        raise FormulaError(f"A formula may have at most {MAX_PARAMETERS} parameters.", 0, len(text))
    return tree, parameters


def parse_terms(text: str, variables: Mapping[str, str]) -> tuple[tuple[str, Node], ...]:
    """Read `x^2; sin(x)` into each term's text and tree."""
    if len(text) > MAX_MODEL_LENGTH:
        raise FormulaError(f"The terms may have at most {MAX_MODEL_LENGTH} characters.", MAX_MODEL_LENGTH, len(text))
    terms = []
    for piece in re.finditer(r"[^;]*[^;\s][^;]*", text):
        try:
            terms.append((piece[0].strip(), parse(piece[0], variables)))
        except FormulaError as error:
            raise FormulaError(str(error), error.start + piece.start(), error.end + piece.start()) from None
    return tuple(terms)


def _check_length(text: str, most: int) -> None:
    if len(text) > most:
        raise FormulaError(f"A formula may have at most {most} characters.", most, len(text))


def _unbracketed(word: str, variables: Mapping[str, str]) -> str:
    return word[1:-1] if word[0] == "[" and word not in variables else word


def _without_output(text: str) -> str:
    """With spaces for a leading `y =` or `f(x) =`, so that all else keeps its place."""
    left = re.match(rf"\s*(\[[^\]]*\]|{_WORD})\s*(\([^()=]*\)\s*)?=", text)
    if not left or (left[2] and _SYNONYMS.get(left[1].lower(), left[1].lower()) in _CALLABLE):
        return text
    return " " * left.end() + text[left.end() :]


def _read(text: str, variables: Mapping[str, str], meaning: _Meaning) -> Node:
    source, places, atoms = _translate(text, variables, meaning)
    too_long = f"A formula may chain at most {MAX_CHAIN} operations. Put brackets round some of them."
    try:
        tree = ast.parse(source, mode="eval").body
    except SyntaxError as error:
        place = places[min((error.offset or len(places)) - 1, len(places) - 1)] if places else 0
        hint = "Check its brackets, and write every product with *, as in 2*x."
        raise FormulaError(f"“{text.strip()}” is not a complete formula. {hint}", place, place + 1) from None
    except (RecursionError, MemoryError):  # how Python's parser says that its stack is full
        raise FormulaError(too_long, 0, len(text)) from None

    def convert(node: ast.expr, depth: int, chain: int) -> Node:
        start, end = places[node.col_offset], places[(node.end_col_offset or 1) - 1] + 1
        if depth > MAX_DEPTH:
            raise FormulaError(f"A formula may be nested at most {MAX_DEPTH} deep.", start, end)
        if chain > MAX_CHAIN:
            raise FormulaError(too_long, start, end)
        inner = depth + 1, chain + 1
        match node:
            case ast.Name(id=name) if name in atoms:
                return atoms[name]
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _BINARY:
                return Apply(_BINARY[type(op)], (convert(left, depth, chain + 1), convert(right, *inner)))
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return Apply("negative", (convert(operand, *inner),))
            case ast.UnaryOp(op=ast.UAdd(), operand=operand):
                return convert(operand, *inner)
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]) if name in _CALLABLE:
                count, example = (2, "x, 0") if name in OF_TWO_ARGUMENTS else (1, "x")
                if len(arguments) != count:
                    raise FormulaError(f"Write “{name}” as in {name}({example}), with decimal points.", start, end)
                return Apply(name, tuple(convert(argument, *inner) for argument in arguments))
        hint = "Write products with *, and functions as sin(x)."
        raise FormulaError(f"“{text[start:end]}” is not allowed in a formula. {hint}", start, end)

    return convert(tree, 0, 0)


def _tokens(variables: Mapping[str, str]) -> tuple[re.Pattern[str], dict[str, str]]:
    """Their pattern, and the names that are no plain words, by their folded case."""
    # Column names may hold spaces and signs, so they are matched first, longest first.
    odd = sorted((name for name in variables if not re.fullmatch(f"{_WORD}|{_NUMBER}", name)), key=len, reverse=True)
    named = "".join(rf"{re.escape(name)}(?![^\W²³])|" for name in odd)
    pattern = re.compile(rf"\[[^\]]*\]|{named}{_NUMBER}|{_WORD}|\*\*|\S", re.IGNORECASE)
    return pattern, {name.casefold(): name for name in odd}


def respelled(text: str, variables: Mapping[str, str], new_name: Callable[[str], str | None]) -> str:
    """With each name replaced for which there is a new one."""

    def spelling(token: re.Match[str]) -> str:
        word, called = token[0], text[token.end() :].lstrip().startswith("(")
        name = None if called or re.fullmatch(_NUMBER, word) else new_name(_unbracketed(word, variables))
        return word if name is None else name if re.fullmatch(_WORD, name) or "]" in name else f"[{name}]"

    return _tokens(variables)[0].sub(spelling, text)


def _translate(text: str, variables: Mapping[str, str], meaning: _Meaning) -> tuple[str, list[int], dict[str, Node]]:
    """Python source in which every name and number is a placeholder, and each character's place in `text`."""
    tokens, spelled = _tokens(variables)
    source, places = "", list[int]()
    atoms: dict[str, Node] = {}
    calls: list[str] = []  # what stands before each open bracket
    atom = ""
    for token in tokens.finditer(text):
        word, rest, previous, atom = token[0], text[token.end() :].lstrip(), atom, f"a{len(atoms)}"
        function = _SYNONYMS.get(word.lower(), word.lower())
        if re.fullmatch(_NUMBER, word):
            atoms[atom] = float(word)
        elif function in _CALLABLE and rest.startswith("("):
            atom = function
        elif (meant := meaning(word if word in variables else spelled.get(word.casefold(), word), rest)) is not None:
            atoms[atom] = meant
        elif word in _SUPERSCRIPTS:
            atoms[atom], atom = _SUPERSCRIPTS[word], f"** {atom}"
        elif word in _SPELLINGS or word in ("+", "-", "*", "/", "**"):
            atom = _SPELLINGS.get(word, word)
        elif word in ("(", ")"):
            atom, calls = word, [*calls, previous] if word == "(" else calls[:-1]
        elif word == "," and calls and calls[-1] in OF_TWO_ARGUMENTS:
            atom = word
        else:
            raise FormulaError(_unknown(word, rest, variables), *token.span())
        source += atom + " "
        places += [token.start()] + [token.end() - 1] * len(atom)
    return source, places, atoms


def _unknown(word: str, rest: str, variables: Mapping[str, str]) -> str:
    if _SYNONYMS.get(word.lower(), word.lower()) in _CALLABLE:
        return f"“{word}” needs brackets, as in {word}(x)."
    if word == ",":
        return "“,” is not allowed in a formula. Put ; between terms, and use a decimal point."
    if not re.match(rf"{_WORD}|\[", word):
        return f"“{word}” is not allowed in a formula."
    if rest.startswith("("):
        if close := difflib.get_close_matches(word.lower(), [*_CALLABLE, *_SYNONYMS], 1):
            return f"“{word}” is an unknown function. Did you mean {close[0]}?"
        return f"“{word}” is an unknown function. For a product, write {word}*(…). There are: {', '.join(_CALLABLE)}."
    names = list(variables)
    return f"“{word}” is an unknown name. There are: {', '.join(names if len(names) <= 20 else [*names[:20], '…'])}."
