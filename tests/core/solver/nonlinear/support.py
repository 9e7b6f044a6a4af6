"""Formulas from text, and NIST's nonlinear sets."""

import re
from pathlib import Path

import numpy as np

from core.formula.parsing import parse_model
from core.solver.nonlinear.function import Function
from core.solver.sample import Sample

NIST = {
    "Misra1a": "b1*(1 - exp(-b2*x))",
    "Chwirut2": "exp(-b1*x)/(b2 + b3*x)",
    "Chwirut1": "exp(-b1*x)/(b2 + b3*x)",
    "Lanczos3": "b1*exp(-b2*x) + b3*exp(-b4*x) + b5*exp(-b6*x)",
    "Gauss1": "b1*exp(-b2*x) + b3*exp(-(x-b4)^2/b5^2) + b6*exp(-(x-b7)^2/b8^2)",
    "Gauss2": "b1*exp(-b2*x) + b3*exp(-(x-b4)^2/b5^2) + b6*exp(-(x-b7)^2/b8^2)",
    "DanWood": "b1*x^b2",
    "Misra1b": "b1*(1 - (1 + b2*x/2)^(-2))",
    "Kirby2": "(b1 + b2*x + b3*x^2)/(1 + b4*x + b5*x^2)",
    "Hahn1": "(b1 + b2*x + b3*x^2 + b4*x^3)/(1 + b5*x + b6*x^2 + b7*x^3)",
    "Nelson": "b1 - b2*x1*exp(-b3*x2)",
    "MGH17": "b1 + b2*exp(-x*b4) + b3*exp(-x*b5)",
    "Lanczos1": "b1*exp(-b2*x) + b3*exp(-b4*x) + b5*exp(-b6*x)",
    "Lanczos2": "b1*exp(-b2*x) + b3*exp(-b4*x) + b5*exp(-b6*x)",
    "Gauss3": "b1*exp(-b2*x) + b3*exp(-(x-b4)^2/b5^2) + b6*exp(-(x-b7)^2/b8^2)",
    "Misra1c": "b1*(1 - (1 + 2*b2*x)^(-0.5))",
    "Misra1d": "b1*b2*x/(1 + b2*x)",
    "Roszman1": "b1 - b2*x - atan(b3/(x - b4))/pi",
    "ENSO": "b1 + b2*cos(2*pi*x/12) + b3*sin(2*pi*x/12) + b5*cos(2*pi*x/b4) + "
    "b6*sin(2*pi*x/b4) + b8*cos(2*pi*x/b7) + b9*sin(2*pi*x/b7)",
    "MGH09": "b1*(x^2 + x*b2)/(x^2 + x*b3 + b4)",
    "Thurber": "(b1 + b2*x + b3*x^2 + b4*x^3)/(1 + b5*x + b6*x^2 + b7*x^3)",
    "BoxBOD": "b1*(1 - exp(-b2*x))",
    "Rat42": "b1/(1 + exp(b2 - b3*x))",
    "MGH10": "b1*exp(b2/(x + b3))",
    "Eckerle4": "(b1/b2)*exp(-0.5*((x - b3)/b2)^2)",
    "Rat43": "b1/(1 + exp(b2 - b3*x))^(1/b4)",
    "Bennett5": "b1*(b2 + x)^(-1/b3)",
}


def function_of(text, inputs=("x",)):
    tree, parameters = parse_model(text, {name: name for name in inputs})
    return Function(tree, inputs, parameters)


def sample_of(x, y, w=None):
    return Sample((np.array(x, float),), np.array(y, float), np.ones(len(y)) if w is None else np.array(w, float))


def nist(name):
    """The function, the points, the certified values in the function's order, and the certified SSE."""
    text = (Path(__file__).parents[3] / "data" / "nist-nonlinear" / f"{name}.dat").read_text()
    y, *x = np.loadtxt(text.splitlines()[60:]).T
    function = function_of(NIST[name], ("x1", "x2") if len(x) > 1 else ("x",))
    certified = {row[0]: float(row[1]) for row in re.findall(r"(b\d) += +\S+ +\S+ +(\S+)", text)}
    sse = float(re.search(r"Residual Sum of Squares: +(\S+)", text)[1])
    sample = Sample(tuple(x), np.log(y) if name == "Nelson" else y, np.ones(len(y)))
    return function, sample, np.array([certified[each] for each in function.parameters]), sse
