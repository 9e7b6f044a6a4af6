"""The published data sets in the Examples menu, each set up to make its point."""

from typing import Any

from core.records import Record, field


class Example(Record):
    title: str
    file: str
    credit: str
    story: str
    settings: dict[str, Any] = field(default_factory=dict)


def _anscombe(number: int, title: str, story: str) -> Example:
    columns = {"x": (f"x{number}",), "y": f"y{number}"}
    return Example(f"Anscombe {title}", "anscombe.csv", "Anscombe (1973)", story, columns)


EXAMPLES = (
    Example(
        "Ten points: overfitting", "ten-points.csv", "Harvard CS 281, assignment 2",
        "Raise the degree to 9, then tame the curve with λ.", {"degree": 3},
    ),
    Example(
        "Stars: outliers that hide each other", "stars.csv", "Rousseeuw and Leroy (1987)",
        "Four giant stars turn the line the wrong way. Tick Robust to see it without them.",
    ),
    Example(
        "Phone calls: years in the wrong unit", "phone-calls.csv", "Rousseeuw and Leroy (1987)",
        "From 1964 to 1969 minutes were counted instead of calls. Tick Robust to see the true trend.",
    ),
    _anscombe(1, "I: a line fits", "All four sets have the same line and the same R². Only this one should."),
    _anscombe(2, "II: the wrong model", "The same line and R² as in set I. Try degree 2."),
    _anscombe(3, "III: one outlier", "One point tilts the line. Point at it, or tick Robust."),
    _anscombe(4, "IV: one point decides", "The slope rests on one point. Drag it, and the line follows."),
    Example(
        "Motorcycle crash: radial bases", "motorcycle.csv", "Silverman (1985)",
        "Head acceleration after an impact. Centres, width and λ are found from the data.", {"kind": "rbf"},
    ),
    Example(
        "Nottingham temperatures: a period", "nottingham.csv", "Anderson (1976)",
        "Monthly air temperature in °F. The period is found from the data.", {"kind": "fourier", "harmonics": 2},
    ),
    Example(
        "Mauna Loa CO₂: seasons on a trend", "co2.csv", "Keeling and Whorf (2004)",
        "Weekly CO₂ in ppm. Scroll to zoom in on the seasons.", {"kind": "fourier", "harmonics": 2, "trend": 3},
    ),
    Example(
        "Weight loss: a decay", "weight-loss.csv", "Venables and Ripley (2002)",
        "A patient’s weight on a diet. Drag the diamond for tau, and the other parameters refit.",
        {"kind": "exponential"},
    ),
    Example(
        "Puromycin: an enzyme", "puromycin.csv", "Treloar (1974), in Bates and Watts (1988)",
        "The rate of the treated enzyme. Press Intervals: that of Km is lopsided.", {"kind": "michaelis-menten"},
    ),
    Example(
        "Treated and untreated: two series", "puromycin-both.csv", "Treloar (1974), in Bates and Watts (1988)",
        "An enzyme with and without puromycin. Tick Share beside Km to ask whether it differs.",
        {"kind": "michaelis-menten", "group": "state"},
    ),
    Example(
        "DNase assay: a dose–response", "dnase.csv", "Davidian and Giltinan (1995)",
        "The first ELISA run. Turn on View ▸ Logarithmic x, and read unknowns off in Predict.",
        {"kind": "dose-response"},
    ),
    Example(
        "Two blended peaks", "peaks.csv", "Rust (1996), NIST’s generated set Gauss3",
        "The peaks are counted for you. Drag a top or a width, and the rest refit.", {"kind": "peaks", "baseline": 3},
    ),
    Example(
        "Stack loss: three inputs", "stackloss.csv", "Brownlee (1965)",
        "Slide the other inputs, or view observed against predicted.",
        {"x": ("Air.Flow", "Water.Temp", "Acid.Conc."), "y": "stack.loss"},
    ),
)  # fmt: skip
