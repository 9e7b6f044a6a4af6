"""The `.tugfit` project: a zip of one JSON file and raw arrays. docs/projects.md describes the format."""

from __future__ import annotations

import json
import types
import typing
from dataclasses import asdict, dataclass, field, fields, is_dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from core.document.cells import Cells
from core.document.column import SECONDS_IN, Clock, Column
from core.document.document import EXCLUDED, Document, Source
from core.document.naming import formula_of
from core.document.settings import Fit
from core.document.view import View
from core.errors import Refusal
from core.files.atomic import replacing
from core.files.importing import MAX_ROWS
from core.progress import checkpoint

if TYPE_CHECKING:
    from zipfile import ZipFile

SUFFIX = ".tugfit"
VERSION = 1
MAX_BYTES = 8_000_000_000
_MAX_INDEX_BYTES = 200_000_000
_INDEX = "project.json"


@dataclass(frozen=True, eq=False)
class Project:
    document: Document
    view: View = field(default_factory=View)


@dataclass(frozen=True)
class _ColumnEntry:
    name: str
    unit: str
    header: str
    formula: str
    clock: Clock | None


@dataclass(frozen=True)
class _Index:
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


def is_project(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def save_project(project: Project, path: Path) -> None:
    from zipfile import ZipFile

    document = project.document
    columns = tuple(_ColumnEntry(c.name, c.unit, c.header, c.formula, c.clock) for c in document.columns)
    index = _Index(
        "tugfit", VERSION, len(document), document.imported, columns,
        document.reasons, document.fit, document.pinned, document.source, project.view,
    )  # fmt: skip
    with replacing(path, [document.source.path]) as file, ZipFile(file, "w") as archive:
        archive.writestr(_INDEX, json.dumps(asdict(index), indent=1, default=datetime.isoformat))
        _write_cells(archive, "status", document.status, unless=0)
        _write_cells(archive, "weight", document.weight, unless=1)
        for number, column in enumerate(document.columns, 1):
            checkpoint(number / len(columns))
            _write_cells(archive, f"{number}/measured", column.measured)
            if column.values is not column.measured:
                _write_cells(archive, f"{number}/values", column.values)
            if column.labels is not None:
                with archive.open(f"{number}/labels", "w", force_zip64=True) as member:
                    for start in range(0, len(column.labels), 50_000):
                        member.write(json.dumps(column.labels[start : start + 50_000].tolist()).encode() + b"\n")


def _write_cells(archive: ZipFile, name: str, cells: Cells, unless: float | None = None) -> None:
    if unless is None or any((part != unless).any() for part in cells.parts):
        with archive.open(name, "w", force_zip64=True) as member:
            for start in range(0, len(cells.parts), 64):
                checkpoint()
                joined = np.concatenate(cells.parts[start : start + 64])
                member.write(joined.astype(joined.dtype.newbyteorder("<"), copy=False).data)


def open_project(path: Path) -> Project:
    import zipfile
    import zlib

    try:
        with path.open("rb") as file:
            try:
                with zipfile.ZipFile(file) as archive:
                    return _read(archive)
            except (
                zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, LookupError, TypeError, ValueError
            ) as error:  # fmt: skip
                raise Refusal(f"“{path.name}” is damaged, or is not a Tugfit project ({error}).") from None
    except OSError as error:
        raise Refusal(f"“{path}” could not be opened: {error.strerror}.") from None


def _read(archive: ZipFile) -> Project:
    unpacked, packed = (sum(getattr(m, size) for m in archive.infolist()) for size in ("file_size", "compress_size"))
    if unpacked > min(MAX_BYTES, 100 * packed + 10**8) or archive.getinfo(_INDEX).file_size > _MAX_INDEX_BYTES:
        raise Refusal(f"This project unpacks to {unpacked / 1e9:.1f} GB, far more than its size or the limit allows.")
    raw = json.loads(archive.read(_INDEX))
    if raw["format"] != "tugfit":
        raise ValueError("it is of another format")
    if raw["version"] > VERSION:
        raise Refusal(
            f"This project was saved by a newer Tugfit, in format {raw['version']}. Update Tugfit to open it."
        )
    try:
        index: _Index = _typed(_Index, raw)
        if not 0 <= index.imported <= index.rows <= 2 * MAX_ROWS:
            raise ValueError("its number of rows is impossible")
        document = _document(archive, index)
        _check(document, index.view)
    except Refusal as error:
        raise ValueError(str(error).rstrip(".")) from None
    return Project(document, index.view)


def _document(archive: ZipFile, index: _Index) -> Document:
    members = set(archive.namelist())

    def cells(name: str, dtype: str = "<f8", absent: Cells | None = None) -> Cells:
        if absent is not None and name not in members:
            return absent
        checkpoint()
        values = np.frombuffer(archive.read(name), dtype)
        if len(values) != index.rows:
            raise ValueError(f"{name} has the wrong length")
        return Cells.of(values)

    def labels(name: str) -> NDArray[Any] | None:
        if name not in members:
            return None
        with archive.open(name) as member:
            parts = [np.array(json.loads(line), np.dtypes.StringDType()) for line in member]
        return np.concatenate(parts) if parts else None

    columns = []
    for number, entry in enumerate(index.columns, 1):
        measured = cells(f"{number}/measured")
        values = cells(f"{number}/values", absent=measured)
        columns.append(Column(values=values, measured=measured, labels=labels(f"{number}/labels"), **vars(entry)))
    blank = Document.of(columns, index.fit)
    status, weight = cells("status", "<u2", blank.status), cells("weight", absent=blank.weight)
    return Document(
        tuple(columns), status, weight, index.imported, index.fit, index.pinned, index.reasons, index.source
    )


def _check(document: Document, view: View) -> None:
    """Whatever the rest of the program takes for granted."""
    for fit in (document.fit, *document.pinned):
        for name in (*fit.x, fit.y, *fit.outputs, *[fit.weight_column] * (fit.weighting in ("weight", "sigma"))):
            document.column(name)
        if len({len(row) for row in fit.gamma}) > 1:
            raise ValueError("its penalty matrix is ragged")
    for column in document.columns:
        if column.formula:
            formula_of(document, column)
        if column.clock and column.clock.unit not in SECONDS_IN:
            raise ValueError("a time unit is unknown")
    if len({column.name for column in document.columns}) < len(document.columns):
        raise ValueError("two columns share a name")
    if document.status.array.max(initial=0) > EXCLUDED + len(document.reasons):
        raise ValueError("a row's status is unknown")
    if not np.all((document.weight.array >= 0) & np.isfinite(document.weight.array)):
        raise ValueError("a weight is impossible")
    if any(limits and (len(limits) != 2 or not limits[0] < limits[1]) for limits in (view.x_range, view.y_range)):
        raise ValueError("its view is impossible")


def _typed(kind: Any, value: Any) -> Any:
    """A JSON value as the annotated type. Raises TypeError if it is anything else."""
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if is_dataclass(kind) and isinstance(kind, type):
        hints = typing.get_type_hints(kind)
        return kind(**{f.name: _typed(hints[f.name], value[f.name]) for f in fields(kind) if f.name in value})
    if origin in (types.UnionType, typing.Union):
        for option in arguments:
            try:
                return _typed(option, value)
            except TypeError:
                continue
    elif origin is tuple and isinstance(value, list):
        kinds = [arguments[0]] * len(value) if arguments[-1] is Ellipsis else arguments
        return tuple(_typed(*pair) for pair in zip(kinds, value, strict=True))
    elif kind is datetime:
        return datetime.fromisoformat(value)
    elif type(value) is kind or (origin is typing.Literal and value in arguments):
        return value
    elif kind is float and type(value) is int:
        return float(value)
    raise TypeError(f"{str(value)[:40]} is out of place")
