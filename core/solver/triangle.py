"""Blocked QR (TSQR): reduces [√w·X | √w·y] to one small triangle, from which every solution follows.

Each stretch of rows keeps its own triangle, so an edit refactors only its stretch. XᵀX is never formed.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from core.arrays import BLOCK, Floats, Rows
from core.progress import checkpoint
from core.records import Record
from core.solver.basis import Basis, Span
from core.solver.sample import Sample
from core.stretches import over_stretches, stretch_length

_NARROW, _WIDE = 32, 100  # columns
_MOST_DOWNDATED = 0.5  # of any direction's sum of squares, which costs one bit
_SLAB_ROWS = 2048  # a few milliseconds of work
_HOLDING = 500  # columns in all the matrices of a call, up to which NumPy's QR holds the interpreter


class Triangle(Record, eq=False):
    r: Floats  # (size + 1, size + 1); the last column is that of y − offset
    totals: Floats  # the number of points, Σw and Σ ln w
    offset: float  # a typical y, taken out first so that a large y with small changes keeps its digits

    @property
    def count(self) -> int:
        return int(self.totals[0])

    @property
    def weight(self) -> float:
        return float(self.totals[1])

    @property
    def log_weight(self) -> float:
        return float(self.totals[2])

    @property
    def whole_y(self) -> Floats:
        """The last column, with the offset put back."""
        return np.asarray(self.r[:, -1] + self.offset * self.r[:, 0])

    def plus(self, basis: Basis, sample: Sample) -> Triangle:
        """The triangle of these points and some more."""
        more = [factor(basis, block, self.offset) for block in sample.used_blocks()]
        return merge([self, *more]) if more else self

    def less(self, basis: Basis, sample: Sample) -> Triangle | None:
        """Without some of its points, by downdating. None if they hold so much of a direction that it is unstable."""
        if not sample.count:
            return self
        gone = merge([factor(basis, block, self.offset) for block in sample.used_blocks()])
        sizes = np.hypot.reduce(self.r, axis=0) + np.finfo(float).tiny
        shares = np.linalg.lstsq((self.r / sizes).T, (gone.r / sizes).T)[0]
        if not np.linalg.norm(shares, 2) ** 2 < _MOST_DOWNDATED:
            return None
        left = np.linalg.cholesky(np.eye(len(shares)) - shares @ shares.T).T
        return Triangle(left @ self.r, self.totals - gone.totals, self.offset)


class Reduction(Record, eq=False):
    """A sample reduced stretch by stretch."""

    basis: Basis
    sample: Sample
    parts: tuple[Triangle, ...]

    @cached_property
    def triangle(self) -> Triangle:
        return merge(self.parts)

    def downdated(self, rows: Rows) -> Triangle | None:
        """The triangle of all other rows, if that is stable and they are too many to refactor at once."""
        return self.triangle.less(self.basis, self.sample[rows]) if len(self.sample) > BLOCK else None

    def without(self, rows: Rows) -> Triangle:
        """The triangle of all other rows. Where downdating would lose digits, their stretches are refactored."""
        rows = rows[rows < len(self.sample)]
        if less := self.downdated(rows):
            return less
        parts, length = list(self.parts), stretch_length(self.basis.breadth)
        for index in np.unique(rows // length):
            checkpoint()
            points = self.sample[index * length : (index + 1) * length]
            kept = points.w > 0
            kept[rows[rows // length == index] % length] = False
            parts[index] = factor(self.basis, points[kept], parts[index].offset)
        return merge(parts)


def reduce(basis: Basis, sample: Sample, previous: Reduction | None = None) -> Reduction:
    """Reduce a sample, keeping the triangles of those stretches of `previous` that are unchanged."""
    offset = _typical(sample)
    if previous is None or previous.basis != basis or previous.parts[0].offset != offset:
        return reduce_together(basis, [sample])[0]
    if sample is previous.sample:
        return previous
    length = stretch_length(basis.breadth)

    def part(rows: slice) -> Triangle:
        same = sample[rows].same_as(previous.sample[rows.start : rows.start + length])  # its last may be longer
        return previous.parts[rows.start // length] if same else factor(basis, sample.used_among(rows), offset)

    return Reduction(basis, sample, tuple(over_stretches(part, len(sample), basis.breadth)))


def reduce_together(basis: Basis, samples: Sequence[Sample]) -> list[Reduction]:
    """Reduce several outputs that share their inputs and weights, with one factorisation."""
    offsets = [_typical(sample) for sample in samples]
    length = stretch_length(basis.breadth + len(samples) - 1)  # each further output takes memory too

    def triangles(rows: slice) -> list[Triangle]:
        pieces = (slice(start, min(start + length, rows.stop)) for start in range(rows.start, rows.stop, length))
        factors = [_factor(basis, [sample.used_among(piece) for sample in samples], offsets) for piece in pieces]
        return [merge(own) for own in zip(*factors, strict=True)]

    parts = over_stretches(triangles, len(samples[0]), basis.breadth)
    return [Reduction(basis, s, own) for s, own in zip(samples, zip(*parts, strict=True), strict=True)]


def factor(basis: Basis, sample: Sample, offset: float) -> Triangle:
    """The triangle of a stretch of used points."""
    return _factor(basis, [sample], [offset])[0]


def merge(parts: Sequence[Triangle]) -> Triangle:
    if len(parts) == 1:
        return parts[0]
    totals = np.sum([part.totals for part in parts], axis=0)
    return Triangle(upper_triangle(np.concatenate([part.r for part in parts])), totals, parts[0].offset)


def _factor(basis: Basis, samples: Sequence[Sample], offsets: Sequence[float]) -> list[Triangle]:
    size, w = basis.size, samples[0].w
    outputs = np.array([sample.y - offset for sample, offset in zip(samples, offsets, strict=True)])
    totals = np.array([len(w), w.sum(), np.log(w).sum()] if (w != 1).any() else [len(w), len(w), 0.0])
    r = _triangle_of(basis, samples[0], outputs)
    triangles = []
    for output, offset in enumerate(offsets, size):
        own = r[: size + 1, : size + 1].copy()
        own[:size, size], own[size, size] = r[:size, output], np.hypot.reduce(r[size:, output])
        triangles.append(Triangle(own, totals, offset))
    return triangles


def _triangle_of(basis: Basis, points: Sample, outputs: Floats) -> Floats:
    """Of [√w·X | √w·outputs], by way of the basis's row space if the points lie in one."""
    space, x, w = basis.row_space, points.x, points.w
    if not space or len(w) <= (count := space.inside.shape[1]) or not all(map(Span.holds, basis.spans, x)):
        return upper_triangle(basis.weighted_rows(x, outputs, w))
    small = upper_triangle(np.hstack([basis.design_along(x, space.inside), outputs.T]) * np.sqrt(w)[:, None])
    r = np.zeros((basis.size + len(outputs),) * 2)
    r[: len(small), : basis.size], r[: len(small), basis.size :] = small[:, :count] @ space.inside.T, small[:, count:]
    return r


def upper_triangle(matrix: Floats) -> Floats:
    """The square R of a QR. Large matrices go in slabs, to let other threads run."""
    width = matrix.shape[1]
    if len(matrix) >= BLOCK and width <= _WIDE:
        count = _HOLDING // width + 1
        even = len(matrix) - len(matrix) % count
        triangles = np.linalg.qr(matrix[:even].reshape(count, -1, width), mode="r")
        matrix = np.vstack([np.reshape(triangles, (-1, width)), matrix[even:]])
    slab = max(BLOCK if width <= _NARROW else _SLAB_ROWS if width <= _WIDE else _SLAB_ROWS // 2, width)
    r = np.asarray(np.linalg.qr(matrix[: width + slab], mode="r"))  # as tall as each later stack
    for start in range(width + slab, len(matrix), slab):
        checkpoint()
        r = np.asarray(np.linalg.qr(np.hstack([r.T, matrix[start : start + slab].T]).T, mode="r"))
    return r if len(r) == width else np.vstack([r, np.zeros((width - len(r), width))])


def _typical(sample: Sample) -> float:
    """The median of some hundred y, which an edit seldom changes."""
    spaced = sample[:: max(1, 2 ** (len(sample).bit_length() - 8))].used()
    y = np.sort(spaced.y if len(spaced) else sample.used().y)
    return float(y[len(y) // 2])
