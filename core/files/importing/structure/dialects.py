"""How a text's lines divide into cells. Unusual lines are rewritten with tabs, so that one reader serves for all."""

import re
from collections import Counter
from collections.abc import Callable
from functools import partial

from core.document.source import ReadOptions, Span
from core.files.importing.cells.rows import RowSplitter
from core.files.importing.cells.splitting import SEPARATORS, is_value, mostly, split, tab_joined
from core.files.importing.cells.timestamps import is_timestamp
from core.files.importing.sources.text import Text, TextSheet
from core.files.importing.structure.layout import COMMENT, Layout
from core.files.importing.structure.logs import log_cells, log_names
from core.files.importing.structure.separators import choose_separator
from core.files.importing.structure.shapes import LineShapes, line_shapes
from core.records import Record, replace

Splitter = Callable[[str], list[str]]

_STAMP_THEN_SPACE = re.compile(r"\[?([^,;\t]*\d:\d\d(?:\.\d+)?(?: ?[AP]M|Z|[-+]\d\d:?\d\d)?)[\]:>]? +(?=[-+.\d])")
_NUMBER = r"[-+−]?\.?\d[^\s,;()±]*"
_DECIMAL = r"[-+]?\d+\.\d+(?:[eE][-+]?\d+)?"
# Control characters, which no table holds, mark where a cell divides.
_SECOND, _SIGMA = "\x01", "\x02"
# Each pattern comes after signs of which it needs one, since looking for those is far quicker.
_PAIRS = (
    ("(", rf"\(({_NUMBER})[,;] ?({_NUMBER})\)", _SECOND),  # (-3dB,45°)
    ("\t", rf"(?<=\t)({_DECIMAL}),({_DECIMAL})(?=\t|$)", _SECOND),  # the real and imaginary parts, between tabs
    ("±/", r"(?<=\d)() ?(?:±|\+/-) ?()(?=\d)", _SIGMA),  # 5.2 ± 0.1
)


class Dialect(Record):
    layout: Layout
    shapes: LineShapes
    separator: str  # the name of the file's own
    log_names: tuple[str, ...] | None = None


def find_dialect(sheet: TextSheet, options: ReadOptions) -> Dialect:
    text = Text(sheet.stream)
    shapes = line_shapes(text, options.skip or 0)
    name = separator_of(sheet, text, shapes, options)
    separator, sample = SEPARATORS[name], shapes.sample
    steps: list[Splitter] = []
    if options.fields:
        steps.append(partial(_cropped, cells_of=line_splitter(sample, separator), fields=options.fields))
        separator, sample = "\t", [tab_joined(steps[0](line)) for line in sample]
    if names := log_names(sample) if separator == "\t" else None:
        steps.append(partial(log_cells, names=names))
    elif separator != " " and _has_stamps(sample, separator):
        steps.append(partial(_stamp_and_cells, separator=separator))
    elif pairs := _paired_places(sample, separator):
        steps.append(partial(_paired_cells, separator=separator, places=pairs))

    def rewritten(line: str) -> str:
        for step in steps if line.strip() else ():
            line = tab_joined(step(line))
        return line

    if steps:
        text = Text(sheet.stream, lambda chunk: "\n".join(map(rewritten, chunk.split("\n"))))
        shapes, separator = line_shapes(text, options.skip or 0), "\t"
    return Dialect(Layout.of(text, shapes, separator), shapes, name, names)


def separator_of(sheet: TextSheet, text: Text, shapes: LineShapes, options: ReadOptions) -> str:
    if sheet.name or sheet.derived or (not options.separator and log_names(shapes.sample)):
        return "tab"
    stamped = (name for name in ("semicolon", "comma") if _has_stamps(shapes.sample, SEPARATORS[name]))
    sample = [re.sub(f"[{_SECOND}{_SIGMA}][^\\s,;|]*", "", _marked(line)) for line in shapes.sample]
    return (
        options.separator
        or next(stamped, "")
        or choose_separator(text, replace(shapes, sample=sample), options.decimal)
    )


def line_splitter(sample: list[str], separator: str) -> Splitter:
    """For any line of the file. Between spaces, a short row's cells are placed under those of a typical row."""
    if separator != " ":
        return partial(split, separator=separator)
    rows = {line: len(cells) for line in sample if any(map(is_value, cells := split(line, " ")))}
    width = max(Counter(rows.values()).most_common(1), default=(1, 0))[0]
    splitter = RowSplitter(" ", width, next((line for line in rows if rows[line] == width), ""))

    def cells_of(line: str) -> list[str]:
        marker = COMMENT.match(line)
        cells = splitter.cells(line[marker.end() :] if marker else line)
        if len(cells) != width:  # a unit in brackets belongs to the name before it
            cells = re.sub(r"\t(?=[(\[]\D)", " ", "\t".join(cells)).split("\t")
        return [f"{marker[0].strip()} {''.join(cells[:1])}", *cells[1:]] if marker else cells

    return cells_of


def _cropped(line: str, cells_of: Splitter, fields: Span) -> list[str]:
    """A comment stays a comment."""
    cells = cells_of(line)[fields[0] - 1 : fields[1]]
    return [f"# {cells[0]}", *cells[1:]] if cells and fields[0] > 1 and COMMENT.match(line) else cells


def _has_stamps(sample: list[str], separator: str) -> bool:
    """Whether most lines are a timestamp, a space, and then values that only this separator divides."""
    unread = [line for line in sample if not is_timestamp(line.partition(separator)[0])]
    rests = [line[m.end() :] for line in unread if (m := _STAMP_THEN_SPACE.match(line)) and is_timestamp(m[1])]
    divided = [rest for rest in rests if separator in rest and is_value(split(rest, separator)[0])]
    return mostly(sum(separator == "\t" or not is_value(rest.split()[0]) for rest in divided), sample)


def _stamp_and_cells(line: str, separator: str) -> list[str]:
    if stamp := _STAMP_THEN_SPACE.match(line):
        return [stamp[1], *split(line[stamp.end() :], separator)]
    first, *others = split(line, separator)
    return [*first.rsplit(" ", 1), *others] if others else [first]  # a header divides as the rows do


def _marked(line: str) -> str:
    """The line with a mark between the numbers of each pair. (1,5) is one number, as accountants write it."""
    for signs, pair, mark in _PAIRS:
        if any(sign in line for sign in signs):
            line = re.sub(pair, partial(_joined, mark=mark), line)
    return line


def _joined(pair: re.Match[str], mark: str) -> str:
    return pair[0] if is_value(pair[0]) else pair[1] + mark + pair[2]


def _paired_places(sample: list[str], separator: str) -> dict[int, str]:
    """The places at which most lines have two numbers in a cell, each with its kind of mark."""
    marked = (text for line in sample if (text := _marked(line)) != line)
    cells = ((place, cell) for line in marked for place, cell in enumerate(split(line, separator)))
    counts = Counter((place, mark) for place, cell in cells for mark in (_SECOND, _SIGMA) if mark in cell)
    return dict(key for key, count in counts.items() if mostly(count, sample))


def _paired_cells(line: str, separator: str, places: dict[int, str]) -> list[str]:
    cells = []
    for place, cell in enumerate(split(_marked(line), separator)):
        if place not in places:
            cells.append(cell.replace(_SECOND, ",").replace(_SIGMA, "±"))
        elif places[place] in cell or is_value(cell) or not cell:
            cells += cell.partition(places[place])[::2]
        else:  # a heading
            cells += [cell, f"σ {cell}" if places[place] == _SIGMA else cell]
    return cells
