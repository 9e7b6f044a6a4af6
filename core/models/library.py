"""The named curves, as data. Each is a formula in `x` that could have been typed."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from enum import Enum
from functools import lru_cache

import numpy as np

from core.formula.parsing import parse_model
from core.formula.tree import Apply, Node, Variable, substituted
from core.records import Record, field
from core.solver.nonlinear.breakpoint import best_break
from core.solver.nonlinear.constraints import NO_CONSTRAINTS, Constraints
from core.solver.nonlinear.descent import EXACT, descend
from core.solver.nonlinear.exploration import MOST_ROUNDS
from core.solver.nonlinear.function import Function
from core.solver.nonlinear.outcome import Outcome
from core.solver.nonlinear.search import search
from core.solver.sample import Sample

POSITIVE = (0.0, math.inf)


class HandleMotion(Enum):
    SIDEWAYS = "sideways"
    VERTICALLY = "vertically"


class HandleRule(Record):
    """A place to take hold of a parameter. Its formulas may use `first` and `last`, the ends of the fitted x.

    All x in them are measured from the curve's origin.
    """

    parameter: str
    drag: HandleMotion
    x: str
    y: str
    value: str  # of the parameter, with the handle dragged to `x` or to `y`


class NamedCurve(Record, eq=False):
    key: str
    title: str
    formula: str
    help: str
    derived: Mapping[str, str] = field(default_factory=dict)  # formulas of the parameters
    conditions: tuple[str, ...] = ()  # formulas that are positive for the usual way to write a curve
    bounds: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # beyond which it is another curve
    from_first_point: bool = False  # whether x is measured from there when 0 is far from the data
    handles: tuple[HandleRule, ...] = ()
    rounds: int = MOST_ROUNDS  # of redrawing in the search: a curve with one clear minimum needs none
    solve: Callable[[Function, Sample], Outcome | None] | None = None  # an exact method, with nothing fixed

    def origin(self, sample: Sample) -> float:
        """Where x is measured from."""
        return far_origin(sample) if self.from_first_point else 0.0

    def function(self, origin: float = 0.0) -> Function:
        """Of the measured x, with x − origin in the formula."""
        return _function(self.formula, self.conditions, origin)

    def fit(self, sample: Sample, constraints: Constraints = NO_CONSTRAINTS) -> Outcome:
        """Of `function(origin(sample))`. Later descents and profiles need `constraints.within(bounds)`."""
        function = self.function(self.origin(sample))
        exact = self.solve(function, sample) if self.solve else None
        if exact and not constraints.fixed and constraints.region(function).holds(exact.values):
            return exact
        seeds = exact.values[None] if exact else None
        return search(function, sample, constraints.within(self.bounds), seeds, self.rounds)


def far_origin(sample: Sample) -> float:
    """The first x if 0 lies farther from the data than their span, and otherwise 0."""
    low, high = sample.ranges[0]
    return low if max(low, -high) > high - low else 0.0


@lru_cache(maxsize=1024)
def tree_of(formula: str) -> Node:
    """Of any formula in a record. Every name in it is a variable of that name."""
    return parse_model(formula, {})[0]


@lru_cache(maxsize=256)
def _function(formula: str, conditions: tuple[str, ...], origin: float) -> Function:
    tree, parameters = parse_model(formula, {"x": "x"})
    if origin:
        tree = substituted(tree, {"x": Apply("-" if origin > 0 else "+", (Variable("x"), abs(origin)))})
    return Function(tree, ("x",), parameters, tuple(map(tree_of, conditions)))


def _two_lines(function: Function, sample: Sample) -> Outcome | None:
    if (place := best_break(sample)) is None:
        return None
    return descend(function, sample, np.zeros(4), Constraints({"x0": place}), tolerance=EXACT)


def sideways(parameter: str, x: str, y: str, value: str = "x") -> HandleRule:
    return HandleRule(parameter, HandleMotion.SIDEWAYS, x, y, value)


def vertical(parameter: str, x: str, y: str, value: str = "y") -> HandleRule:
    return HandleRule(parameter, HandleMotion.VERTICALLY, x, y, value)


def _sigmoid_handles(parameter: str, midpoint: str) -> tuple[HandleRule, ...]:
    """Each plateau is at the end of x that the sign of `hill` gives it."""
    return (
        vertical("bottom", "(first + last - sign(hill)*(last - first))/2", "bottom"),
        vertical("top", "(first + last + sign(hill)*(last - first))/2", "top"),
        sideways(parameter, midpoint, "(top + bottom)/2"),
    )


_OFFSET = vertical("c", "last", "c")
_HALF_LIFE = {"half_life": "tau*ln(2)"}
_FREQUENCY = {"frequency": "1/period"}
_PEAK_HANDLES = (
    vertical("height", "center", "c + height", "y - c"),
    sideways("center", "center", "c + height/2"),
    sideways("fwhm", "center + fwhm/2", "c + height/2", "2*abs(x - center)"),
    _OFFSET,
)
GAUSSIAN, LORENTZIAN = "exp(-4*ln(2)*((x - {0})/{1})^2)", "(1 + 4*((x - {0})/{1})^2)"
GAUSSIAN_AREA, LORENTZIAN_AREA = "sqrt(pi/ln(16))", "pi/2"  # for a height and a width of 1

_CURVES = (
    NamedCurve(
        "exponential", "Exponential", "A*exp(-x/tau) + c",
        "Decay to a level c with time constant tau, as in cooling or a discharge. Growth has tau < 0.",
        _HALF_LIFE, from_first_point=True,
        handles=(vertical("A", "0", "A + c", "y - c"), sideways("tau", "tau", "A*exp(-1) + c"), _OFFSET),
    ),
    NamedCurve(
        "exponential-to-zero", "Exponential, no offset", "A*exp(-x/tau)",
        "Decay to 0, as in radioactivity or a first-order reaction. Growth has tau < 0.",
        _HALF_LIFE | {"rate": "1/tau"}, from_first_point=True,
        handles=(vertical("A", "0", "A"), sideways("tau", "tau", "A*exp(-1)")),
    ),
    NamedCurve(
        "exponential-approach", "Exponential approach", "A*(1 - exp(-x/tau))",
        "A rise from 0 to a plateau A, as in charging or binding.",
        _HALF_LIFE | {"initial_slope": "A/tau"},
        handles=(vertical("A", "last", "A"), sideways("tau", "tau", "A*(1 - exp(-1))")),
    ),
    NamedCurve(
        "double-exponential", "Double exponential", "A1*exp(-x/tau1) + A2*exp(-x/tau2) + c",
        "A fast and a slow decay together.",
        {"half_life1": "tau1*ln(2)", "half_life2": "tau2*ln(2)"}, ("tau2 - tau1",), from_first_point=True,
        handles=(
            sideways("tau1", "tau1", "A1*exp(-1) + A2*exp(-tau1/tau2) + c"),
            sideways("tau2", "tau2", "A1*exp(-tau2/tau1) + A2*exp(-1) + c"),
            _OFFSET,
        ),
    ),
    NamedCurve(
        "stretched-exponential", "Stretched exponential", "A*exp(-(x/tau)^beta) + c",
        "Relaxation with a spread of rates (Kohlrausch). beta = 1 is a plain exponential.",
        {"half_life": "tau*ln(2)^(1/beta)"}, bounds={"tau": POSITIVE, "beta": POSITIVE},
        handles=(vertical("A", "0", "A + c", "y - c"), sideways("tau", "tau", "A*exp(-1) + c"), _OFFSET),
    ),
    NamedCurve(
        "power", "Power law", "a*x^b", "A straight line on log–log axes, of slope b.",
        handles=(vertical("a", "last", "a*last^b", "y/last^b"),),
    ),
    NamedCurve(
        "logarithm", "Logarithm", "a + b*ln(x)", "y changes by equal steps for equal ratios of x.",
        {"per_decade": "b*ln(10)"},
    ),
    NamedCurve(
        "arrhenius", "Arrhenius", "A*exp(-Ea/(8.314462618*x))",
        "A rate against temperature in kelvin. The activation energy Ea is in J/mol.",
    ),
    NamedCurve(
        "michaelis-menten", "Michaelis–Menten", "Vmax*x/(Km + x)",
        "Saturation: an enzyme's rate, one-site binding or a Langmuir isotherm. It is half of Vmax at Km.",
        {"efficiency": "Vmax/Km"}, bounds={"Km": POSITIVE},
        handles=(vertical("Vmax", "last", "Vmax"), sideways("Km", "Km", "Vmax/2")),
    ),
    NamedCurve(
        "substrate-inhibition", "Substrate inhibition", "Vmax*x/(Km + x + x^2/Ki)",
        "An enzyme's rate that falls again at high concentrations (Haldane).",
        {"optimum": "sqrt(Km*Ki)"}, bounds={"Km": POSITIVE, "Ki": POSITIVE},
        handles=(sideways("Km", "Km", "Vmax/(2 + Km/Ki)"), sideways("Ki", "Ki", "Vmax/(2 + Km/Ki)")),
    ),
    NamedCurve(
        "hill", "Hill", "Vmax/(1 + (K/x)^n)", "Cooperative saturation from 0. It is half of Vmax at K.",
        bounds={"K": POSITIVE}, handles=(vertical("Vmax", "last", "Vmax"), sideways("K", "K", "Vmax/2")), rounds=0,
    ),
    NamedCurve(
        "dose-response", "Dose–response", "bottom + (top - bottom)/(1 + (EC50/x)^hill)",
        "The four-parameter logistic. x is the dose, and may be 0. A falling response has hill < 0.",
        conditions=("top - bottom",), bounds={"EC50": POSITIVE}, handles=_sigmoid_handles("EC50", "EC50"),
        rounds=0,
    ),
    NamedCurve(
        "log-dose-response", "Dose–response, log dose", "bottom + (top - bottom)/(1 + 10^((logEC50 - x)*hill))",
        "The four-parameter logistic, where x is already log10 of the dose.",
        {"EC50": "10^logEC50"}, ("top - bottom",), handles=_sigmoid_handles("logEC50", "logEC50"), rounds=0,
    ),
    NamedCurve(
        "five-parameter-logistic", "Five-parameter logistic", "bottom + (top - bottom)/(1 + (C/x)^hill)^asymmetry",
        "A lopsided dose–response, as in immunoassays. With hill < 0, top is the response at dose 0.",
        {"EC50": "C/(2^(1/asymmetry) - 1)^(1/hill)"}, bounds={"C": POSITIVE, "asymmetry": POSITIVE},
        handles=(*_sigmoid_handles("C", "C")[:2], sideways("C", "C", "bottom + (top - bottom)/2^asymmetry")),
    ),
    NamedCurve(
        "logistic", "Logistic", "K/(1 + exp(-r*(x - x0)))", "Growth at rate r to a limit K, half reached at x0.",
        {"steepest_slope": "K*r/4"},
        handles=(
            vertical("K", "(first + last + sign(r)*(last - first))/2", "K"),
            sideways("r", "x0 + 2/r", "K/(1 + exp(-2))", "2/(x - x0)"),
            sideways("x0", "x0", "K/2"),
        ),
    ),
    NamedCurve(
        "boltzmann", "Boltzmann sigmoid", "bottom + (top - bottom)/(1 + exp((x0 - x)/width))",
        "A smooth step between two levels, as in melting or a channel's opening. A falling step has width < 0.",
        conditions=("top - bottom",),
        handles=(
            vertical("bottom", "(first + last - sign(width)*(last - first))/2", "bottom"),
            vertical("top", "(first + last + sign(width)*(last - first))/2", "top"),
            sideways("x0", "x0", "(top + bottom)/2"),
            sideways("width", "x0 + 2*width", "bottom + (top - bottom)/(1 + exp(-2))", "(x - x0)/2"),
        ),
    ),
    NamedCurve(
        "gompertz", "Gompertz", "K*exp(-exp(-r*(x - x0)))",
        "Lopsided growth to a limit K, steepest at x0, as of cultures and tumours.",
        {"steepest_slope": "K*r*exp(-1)", "lag": "x0 - 1/r"},
        handles=(vertical("K", "(first + last + sign(r)*(last - first))/2", "K"), sideways("x0", "x0", "K*exp(-1)")),
    ),
    NamedCurve(
        "error-function", "Error function", "c + A*(1 + erf((x - x0)/(sqrt(2)*sigma)))/2",
        "A step of height A blurred by a Gaussian, as in a knife-edge scan or diffusion.",
        {"fwhm": "sigma*sqrt(8*ln(2))"}, ("sigma",),
        handles=(
            vertical("c", "first", "c"), vertical("A", "last", "c + A", "y - c"), sideways("x0", "x0", "c + A/2"),
        ),
    ),
    NamedCurve(
        "sine", "Sine", "A*sin(2*pi*x/period + phase) + c", "A steady oscillation about a level c.",
        _FREQUENCY, ("A", "period"), from_first_point=True,
        handles=(
            vertical("A", "period*(1.25 - phase/(2*pi))", "c + A", "abs(y - c)"),
            sideways("period", "period*(1.5 - phase/(2*pi))", "c", "x/(1.5 - phase/(2*pi))"),
            _OFFSET,
        ),
    ),
    NamedCurve(
        "damped-sine", "Damped sine", "A*exp(-x/tau)*cos(2*pi*x/period + phase) + c",
        "An oscillation that dies away with time constant tau.",
        _FREQUENCY | {"Q": "pi*tau/period"}, ("A", "period"), from_first_point=True,
        handles=(
            vertical("A", "0", "c + A", "abs(y - c)"),
            sideways("tau", "tau", "c + A*exp(-1)"),
            sideways("period", "period*(1.25 - phase/(2*pi))", "c", "x/(1.25 - phase/(2*pi))"),
            _OFFSET,
        ),
    ),
    NamedCurve(
        "resonance", "Resonance", "A/sqrt((1 - (x/f0)^2)^2 + (x/(f0*Q))^2)",
        "The amplitude of a driven oscillator against frequency. It is A at 0, and A·Q at f0.",
        {"bandwidth": "f0/Q"}, ("f0", "Q"),
        handles=(sideways("f0", "f0", "A*Q/2"), vertical("Q", "f0", "A*Q", "y/A")),
    ),
    NamedCurve(
        "low-pass", "Low-pass filter", "A/sqrt(1 + (x/fc)^2)",
        "The gain of a first-order filter against frequency, 3 dB down at fc.",
        conditions=("fc",), handles=(vertical("A", "first", "A"), sideways("fc", "fc", "A/sqrt(2)")),
    ),
    NamedCurve(
        "gaussian", "Gaussian", f"height*{GAUSSIAN.format('center', 'fwhm')} + c",
        "One bell-shaped peak on a level c. fwhm is its full width at half height.",
        {"peak_area": f"height*fwhm*{GAUSSIAN_AREA}", "sigma": "fwhm/sqrt(8*ln(2))"}, ("fwhm",), handles=_PEAK_HANDLES,
    ),
    NamedCurve(
        "lorentzian", "Lorentzian", f"height/{LORENTZIAN.format('center', 'fwhm')} + c",
        "One peak with long tails on a level c, as of a spectral line.",
        {"peak_area": f"height*fwhm*{LORENTZIAN_AREA}"}, ("fwhm",), handles=_PEAK_HANDLES,
    ),
    NamedCurve(
        "two-lines", "Two lines", "y0 + slope1*min(x - x0, 0) + slope2*max(x - x0, 0)",
        "Two straight lines that meet at (x0, y0), as at a titration's end point.",
        handles=(
            sideways("x0", "x0", "y0"),
            vertical("slope1", "first", "y0 + slope1*(first - x0)", "(y - y0)/(first - x0)"),
            vertical("slope2", "last", "y0 + slope2*(last - x0)", "(y - y0)/(last - x0)"),
        ),
        solve=_two_lines,
    ),
)  # fmt: skip
LIBRARY: Mapping[str, NamedCurve] = {curve.key: curve for curve in _CURVES}
