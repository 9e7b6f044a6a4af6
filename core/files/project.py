"""The `.tugfit` project: a zip of one JSON file and raw arrays. docs/projects.md describes the format."""

from __future__ import annotations

import json
import math
import os
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from core.document.block_array import BlockArray
from core.document.column import SECONDS_IN, Clock, Column
from core.document.document import EXCLUDED, Document, PointState
from core.document.naming import formula_of
from core.document.settings import Fit
from core.document.source import Source
from core.document.view import View
from core.errors import Refusal
from core.files.atomic import replacing
from core.files.importing import MAX_ROWS
from core.files.migrations import migrated
from core.files.typed_json import typed, typed_fields
from core.formatting import shortened
from core.models import MODELS
from core.models.model import Model
from core.progress import checkpoint
from core.records import Record, asdict, field, field_names, replace
from core.series.layout import series_of
from core.series.split import Split
from core.text.glossary import POINT_QUANTITIES

if TYPE_CHECKING:
    from zipfile import ZipFile

SUFFIX = ".tugfit"
VERSION = 2
MAX_BYTES = 8_000_000_000
_MAX_INDEX_BYTES = 200_000_000
_MAX_INFLATION, _ALWAYS_SAFE_BYTES = 100, 100_000_000  # it may unpack to so many times its size, and so much more
_LABELS_AT_ONCE, _BLOCKS_AT_ONCE = 50_000, 16  # that are written
_INDEX = "project.json"


class Project(Record, eq=False):
    document: Document
    view: View = field(default_factory=View)

    @cached_property
    def split(self) -> Split:
        return Split(self.document)


class _ColumnEntry(Record):
    name: str
    unit: str
    header: str
    formula: str
    clock: Clock | None
    by_hand: bool = False
    imported_as: tuple[str, ...] = ()
    quantity: str = ""
    label_names: tuple[tuple[str, str], ...] = ()


class _StateEntry(Record):
    y: str
    rows: int
    edited: tuple[str, ...]


class _Index(Record):
    format: str
    version: int
    rows: int
    imported: int
    columns: tuple[_ColumnEntry, ...]
    reasons: tuple[str, ...]
    fit: Fit
    pinned: tuple[Fit, ...]
    source: Source
    view: View
    members: tuple[str, ...]  # a zip's own list has no checksum, and a lost name would silently undo edits
    states: tuple[_StateEntry, ...] = ()


def is_project(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def save_project(project: Project, path: Path) -> None:
    from zipfile import ZipFile

    document = project.document
    columns = tuple(_ColumnEntry(*(getattr(c, name) for name in field_names(_ColumnEntry))) for c in document.columns)
    with replacing(path, [document.source.path, *document.source.added]) as file, ZipFile(file, "w") as archive:
        _write_cells(archive, "status", document.status, "<u2", unless=0)
        _write_cells(archive, "weight", document.weight, unless=1)
        for number, column in enumerate(document.columns, 1):
            checkpoint(number / len(columns))
            _write_cells(archive, f"{number}/measured", column.measured)
            if column.values is not column.measured:
                _write_cells(archive, f"{number}/values", column.values)
            if column.labels is not None:
                with archive.open(f"{number}/labels", "w", force_zip64=True) as member:
                    for start in range(0, len(column.labels), _LABELS_AT_ONCE):
                        member.write(
                            json.dumps(column.labels[start : start + _LABELS_AT_ONCE].tolist()).encode() + b"\n"
                        )
        for number, state in enumerate(document.states.values(), 1):
            _write_cells(archive, f"states/{number}/status", state.status, "<u2")
            _write_cells(archive, f"states/{number}/weight", state.weight, unless=1)
            for place, cells in enumerate(state.values.values(), 1):
                _write_cells(archive, f"states/{number}/{place}", cells)
        states = tuple(_StateEntry(y, len(each.status), tuple(each.values)) for y, each in document.states.items())
        index = _Index(
            "tugfit", VERSION, len(document), document.imported, columns, document.reasons,
            document.fit, document.pinned, document.source, project.view, tuple(archive.namelist()), states,
        )  # fmt: skip
        # An item on each line, but no indent, which would take the encoder that is written in Python.
        archive.writestr(_INDEX, json.dumps(index, separators=(",\n", ": "), default=_as_json))


def _as_json(value: Any) -> object:
    checkpoint()
    if isinstance(value, Model):
        return {"kind": value.kind} | value.values
    if isinstance(value, Record):
        return asdict(value)
    return value.isoformat() if isinstance(value, datetime) else value.item()


def _read_model(entry: dict[str, Any]) -> Model:
    kind, settings = entry["kind"], {key: value for key, value in entry.items() if key != "kind"}
    if kind not in MODELS:
        raise _UnknownKey(kind)
    if unknown := settings.keys() - MODELS[kind].settings().keys():
        raise _UnknownKey(min(unknown))
    return replace(MODELS[kind], **typed_fields(type(MODELS[kind]), settings))


def _read_fit(entry: dict[str, Any]) -> Fit:
    """To leave out a setting that it does not know would silently change the result."""
    if unknown := entry.keys() - set(field_names(Fit)):
        raise _UnknownKey(min(unknown))
    return Fit(**typed_fields(Fit, entry, {Model: _read_model}))


class _UnknownKey(Exception):
    """A setting or a model that this version does not have."""


def _newer(evidence: str) -> Refusal:
    return Refusal(f"This project was saved by a newer Tugfit, {evidence}. Update Tugfit to open it.")


def _write_cells(
    archive: ZipFile, name: str, cells: BlockArray, dtype: str = "<f8", unless: float | None = None
) -> None:
    if unless is None or any((part != unless).any() for part in cells.parts):
        with archive.open(name, "w", force_zip64=True) as member:
            for start in range(0, len(cells.parts), _BLOCKS_AT_ONCE):
                checkpoint()
                joined = np.concatenate(cells.parts[start : start + _BLOCKS_AT_ONCE])
                member.write(joined.astype(dtype, copy=False).data)


def open_project(path: Path) -> Project:
    import zipfile
    import zlib

    try:
        with path.open("rb") as file:
            try:
                with zipfile.ZipFile(file) as archive:
                    return _read(archive, os.fstat(file.fileno()).st_size)
            except (
                zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, LookupError, TypeError, ValueError,
                OverflowError, AttributeError,
            ) as error:  # fmt: skip
                raise Refusal(f"“{path.name}” is damaged, or is not a Tugfit project ({error}).") from None
    except OSError as error:
        raise Refusal(f"“{path}” could not be opened: {error.strerror}.") from None
    except MemoryError:
        raise Refusal(f"There is not enough memory to open “{path.name}”.") from None


def _read(archive: ZipFile, packed: int) -> Project:
    from zipfile import ZIP_DEFLATED, ZIP_STORED

    if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in archive.infolist()):
        raise ValueError("it is compressed in an unknown way")  # other methods cannot be stopped at a size
    unpacked = sum(member.file_size for member in archive.infolist())
    if (
        unpacked > min(MAX_BYTES, _MAX_INFLATION * packed + _ALWAYS_SAFE_BYTES)
        or archive.getinfo(_INDEX).file_size > _MAX_INDEX_BYTES
    ):
        raise Refusal(f"This project unpacks to {unpacked / 1e6:,.0f} MB, far more than its size or the limit allows.")
    raw = json.loads(_unpacked(archive, _INDEX))
    if raw["format"] != "tugfit":
        raise ValueError("it is of another format")
    if raw["version"] > VERSION:
        raise _newer(f"in format {raw['version']}")
    try:
        index: _Index = typed(_Index, migrated(raw), {Fit: _read_fit})
        if not 0 <= index.imported <= index.rows <= 2 * MAX_ROWS or index.version < 1 or not index.columns:
            raise ValueError("its version or the size of its table is impossible")
        document = _document(archive, index)
        _check(document)
    except _UnknownKey as key:
        raise _newer(f"with the setting “{shortened(str(key), 40)}”") from None
    except Refusal as error:
        raise ValueError(str(error).rstrip(".")) from None
    return Project(document, _usable(index.view))


def _unpacked(archive: ZipFile, name: str) -> bytes:
    """No more than the size that it declares, whatever it would inflate to."""
    with archive.open(name) as member:
        return member.read(archive.getinfo(name).file_size + 1)


def _document(archive: ZipFile, index: _Index) -> Document:
    members = set(index.members)

    def cells(name: str, dtype: str = "<f8", absent: BlockArray | None = None, rows: int = index.rows) -> BlockArray:
        if absent is not None and name not in members:
            return absent
        checkpoint()
        values = np.frombuffer(_unpacked(archive, name), dtype)
        if len(values) != rows:
            raise ValueError(f"{name} has the wrong length")
        return BlockArray.of(values)

    def labels(name: str) -> NDArray[Any] | None:
        if name not in members:
            return None
        text = np.dtypes.StringDType(coerce=False)
        parts = [np.array(json.loads(line), text) for line in _unpacked(archive, name).splitlines()]
        joined = np.concatenate([np.empty(0, text), *parts]).astype(np.dtypes.StringDType())
        if not index.imported <= len(joined) <= index.rows:
            raise ValueError(f"{name} has the wrong length")
        return joined

    columns = []
    for number, entry in enumerate(index.columns, 1):
        measured = cells(f"{number}/measured")
        values = cells(f"{number}/values", absent=measured)
        columns.append(Column(values=values, measured=measured, labels=labels(f"{number}/labels"), **asdict(entry)))
    blank = Document.of(columns, index.fit)
    status, weight = cells("status", "<u2", blank.status), cells("weight", absent=blank.weight)
    states = {}
    for number, state in enumerate(index.states, 1):
        folder, rows = f"states/{number}", state.rows
        if not index.imported <= rows <= index.rows:
            raise ValueError(f"{folder} has the wrong length")
        states[state.y] = PointState(
            cells(f"{folder}/status", "<u2", rows=rows),
            cells(f"{folder}/weight", absent=BlockArray.filled(rows, 1.0), rows=rows),
            {name: cells(f"{folder}/{place}", rows=rows) for place, name in enumerate(state.edited, 1)},
        )
    return Document(
        tuple(columns), status, weight, index.imported, index.fit, index.pinned, index.reasons, index.source, states
    )


def _check(document: Document) -> None:
    """Whatever the rest of the program takes for granted."""
    for fit in (document.fit, *document.pinned):
        for name in (*fit.x, fit.y, *fit.outputs, *fit.own_x, *filter(None, [fit.group]), *fit.weight_columns):
            document.column(name)
        if len({len(row) for row in fit.gamma}) > 1:
            raise ValueError("its penalty matrix is ragged")
    for column in document.columns:
        if column.formula:
            formula_of(document, column)
        if len(column.imported_as) not in (0, 2):
            raise ValueError("a column's first name and unit are impossible")
        if column.clock and (column.clock.unit not in SECONDS_IN or column.clock.origin.tzinfo):
            raise ValueError("a time's unit or origin is impossible")
    if len({column.name for column in document.columns}) < len(document.columns):
        raise ValueError("two columns share a name")
    for state in (PointState(document.status, document.weight, {}), *document.states.values()):
        if state.status.array.max(initial=0) > EXCLUDED + len(document.reasons):
            raise ValueError("a row's status is unknown")
        if not np.all(state.weight.array >= 0):
            raise ValueError("a weight is impossible")
    series_of(document)
    if any(not 0 <= row < len(document) for row, _, _ in document.source.unreadable):
        raise ValueError("an unreadable cell lies outside the table")


def _usable(view: View) -> View:
    """A view that cannot be shown gives way to the usual one. It is no reason to withhold the data."""
    ranges = [limits for limits in (view.x_range, view.y_range) if limits]
    usable = (
        all(len(limits) == 2 and 0 < limits[1] - limits[0] < math.inf for limits in ranges)
        and all(math.isfinite(value) for _, value in view.held)
        and {view.size_by, view.color_by} <= {"", *POINT_QUANTITIES}
        and 0 < view.dilution < math.inf
        and view.means in ("", "SD", "SEM")
        and view.mode in ("slice", "observed", "contour")
    )
    return view if usable else View(locked=view.locked)
