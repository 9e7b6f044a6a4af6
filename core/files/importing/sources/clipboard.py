"""Excel's “XML Spreadsheet” on the clipboard. It holds the full values, where the plain text has them as displayed."""

from datetime import datetime
from xml.etree import ElementTree

from core.files.importing.limits import MAX_SHEET_CELLS, within
from core.files.importing.sources.archives import Merge
from core.files.importing.sources.workbooks import lines_of

_SS = "{urn:schemas-microsoft-com:office:spreadsheet}"
_TIMES_ONLY = datetime(1900, 1, 1)  # a time without a date is written on the day before


def spreadsheet_text(xml: bytes) -> str:
    """The cells as tab-separated text, or nothing if the XML cannot be read."""
    rows: list[list[object]] = []
    merges: list[Merge] = []
    try:
        for element in ElementTree.fromstring(xml.rstrip(b"\0")).iterfind(f"{_SS}Worksheet/{_SS}Table/{_SS}Row"):
            number, row = int(element.get(f"{_SS}Index", len(rows) + 1)) - 1, list[object]()
            for cell in element.iterfind(f"{_SS}Cell"):
                place = int(cell.get(f"{_SS}Index", len(row) + 1)) - 1
                across, down = (int(cell.get(f"{_SS}Merge{way}", 0)) for way in ("Across", "Down"))
                within(MAX_SHEET_CELLS, (number + 1) * (place + across + 1), "cells in a sheet")
                row += [*[""] * (place - len(row)), _value(cell.find(f"{_SS}Data")), *[""] * across]
                if across or down:
                    merges.append(((number, place), (number + down, place + across)))
            within(MAX_SHEET_CELLS, number, "cells in a sheet")
            rows += [*([] for _ in range(number - len(rows))), row]
    except (ElementTree.ParseError, ValueError):
        return ""
    width = max(map(len, rows), default=0)
    within(MAX_SHEET_CELLS, len(rows) * width, "cells in a sheet")
    return "".join(lines_of(([*row, *[""] * (width - len(row))] for row in rows), merges))


def _value(data: ElementTree.Element | None) -> object:
    if data is None:
        return ""
    text, kind = "".join(data.itertext()), data.get(f"{_SS}Type")
    if kind == "DateTime":
        moment = datetime.fromisoformat(text)
        return moment.time() if moment < _TIMES_ONLY else moment if any(moment.timetuple()[3:6]) else moment.date()
    return float(text) if kind == "Number" else text
