"""The exact least-squares break between two straight lines that meet (Hudson 1966).

For each way to split the points, the best break is where the two sides' own lines cross, if that is in the gap, and
otherwise at an end of the gap.
"""

from __future__ import annotations

import math

import numpy as np

from core.arrays import Floats, blocks
from core.solver.sample import Sample


@np.errstate(all="ignore")
def best_break(sample: Sample) -> float | None:
    """None if there are fewer than four different x."""
    used = sample.used()
    order = np.argsort(used.x[0], kind="stable")
    (low, high), (bottom, top) = used.ranges[0], used.y_range
    span, height, heaviest = high - low, top - bottom or 1.0, used.w.max()

    def moments(block: slice, origin: float) -> Floats:
        """x is measured from the side's own end, so that a short side keeps its digits."""
        part = used[order[block]]
        u, v, w = (part.x[0] - origin) / span, (part.y - bottom) / height - 0.5, part.w / heaviest
        return np.array([w, w * u, w * u * u, w * v, w * u * v])

    totals = np.array([moments(block, high).sum(axis=1) for block in blocks(len(used))])
    later = np.cumsum(np.vstack([totals, np.zeros(5)])[::-1], axis=0)[::-1]
    earlier, most, best = np.zeros((5, 1)), -math.inf, None
    for index, block in enumerate(blocks(len(used))):
        left = earlier + np.cumsum(moments(block, low), axis=1)
        beyond = np.hstack([moments(block, high)[:, 1:], later[index + 1][:, None]])
        right, earlier = np.cumsum(beyond[:, ::-1], axis=1)[:, ::-1], left[:, -1:]
        x = used.x[0][order[block.start : block.stop + 1]]
        splits = np.flatnonzero((x[:-1] < x[1:]) & (x[:-1] > low) & (x[1:] < high))
        if not len(splits):
            continue
        ends = np.array([x[splits], x[splits + 1]])
        first = _line(left[:, splits], (ends - low) / span)
        second = _line(right[:, splits], (ends - high) / span)
        gaps = first[1] - second[1]
        crosses = gaps[0] * gaps[1] < 0
        places = np.where(crosses, ends[0] + (ends[1] - ends[0]) * gaps[0] / (gaps[0] - gaps[1]), ends)
        gains = np.nan_to_num(first[0] + second[0] - np.where(crosses, 0, gaps**2 / (first[2] + second[2])), nan=-1)
        if gains.max() > most:
            most, best = gains.max(), float(places.flat[np.argmax(gains)])
    return best


def _line(moments: Floats, at: Floats) -> tuple[Floats, Floats, Floats]:
    """The sum of squares that a line explains, and its value and leverage at some places."""
    w, u, uu, v, uv = moments
    spread, covariance, distance = uu - u * u / w, uv - u * v / w, at - u / w
    return v * v / w + covariance**2 / spread, v / w + covariance / spread * distance, 1 / w + distance**2 / spread
