"""Text of any length as numbered lines, of which only a chunk or two is in memory at a time."""

import io
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import compress
from typing import BinaryIO, cast

import numpy as np

from core.arrays import Mask
from core.errors import Refusal
from core.files.importing.limits import MAX_BYTES, MAX_LINE, within
from core.files.importing.table import Note
from core.progress import checkpoint
from core.records import Record

CHUNK = 1 << 17  # characters: a few milliseconds of work
# Left to choose among all encodings, chardet misreads °C and µm. Without ASCII, it loads all its models for any file.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_SUPERSETS = {"ascii": "utf-8"}  # the rest of the file may have more than the sample
_ENCODING_SAMPLE = 200_000  # bytes: as many as chardet examines
_SCANNED = 0.5  # the share of the progress that the first pass stands for
_MAX_CELL_LINES = 20  # line breaks in one quoted cell

_QUOTED = re.compile(r'(?<![^,;\t|\n])"(?:[^"]|"")*+"(?=[,;\t|\n])')
_ALL_BUT_QUOTES_AND_BREAKS = bytes(set(range(256)) - set(b'"\n'))
_INVISIBLE = "\0\x1a\f\ufeff\u200b\u200e\u200f"  # padding, end-of-file and page marks, direction marks


class TextSheet(Record):
    """A text file, or a workbook's sheet as tab-separated text."""

    stream: io.TextIOWrapper
    name: str = ""
    hidden: tuple[range, ...] = ()  # lines
    notes: tuple[Note, ...] = ()
    derived: str = ""  # where it is another table, rearranged: what each of its lines was there

    @property
    def line(self) -> str:
        """What users call one of its lines."""
        return self.derived or ("row" if self.name else "line")


class Book(Record):
    names: tuple[str, ...]  # of a workbook's sheets
    order: tuple[str, ...]  # in which to search them for a table
    sheet: Callable[[str], TextSheet]

    def named(self, wanted: str | None) -> str:
        """By name or by number. Text has only one sheet, whatever is asked for."""
        if wanted is None or not self.names:
            return self.order[0]
        numbered = {str(number): name for number, name in enumerate(self.names, 1)}
        known = numbered | {name.casefold().strip(): name for name in self.names}
        if (key := wanted.casefold().strip()) not in known:
            raise Refusal(f"There is no sheet “{wanted}”. The sheets are: {', '.join(self.names)}.")
        return known[key]


def decoded(stream: BinaryIO) -> io.TextIOWrapper:
    import chardet

    encoding = chardet.detect(stream.read(_ENCODING_SAMPLE), include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise Refusal(
            "This is neither text nor a spreadsheet, or it is full of control characters. Export it as CSV or xlsx."
        )
    stream.seek(0)
    return io.TextIOWrapper(stream, _SUPERSETS.get(encoding, encoding), errors="replace")


def streamed(text: str) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(text.encode(errors="replace")), "utf-8")


class Text:
    """`scan` goes through the text once. After that, any line can be had by its number, from 0."""

    def __init__(self, stream: io.TextIOWrapper, rewrite: Callable[[str], str] = str) -> None:
        self._stream = stream
        self._rewrite = rewrite  # of a chunk, line for line
        self._bytes = cast(BinaryIO, stream.buffer)
        self._size = self._bytes.seek(0, io.SEEK_END)
        within(MAX_BYTES, self._size, "bytes")
        self._places: list[int] = []
        self._starts = [0]  # the number of each chunk's first line, and the count of lines
        self._recent: dict[int, list[str]] = {}

    def scan(self) -> Iterator[str]:
        """Chunks of whole lines, each of which ends in a line feed."""
        self._stream.seek(0)
        while True:
            place = self._stream.tell()
            if not (chunk := self._next_chunk()):
                return
            self._places.append(place)
            self._starts.append(self._starts[-1] + _count_lines(chunk))
            checkpoint(min(1, self._bytes.tell() / self._size) * _SCANNED)
            yield chunk

    def __getitem__(self, number: int) -> str:
        index = bisect_right(self._starts, number) - 1
        return self._lines(index)[number - self._starts[index]]

    def chunks_with(self, start: int, wanted: Mask) -> Iterator[tuple[int, Mask]]:
        """Each chunk that has wanted lines, counted from line `start`: its number, and which of its lines they are."""
        stop = start + len(wanted)
        for index in range(bisect_right(self._starts, start) - 1, bisect_right(self._starts, stop - 1)):
            first, end = self._starts[index : index + 2]
            checkpoint(_SCANNED + (1 - _SCANNED) * max(0, first - start) / len(wanted))
            kept = np.zeros(end - first, np.bool_)
            kept[max(0, start - first) : stop - first] = wanted[max(0, first - start) : end - start]
            if kept.any():
                yield index, kept

    def chosen(self, index: int, kept: Mask) -> str:
        """Some lines of a chunk, each of which ends in a line feed."""
        return self._chunk(index) if kept.all() else "\n".join(compress(self._lines(index), kept.tolist())) + "\n"

    def _lines(self, index: int) -> list[str]:
        if index not in self._recent:
            self._recent = dict(list(self._recent.items())[-2:]) | {index: self._chunk(index).split("\n")[:-1]}
        return self._recent[index]

    def _chunk(self, index: int) -> str:
        self._stream.seek(self._places[index])
        chunk = self._next_chunk()
        added = _count_lines(chunk) - (self._starts[index + 1] - self._starts[index])  # as by a logger
        if added < 0:
            raise Refusal("The file changed while it was being read. Open it again.")
        return chunk.rsplit("\n", added + 1)[0] + "\n" if added else chunk

    def _next_chunk(self) -> str:
        if not (chunk := self._stream.read(CHUNK)):
            return ""
        rest = self._stream.readline(MAX_LINE + 1)
        within(MAX_LINE, len(rest), "characters in a line")
        chunk += rest
        quoted = '"' in chunk
        for _ in range(_MAX_CELL_LINES if quoted else 0):
            if chunk.count('"') % 2 == 0:
                break
            chunk += self._stream.readline(MAX_LINE)
        for mark in _INVISIBLE:
            chunk = chunk.replace(mark, "") if mark in chunk else chunk  # searching is far quicker than replacing
        if not chunk.endswith("\n"):
            chunk += "\n"
        return self._rewrite(_unwrapped(chunk) if quoted else chunk)


def _count_lines(chunk: str) -> int:
    return int(np.count_nonzero(np.frombuffer(chunk.encode(), np.uint8) == ord("\n")))  # thrice as fast as `count`


def _unwrapped(chunk: str) -> str:
    """Put each record on one line, though its quoted cells hold line breaks. Blank lines keep the numbering."""
    if b'"' not in chunk.encode().translate(None, _ALL_BUT_QUOTES_AND_BREAKS).replace(b'""', b""):
        return chunk

    def marked(cell: re.Match[str]) -> str:
        # Two stray quotes, such as ditto marks, must not swallow the rows between them.
        wraps = cell[0].count("\n") <= _MAX_CELL_LINES and not re.match(r'"\n[-+.\d]', cell[0])
        return cell[0].replace("\n", "\0") if wraps else cell[0]

    lines = _QUOTED.sub(marked, chunk).split("\n")
    return "\n".join(line.replace("\0", " ") + "\n" * line.count("\0") for line in lines)
