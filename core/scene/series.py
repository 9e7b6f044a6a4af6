"""Several series on one plot: the colour and marker of each, and which are drawn."""

from collections.abc import Iterable

from core.document.column import Column
from core.document.view import View
from core.formatting import isolated
from core.records import Record, replace
from core.scene.points import CROWD
from core.scene.projection import Projection
from core.scene.shapes import Band, Label, Line, Marks, Picture, Shape
from core.series.layout import common_title
from core.series.split import Split

MOST_IN_LEGEND = 12
MOST_BANDS = 4  # series: more bands would only blur each other
_COLORS = 7  # and one fewer markers, so that no pair comes round again soon
_MARKERS = "dot", "up", "lozenge", "down", "saltire", "star"
_IN_A_CROWD = 0.4  # the opacity of many points, on which a curve of their own colour would not show
_QUIET_WIDTH, _QUIET_BAND = 0.6, 0.55  # of the active series'


class Style(Record):
    """A series' look, and its entry in the legend."""

    place: int
    label: str
    active: bool = False
    quiet: bool = False  # another is the active one
    hidden: bool = False

    @property
    def color(self) -> str:
        return f"series{self.place % _COLORS}"

    @property
    def kind(self) -> str:
        return _MARKERS[self.place % len(_MARKERS)]

    def applied(self, shapes: Iterable[Shape]) -> list[Shape]:
        return list(map(self._applied, shapes))

    def _applied(self, shape: Shape) -> Shape:
        if isinstance(shape, Picture):
            return (
                replace(shape, table=self.color, alpha=shape.alpha * _IN_A_CROWD) if shape.table == "cloud" else shape
            )
        if isinstance(shape, Label) or shape.color not in ("point", "curve"):
            return shape
        if isinstance(shape, Marks) and shape.kind == "dot":
            alpha = shape.alpha * (_IN_A_CROWD if len(shape.x) > CROWD else 1)
            return replace(shape, color=self.color, kind=self.kind, label="", alpha=alpha)
        if isinstance(shape, Line):
            return replace(shape, color=self.color, label="", width=max(shape.width * self._quietly(_QUIET_WIDTH), 1))
        if isinstance(shape, Band):
            return replace(shape, color=self.color, label="", alpha=shape.alpha * self._quietly(_QUIET_BAND))
        return replace(shape, color=self.color)

    def _quietly(self, factor: float) -> float:
        return factor if self.quiet else 1.0


def styles_of(split: Split, view: View, active: int | None) -> list[Style]:
    """With none `active`, as on paper, all have the same emphasis."""
    hidden = set(view.hidden)
    return [
        Style(
            place,
            isolated(series.name),
            place == active,
            active not in (None, place),
            series.name in hidden and place != active,
        )
        for place, series in enumerate(split.series)
    ]


def share_axes(split: Split) -> bool:
    """With several inputs, each series has a slice of its own."""
    return len(split) > 1 and len(split.table.fit.x) == 1


def axis_columns(split: Split) -> list[list[Column]]:
    """Those on the horizontal axis, and those on the vertical one."""
    return [
        [split.table.column(name) for name in dict.fromkeys(names)]
        for names in zip(
            *((x[0], y) for each in split.series for x, y in zip(each.x, each.y, strict=True)), strict=True
        )
    ]


def among_others(projection: Projection, split: Split, others: Iterable[int]) -> Projection:
    """With axes that are named for every series, and that have room for these."""
    across, up = axis_columns(split)
    titles = common_title(across), common_title(up, split.table.fit.replicates)
    return replace(projection, titles=titles, others=tuple(split[place] for place in others))
