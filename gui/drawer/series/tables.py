"""The parameters of every series, and their differences from those of the active one."""

import math
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt

from core.formatting import percent
from core.series.fits import SeriesFits
from core.text.parameters import label_of
from core.text.series import differences_from
from gui.drawer.page import Page
from gui.state.series_fitter import Overview
from gui.state.session import Change, Session
from gui.widgets import cells
from gui.widgets.controls import column
from gui.widgets.sheet import Sheet
from gui.widgets.sheet_model import Cell, Content, number_heading

_BLANK = Cell("", math.nan)


class ParametersPart(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table = Sheet("Parameters by series", None)
        self.table.setObjectName("series")
        self._shown: object = None
        self._order: Sequence[int] = ()
        header = self.table.horizontalHeader()
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(lambda: self.refresh(Change.RESULT))
        self.table.clicked.connect(lambda index: session.activate(self._order[index.row()]))
        self.setLayout(column(self.table))

    def refresh(self, change: Change) -> None:
        series, header = self.session.fitter.series, self.table.horizontalHeader()
        overview, by = series.overview, header.sortIndicatorSection()
        descending = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        self.table.set_stale(overview is None or not series.is_current(overview.fits))
        if (shown := (overview, series.review, by, descending, self.session.active)) == self._shown:
            return
        self._shown = shown
        if overview is None:
            self.table.show_cells(None)
            return
        headings, line = _headings(overview), partial(_line, overview, series.doubts, self.session.active)
        order = self._order = _sorted(overview, series.doubts, by if by < len(headings) else -1, descending)
        if 0 <= by < len(headings):
            headings[by] = headings[by]._replace(text=f"{headings[by].text} {'▾' if descending else '▴'}")
        self.table.fill(headings, len(order), lambda number: line(order[number]), self.table.stale)


def _headings(overview: Overview) -> list[Cell]:
    headings = [Cell("Series", hint="Click a heading to sort, and a row to open its series."), number_heading("n")]
    for each in overview.table.columns.values():
        headings += [number_heading(label_of(each) + (", shared" if each.shared else ""), each.meaning)]
        headings += [number_heading("±", "Its standard error.")]
    return [*headings, number_heading("R²"), Cell("To check")]


def _line(overview: Overview, doubts: dict[str, str], active: int, place: int) -> list[Cell]:
    fits, found = overview.fits, overview.table.rows.get(place, {})
    result, name = fits.results.get(place), fits.name(place)
    line = [Cell(name, color="accent" if place == active else "ink")]
    line.append(Cell(f"{result.count:,}", result.count) if result else _BLANK)
    for key in overview.table.columns:
        line += cells.estimate_cells(found[key]) if key in found else [_BLANK, _BLANK]
    line.append(cells.metric_cell("r2", overview.table.r2[place]) if result else _BLANK)
    return [*line, Cell(fits.refusals.get(place) or doubts.get(name, ""), color="flag")]


def _sorted(overview: Overview, doubts: dict[str, str], by: int, descending: bool) -> Sequence[int]:
    """Series that lack the value come last either way."""
    fits, table = overview.fits, overview.table
    places, names = range(len(fits.split)), list(table.columns)
    if by < 0:
        return places
    if by == 0:
        return sorted(
            places,
            key=lambda p: (len(fits.name(p)) if fits.name(p)[-1:].isdigit() else 0, fits.name(p)),
            reverse=descending,
        )
    if by > 2 * len(names) + 2:
        return sorted(places, key=lambda place: not doubts.get(fits.name(place)), reverse=descending)
    if by == 1:
        values = {place: float(result.count) for place, result in fits.results.items()}
    elif by == 2 * len(names) + 2:
        values = table.r2
    else:
        name = names[by // 2 - 1]
        values = {p: row[name].error if by % 2 else row[name].value for p, row in table.rows.items() if name in row}
    known = sorted((p for p in values if not math.isnan(values[p])), key=values.__getitem__, reverse=descending)
    return list(dict.fromkeys([*known, *places]))


class DifferencesPart(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table = Sheet("Differences between series", None)
        self._query = self.query("Comparing the series", self.table.show_cells)
        self.setLayout(column(self.table))

    def refresh(self, change: Change) -> None:
        series, active = self.session.fitter.series, self.session.active
        if (fits := series.fits) and series.is_current(fits):
            self._query.ask((fits, active), partial(_differences, fits, active))
        self.table.set_stale(not (self._query.current and series.is_current(fits)))


def _differences(fits: SeriesFits, reference: int) -> Content:
    level, hint = percent(fits.split.table.fit.level), "With no allowance for making many comparisons."
    headings = [Cell("Series", hint="Each series less the active one."), Cell("Parameter")]
    headings += [number_heading(text, hint) for text in ("Difference", "± Error", f"{level} from", "to", "p")]
    return headings, [
        [
            Cell(f"{fits.name(place)} − {fits.name(reference)}"),
            Cell(label_of(each)),
            *cells.measured(each.value, each.error),
            *cells.interval_cells(each, hint),
            cells.number(each.p_value, 2, hint),
        ]
        for place, found in differences_from(fits, reference)
        for each in found
    ]
