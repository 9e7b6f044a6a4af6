"""What a workbook's XML says beyond the values, and whether the workbook will fit in memory."""

import io
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, BinaryIO

from core.errors import Refusal
from core.files.importing.limits import MAX_INFLATION, MAX_SHEET_CELLS, MAX_UNPACKED_BYTES, within
from core.progress import checkpoint
from core.records import MutableRecord, field

if TYPE_CHECKING:
    from zipfile import ZipFile

Merge = tuple[tuple[int, int], tuple[int, int]]  # the first and last cell, as row and column from 0

_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_ALWAYS_SAFE_BYTES = 20_000_000  # unpacked, however well they packed
_CHUNK_BYTES = 1 << 18
_CHEAP_AREA = 1_000_000  # cells, which the reader sets aside 32 MB for
_STRAY_GAP = 1000  # empty rows or columns before a stray cell
_MAX_STRAYS = 10  # rows or columns: more are a table of their own
_CELL = re.compile(rb'c r="([A-Z]{1,7})(\d{1,10})"[^<>/]*>')
_HIDDEN_ROW = re.compile(rb'row r="(\d+)"[^<>]* hidden="(?:1|true)"')
_UNEVALUATED = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
_EMPTY_RESULT = re.compile(rb't="str"><f[^<]*' + _UNEVALUATED.pattern)  # as of =IF(A1, A1, "")
# The reader drops the sign of a time formatted h:mm, but not of one formatted [h]:mm, which is format 46.
_TIME_FORMATS = {rb'(<xf [^<>]*numFmtId=)"2[01]"': rb'\1"46"', rb'(formatCode=")(hh?)(?=:[ms:.0]+[";])': rb"\1[\2]"}


class Markup(MutableRecord):
    hidden: list[range] = field(default_factory=list)  # rows, from 0
    merges: list[Merge] | None = None  # None where the reader finds them
    unevaluated: int = 0  # formulas with no stored value
    strays: list[str] = field(default_factory=list)  # the numbers of rows and letters of columns that were removed


def is_spreadsheet(stream: BinaryIO) -> bool:
    return _magic_number(stream) in (_ZIP, _COMPOUND_FILE)


def _magic_number(stream: BinaryIO) -> bytes:
    stream.seek(0)
    start = stream.read(4)
    stream.seek(0)
    return start


def inspect_archive(stream: BinaryIO) -> tuple[BinaryIO, dict[str, Markup]]:
    """The workbook, repaired where the reader would go wrong, and each sheet's markup by name."""
    from zipfile import ZipFile

    within(MAX_UNPACKED_BYTES, stream.seek(0, io.SEEK_END), "bytes in a workbook")
    if _magic_number(stream) != _ZIP:
        return stream, {}
    with ZipFile(stream) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        within(MAX_UNPACKED_BYTES, unpacked, "bytes in an unpacked workbook")
        if unpacked > max(_ALWAYS_SAFE_BYTES, MAX_INFLATION * sum(each.compress_size for each in archive.infolist())):
            raise Refusal(f"The archive is too large: it inflates to more than {MAX_INFLATION} times its size.")
        # Reading each part to its end also proves that it is no larger than it claims.
        parts = [part for part in archive.namelist() if part.endswith((".xml", ".rels", ".bin"))]
        markup = {part: _xlsx_markup(_chunks(archive, part)) for part in parts if part != "content.xml"}
        if "content.xml" in parts:
            return stream, _ods_markup(_chunks(archive, "content.xml"))
        by_name = {name: markup[part] for name, part in _sheet_parts(archive).items() if part in markup}
        repairs = {part: _without(archive.read(part), each.strays) for part, each in markup.items() if each.strays}
        if "xl/styles.xml" in parts:
            styles = original = archive.read("xl/styles.xml")
            for pattern, elapsed in _TIME_FORMATS.items():
                styles = re.sub(pattern, elapsed, styles)
            repairs |= {"xl/styles.xml": styles} if styles != original else {}
        if repairs:
            with ZipFile(stream := io.BytesIO(), "w") as copy:
                for part in dict.fromkeys(parts):
                    copy.writestr(part, repairs.get(part) or archive.read(part))
    return stream, by_name


def _chunks(archive: "ZipFile", part: str) -> Iterator[bytes]:
    with archive.open(part) as member:
        while chunk := member.read(_CHUNK_BYTES):
            checkpoint(member.tell() / archive.getinfo(part).file_size)
            yield chunk


def _sheet_parts(archive: "ZipFile") -> dict[str, str]:
    from xml.etree.ElementTree import fromstring

    if "xl/workbook.xml" not in archive.namelist():
        return {}
    links = {link.get("Id"): link.get("Target", "") for link in fromstring(archive.read("xl/_rels/workbook.xml.rels"))}
    sheets = (sheet.attrib for sheet in fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"))
    targets = {sheet["name"]: links.get(sheet[key], "") for sheet in sheets for key in sheet if key.endswith("}id")}
    return {name: target[1:] if target.startswith("/") else f"xl/{target}" for name, target in targets.items()}


def _xlsx_markup(chunks: Iterator[bytes]) -> Markup:
    markup, rest = Markup(), b""
    letters: set[bytes] = set()
    numbers: set[bytes] = set()
    for chunk in chunks:
        whole, end, rest = (rest[-_CHUNK_BYTES:] + chunk).rpartition(b"c>")  # so that no cell is cut in two
        whole += end
        if cells := _CELL.findall(whole):
            letters.update(letter for letter, _ in cells)
            numbers.update(number for _, number in cells)
        markup.hidden += [range(int(row) - 1, int(row)) for row in _HIDDEN_ROW.findall(whole)]
        markup.unevaluated += len(_UNEVALUATED.findall(whole)) - len(_EMPTY_RESULT.findall(whole))
    columns, rows = {_column_number(each): each for each in letters}, {int(each): each for each in numbers}
    width, height = max(columns, default=0), max(rows, default=0)
    if width * height > _CHEAP_AREA:
        width, height = _last_before_strays(sorted(columns)), _last_before_strays(sorted(rows))
        markup.strays = [name.decode() for number, name in columns.items() if number > width]
        markup.strays += [str(number) for number in rows if number > height]
    # The reader sets memory aside for empty cells too, and ends the process if there is none.
    within(MAX_SHEET_CELLS, width * height, "cells in a sheet")
    return markup


def _last_before_strays(used: list[int]) -> int:
    return next((last for last, later in pairwise(used[-_MAX_STRAYS - 1 :]) if later - last > _STRAY_GAP), used[-1])


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * int(26**place) for place, letter in enumerate(letters[::-1]))


def _without(sheet: bytes, strays: list[str]) -> bytes:
    places = "|".join(f"[A-Z]+{stray}" if stray.isdigit() else rf"{stray}\d+" for stray in strays)
    return re.sub(rf'(?s)<(\w+:|)c r="(?:{places})"[^<>/]*>.*?</\1c>'.encode(), b"", sheet)


def _ods_markup(chunks: Iterator[bytes]) -> dict[str, Markup]:
    """The sheets are all read at once, so their areas add up. A row or a cell can stand for many."""
    from xml.parsers.expat import ParserCreate

    sheets: dict[str, Markup] = {}
    markup, merges = Markup(), list[Merge]()
    earlier = row = column = rows = columns = 0

    def enter(tag: str, attributes: dict[str, str]) -> None:
        nonlocal markup, merges, earlier, row, column, rows, columns

        def count(what: str) -> int:
            return int(attributes.get(f"table:number-{what}", 1))

        if tag == "table:table":
            markup = sheets[attributes.get("table:name", "")] = Markup(merges=(merges := []))
            earlier += rows * columns
            row = rows = columns = 0
        elif tag == "table:table-row":
            row, column = row + count("rows-repeated"), 0
            if attributes.get("table:visibility", "visible") != "visible":
                markup.hidden.append(range(row - count("rows-repeated"), row))
        elif tag.endswith("table-cell"):
            column += count("columns-repeated")
            if any(name.startswith("office:") or name == "table:formula" for name in attributes):
                rows, columns = row, max(columns, column)
                markup.unevaluated += "table:formula" in attributes and "office:value-type" not in attributes
                if (spans := (count("rows-spanned"), count("columns-spanned"))) != (1, 1):
                    merges.append(((row - 1, column - 1), (row + spans[0] - 2, column + spans[1] - 2)))

    parser = ParserCreate()
    parser.StartElementHandler = enter
    for chunk in chunks:
        parser.Parse(chunk)
    within(MAX_SHEET_CELLS, earlier + rows * columns, "cells in a sheet")
    return sheets
