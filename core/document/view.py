"""How the document is looked at. It is saved with a project, but never changes a fit and is not undone."""

from core.document.presentation import FigureStyle, ReportHeading
from core.records import Record, field


class View(Record):
    x_range: tuple[float, ...] = ()  # in the plot's coordinates, so logarithms on a log axis; empty shows all
    y_range: tuple[float, ...] = ()
    log_x: bool = False
    log_y: bool = False
    confidence: bool = True
    prediction: bool = False
    draws: bool = True  # curves from the posterior, in a Bayesian fit
    sticks: bool = True
    basis: bool = False
    apart: bool = True  # whether each peak is drawn by itself
    residuals: bool = True
    locked: bool = False
    size_by: str = ""  # a per-point quantity; by default, the weight
    color_by: str = ""
    wanted_x: str = ""  # as typed in the Predict view
    unknowns: str = ""  # the same, for y
    mark_unknowns: bool = True  # on the plot and the figure
    average_unknowns: bool = False  # whether readings on one line, or under one label, are replicates
    dilution: float = 1.0  # of the unknowns that state none of their own
    series: str = ""  # the name of the active one; by default the first
    hidden: tuple[str, ...] = ()  # series that are fitted, but not drawn
    means: str = ""  # "SD" or "SEM": replicates are drawn as their mean, with that bar
    # With several inputs: "slice", "observed" (against predicted) or "contour".
    mode: str = "slice"
    along: str = ""  # the input on the horizontal axis; by default the first
    held: tuple[tuple[str, float], ...] = ()  # where the other inputs are sliced; by default in their middles
    figure: FigureStyle = field(default_factory=FigureStyle)
    report: ReportHeading = field(default_factory=ReportHeading)
